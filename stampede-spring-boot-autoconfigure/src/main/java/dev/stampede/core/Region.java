package dev.stampede.core;

import dev.stampede.TimeSource;
import dev.stampede.core.execution.AsyncDriver;
import dev.stampede.core.execution.BackgroundRefreshes;
import dev.stampede.core.execution.Job;
import dev.stampede.core.execution.Permits;
import dev.stampede.core.execution.WaitBudget;
import dev.stampede.core.invalidation.Dependencies;
import dev.stampede.core.invalidation.EvictionLog;
import dev.stampede.core.invalidation.OpenTransactions;
import dev.stampede.core.invalidation.Stamp;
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
import dev.stampede.core.time.Scheduler;
import dev.stampede.value.copy.Snapshot;
import dev.stampede.value.copy.UnshareableException;
import dev.stampede.value.key.Keys;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The entries and flights of one method, which {@link Reads} work on. Keys are those of {@link Keys}. */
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

    final Scheduler scheduler;
    final LogInvalidator invalidator;
    final EvictionLog log;
    final @Nullable RemoteEvictions remoteEvictions;

    // It shares these four with the other regions of its name.
    final @Nullable Permits permits;
    final BackgroundRefreshes.OfName refreshes;
    final Verifier verifier;
    final Counts counts;

    final RegionKeys keys;
    final LocalStore store;
    final Flights flights;
    final MissExplainer misses;
    final long timeout;

    /** Null if there is no remote tier, or no value of this region goes there. */
    final @Nullable RemoteRegion remote;

    private final Owner owner;
    private final Policy policy;
    private final TimeSource time;
    private final Warnings warnings;
    private final LongAdder hits;
    private final boolean verifies;
    private final Lifetime lifetime;
    private final AtomicLong order = new AtomicLong();

    /** What its results depend on of their callers, by its own key or through its parts. */
    private volatile List<Trait> traits = List.of();

    Region(
            Services services,
            Counts counts,
            @Nullable Permits permits,
            BackgroundRefreshes.OfName refreshes,
            Verifier verifier,
            Owner owner,
            Policy policy,
            long maxMemory) {
        this.counts = counts;
        this.permits = permits;
        this.refreshes = refreshes;
        this.verifier = verifier;
        this.owner = owner;
        this.policy = policy;
        time = services.time();
        scheduler = services.scheduler();
        invalidator = services.invalidator();
        log = invalidator.log;
        remoteEvictions = invalidator.remote;
        hits = counts.counter(CallOutcome.HIT_LOCAL);
        timeout = Policy.nanos(policy.timeout());
        flights = new Flights(scheduler, counts, timeout);
        warnings = new Warnings(owner.label);
        store = new LocalStore(maxMemory, log, services.memory(), counts::calls);
        keys = new RegionKeys(counts.name(), owner.tagged, services, warnings);
        lifetime = Lifetime.of(policy.ttl(), policy.staleWhileRevalidate());
        verifies = policy.verify().share() > 0;
        misses = new MissExplainer(store, log, keys.nameId, policy.stores());

        RemoteTier tier = services.tier();
        remote = tier == null || !policy.stores() || !policy.distributed()
                ? null
                : tier.open(new RemoteTier.Source(
                        counts.name(),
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
    public @Nullable Entry plainHit(Object key, Supplier<@Nullable OpenTransactions> transactions) {
        // The processor finishes all earlier work before it reads the clock, so the clock comes before the lookup.
        long now = time.nanoTime();
        Entry entry = plainHit(key, transactions, now);
        return verifies && entry != null && verifier.draws(policy.verify(), now) ? null : entry;
    }

    private @Nullable Entry plainHit(Object key, Supplier<@Nullable OpenTransactions> transactions, long now) {
        Entry entry = store.get(key);
        if (entry == null || !entry.isPlainHit(now) || (remoteEvictions != null && remoteEvictions.isOverdue(now))) {
            return null;
        }
        OpenTransactions open =
                invalidator.hasDeferredEvictions() || entry.snapshot.holdsEntity() ? transactions.get() : null;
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
        addPart(parent, keys.of(null).dependencies(), policy.ttl() == null ? Lifetime.BRIEF : Lifetime.UNLIMITED);
    }

    /** Hands a result's dependencies and lifetime, and this method's traits, to the load that is built from it. */
    void addPart(@Nullable LoadContext parent, Dependencies dependencies, Lifetime ofResult) {
        if (parent != null) {
            parent.parts().add(owner.label, traits, dependencies, lifetime.and(ofResult));
            if (parent.log != log) {
                // The load belongs to another application context, whose log may never hear of this one's evictions.
                parent.parts().limit(Lifetime.BRIEF);
            }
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
        if (keys.followShorter(lengths) && (store.size() > 0 || !flights.isEmpty())) {
            // The entries so far do not depend on the new shorter keys.
            log.record(keys.nameId);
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

    long nextOrder() {
        return order.incrementAndGet();
    }

    WaitBudget newWaitBudget() {
        return new WaitBudget(scheduler, counts.name(), timeout);
    }

    AsyncDriver newAsyncDriver(Job job, Caller caller, Consumer<@Nullable Throwable> onEnd) {
        return new AsyncDriver(job, scheduler, counts, caller::carry, onEnd);
    }

    /** Has a worker run a job for a caller that outlives this one. {@code onEnd} runs once, also if there is none. */
    void startInBackground(Caller caller, Function<Caller, Job> job, Runnable onEnd) {
        boolean started = false;
        try {
            Caller detached = caller.detach();
            if (detached != null) {
                newAsyncDriver(job.apply(detached), detached, failure -> onEnd.run())
                        .startInBackground();
                started = true;
            }
        } finally {
            if (!started) {
                onEnd.run();
            }
        }
    }

    /** Stores a value of the remote tier here. Returns null if it is evicted or cannot be read. */
    @Nullable
    Entry keep(CacheKey key, RemoteRegion.Stored stored, Stamp stamp, long order) {
        RemoteRegion.Origin origin = stored.origin();
        Dependencies dependencies = key.dependencies().and(origin.dependencies());
        boolean valid = Objects.requireNonNull(remoteEvictions).validator().isValid(origin, dependencies);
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

    /** Returns false, with a warning, for an entry that is too large to store. */
    boolean hasRoomFor(Entry entry) {
        if (store.fits(entry)) {
            return true;
        }
        warnings.warn(
                Warnings.Kind.TOO_LARGE,
                "a result is larger than the method's " + maxMemory() + " bytes of max-memory, and is not stored."
                        + " Return less, or raise the lower of stampede.caches." + counts.name()
                        + ".max-memory and stampede.max-memory.");
        return false;
    }
}
