package dev.stampede;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ParameterizedTypeReference;

/** The bean for evicting, refreshing and coalescing from code. It is thread-safe. */
public interface Stampede {

    /**
     * Evicts one key, in the current scope, from every method of a name and from every instance. Inside a transaction
     * this applies when that completes. Otherwise it waits for one Redis step at most, and from its return no call on
     * this instance gets a value whose load began earlier.
     *
     * @param key the value of the {@code key} expression, or all arguments where there is none
     * @throws IllegalArgumentException if the name is unknown, or the key fits none of its methods
     */
    void evict(String name, @Nullable Object... key);

    /**
     * Evicts every entry of a name, in all scopes, as {@link #evict} does one.
     *
     * @throws IllegalArgumentException if the name is unknown
     */
    void evictAll(String name);

    /**
     * Makes the coalesced calls that {@code call} makes on this thread reload now, while other callers keep the old
     * value. A load that is already running counts as the reload, so after a write use {@link #evict}. If the load
     * fails, this throws and the old value stays.
     */
    <T extends @Nullable Object> T refresh(Supplier<T> call);

    /** Starts a handle, for code that a proxy cannot reach. Build it once, when the bean that uses it is created. */
    <K, V> CacheHandle.Builder<K, V> handle(String name, Class<K> keyType, Class<V> valueType);

    /** Starts a handle whose values have a generic type, such as {@code List<Product>}. */
    <K, V> CacheHandle.Builder<K, V> handle(String name, Class<K> keyType, ParameterizedTypeReference<V> valueType);
}
