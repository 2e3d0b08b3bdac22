package dev.stampede;

import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What {@link Coalesced} gives a method, without a proxy: the same settings, meters and evictions. It is thread-safe.
 * Any caller's loader may serve all callers, so every loader of a handle must give the same value for a key.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
public interface CacheHandle<K, V> {

    /** Returns the stored value, waits for a running load, or runs the loader on this thread. */
    @Nullable
    V get(K key, Function<? super K, ? extends @Nullable V> loader);

    /** As {@link #get}, without blocking. The future is the caller's own: cancelling it harms nobody. */
    CompletableFuture<V> getAsync(K key, Function<? super K, ? extends CompletionStage<V>> loader);

    /** Returns the values in the order of the keys, without missing ones, as an {@link Each} method does. */
    Map<K, V> getAll(Collection<? extends K> keys, Function<? super Set<K>, ? extends Map<K, V>> loader);

    /** Evicts a key from this handle's name, as {@link Stampede#evict} does. */
    void evict(K key);

    /** Evicts this handle's whole name, as {@link Stampede#evictAll} does. */
    void evictAll();

    /**
     * The settings of a handle. They mean what the attributes of {@link Coalesced} mean, and have the same precedence.
     *
     * @param <K> the type of the keys
     * @param <V> the type of the values
     */
    interface Builder<K, V> {

        /** Sets {@link Coalesced#ttl}. */
        Builder<K, V> ttl(Duration ttl);

        /** Sets {@link Coalesced#jitter} to a duration. */
        Builder<K, V> jitter(Duration jitter);

        /** Sets {@link Coalesced#jitter} to a share of the {@code ttl}. */
        Builder<K, V> jitterPercent(int percent);

        /** Sets {@link Coalesced#emptyTtl}. */
        Builder<K, V> emptyTtl(Duration emptyTtl);

        /** Sets {@link Coalesced#staleWhileRevalidate}. */
        Builder<K, V> staleWhileRevalidate(Duration window);

        /** Sets {@link Coalesced#staleIfError}. */
        Builder<K, V> staleIfError(Duration window);

        /** Sets {@link Coalesced#staleOn}. */
        Builder<K, V> staleOn(Collection<Class<? extends Throwable>> failures);

        /** Sets {@link Coalesced#timeout}. */
        Builder<K, V> timeout(Duration timeout);

        /** Gives every result these {@linkplain Coalesced#tags tags}. */
        Builder<K, V> tags(String... tags);

        /** Gives each result the {@linkplain Coalesced#tags tags} that follow from its key and its value. */
        Builder<K, V> tags(BiFunction<? super K, ? super @Nullable V, ? extends Collection<String>> tags);

        /** Sets {@link Coalesced#copy}. */
        Builder<K, V> copy(boolean copy);

        /** Sets {@link Coalesced#distributed}. */
        Builder<K, V> distributed(boolean distributed);

        /** Sets {@link Coalesced#scoped}. */
        Builder<K, V> scoped(boolean scoped);

        /** Returns the handle. Handles with the same name and types share their entries, and need the same settings. */
        CacheHandle<K, V> build();
    }
}
