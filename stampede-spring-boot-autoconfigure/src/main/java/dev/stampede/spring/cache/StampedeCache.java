package dev.stampede.spring.cache;

import dev.stampede.StampedeException;
import dev.stampede.StampedeTimeoutException;
import dev.stampede.core.LoadContext;
import dev.stampede.core.Peek;
import dev.stampede.core.Put;
import dev.stampede.core.Region;
import dev.stampede.core.invalidation.Eviction;
import dev.stampede.core.invalidation.OpenTransactions;
import dev.stampede.core.monitoring.Warnings;
import dev.stampede.core.store.LoadResult;
import dev.stampede.spring.context.CallServices;
import dev.stampede.spring.expression.Evaluator;
import dev.stampede.spring.intercept.CachedMethod;
import dev.stampede.spring.intercept.FutureShape;
import dev.stampede.spring.intercept.MethodBody;
import dev.stampede.spring.intercept.MethodCaller;
import dev.stampede.spring.intercept.ValueShape;
import dev.stampede.spring.operation.EvictionTarget;
import dev.stampede.spring.operation.ReadOperation;
import dev.stampede.spring.transaction.OwnTransaction;
import dev.stampede.value.copy.CopyFailedException;
import dev.stampede.value.copy.Snapshot;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.cache.support.NullValue;
import org.springframework.cache.support.SimpleValueWrapper;

/** One of Spring's caches: the region that all methods of its name share, and that code can use directly. */
@SuppressWarnings("unchecked") // Spring's interface leaves the types of the values to its callers.
final class StampedeCache implements Cache {

    /** To the interceptors, a call that brings its loader is a method whose only argument is the key. */
    static final ReadOperation.Rules BY_ARGUMENT = rules(new SpringKey((target, args, result) -> args[0]), null, null);

    final EvictionTarget name;

    /** The puts whose blocking methods are running, with their threads. A put inside one of them is no rival of it. */
    final Map<Put, Thread> running = new ConcurrentHashMap<>();

    private final String text;
    private final ReadOperation operation;
    private final CallServices services;
    private final CachedMethod blocking;
    private final CachedMethod async;

    StampedeCache(String text, EvictionTarget name, ReadOperation operation, CallServices services) {
        this.text = text;
        this.name = name;
        this.operation = operation;
        this.services = services;
        blocking = new CachedMethod(operation, ValueShape.INSTANCE, null, 1, services);
        async = new CachedMethod(operation, FutureShape.INSTANCE, null, 1, services);
    }

    static ReadOperation.Rules rules(SpringKey key, @Nullable Evaluator condition, @Nullable Evaluator unless) {
        return new ReadOperation.Rules(key, condition, unless, null, null, null);
    }

    Region region() {
        return operation.region();
    }

    /** Returns the operation of a method that reads this cache. */
    ReadOperation readBy(ReadOperation.Rules rules) {
        return new ReadOperation(region(), rules, operation.enabled(), operation.keyScope());
    }

    @Override
    public String getName() {
        return text;
    }

    @Override
    public Object getNativeCache() {
        return this;
    }

    @Override
    public @Nullable ValueWrapper get(Object key) {
        return find(key).join();
    }

    @Override
    public <T> @Nullable T get(Object key, @Nullable Class<T> type) {
        ValueWrapper found = get(key);
        Object value = found == null ? null : found.get();
        if (value != null && type != null && !type.isInstance(value)) {
            throw new IllegalStateException(
                    "The cached value is a " + value.getClass().getName() + ", not a " + type.getName() + ".");
        }
        return (T) value;
    }

    @Override
    public <T> @Nullable T get(Object key, Callable<T> loader) {
        return get(blocking, key, loader);
    }

    private <T> @Nullable T get(CachedMethod reader, Object key, Callable<T> loader) {
        try {
            return (T) call(reader, key, args -> loader.call());
        } catch (Error | StampedeTimeoutException e) {
            throw e;
        } catch (Throwable failure) {
            throw new LoadFailedException(key, loader, failure);
        }
    }

    @Override
    public @Nullable CompletableFuture<?> retrieve(Object key) {
        CompletableFuture<@Nullable ValueWrapper> found = find(key);
        return found.isDone() && found.join() == null ? null : found;
    }

    @Override
    public <T> CompletableFuture<T> retrieve(Object key, Supplier<CompletableFuture<T>> loader) {
        try {
            return (CompletableFuture<T>) Objects.requireNonNull(call(async, key, args -> loader.get()));
        } catch (Throwable failure) {
            return CompletableFuture.failedFuture(failure);
        }
    }

    @Override
    public void put(Object key, @Nullable Object value) {
        Object scope = PutOperation.orNull(name::scope);
        complete(new Put(region()), key, value, scope, transaction()).join();
    }

