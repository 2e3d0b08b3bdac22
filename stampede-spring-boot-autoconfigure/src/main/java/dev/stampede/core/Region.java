package dev.stampede.core;

import dev.stampede.TimeSource;
import dev.stampede.core.execution.AsyncDriver;
import dev.stampede.core.execution.Driver;
import dev.stampede.core.execution.Job;
import dev.stampede.core.execution.WaitBudget;
import dev.stampede.core.invalidation.Dependencies;
import dev.stampede.core.invalidation.DependencyIds;
import dev.stampede.core.invalidation.Eviction;
import dev.stampede.core.invalidation.Stamp;
import dev.stampede.core.invalidation.TransactionScope;
import dev.stampede.core.monitoring.CallLog;
import dev.stampede.core.monitoring.CallOutcome;
import dev.stampede.core.monitoring.Counts;
import dev.stampede.core.monitoring.MissExplainer;
import dev.stampede.core.monitoring.MissReason;
import dev.stampede.core.monitoring.Warnings;
import dev.stampede.core.remote.RemoteEvictions;
import dev.stampede.core.remote.RemoteRegion;
import dev.stampede.core.remote.RemoteTier;
import dev.stampede.core.store.CacheKey;
import dev.stampede.core.store.Entry;
import dev.stampede.core.store.Lifetime;
import dev.stampede.core.store.LocalStore;
import dev.stampede.core.store.Policy;
import dev.stampede.value.copy.Snapshot;
import dev.stampede.value.copy.UnshareableException;
import dev.stampede.value.key.Keys;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The entries and flights of one method, and the way into the engine for its calls. Keys are those of {@link Keys}. */
public final class Region {

    /**
     * The method or handle that a region belongs to.
     *
     * @param id tells it from the others of its name, alike on every instance
     * @param label names it for people
     * @param type the declared type of its values
     * @param tagged whether its results have tags
     */
    public record Owner(String id, String label, Type type, ClassLoader classLoader, boolean tagged) {}

    final Engine engine;
    final NamedCache cache;
    final Counts counts;
    final LocalStore store;
    final Flights flights;
    final MissExplainer misses;
    final long timeout;

    /** Null if there is no remote tier, or no value of this region goes there. */
    final @Nullable RemoteRegion remote;

    /** What stands for the tags of a call that has not got as far as computing them. */
    final Dependencies unknownTags;

    private final Owner owner;
    private final Policy policy;
    private final TimeSource time;
    private final Warnings warnings;
    private final LongAdder hits;
    private final boolean verifies;
    private final long nameId;
    private final Lifetime lifetime;
    private final CacheKey noKey;
    private final AtomicLong order = new AtomicLong();

    /** The numbers of leading parts by which this region's keys can be evicted too. */
    private volatile Set<Integer> shorterKeys = Set.of();

    /** What its results depend on of their callers, by its own key or through its parts. */
    private volatile List<Trait> traits = List.of();

    Region(NamedCache cache, Owner owner, Policy policy, long maxMemory) {
        this.cache = cache;
        this.owner = owner;
        this.policy = policy;
        engine = cache.engine;
        counts = cache.counts();
        time = engine.time();
        hits = counts.counter(CallOutcome.HIT_LOCAL);
        timeout = Policy.nanos(policy.timeout());
        flights = new Flights(engine.scheduler(), counts, timeout);
        warnings = new Warnings(owner.label);
        store = new LocalStore(maxMemory, engine.log, engine.memory(), counts::calls);
        nameId = Eviction.ofName(cache.name()).dependency();
        lifetime = Lifetime.of(policy.ttl(), policy.staleWhileRevalidate());
        verifies = policy.verify().share() > 0;
        misses = new MissExplainer(store, engine.log, nameId, policy.stores());
        unknownTags = owner.tagged ? Dependencies.onAnyKeyOf(Eviction.TAGS) : Dependencies.NONE;
        noKey = new CacheKey(
                "", "", "", 0, Dependencies.onAnyKeyOf(cache.name()).and(unknownTags), 0);

        RemoteTier tier = engine.tier();
        remote = tier == null || !policy.stores() || !policy.distributed()
                ? null
                : tier.open(new RemoteTier.Source(
                        cache.name(),
                        owner.id,
                        owner.type,
                        owner.classLoader,
                        policy,
                        reason -> warnings.warn(Warnings.Kind.STAYS_LOCAL, "a result stays out of Redis: " + reason)));
    }

