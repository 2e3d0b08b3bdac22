package dev.stampede.spring.settings;

import dev.stampede.core.store.Policy.Jitter;
import java.time.Duration;
import java.util.List;
import java.util.function.BiFunction;
import org.springframework.core.Conventions;

/**
 * One setting of a cache.
 *
 * @param key its name in the configuration
 * @param reader checks a text and reads it, given the name to blame
 */
public record Setting<T>(String key, BiFunction<String, String, T> reader) {

    public static final Setting<Duration> TTL = new Setting<>("ttl", Amounts::duration);
    public static final Setting<Jitter> JITTER = new Setting<>("jitter", Amounts::jitter);
    public static final Setting<Duration> EMPTY_TTL = new Setting<>("empty-ttl", Amounts::duration);
    public static final Setting<Duration> STALE_WHILE_REVALIDATE =
            new Setting<>("stale-while-revalidate", Amounts::duration);
    public static final Setting<Duration> STALE_IF_ERROR = new Setting<>("stale-if-error", Amounts::duration);
    public static final Setting<Duration> TIMEOUT = new Setting<>("timeout", Amounts::positiveDuration);
    static final Setting<Boolean> REFRESH_AHEAD = new Setting<>("refresh-ahead", Amounts::flag);
    static final Setting<Boolean> BACKGROUND_REFRESH = new Setting<>("background-refresh", Amounts::flag);
    static final Setting<Long> MAX_MEMORY = new Setting<>("max-memory", Amounts::bytes);
    static final Setting<Integer> MAX_CONCURRENT_LOADS = new Setting<>("max-concurrent-loads", Amounts::limit);
    static final Setting<Duration> REPLICA_LAG = new Setting<>("replica-lag", Amounts::duration);
    static final Setting<Boolean> FOLLOW_NESTED = new Setting<>("follow-nested", Amounts::flag);
    static final Setting<Boolean> ENABLED = new Setting<>("enabled", Amounts::flag);
    static final Setting<Boolean> DISTRIBUTED = new Setting<>("distributed", Amounts::flag);
    static final Setting<Boolean> EVICT_ONLY = new Setting<>("evict-only", Amounts::flag);

    /** In the order in which they are checked and listed. */
    public static final List<Setting<?>> ALL = List.of(
            TTL,
            JITTER,
            EMPTY_TTL,
            STALE_WHILE_REVALIDATE,
            STALE_IF_ERROR,
            TIMEOUT,
            REFRESH_AHEAD,
            BACKGROUND_REFRESH,
            MAX_MEMORY,
            MAX_CONCURRENT_LOADS,
            REPLICA_LAG,
            FOLLOW_NESTED,
            ENABLED,
            DISTRIBUTED,
            EVICT_ONLY);

    /** Returns whether {@code stampede.defaults} may set it, as well as a name's own section. */
    public boolean allowedInDefaults() {
        return !List.of(FOLLOW_NESTED, ENABLED, DISTRIBUTED, EVICT_ONLY).contains(this);
    }

    /** Returns its name in an annotation or a handle. */
    String attribute() {
        return Conventions.attributeNameToPropertyName(key);
    }
}