    /**
     * The value is offered as a load outside any transaction, so that of all callers on all instances only one is told
     * that it was absent.
     */
    @Override
    public @Nullable ValueWrapper putIfAbsent(Object key, @Nullable Object value) {
        ValueWrapper present = get(key);
        if (present != null) {
            return present;
        }
        AtomicBoolean offered = new AtomicBoolean();
        Object winner = get(blocking.around(OwnTransaction.SUSPENDS_ALL), key, () -> {
            offered.set(true);
            return stored(value);
        });
        if (!offered.get() && get(key) == null) {
            put(key, value); // The caller's own transaction is going to evict the winner.
            return null;
        }
        return offered.get() ? null : new SimpleValueWrapper(winner);
    }

    @Override
    public void evict(Object key) {
        evict(key, transaction()).join();
    }

    @Override
    public boolean evictIfPresent(Object key) {
        nowAndAtCommit(transaction -> evict(key, transaction));
        return false;
    }

    @Override
    public void clear() {
        name.evictAll(transaction()).join();
    }

    @Override
    public boolean invalidate() {
        nowAndAtCommit(name::evictAll);
        return false;
    }

    /** Completes a put in a scope. If that is null although the cache needs one, the whole name is evicted. */
    CompletableFuture<?> complete(
            Put put,
            Object key,
            @Nullable Object value,
            @Nullable Object scope,
            @Nullable OpenTransactions transaction) {
        List<Eviction> evictions;
        try {
            evictions = name.evictionsOf(List.of(SpringKey.evictionKeyOf(key)), scope);
        } catch (StampedeException e) {
            return withoutKey(e, transaction);
        }
        boolean keep = operation.enabled() && (scope != null || !operation.scoped());
        Object entryKey = SpringKey.entryKeyOf(operation.scoped() ? scope : null, key);
        LoadResult result = new LoadResult(stored(value), stored(value) == null, keep, null, List.of());
        Thread caller = transaction == null ? Thread.currentThread() : null;
        List<Put> enclosing = running.keySet().stream()
                .filter(outer -> caller != null && caller.equals(running.get(outer)))
                .toList();
        return put.complete(entryKey, result, evictions, transaction)
                .thenRun(() -> enclosing.forEach(outer -> outer.noteOwn(evictions)));
    }

    private static @Nullable Object stored(@Nullable Object value) {
        return value instanceof NullValue ? null : value;
    }

    private CompletableFuture<@Nullable ValueWrapper> find(Object springKey) {
        Object scope = operation.scope();
        Object key = operation.key(scope, this, new Object[] {springKey});
        if (key == null) {
            region().bypassed(1, operation.whyNoKey(scope), LoadContext.current());
            return CompletableFuture.completedFuture(null);
        }
        return new Peek(region(), services.hitTransaction(null), LoadContext.current())
                .find(key)
                .thenApply(StampedeCache::copy);
    }

    private static @Nullable ValueWrapper copy(@Nullable Snapshot snapshot) {
        try {
            return snapshot == null ? null : new SimpleValueWrapper(snapshot.get());
        } catch (CopyFailedException e) {
            return null;
        }
    }

    private @Nullable Object call(CachedMethod reader, Object key, MethodBody loader) throws Throwable {
        Object[] args = {key};
        Object found = reader.find(this, args);
        return found instanceof MethodCaller invocation ? reader.proceed(invocation, args, loader) : found;
    }

    private CompletableFuture<?> evict(Object key, @Nullable OpenTransactions transaction) {
        try {
            return name.evict(List.of(SpringKey.evictionKeyOf(key)), name.scope(), transaction);
        } catch (StampedeException e) {
            return withoutKey(e, transaction);
        }
    }

    /** Spring asks for these evictions to hold at once. A load may still read the old data until the commit. */
    private void nowAndAtCommit(Function<@Nullable OpenTransactions, CompletableFuture<?>> eviction) {
        OpenTransactions transaction = transaction();
        eviction.apply(null).join();
        if (transaction != null) {
            eviction.apply(transaction).join();
        }
    }

    /** Evicts the name in place of a key that may equal that of any entry, or that cannot be read. */
    private CompletableFuture<?> withoutKey(StampedeException reason, @Nullable OpenTransactions transaction) {
        region().warnings()
                .warn(Warnings.Kind.EVICTS_NAME, "a write evicts the whole name, because " + reason.getMessage());
        return name.evictAll(transaction);
    }

    private @Nullable OpenTransactions transaction() {
        return services.evictionTransaction(null);
    }

    /** Spring's own message would quote the key. */
    private static final class LoadFailedException extends ValueRetrievalException {

        private static final long serialVersionUID = 1L;

        LoadFailedException(Object key, Callable<?> loader, Throwable failure) {
            super(key, loader, failure);
        }

        @Override
        public String getMessage() {
            return "The loader of a cached value has failed.";
        }
    }
}
