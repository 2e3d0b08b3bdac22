package dev.stampede.core;

import dev.stampede.TimeSource;
import dev.stampede.core.store.MemoryBudget;
import dev.stampede.value.copy.Snapshot;
import dev.stampede.value.key.Keys;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The entries of one method, and the way into the engine for its calls. Keys are those of {@link Keys}. */
public final class Entries implements MemoryBudget.Member {

    /**
     * A method or a handle.
     *
     * @param id tells it from the others of its name, alike on every instance
     * @param label names it for people
     * @param type the declared type of its values
     */
    public record Owner(String id, String label, Type type, ClassLoader classLoader) {}

    final Cache cache;
    final LongAdder hits;
    final long timeout;

    /** Both are null if there is no shared tier, or nothing is ever stored. */
    final @Nullable SharedEntries shared;

    final @Nullable Confirmations confirmations;

    final Admission admission = new Admission(this);

    /** Replaced to evict everything: the flights of the old one end in a store that nobody reads. */
    volatile Store store;

    private final Owner owner;
    private final Policy policy;
    private final TimeSource time;
    private final Notices notices;
    private volatile long maxMemory;

    Entries(Cache cache, Owner owner, Policy policy, long maxMemory) {
        this.cache = cache;
        this.owner = owner;
        this.policy = policy;
        this.maxMemory = maxMemory;
        time = cache.engine.time();
        hits = cache.counts().counter(CallResult.HIT_LOCAL);
        timeout = Policy.nanos(policy.timeout());
        notices = new Notices(owner.label);
        store = new Store(maxMemory, cache);
        SharedTier tier = cache.engine.tier();
        if (tier == null || cache.shared == null || !policy.stores()) {
            shared = null;
            confirmations = null;
        } else {
            shared = cache.shared.entries(new SharedTier.Source(
                    // A release that declares other lifetimes must not serve this one's values.
                    owner.id + "\n" + policy.lifetimes(),
                    owner.type,
                    owner.classLoader,
                    policy.distributed(),
                    Policy.bounded(policy.timeout()),
                    reason -> notices.warn(Notices.Kind.STAYS_LOCAL, "a result stays out of Redis: " + reason)));
            confirmations = new Confirmations(this, shared, Policy.nanos(tier.recheck()));
        }
    }

    /** The fast path: counts a hit and returns its value, or returns null if the call needs any more thought. */
    public @Nullable Snapshot hit(Object key, Supplier<@Nullable Transaction> transaction) {
        Entry entry = store.entry(key);
        if (entry == null || !entry.isQuiet(time.nanoTime())) {
            return null;
        }
        if (cache.hasPendingEvictions() || entry.snapshot.holdsEntity()) {
            Transaction open = transaction.get();
            if (open != null && (open.hasEvicted(cache, key) || !open.accepts(entry.snapshot))) {
                return null;
            }
        }
        hits.increment();
        return entry.snapshot;
    }

    /** Returns the value that would be a hit in any transaction, without counting one. */
    public @Nullable Snapshot peek(Object key) {
        Entry entry = store.entry(key);
        if (entry == null || !entry.isQuiet(time.nanoTime())) {
            return null;
        }
        return cache.hasPendingEvictions() || entry.snapshot.holdsEntity() ? null : entry.snapshot;
    }

    /**
     * Returns the value of each key, blocking as needed, or throws what the method threw. What stands at a null key is
     * loaded for this caller alone.
     */
    public @Nullable Object[] call(List<@Nullable Object> keys, Caller caller) throws Throwable {
        Call call = new Call(this, caller, keys);
        new Driver(this, call).run();
        return call.values();
    }

    /**
     * As {@link #call}, without blocking. The future completes on this thread, or on a worker that has this thread's
     * context. Cancelling it ends the caller's wait, and any load that is for it alone.
     */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback cannot fail.
    public <T> CompletableFuture<T> callAsync(
            List<@Nullable Object> keys, Caller caller, Function<@Nullable Object[], T> shape) {
        Call call = new Call(this, caller, keys);
        AsyncDriver driver = new AsyncDriver(this, caller, call);
        CompletableFuture<T> result = new CompletableFuture<>();
        driver.start(stopped -> {
            try {
                if (stopped != null) {
                    throw stopped;
                }
                result.complete(shape.apply(call.values()));
            } catch (Throwable failure) {
                result.completeExceptionally(failure);
            }
        });
        result.whenComplete((value, failure) -> driver.cancel());
        return result;
    }

    /** Counts keys that went to the method without the engine. */
    public void bypassed(int keys) {
        cache.counts().counter(CallResult.BYPASS).add(keys);
    }

    /** Returns whether an asynchronous method may routinely start after its call has returned. */
    public boolean startsLate() {
        return shared != null || cache.permits != null;
    }

    /** Returns the method that these entries belong to. */
    public Owner owner() {
        return owner;
    }

    /** Returns its effective settings. */
    public Policy policy() {
        return policy;
    }

    /** Returns its reasons for doing less than it declares. */
    public Notices notices() {
        return notices;
    }

    /** Returns the most that one value can weigh and still be stored. */
    public long maxMemory() {
        return Math.min(Math.min(maxMemory, cache.engine.memory().limit()), Integer.MAX_VALUE);
    }

    long now() {
        return time.nanoTime();
    }

    void resize(long bytes) {
        maxMemory = bytes;
        store.bound().setMaximum(bytes);
    }

    void clear() {
        Store old = store;
        store = new Store(maxMemory, cache);
        old.bound().setMaximum(0);
    }

    @Override
    public long bytes() {
        return store.bound().weightedSize().orElse(0);
    }

    @Override
    public long calls() {
        return Arrays.stream(CallResult.values())
                .mapToLong(cache.counts()::calls)
                .sum();
    }

    @Override
    public void shrinkBy(long bytes) {
        Store current = store;
        current.bound().setMaximum(Math.max(0, bytes() - bytes));
        current.bound().setMaximum(maxMemory);
    }
}
