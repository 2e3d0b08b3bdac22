package dev.stampede.core;

import dev.stampede.TimeSource;
import dev.stampede.core.SharedEntries.Decoded;
import dev.stampede.core.SharedEntries.Lease;
import dev.stampede.core.SharedEntries.Release;
import dev.stampede.core.SharedEntries.Stored;
import dev.stampede.core.SharedEntries.Version;
import dev.stampede.value.Keys;
import dev.stampede.value.Snapshot;
import dev.stampede.value.UnshareableException;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The entries of one method, and the way into the engine for its calls. Keys are those of {@link Keys}. */
public final class Entries {

    /** The estimated bytes around a key and a value: the entry and Caffeine's node; the digest, index and version. */
    private static final int OVERHEAD = 200;

    private static final int SHARED_OVERHEAD = 220;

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
        time = cache.engine.time;
        hits = cache.counts().counter(CallResult.HIT_LOCAL);
        timeout = Policy.nanos(policy.timeout());
        notices = new Notices(owner.label);
        store = new Store(maxMemory, cache.shared != null, cache.counts());
        SharedTier tier = cache.engine.tier();
        if (tier == null || cache.shared == null || !policy.stores()) {
            shared = null;
            confirmations = null;
        } else {
            shared = cache.shared.entries(new SharedTier.Source(
                    owner.id,
                    owner.type,
                    owner.classLoader,
                    policy.distributed(),
                    Policy.bounded(policy.timeout()),
                    reason -> notices.warn(Notices.Kind.STAYS_LOCAL, "a result stays out of Redis: " + reason)));
            confirmations = new Confirmations(this, shared, Policy.nanos(tier.recheck()));
        }
    }

    /** The fast path: counts a hit and returns its value, or returns null if the call needs any more thought. */
    public @Nullable Snapshot hit(Object key) {
        Entry entry = store.entry(key);
        if (entry == null || !entry.isQuiet(time.nanoTime()) || cache.hasPendingEvictions()) {
            return null;
        }
        hits.increment();
        return entry.snapshot;
    }

    /**
     * Returns the value of each key, blocking as needed, or throws what the method threw. What stands at a null key is
     * loaded for this caller alone.
     */
    public @Nullable Object[] call(List<@Nullable Object> keys, Caller caller) throws Throwable {
        Call call = new Call(this, caller, keys);
        new Driver(cache, caller, call).run();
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
        Driver driver = new Driver(cache, caller, call);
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
        return Math.min(maxMemory, Integer.MAX_VALUE);
    }

    long now() {
        return time.nanoTime();
    }

    void resize(long bytes) {
        maxMemory = bytes;
        store.bound().setMaximum(bytes);
    }

    void clear() {
        store = new Store(maxMemory, cache.shared != null, cache.counts());
    }

    /** Returns null, with a warning, for a value that cannot be shared. */
    @Nullable
    Snapshot snapshot(@Nullable Object value) {
        try {
            return policy.copy() ? Snapshot.of(value) : Snapshot.sharing(value);
        } catch (UnshareableException e) {
            notices.warn(
                    Notices.Kind.UNSHAREABLE,
                    "a result cannot be shared, so each caller runs the method: " + e.getMessage()
                            + ". Return a DTO, load the association with a fetch join, or set copy = false.");
            return null;
        }
    }

    /** Returns false, with a warning, for a value that is too large to store. */
    boolean fits(Object key, Snapshot snapshot) {
        if (weight(key, snapshot) <= maxMemory()) {
            return true;
        }
        notices.warn(
                Notices.Kind.TOO_LARGE,
                "a result is larger than the method's " + maxMemory() + " bytes of max-memory, and is not stored."
                        + " Raise stampede.caches." + cache.name() + ".max-memory, or return less.");
        return false;
    }

    /** Makes an entry that the shared tier, if there is one, vouched for at {@code trustedFrom}. */
    Entry entry(Flight flight, Snapshot snapshot, Deadlines deadlines, @Nullable Version version, long trustedFrom) {
        int weight = (int) Math.min(Integer.MAX_VALUE, weight(flight.slot.key, snapshot));
        return new Entry(snapshot, deadlines, weight, flight.slot.digest, version, trustedUntil(trustedFrom));
    }

    /** Returns until when the shared tier's word at this time holds, even if an eviction's message is lost. */
    long trustedUntil(long vouchedAt) {
        return vouchedAt + (confirmations == null ? 4 * Policy.FOREVER_NANOS : confirmations.recheck);
    }

    /** Returns null for a value that this instance cannot read. */
    @Nullable
    Entry decode(Flight flight, Stored stored, long askedAt) {
        Decoded decoded = stored.decoder().get();
        Snapshot snapshot = decoded == null ? null : snapshot(decoded.value());
        return snapshot == null ? null : entry(flight, snapshot, stored.deadlines(), stored.version(), askedAt);
    }

    /** Ends a key with a failure, or with its old value if that still stands and may stand in. */
    void fail(Want want, Caller caller, Throwable failure, boolean covered) {
        Entry old = want.alone || caller.reloads() ? null : store.entry(want.key);
        long now = now();
        if (old != null && old.standsIn(now, covered)) {
            want.serve(old, now);
        } else {
            want.fail(failure);
        }
    }

    /** Puts off the next refresh after one that stored nothing, and returns whether a refresh was due at all. */
    boolean backOff(Want want, boolean covered) {
        Entry old = want.flight == null ? null : want.flight.store.entry(want.key);
        long now = now();
        if (old == null || old.isDead(now) || !old.needsRefresh(now)) {
            return false;
        }
        old.backOff(now, covered);
        return true;
    }

    /** Frees the leases and ends the flights that these keys still have. */
    void abandon(List<Want> wants, Release reason, Outcome outcome) {
        List<Lease> leases = new ArrayList<>(0);
        for (Want want : wants) {
            if (want.lease != null) {
                leases.add(want.lease);
                want.lease = null;
            }
        }
        try {
            release(leases, reason);
        } finally {
            wants.forEach(want -> want.land(outcome, null));
        }
    }

    void release(List<Lease> leases, Release reason) {
        if (shared != null && !leases.isEmpty()) {
            shared.release(leases, reason);
        }
    }

    private long weight(Object key, Snapshot snapshot) {
        return OVERHEAD + (cache.shared == null ? 0 : SHARED_OVERHEAD) + Keys.weight(key) + snapshot.weight();
    }
}
