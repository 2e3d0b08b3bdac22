package dev.stampede;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ParameterizedTypeReference;

/** The bean for evicting, refreshing and coalescing from code. It is thread-safe. */
public interface Stampede extends Evictions {

    /**
     * Returns the evictions for another scope than the current one, such as another tenant.
     *
     * @param scope what the {@link KeyScope} gives for that scope's calls
     * @throws IllegalStateException if the application has no {@link KeyScope}
     */
    Evictions inScope(Object scope);

    /** Evicts every name, in all scopes, as a test does between its cases. */
    void clear();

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
