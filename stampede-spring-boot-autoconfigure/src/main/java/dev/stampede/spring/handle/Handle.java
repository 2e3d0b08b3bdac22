package dev.stampede.spring.handle;

import dev.stampede.CacheHandle;
import dev.stampede.Stampede;
import dev.stampede.spring.context.CallServices;
import dev.stampede.spring.intercept.CachedMethod;
import dev.stampede.spring.intercept.FutureShape;
import dev.stampede.spring.intercept.MethodCaller;
import dev.stampede.spring.intercept.ValueShape;
import dev.stampede.spring.operation.Batch;
import dev.stampede.spring.operation.ReadOperation;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Three interceptors of the same operation, one for each shape of call. A key is their only argument. */
@SuppressWarnings("unchecked") // Arguments and results pass through the interceptors as objects, and keep their types.
final class Handle<K, V> implements CacheHandle<K, V> {

    private final Stampede stampede;
    private final String name;
    private final CachedMethod blocking;
    private final CachedMethod async;
    private final CachedMethod batch;

    Handle(Stampede stampede, String name, ReadOperation operation, CallServices services, boolean immutableKeys) {
        this.stampede = stampede;
        this.name = name;
        int mutableArguments = immutableKeys ? 0 : 1;
        blocking = new CachedMethod(operation, ValueShape.INSTANCE, null, mutableArguments, services);
        async = new CachedMethod(operation, FutureShape.INSTANCE, null, mutableArguments, services);
        batch = new CachedMethod(operation, ValueShape.INSTANCE, new Batch(0, Set.class, null), 1, services);
    }

    @Override
    public @Nullable V get(K key, Function<? super K, ? extends @Nullable V> loader) {
        return (V) call(blocking, key, loader);
    }

    @Override
    public CompletableFuture<V> getAsync(K key, Function<? super K, ? extends CompletionStage<V>> loader) {
        return ((CompletionStage<V>) Objects.requireNonNull(call(async, key, loader))).toCompletableFuture();
    }

    @Override
    public Map<K, V> getAll(Collection<? extends K> keys, Function<? super Set<K>, ? extends Map<K, V>> loader) {
        return (Map<K, V>) Objects.requireNonNull(call(batch, keys, loader));
    }

    @Override
    public void evict(K key) {
        stampede.evict(name, new Object[] {key});
    }

    @Override
    public void evictAll() {
        stampede.evictAll(name);
    }

    private <A> @Nullable Object call(CachedMethod reader, Object argument, Function<A, ?> loader) {
        Object[] args = {argument};
        Object found = reader.find(this, args);
        try {
            return found instanceof MethodCaller invocation
                    ? reader.proceed(invocation, args, kept -> loader.apply((A) kept[0]))
                    : found;
        } catch (Throwable failure) {
            throw Handle.<RuntimeException>unchanged(failure);
        }
    }

    /** A loader written in Kotlin can throw a checked exception. */
    private static <T extends Throwable> RuntimeException unchanged(Throwable failure) throws T {
        throw (T) failure;
    }
}
