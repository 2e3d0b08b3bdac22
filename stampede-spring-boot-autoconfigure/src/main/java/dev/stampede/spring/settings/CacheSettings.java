package dev.stampede.spring.settings;

import static java.util.Objects.requireNonNull;

import dev.stampede.core.store.Policy.Jitter;
import dev.stampede.core.store.Policy.Verification;
import java.lang.reflect.Constructor;
import java.lang.reflect.RecordComponent;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.util.unit.DataSize;

/**
 * The settings that one place gives: the defaults, a name's section, or the code. A null comes from the next place.
 * The components are the known keys, and their descriptions are what an editor shows. Those from
 * {@code followNested} on are for one name, and are refused in the defaults.
 *
 * @param ttl How long a result is fresh. With 0s only the running call is shared, within one JVM.
 * @param jitter The most that is added at random to each entry's ttl: a duration, or a share such as 10%.
 * @param emptyTtl Lifetime of null, an empty Optional or Mono, or an id missing from a batch. By default the ttl.
 * @param staleWhileRevalidate For this long after expiry, the old value is returned at once while it is refreshed.
 * @param staleIfError For this long after expiry, the old value is returned if the load fails or the wait times out.
 * @param timeout The longest that a caller waits for another's load.
 * @param refreshAhead Whether one caller reloads an entry shortly before it expires.
 * @param backgroundRefresh Whether a stale entry is refreshed on a worker rather than on one caller's thread.
 * @param maxMemory The estimated size of the local entries of each name, such as 64MB.
 * @param maxConcurrentLoads The most loads that run at once for each name in one JVM. With 0 there is no limit.
 * @param replicaLag A result that is loaded this soon after an eviction lives only until this time has passed.
 * @param verify The share of hits that are compared with the method's own result, such as 1%, or strict for tests.
 * @param enabled Whether calls are coalesced. If not, each runs its method, and evictions still reach all instances.
 * @param followNested Whether this name's results are evicted with the coalesced calls that they were built from.
 * @param copy Whether each caller gets its own copy of this name's mutable results.
 * @param distributed Whether this name's values go to Redis.
 * @param scoped Whether the KeyScope is part of this name's keys.
 * @param evictOnly Whether this name is read by another application in the same namespace, and only evicted here.
 */
public record CacheSettings(
        @Nullable Duration ttl,
        @Nullable Jitter jitter,
        @Nullable Duration emptyTtl,
        @Nullable Duration staleWhileRevalidate,
        @Nullable Duration staleIfError,
        @Nullable Duration timeout,
        @Nullable Boolean refreshAhead,
        @Nullable Boolean backgroundRefresh,
        @Nullable DataSize maxMemory,
        @Nullable Integer maxConcurrentLoads,
        @Nullable Duration replicaLag,
        @Nullable Verification verify,
        @Nullable Boolean enabled,
        @Nullable Boolean followNested,
        @Nullable Boolean copy,
        @Nullable Boolean distributed,
        @Nullable Boolean scoped,
        @Nullable Boolean evictOnly) {

    private static final RecordComponent[] COMPONENTS = CacheSettings.class.getRecordComponents();
    private static final Constructor<CacheSettings> CONSTRUCTOR =
            BeanUtils.getResolvableConstructor(CacheSettings.class);
    private static final Map<Class<?>, BiFunction<String, String, ?>> READERS = Map.of(
            Duration.class, Amounts::duration,
            Jitter.class, Amounts::jitter,
            Boolean.class, Amounts::flag,
            DataSize.class, (setting, text) -> DataSize.ofBytes(Amounts.bytes(setting, text)),
            Integer.class, Amounts::limit,
            Verification.class, Amounts::verification);

    static final CacheSettings NONE = read(Map.of(), UnaryOperator.identity());

    /**
     * Reads texts by the names of their components, and fails on the first bad one.
     *
     * @param naming gives the name by which the user knows a component, for the message
     */
    public static CacheSettings read(Map<String, String> texts, UnaryOperator<String> naming) {
        Object[] values = Arrays.stream(COMPONENTS)
                .map(component -> {
                    String text = texts.get(component.getName());
                    return text == null ? null : reader(component).apply(naming.apply(component.getName()), text);
                })
                .toArray();
        return BeanUtils.instantiateClass(CONSTRUCTOR, values);
    }

    private static BiFunction<String, String, ?> reader(RecordComponent component) {
        return component.getName().equals("timeout")
                ? Amounts::positiveDuration
                : requireNonNull(READERS.get(component.getType()));
    }
}
