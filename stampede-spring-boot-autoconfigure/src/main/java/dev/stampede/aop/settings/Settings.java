package dev.stampede.aop.settings;

import static java.util.Objects.requireNonNullElse;

import dev.stampede.core.Cache;
import dev.stampede.core.Policy;
import dev.stampede.core.Policy.Jitter;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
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

    /** Returns whether the methods of a name are coalesced at all. */
    public boolean isEnabled(String name) {
        return enabled && !Boolean.FALSE.equals(of(name).enabled());
    }

    /** Returns whether only another application reads a name. */
    public boolean isEvictOnly(String name) {
        return Boolean.TRUE.equals(of(name).evictOnly());
    }

    /** Returns what a name may use. */
    public Cache.Limits limits(String name) {
        Options named = of(name);
        return new Cache.Limits(
                Amounts.bytes("max-memory", configured(named, Options::maxMemory, MAX_MEMORY)),
                isEnabled(name) ? configured(named, Options::maxConcurrentLoads, 0) : 0);
    }

    /** Returns the settings in force for one method of a name. */
    public Policy policy(String name, Declared declared) {
        Options named = of(name);
        Options code = declared.options();
        boolean computed = declared.ttlExpression() != null && named.ttl() == null;
        Duration ttl = duration(named, code, Options::ttl);
        if (ttl == null && !computed && enabled) {
            refuseWithoutTtl(name, "jitter", first(Options::jitter, named, code));
            refuseWithoutTtl(name, "staleWhileRevalidate", first(Options::staleWhileRevalidate, named, code));
            refuseWithoutTtl(name, "staleIfError", first(Options::staleIfError, named, code));
        }
        boolean stores = computed || (ttl != null && !ttl.isZero());
        return new Policy(
                computed ? null : requireNonNullElse(ttl, Duration.ZERO),
                requireNonNullElse(Amounts.jitter("", first(Options::jitter, named, code, defaults)), Jitter.NONE),
                // A default must not make a method store that is declared to store nothing.
                Amounts.duration("", first(Options::emptyTtl, named, code, stores ? defaults : Options.NONE)),
                requireNonNullElse(duration(named, code, Options::staleWhileRevalidate), Duration.ZERO),
                requireNonNullElse(duration(named, code, Options::staleIfError), Duration.ZERO),
                declared.staleOn(),
                requireNonNullElse(duration(named, code, Options::timeout), TIMEOUT),
                configured(named, Options::refreshAhead, true),
                configured(named, Options::backgroundRefresh, true),
                declared.copy(),
                requireNonNullElse(named.distributed(), declared.distributed()));
    }

    private Options of(String name) {
        for (Map.Entry<String, Options> entry : caches.entrySet()) {
            if (relaxed(entry.getKey()).equals(relaxed(name))) {
                return entry.getValue();
            }
        }
        return Options.NONE;
    }

    private <T> T configured(Options named, Function<Options, @Nullable T> setting, T builtIn) {
        return requireNonNullElse(first(setting, named, defaults), builtIn);
    }

    private @Nullable Duration duration(Options named, Options code, Function<Options, @Nullable String> setting) {
        return Amounts.duration("", first(setting, named, code, defaults));
    }

    private static <T> @Nullable T first(Function<Options, @Nullable T> setting, Options... layers) {
        for (Options layer : layers) {
            T value = setting.apply(layer);
            if (value != null) {
                return value;
            }
        }
        return null;
    }

    /** A zero only turns a default off, which needs no ttl. Any duration reads as a jitter. */
    private static void refuseWithoutTtl(String name, String setting, @Nullable String text) {
        if (text != null && !Jitter.NONE.equals(Amounts.jitter(setting, text))) {
            throw Amounts.invalid(
                    setting,
                    text,
                    "but ttl is set nowhere, so nothing would be stored",
                    "Set ttl in the code, in stampede.caches." + name + " or in stampede.defaults; or remove " + setting
                            + ".");
        }
    }
}
