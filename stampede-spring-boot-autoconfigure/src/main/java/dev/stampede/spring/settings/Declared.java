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
 * @param settings what stands between {@code stampede.caches.<name>} and {@code stampede.defaults}
 * @param ttlExpression SpEL that stands in for {@code ttl}
 */
public record Declared(
        CacheSettings settings, @Nullable String ttlExpression, List<Class<? extends Throwable>> staleOn) {

    private static final Pattern EXPRESSION = Pattern.compile("[#@]|T\\(");

    /** Reads an annotation, with a function that fills in its placeholders. */
    public static Declared of(Coalesced annotation, UnaryOperator<String> placeholders) {
        Map<String, String> texts = new HashMap<>(Map.of(
                "ttl", annotation.ttl(),
                "jitter", annotation.jitter(),
                "emptyTtl", annotation.emptyTtl(),
                "staleWhileRevalidate", annotation.staleWhileRevalidate(),
                "staleIfError", annotation.staleIfError(),
                "timeout", annotation.timeout(),
                "copy", String.valueOf(annotation.copy()),
                "distributed", String.valueOf(annotation.distributed()),
                "scoped", String.valueOf(annotation.scoped())));
        texts.values().removeIf(String::isEmpty);
        texts.replaceAll((attribute, text) -> placeholders.apply(text));
        return of(texts, List.of(annotation.staleOn()));
    }

    /** Reads the attributes that are set, by their names. */
    public static Declared of(Map<String, String> texts, List<Class<? extends Throwable>> staleOn) {
        Map<String, String> fixed = new HashMap<>(texts);
        String expression = EXPRESSION.matcher(texts.getOrDefault("ttl", "")).find() ? fixed.remove("ttl") : null;
        return new Declared(CacheSettings.read(fixed, UnaryOperator.identity()), expression, staleOn);
    }
}
