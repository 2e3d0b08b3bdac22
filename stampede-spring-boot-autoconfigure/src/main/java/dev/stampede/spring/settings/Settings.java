package dev.stampede.spring.settings;

import static dev.stampede.spring.settings.Setting.BACKGROUND_REFRESH;
import static dev.stampede.spring.settings.Setting.DISTRIBUTED;
import static dev.stampede.spring.settings.Setting.EMPTY_TTL;
import static dev.stampede.spring.settings.Setting.ENABLED;
import static dev.stampede.spring.settings.Setting.EVICT_ONLY;
import static dev.stampede.spring.settings.Setting.FOLLOW_NESTED;
import static dev.stampede.spring.settings.Setting.JITTER;
import static dev.stampede.spring.settings.Setting.MAX_CONCURRENT_LOADS;
import static dev.stampede.spring.settings.Setting.MAX_MEMORY;
import static dev.stampede.spring.settings.Setting.REFRESH_AHEAD;
import static dev.stampede.spring.settings.Setting.REPLICA_LAG;
import static dev.stampede.spring.settings.Setting.STALE_IF_ERROR;
import static dev.stampede.spring.settings.Setting.STALE_WHILE_REVALIDATE;
import static dev.stampede.spring.settings.Setting.TIMEOUT;
import static dev.stampede.spring.settings.Setting.TTL;
import static java.util.Objects.requireNonNullElse;

import dev.stampede.core.NamedCache;
import dev.stampede.core.store.Policy;
import dev.stampede.core.store.Policy.Jitter;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.springframework.util.unit.DataSize;

/** The configuration, and its precedence: {@code stampede.caches.<name>} beats the code, which beats the defaults. */
public final class Settings {

    private static final Pattern DECORATION = Pattern.compile("[^\\p{L}\\p{N}.]");
    private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);
    private static final long DEFAULT_MAX_MEMORY = DataSize.ofMegabytes(64).toBytes();

    private final boolean enabled;
    private final Layer defaults;
    private final SpringCacheSettings springCache;
    private final List<String> names;
    private final Map<String, Layer> byRelaxedName = new HashMap<>();

    /** Takes each name's section by the name as it was typed. */
    public Settings(boolean enabled, Layer defaults, Map<String, Layer> caches, SpringCacheSettings springCache) {
        this.springCache = enabled ? springCache : SpringCacheSettings.OFF;
        this.enabled = enabled;
        this.defaults = defaults;
        this.names = List.copyOf(caches.keySet());
        caches.forEach((name, layer) -> byRelaxedName.put(relaxed(name), layer));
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
        return Layer.first(TTL, of(name), defaults) != null;
    }

    /** Returns whether the methods of a name are coalesced at all. */
    public boolean isEnabled(String name) {
        return enabled && or(true, ENABLED, of(name));
    }

    /** Returns whether only another application reads a name. */
    public boolean isEvictOnly(String name) {
        return or(false, EVICT_ONLY, of(name));
    }

    /** Returns what a name may use. */
    public NamedCache.Limits limits(String name) {
        Layer[] layers = {of(name), defaults};
        return new NamedCache.Limits(
                or(DEFAULT_MAX_MEMORY, MAX_MEMORY, layers), isEnabled(name) ? or(0, MAX_CONCURRENT_LOADS, layers) : 0);
    }

    /** Returns the settings in force for one method of a name. */
    public Policy policy(String name, Declared declared) {
        Layer named = of(name);
        Layer[] own = {named, declared.times()};
        Layer[] all = {named, declared.times(), defaults};
        boolean computed = declared.ttlExpression() != null && Layer.first(TTL, named) == null;
        Duration ttl = Layer.first(TTL, all);
        if (ttl == null && !computed && enabled) {
            refuseWithoutTtl(name, JITTER, Jitter.NONE, own);
            refuseWithoutTtl(name, STALE_WHILE_REVALIDATE, Duration.ZERO, own);
            refuseWithoutTtl(name, STALE_IF_ERROR, Duration.ZERO, own);
        }
        boolean stores = computed || (ttl != null && !ttl.isZero());
        return new Policy(
                computed ? null : requireNonNullElse(ttl, Duration.ZERO),
                or(Jitter.NONE, JITTER, all),
                // A default must not make a method store that is declared to store nothing.
                Layer.first(EMPTY_TTL, stores ? all : own),
                or(Duration.ZERO, STALE_WHILE_REVALIDATE, all),
                or(Duration.ZERO, STALE_IF_ERROR, all),
                declared.staleOn(),
                or(DEFAULT_TIMEOUT, TIMEOUT, all),
                or(true, REFRESH_AHEAD, all),
                or(true, BACKGROUND_REFRESH, all),
                declared.copy(),
                or(declared.distributed(), DISTRIBUTED, named),
                or(true, FOLLOW_NESTED, named),
                or(Duration.ZERO, REPLICA_LAG, all));
    }

    private Layer of(String name) {
        return byRelaxedName.isEmpty() ? Layer.NONE : byRelaxedName.getOrDefault(relaxed(name), Layer.NONE);
    }

    private static <T> T or(T builtIn, Setting<T> setting, Layer... layers) {
        return requireNonNullElse(Layer.first(setting, layers), builtIn);
    }

    /** A zero only turns a default off, which needs no ttl. */
    private static <T> void refuseWithoutTtl(String name, Setting<T> setting, T zero, Layer... layers) {
        String text = Layer.having(setting, layers).texts().get(setting.key());
        if (text != null && !zero.equals(Layer.first(setting, layers))) {
            throw SetupException.invalid(
                    setting.attribute(),
                    text,
                    "but ttl is set nowhere, so nothing would be stored",
                    "Set ttl in the code, in stampede.caches." + name + " or in stampede.defaults; or remove "
                            + setting.attribute() + ".");
        }
    }
}
