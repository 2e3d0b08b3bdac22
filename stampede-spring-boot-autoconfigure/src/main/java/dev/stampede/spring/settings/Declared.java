package dev.stampede.spring.settings;

import dev.stampede.Coalesced;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The settings that an annotation or a handle gives in code, checked.
 *
 * @param times the layer between {@code stampede.caches.<name>} and {@code stampede.defaults}
 * @param ttlExpression SpEL that stands in for {@code ttl}
 */
public record Declared(
        Layer times,
        @Nullable String ttlExpression,
        List<Class<? extends Throwable>> staleOn,
        boolean copy,
        boolean distributed,
        boolean scoped) {

    private static final Pattern EXPRESSION = Pattern.compile("[#@]|T\\(");

    /** Reads an annotation, with a function that fills in its placeholders. */
    public static Declared of(Coalesced annotation, UnaryOperator<String> placeholders) {
        Map<String, String> times = new HashMap<>(Map.of(
                Setting.TTL.key(), annotation.ttl(),
                Setting.JITTER.key(), annotation.jitter(),
                Setting.EMPTY_TTL.key(), annotation.emptyTtl(),
                Setting.STALE_WHILE_REVALIDATE.key(), annotation.staleWhileRevalidate(),
                Setting.STALE_IF_ERROR.key(), annotation.staleIfError(),
                Setting.TIMEOUT.key(), annotation.timeout()));
        times.values().removeIf(String::isEmpty);
        times.replaceAll((key, text) -> placeholders.apply(text));
        return of(
                times, List.of(annotation.staleOn()), annotation.copy(), annotation.distributed(), annotation.scoped());
    }

    /** Reads the durations that are set, by their settings' keys. */
    public static Declared of(
            Map<String, String> times,
            List<Class<? extends Throwable>> staleOn,
            boolean copy,
            boolean distributed,
            boolean scoped) {
        Map<String, String> fixed = new HashMap<>(times);
        String ttl = Setting.TTL.key();
        String expression = EXPRESSION.matcher(times.getOrDefault(ttl, "")).find() ? fixed.remove(ttl) : null;
        return new Declared(Layer.read(fixed, Setting::attribute), expression, staleOn, copy, distributed, scoped);
    }
}