    /**
     * The fast path. Returns the entry of a key if serving it needs no decision, and otherwise null. The caller's
     * transactions are only looked up if they could make a difference.
     */
    public @Nullable Entry plainHit(Object key, Supplier<@Nullable TransactionScope> transactions) {
        // The processor finishes all earlier work before it reads the clock, so the clock comes before the lookup.
        long now = time.nanoTime();
        Entry entry = plainHit(key, transactions, now);
        return verifies && entry != null && cache.verifier.draws(policy.verify(), now) ? null : entry;
    }

    private @Nullable Entry plainHit(Object key, Supplier<@Nullable TransactionScope> transactions, long now) {
        Entry entry = store.get(key);
        RemoteEvictions evictions = engine.remoteEvictions;
        if (entry == null || !entry.isPlainHit(now) || (evictions != null && evictions.isOverdue(now))) {
            return null;
        }
        TransactionScope open =
                engine.hasDeferredEvictions() || entry.snapshot.holdsEntity() ? transactions.get() : null;
        return open == null || open.accepts(entry.snapshot, entry.dependencies) ? entry : null;
    }

    /** Returns whether a key would be a {@link #plainHit} outside any transaction. */
    public boolean isStored(Object key) {
        return plainHit(key, () -> null, now()) != null;
    }

    /** Counts a {@link #plainHit}, adds it to the load that the call is part of, and returns the caller's copy. */
    public @Nullable Object serve(Entry entry, @Nullable LoadContext parent) {
        Object copy = entry.snapshot.get();
        if (CallLog.isEnabled()) {
            new CallLog(owner.label).add(1, CallOutcome.HIT_LOCAL, null).write();
        }
        if (parent != null) {
            addPart(parent, entry.dependencies, entry.deadlines.limit());
        }
        // Volatile reads would have to wait for this write, so it comes last.
        hits.increment();
        return copy;
    }

    /**
     * Returns the value of each key, blocking as needed, or throws what the method threw. What stands at a null key is
     * loaded for this caller alone.
     */
    public @Nullable Object[] call(List<@Nullable Object> keys, Caller caller) throws Throwable {
        Call call = new Call(this, caller, keys);
        new Driver(verified(call, caller, keys), engine.scheduler(), counts).run();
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
        CompletableFuture<T> result = new CompletableFuture<>();
        AsyncDriver driver = newAsyncDriver(verified(call, caller, keys), caller, stopped -> {
            try {
                if (stopped != null) {
                    throw stopped;
                }
                result.complete(shape.apply(call.values()));
            } catch (Throwable failure) {
                result.completeExceptionally(failure);
            }
        });
        driver.start(caller.staysOnThread());
        result.whenComplete((value, failure) -> driver.cancel());
        return result;
    }

    private Job verified(Call call, Caller caller, List<@Nullable Object> keys) {
        return verifies ? cache.verifier.after(call, this, caller, keys) : call;
    }

    /** Counts keys that went straight to the method. A load that they are part of depends on every key of the name. */
    public void bypassed(int keys, MissReason reason, @Nullable LoadContext parent) {
        counts.counter(CallOutcome.BYPASS).add(keys);
        counts.countMisses(reason, keys);
        if (CallLog.isEnabled()) {
            new CallLog(owner.label).add(keys, CallOutcome.BYPASS, reason).write();
        }
        addPartWithoutKey(parent);
    }

    /** Makes a load depend on every key of the name. */
    public void addPartWithoutKey(@Nullable LoadContext parent) {
        // Nobody has worked out the deadline that the result may name.
        addPart(parent, noKey.dependencies(), policy.ttl() == null ? Lifetime.BRIEF : Lifetime.UNLIMITED);
    }

    /** Hands a result's dependencies and lifetime, and this method's traits, to the load that is built from it. */
    void addPart(@Nullable LoadContext parent, Dependencies dependencies, Lifetime ofResult) {
        if (parent != null) {
            parent.parts().add(owner.label, traits, dependencies, lifetime.and(ofResult));
        }
    }

    /** Notes that its results depend on a trait of their callers, as whatever is built from them then does. */
    public void addTrait(Trait trait) {
        if (!trait.isAmong(traits)) {
            synchronized (this) {
                traits = Stream.concat(traits.stream(), Stream.of(trait)).toList();
            }
        }
    }

    /** Makes the eviction of a key's leading parts reach the whole key, for each of these numbers of parts. */
    public void followShorterKeys(Set<Integer> lengths) {
        boolean widened = !shorterKeys.containsAll(lengths);
        shorterKeys = Set.copyOf(lengths);
        if (widened && (store.size() > 0 || !flights.isEmpty())) {
            // The entries so far do not depend on the new shorter keys.
            engine.log.record(nameId);
        }
    }

    /** Returns the method that this region belongs to. */
    public Owner owner() {
        return owner;
    }

