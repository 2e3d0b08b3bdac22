package dev.stampede.aop;

import static java.util.Objects.requireNonNullElse;

import dev.stampede.core.Cache;
import dev.stampede.core.Policy;
import dev.stampede.core.Policy.Jitter;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The configuration, and its precedence: {@code stampede.caches.<name>} beats the code, which beats {@code
 * stampede.defaults}.
 *
 * @param caches by name as it was typed; its values have been checked
 */
public record Settings(boolean enabled, Options defaults, Map<String, Options> caches) {

    private static final Pattern DECORATION = Pattern.compile("[^\\p{L}\\p{N}.]");
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final String MAX_MEMORY = "64MB";

    /** Returns the form in which names are matched, which is all that Boot keeps of one in an environment variable. */
    public static String relaxed(String name) {
        return DECORATION.matcher(name).replaceAll("").toLowerCase(Locale.ROOT);
    }

    boolean isEnabled(String name) {
        return enabled && !Boolean.FALSE.equals(of(name).enabled());
    }

    boolean isEvictOnly(String name) {
        return Boolean.TRUE.equals(of(name).evictOnly());
    }

    Cache.Limits limits(String name) {
        Options named = of(name);
        return new Cache.Limits(
                Amounts.bytes("max-memory", configured(named, Options::maxMemory, MAX_MEMORY)),
                isEnabled(name) ? configured(named, Options::maxConcurrentLoads, 0) : 0);
    }

    Policy policy(String name, Declared declared) {
        Options named = of(name);
        boolean computed = declared.ttlExpression() != null && named.ttl() == null;
        Duration ttl = duration(named, declared.ttl(), Options::ttl);
        if (ttl == null && !computed && enabled) {
            refuseWithoutTtl(name, "jitter", declared.jitter(), named.jitter());
            refuseWithoutTtl(
                    name, "staleWhileRevalidate", declared.staleWhileRevalidate(), named.staleWhileRevalidate());
            refuseWithoutTtl(name, "staleIfError", declared.staleIfError(), named.staleIfError());
        }
        return new Policy(
                computed ? null : requireNonNullElse(ttl, Duration.ZERO),
                requireNonNullElse(layered(named, declared.jitter(), Options::jitter, Amounts::jitter), Jitter.NONE),
                duration(named, declared.emptyTtl(), Options::emptyTtl),
                requireNonNullElse(
                        duration(named, declared.staleWhileRevalidate(), Options::staleWhileRevalidate), Duration.ZERO),
                requireNonNullElse(duration(named, declared.staleIfError(), Options::staleIfError), Duration.ZERO),
                declared.staleOn(),
                requireNonNullElse(duration(named, declared.timeout(), Options::timeout), TIMEOUT),
                configured(named, Options::refreshAhead, true),
                configured(named, Options::backgroundRefresh, true),
                declared.copy(),
                requireNonNullElse(named.distributed(), declared.distributed()));
    }

    private Options of(String name) {
        String wanted = relaxed(name);
        return caches.entrySet().stream()
                .filter(entry -> relaxed(entry.getKey()).equals(wanted))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse(Options.NONE);
    }

    private <T> T configured(Options named, Function<Options, @Nullable T> setting, T builtIn) {
        return requireNonNullElse(setting.apply(named), requireNonNullElse(setting.apply(defaults), builtIn));
    }

    private @Nullable Duration duration(
            Options named, @Nullable Duration declared, Function<Options, @Nullable String> setting) {
        return layered(named, declared, setting, Amounts::duration);
    }

    private <T> @Nullable T layered(
            Options named,
            @Nullable T declared,
            Function<Options, @Nullable String> setting,
            BiFunction<String, @Nullable String, @Nullable T> reader) {
        T override = reader.apply("", setting.apply(named));
        return override != null ? override : declared != null ? declared : reader.apply("", setting.apply(defaults));
    }

    private static void refuseWithoutTtl(
            String name, String setting, @Nullable Object declared, @Nullable String configured) {
        if (declared != null || configured != null) {
            throw new SetupException(
                    setting + " is set, but ttl is set nowhere, so nothing would be stored.",
                    "Set ttl in the code, in stampede.caches." + name + " or in stampede.defaults; or remove " + setting
                            + ".");
        }
    }
}
