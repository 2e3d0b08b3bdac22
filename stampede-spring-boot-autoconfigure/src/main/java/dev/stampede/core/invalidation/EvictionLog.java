package dev.stampede.core.invalidation;

import dev.stampede.TimeSource;
import dev.stampede.core.time.Scheduler;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * The latest evictions that this JVM has made or heard of, in order. Recording one removes no entry: an entry asks the
 * log whether it is still valid, so an eviction costs the same however many results it reaches.
 *
 * <p>The log has a fixed capacity. Its <em>floor</em> is the last record that it has forgotten, and a result that is
 * older than the floor counts as evicted. So that idle entries never get that old, the log has them all checked each
 * time that half of it has been overwritten. Values of the remote tier cannot be checked so. For them the log keeps the
 * last eviction of as many different dependencies as its capacity, so repeats of a few evictions push out no others.
 *
 * <p>Writers hold the log's monitor. Readers take no lock, and look at the floor last.
 */
public final class EvictionLog {

    /** The number of evictions that a log holds by default. */
    public static final int DEFAULT_CAPACITY = 100_000;

    private static final int BUCKET_BITS = 12;

    /** What a record holds that only marks a moment. */
    private static final long NO_DEPENDENCY = 0;

    /** Searching a result's dependencies for one eviction takes as long as looking up this many of them. */
    private static final int LOOKUPS_PER_SEARCH = 16;

    /**
     * One eviction.
     *
     * @param remote its position in the remote log, or 0 if it has none
     * @param heardUpTo the {@link Stamp#remote} of a load that begins right after it
     * @param time the reading of the time source, by which entries age
     * @param clock the reading of the scheduler's clock, by which transactions note their start
     */
    private record Item(long dependency, long local, long remote, long heardUpTo, long time, long clock) {}

    private final TimeSource time;
    private final Scheduler scheduler;
    private final Runnable checkAllEntries;
    private final AtomicReferenceArray<Item> ring;

    /** The last eviction of each dependency, wildcards included. */
    private final Map<Long, Item> latest = new ConcurrentHashMap<>();

    /** The records below the floor that {@link #latest} may still hold, the oldest first. */
    private final Queue<Item> belowFloor = new ArrayDeque<>();

    /** The last position at which any id of each bucket was evicted. It spares most checks a look into the map. */
    private final AtomicLongArray latestInBucket = new AtomicLongArray(1 << BUCKET_BITS);

    /** The same for the positions in the remote log. */
    private final AtomicLongArray latestRemoteInBucket = new AtomicLongArray(1 << BUCKET_BITS);

    private volatile long position;
    private volatile Item floor = new Item(NO_DEPENDENCY, 0, 0, 0, 0, 0);
    private volatile long remoteFloor;
    private long heardUpTo;

    /** The moment of {@link #followFrom}. The log knows neither when earlier evictions were made, nor all of them. */
    private volatile Item joined = floor;

    /** The earliest reading of the scheduler's clock for which a stamp has been given. */
    private OptionalLong firstStamp = OptionalLong.empty();

    private final Object sweepLock = new Object();
    private final AtomicBoolean sweepQueued = new AtomicBoolean();
    private volatile long sweptAt;

    /** Creates an empty log. {@code checkAllEntries} makes every stored entry ask whether it is still valid. */
    public EvictionLog(int capacity, TimeSource time, Scheduler scheduler, Runnable checkAllEntries) {
        this.ring = new AtomicReferenceArray<>(capacity);
        this.time = time;
        this.scheduler = scheduler;
        this.checkAllEntries = checkAllEntries;
    }

    /** Returns the number of records so far. While it stays the same, no result becomes invalid. */
    public long position() {
        return position;
    }

    /** Returns the stamp of a load that begins now. */
    public synchronized Stamp stamp() {
        if (firstStamp.isEmpty()) {
            firstStamp = OptionalLong.of(scheduler.nanoTime());
        }
        return new Stamp(position, heardUpTo, time.nanoTime());
    }

