package dev.stampede.aop.settings;

import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One layer of a cache's settings, as typed. What is null comes from the layer below.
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
 * @param enabled Whether this name's methods are coalesced at all.
 * @param distributed Whether this name's values go to Redis.
 * @param evictOnly Whether this name is read by another application in the same namespace, and only evicted here.
 */
public record Options(
        @Nullable String ttl,
        @Nullable String jitter,
        @Nullable String emptyTtl,
        @Nullable String staleWhileRevalidate,
        @Nullable String staleIfError,
        @Nullable String timeout,
        @Nullable Boolean refreshAhead,
        @Nullable Boolean backgroundRefresh,
        @Nullable String maxMemory,
        @Nullable Integer maxConcurrentLoads,
        @Nullable Boolean enabled,
        @Nullable Boolean distributed,
        @Nullable Boolean evictOnly) {

    static final Options NONE = read("", Map.of());

    /** Reads values by their kebab-case keys, and fails on the first bad one, naming it with this prefix. */
    public static Options read(String prefix, Map<String, String> values) {
        return read(prefix, values, UnaryOperator.identity());
    }

    /** The same for values whose keys are spelt in another way. */
    static Options read(String prefix, Map<String, String> values, UnaryOperator<String> spelling) {
        Layer layer = new Layer(prefix, values, spelling);
        return new Options(
                layer.checked("ttl", Amounts::duration),
                layer.checked("jitter", Amounts::jitter),
                layer.checked("empty-ttl", Amounts::duration),
                layer.checked("stale-while-revalidate", Amounts::duration),
                layer.checked("stale-if-error", Amounts::duration),
                layer.checked("timeout", Amounts::positiveDuration),
                layer.read("refresh-ahead", Amounts::flag),
                layer.read("background-refresh", Amounts::flag),
                layer.checked("max-memory", Amounts::bytes),
                layer.read("max-concurrent-loads", Amounts::limit),
                layer.read("enabled", Amounts::flag),
                layer.read("distributed", Amounts::flag),
                layer.read("evict-only", Amounts::flag));
    }

    private record Layer(String prefix, Map<String, String> values, UnaryOperator<String> spelling) {

        <T> @Nullable T read(String key, BiFunction<String, String, @Nullable T> reader) {
            String text = values.get(spelling.apply(key));
            return text == null ? null : reader.apply(prefix + spelling.apply(key), text);
        }

        <T> @Nullable String checked(String key, BiFunction<String, String, @Nullable T> reader) {
            return read(key, reader) == null ? null : values.get(spelling.apply(key));
        }
    }
}