    /** Returns its effective settings. */
    public Policy policy() {
        return policy;
    }

    /** Returns its reasons for doing less than it declares. */
    public Warnings warnings() {
        return warnings;
    }

    /** Returns the most that one value can weigh and still be stored. */
    public long maxMemory() {
        return store.largestEntry();
    }

    /** Returns the clock by which its entries age. */
    public TimeSource time() {
        return time;
    }

    long now() {
        return time.nanoTime();
    }

    /** Derives from a key all that a miss needs. A call without a key depends on every key of the name. */
    CacheKey cacheKey(@Nullable Object key) {
        if (key == null) {
            return noKey;
        }
        Object evictedBy = key instanceof Variant variant ? variant.key() : key;
        String parts = key instanceof Variant variant ? Keys.digest(variant.parts()) : "";
        String digest = engine.digest(evictedBy);
        long id = DependencyIds.of(cache.name(), digest);
        Dependencies dependencies = Dependencies.of(id, nameId);
        for (int length : shorterKeys) {
            Object shorter = Keys.prefix(evictedBy, length);
            if (shorter != null) {
                dependencies =
                        dependencies.and(Dependencies.of(DependencyIds.of(cache.name(), engine.digest(shorter))));
            }
        }
        if (key instanceof Variant variant && variant.loose()) {
            dependencies = dependencies.and(Dependencies.onAnyKeyOf(cache.name()));
        }
        int weight = Keys.weight(evictedBy) + (key instanceof Variant variant ? Keys.weight(variant.parts()) : 0);
        return new CacheKey(key, digest, parts, id, dependencies, weight);
    }

    /** Returns the position of the remote log at which the key's last entry here was last evicted, or 0. */
    long lastRemoteEviction(CacheKey key) {
        Entry entry = store.getEvenIfEvicted(key.local());
        return entry == null ? 0 : engine.log.lastRemoteEviction(entry.dependencies);
    }

    long nextOrder() {
        return order.incrementAndGet();
    }

    WaitBudget newWaitBudget() {
        return new WaitBudget(engine.scheduler(), cache.name(), timeout);
    }

    AsyncDriver newAsyncDriver(Job job, Caller caller, Consumer<@Nullable Throwable> onEnd) {
        return new AsyncDriver(job, engine.scheduler(), counts, caller::carry, onEnd);
    }

    /** Stores a value of the remote tier here. Returns null if it is evicted or cannot be read. */
    @Nullable
    Entry keep(CacheKey key, RemoteRegion.Stored stored, Stamp stamp, long order) {
        RemoteRegion.Origin origin = stored.origin();
        Dependencies dependencies = key.dependencies().and(origin.dependencies());
        boolean valid =
                Objects.requireNonNull(engine.remoteEvictions).validator().isValid(origin, dependencies);
        Snapshot decoded = valid ? stored.decoder().get() : null;
        if (decoded == null) {
            return null;
        }
        Snapshot snapshot = policy.copy() ? decoded : decoded.shared();
        Entry entry = new Entry(key, snapshot, stored.deadlines(), dependencies, stamp, order, stored.version());
        store.put(key.local(), entry);
        return entry;
    }

    /** Returns null, with a warning, for a value that cannot be shared. */
    @Nullable
    Snapshot snapshot(@Nullable Object value) {
        try {
            return policy.copy() ? Snapshot.take(value) : Snapshot.sharing(value);
        } catch (UnshareableException e) {
            warnings.warn(
                    Warnings.Kind.UNSHAREABLE,
                    "a result cannot be shared, so each caller runs the method: " + e.getMessage() + ".");
            return null;
        }
    }

    /** Returns dependencies that are within a limit. Past it they become coarser, with a warning. */
    Dependencies limit(Dependencies dependencies, int limit) {
        if (dependencies.size() > limit) {
            engine.overflows.increment();
            warnings.warn(
                    Warnings.Kind.TOO_MANY_DEPENDENCIES,
                    "a result has more than " + limit
                            + " tags and parts, so any eviction of a tag, or in the names of its"
                            + " parts, evicts it. Use fewer and wider tags, or smaller batches.");
        }
        return dependencies.limitedTo(limit);
    }

    /** Returns false, with a warning, for an entry that is too large to store. */
    boolean hasRoomFor(Entry entry) {
        if (store.fits(entry)) {
            return true;
        }
        warnings.warn(
                Warnings.Kind.TOO_LARGE,
                "a result is larger than the method's " + maxMemory() + " bytes of max-memory, and is not stored."
                        + " Raise stampede.caches." + cache.name() + ".max-memory, or return less.");
        return false;
    }
}