    /** Returns the stamp of a transaction that began at this reading of the scheduler's clock. */
    public synchronized Stamp stampAt(long clock) {
        long began = time.nanoTime() - (scheduler.nanoTime() - clock);
        Item horizon = horizon();
        if (horizon.local > 0 && horizon.clock - clock >= 0) {
            return Stamp.UNKNOWN;
        }
        if (firstStamp.isEmpty() || clock - firstStamp.getAsLong() < 0) {
            firstStamp = OptionalLong.of(clock);
        }
        long earlier = floor.local;
        long later = position + 1;
        while (later - earlier > 1) {
            long middle = (earlier + later) >>> 1;
            if (itemAt(middle).clock - clock < 0) {
                earlier = middle;
            } else {
                later = middle;
            }
        }
        return new Stamp(earlier, (earlier == floor.local ? floor : itemAt(earlier)).heardUpTo, began);
    }

    /** Returns the reading of the scheduler's clock before which no result here was read, if there may be any. */
    public synchronized OptionalLong firstStamp() {
        return firstStamp;
    }

    /** Returns whether any of the dependencies has been evicted after a local position, or may have been. */
    public boolean evictedAfter(long local, Dependencies dependencies) {
        return (!bucketsRuleOut(local, dependencies.ids) && holdsEvictionAfter(local, dependencies))
                || floor.local > local;
    }

    /** This is all that most hits run while other keys are evicted. It is kept small, so that the JIT inlines the hit. */
    private boolean bucketsRuleOut(long local, long[] ids) {
        if (ids.length > LOOKUPS_PER_SEARCH) {
            return false;
        }
        for (long id : ids) {
            if (latestInBucket.get(bucket(id)) > local) {
                return false;
            }
        }
        return true;
    }

