package dev.stampede.spring.settings;

import static java.util.Objects.requireNonNullElse;

import dev.stampede.core.NamedCache;
import dev.stampede.core.store.Policy;
import dev.stampede.core.store.Policy.Jitter;
import dev.stampede.core.store.Policy.Verification;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.unit.DataSize;

/** The configuration, and its precedence: {@code stampede.caches.<name>} beats the code, which beats the defaults. */
public final class Settings {

    private static final Pattern DECORATION = Pattern.compile("[^\\p{L}\\p{N}.]");
    private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);
    private static final DataSize DEFAULT_MAX_MEMORY = DataSize.ofMegabytes(64);

    private final boolean enabled;
    private final CacheSettings defaults;
    private final SpringCacheSettings springCache;
    private final List<String> names;
    private final Map<String, CacheSettings> byRelaxedName = new HashMap<>();

    /** Takes each name's section by the name as it was typed. */
    public Settings(
            boolean enabled,
            CacheSettings defaults,
            Map<String, CacheSettings> caches,
            SpringCacheSettings springCache) {
        this.springCache = enabled ? springCache : SpringCacheSettings.OFF;
        this.enabled = enabled;
        this.defaults = defaults;
        this.names = List.copyOf(caches.keySet());
        caches.forEach((name, section) -> byRelaxedName.put(relaxed(name), section));
    }

    /** Returns the form in which names are matched, which is all that Boot keeps of one in an environment variable. */
    public static String relaxed(String name) {
        return DECORATION.matcher(name).replaceAll("").toLowerCase(Locale.ROOT);
    }

    /** Returns whether any method is coalesced. */
    public boolean enabled() {
        return enabled;
    }

    /** Returns the names that have a section, as they were typed. */
    public List<String> names() {
        return names;
    }

    /** Returns what applies to Spring's own cache annotations. */
    public SpringCacheSettings springCache() {
        return springCache;
    }

    /** Returns whether a name has a section. */
    public boolean hasSection(String name) {
        return byRelaxedName.containsKey(relaxed(name));
    }

    /** Returns whether the configuration gives a name a ttl. */
    public boolean hasTtl(String name) {
        return first(CacheSettings::ttl, of(name), defaults) != null;
    }

    /** Returns whether the methods of a name are coalesced at all. */
    public boolean isEnabled(String name) {
        return enabled && or(true, CacheSettings::enabled, of(name), defaults);
    }

    /** Returns whether only another application reads a name. */
    public boolean isEvictOnly(String name) {
        return or(false, CacheSettings::evictOnly, of(name));
    }

    /** Returns whether the {@code KeyScope}, if there is one, is part of a method's keys. */
    public boolean isScoped(String name, Declared declared) {
        return or(true, CacheSettings::scoped, of(name), declared.settings());
    }

    /** Returns what a name may use. */
    public NamedCache.Limits limits(String name) {
        CacheSettings[] places = {of(name), defaults};
        return new NamedCache.Limits(
                or(DEFAULT_MAX_MEMORY, CacheSettings::maxMemory, places).toBytes(),
                isEnabled(name) ? or(0, CacheSettings::maxConcurrentLoads, places) : 0);
    }

    /** Returns the settings in force for one method of a name. */
    public Policy policy(String name, Declared declared) {
        CacheSettings named = of(name);
        CacheSettings[] own = {named, declared.settings()};
        CacheSettings[] all = {named, declared.settings(), defaults};
        boolean computed = declared.ttlExpression() != null && named.ttl() == null;
        Duration ttl = first(CacheSettings::ttl, all);
        if (ttl == null && !computed && enabled) {
            refuseWithoutTtl(name, "jitter", first(CacheSettings::jitter, own));
            refuseWithoutTtl(name, "staleWhileRevalidate", first(CacheSettings::staleWhileRevalidate, own));
            refuseWithoutTtl(name, "staleIfError", first(CacheSettings::staleIfError, own));
        }
        boolean stores = computed || (ttl != null && !ttl.isZero());
        return new Policy(
                computed ? null : requireNonNullElse(ttl, Duration.ZERO),
                or(Jitter.NONE, CacheSettings::jitter, all),
                // A default must not make a method store that is declared to store nothing.
                first(CacheSettings::emptyTtl, stores ? all : own),
                or(Duration.ZERO, CacheSettings::staleWhileRevalidate, all),
                or(Duration.ZERO, CacheSettings::staleIfError, all),
                declared.staleOn(),
                or(DEFAULT_TIMEOUT, CacheSettings::timeout, all),
                or(true, CacheSettings::refreshAhead, all),
                or(true, CacheSettings::backgroundRefresh, all),
                or(true, CacheSettings::copy, all),
                or(true, CacheSettings::distributed, all),
                or(true, CacheSettings::followNested, all),
                or(Duration.ZERO, CacheSettings::replicaLag, all),
                or(Verification.NONE, CacheSettings::verify, all));
    }

    private CacheSettings of(String name) {
        return byRelaxedName.isEmpty()
                ? CacheSettings.NONE
                : byRelaxedName.getOrDefault(relaxed(name), CacheSettings.NONE);
    }

    private static <T> T or(T builtIn, Function<CacheSettings, @Nullable T> setting, CacheSettings... places) {
        return requireNonNullElse(first(setting, places), builtIn);
    }

    /** Returns a setting from the first of the places that has it. */
    private static <T> @Nullable T first(Function<CacheSettings, @Nullable T> setting, CacheSettings... places) {
        for (CacheSettings place : places) {
            T value = setting.apply(place);
            if (value != null) {
                return value;
            }
        }
        return null;
    }

    /** A zero only turns a default off, which needs no ttl. */
    private static void refuseWithoutTtl(String name, String attribute, @Nullable Object value) {
        if (value != null && !value.equals(Duration.ZERO) && !value.equals(Jitter.NONE)) {
            throw SetupException.invalid(
                    attribute,
                    Amounts.print(value),
                    "but ttl is set nowhere, so nothing would be stored",
                    "Set ttl in the code, in stampede.caches." + name + " or in stampede.defaults; or remove "
                            + attribute + ".");
        }
    }
}
