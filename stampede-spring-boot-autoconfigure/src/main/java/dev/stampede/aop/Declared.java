package dev.stampede.aop;

import dev.stampede.Coalesced;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The settings that an annotation or a handle gives in code, checked.
 *
 * @param options the layer between {@code stampede.caches.<name>} and {@code stampede.defaults}
 * @param ttlExpression SpEL that stands in for {@code ttl}
 */
record Declared(
        Options options,
        @Nullable String ttlExpression,
        List<Class<? extends Throwable>> staleOn,
        boolean copy,
        boolean distributed,
        boolean scoped) {

    private static final Pattern EXPRESSION = Pattern.compile("[#@]|T\\(");

    /** Reads an annotation, with a function that fills in its placeholders. */
    static Declared of(Coalesced annotation, UnaryOperator<String> placeholders) {
        return of(
                text(annotation.ttl(), placeholders),
                text(annotation.jitter(), placeholders),
                text(annotation.emptyTtl(), placeholders),
                text(annotation.staleWhileRevalidate(), placeholders),
                text(annotation.staleIfError(), placeholders),
                List.of(annotation.staleOn()),
                text(annotation.timeout(), placeholders),
                annotation.copy(),
                annotation.distributed(),
                annotation.scoped());
    }

    static Declared of(
            @Nullable String ttl,
            @Nullable String jitter,
            @Nullable String emptyTtl,
            @Nullable String staleWhileRevalidate,
            @Nullable String staleIfError,
            List<Class<? extends Throwable>> staleOn,
            @Nullable String timeout,
            boolean copy,
            boolean distributed,
            boolean scoped) {
        boolean computed = ttl != null && EXPRESSION.matcher(ttl).find();
        String fixedTtl = computed ? null : ttl;
        Amounts.duration("ttl", fixedTtl);
        Amounts.jitter("jitter", jitter);
        Amounts.duration("emptyTtl", emptyTtl);
        Amounts.duration("staleWhileRevalidate", staleWhileRevalidate);
        Amounts.duration("staleIfError", staleIfError);
        if (timeout != null) {
            Amounts.positiveDuration("timeout", timeout);
        }
        Options options = new Options(
                fixedTtl,
                jitter,
                emptyTtl,
                staleWhileRevalidate,
                staleIfError,
                timeout,
                null,
                null,
                null,
                null,
                null,
                null,
                null);
        return new Declared(options, computed ? ttl : null, staleOn, copy, distributed, scoped);
    }

    private static @Nullable String text(String attribute, UnaryOperator<String> placeholders) {
        return attribute.isEmpty() ? null : placeholders.apply(attribute);
    }
}