    private boolean holdsEvictionAfter(long local, Dependencies dependencies) {
        long end = position;
        if (end - local <= dependencies.ids.length / LOOKUPS_PER_SEARCH) {
            // A result with many dependencies is cheaper to check against the few evictions since.
            for (long next = Math.max(local, 0) + 1; next <= end; next++) {
                if (dependencies.isEvictedBy(itemAt(next).dependency)) {
                    return true;
                }
            }
        } else {
            for (long id : dependencies.ids) {
                if (evictedAfter(local, id)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Returns whether the log holds an eviction of one dependency after a local position. */
    public boolean evictedAfter(long local, long dependency) {
        Item item = latestInBucket.get(bucket(dependency)) > local ? latest.get(dependency) : null;
        return item != null && item.local > local;
    }

    /** Returns whether the dependencies are known to have been evicted exactly so many times after a local position. */
    public boolean evictedExactly(long times, long local, Dependencies dependencies) {
        long end = position;
        int evictions = 0;
        for (long next = Math.max(local, floor.local) + 1; next <= end; next++) {
            evictions += dependencies.isEvictedBy(itemAt(next).dependency) ? 1 : 0;
        }
        return evictions == times && floor.local <= local;
    }

    /** Returns the remote position of the last eviction of any of the dependencies that the log holds, or {@code least}. */
    public long lastRemoteEviction(Dependencies dependencies, long least) {
        long last = least;
        for (long id : dependencies.ids) {
            Item item = latestRemoteInBucket.get(bucket(id)) > last ? latest.get(id) : null;
            last = item == null ? last : Math.max(last, item.remote);
        }
        return last;
    }

    /** Returns whether the log has forgotten nothing after a remote position. Ask this after looking into the log. */
    public boolean reachesBackTo(long remote) {
        return remote >= remoteFloor;
    }

    /** Returns the latest time at which any of the dependencies may have been evicted, if any may have been. */
    public OptionalLong lastEvictionTime(Dependencies dependencies) {
        Item last = horizon();
        for (long id : dependencies.ids) {
            Item item = latest.get(id);
            last = item != null && item.local > last.local ? item : last;
        }
        return last.local == 0 ? OptionalLong.empty() : OptionalLong.of(last.time);
    }

    /** Records an eviction that has no position in the remote log, or none yet. */
    public void record(long dependency) {
        record(dependency, 0, false);
    }

    /**
     * Records an eviction, unless the log holds that very record of the remote log.
     *
     * @param inOrder whether every earlier record of the remote log has been recorded
     */
    public void record(long dependency, long remote, boolean inOrder) {
        synchronized (this) {
            heardUpTo = inOrder ? remote : heardUpTo;
            Item known = latest.get(dependency);
            if (remote == 0 || known == null || known.remote != remote) {
                append(dependency, remote);
            }
        }
        sweepIfDue();
    }

    /** Evicts nothing, and expects the records after a remote position. No result may be older than that position. */
    public synchronized void followFrom(long remote) {
        remoteFloor = Math.max(remoteFloor, remote);
        heardUpTo = remote;
        append(NO_DEPENDENCY, 0);
        joined = itemAt(position);
    }

    /** Evicts everything, because the evictions up to a remote position cannot be known. */
    public synchronized void forgetUpTo(long remote) {
        floor = new Item(NO_DEPENDENCY, position + 1, remote, remote, time.nanoTime(), scheduler.nanoTime());
        remoteFloor = remote;
        heardUpTo = remote;
        latest.clear();
        belowFloor.clear();
        ring.set(slot(floor.local), floor);
        position = floor.local;
    }

    /** Has every entry checked, so that evicted ones free their memory and the others stay above the floor. */
    public void sweep() {
        synchronized (sweepLock) {
            long start = position;
            checkAllEntries.run();
            sweptAt = start;
        }
    }

    /** A worker sweeps, since this may be an I/O thread. Only if evictions outrun the worker do they wait for a sweep. */
    private void sweepIfDue() {
        if (hasOverwritten(0.9)) {
            sweepIfOverwritten(0.9);
        } else if (hasOverwritten(0.5) && sweepQueued.compareAndSet(false, true)) {
            scheduler.execute(() -> {
                try {
                    sweepIfOverwritten(0.5);
                } finally {
                    sweepQueued.set(false);
                }
            });
        }
    }

    private void sweepIfOverwritten(double share) {
        synchronized (sweepLock) {
            if (hasOverwritten(share)) {
                sweep();
            }
        }
    }

    private boolean hasOverwritten(double share) {
        return position - sweptAt >= (long) (ring.length() * share);
    }

    private void append(long dependency, long remote) {
        long local = position + 1;
        if (local > ring.length()) {
            forget(itemAt(local));
        }
        Item item = new Item(dependency, local, remote, heardUpTo, time.nanoTime(), scheduler.nanoTime());
        ring.set(slot(local), item);
        index(dependency, item);
        index(DependencyIds.wildcardOf(dependency), item);
        position = local;
    }

    private void index(long dependency, Item item) {
        latestInBucket.set(bucket(dependency), item.local);
        latestRemoteInBucket.accumulateAndGet(bucket(dependency), item.remote, Math::max);
        latest.merge(dependency, item, EvictionLog::withLaterRemote);
    }

    /** The ids of a name share their upper bits, and a wildcard has no others, so both ends choose the bucket. */
    private static int bucket(long id) {
        return (int) ((id ^ (id << (Long.SIZE - BUCKET_BITS - 1))) >>> (Long.SIZE - BUCKET_BITS));
    }

    /** The floors rise before a record goes, so a reader that misses the record sees them. */
    private void forget(Item oldest) {
        if (oldest.local > floor.local) {
            floor = oldest;
            if (latest.getOrDefault(oldest.dependency, oldest).local == oldest.local) {
                belowFloor.add(oldest);
            }
        }
        while (!belowFloor.isEmpty() && Math.max(latest.size(), belowFloor.size()) >= ring.length()) {
            Item dropped = belowFloor.remove();
            Item last = latest.getOrDefault(dropped.dependency, dropped);
            if (last.local == dropped.local) {
                remoteFloor = Math.max(remoteFloor, last.remote);
                latest.remove(dropped.dependency);
            }
        }
    }

    /** A record without a remote position, or one that was heard out of order, must not hide an earlier one's. */
    private static Item withLaterRemote(Item earlier, Item item) {
        return item.remote >= earlier.remote
                ? item
                : new Item(item.dependency, item.local, earlier.remote, item.heardUpTo, item.time, item.clock);
    }

    /** Returns the last point up to which there may have been evictions that the log does not hold. */
    private Item horizon() {
        return joined.local > floor.local ? joined : floor;
    }

    private Item itemAt(long local) {
        return ring.get(slot(local));
    }

    private int slot(long local) {
        return (int) (local % ring.length());
    }
}
