package dev.stampede.testing;

import dev.stampede.core.invalidation.Eviction;
import dev.stampede.core.remote.LogCursor;
import dev.stampede.core.remote.LogPage;
import dev.stampede.core.remote.LogView;
import dev.stampede.core.remote.RemoteRegion.AcquireResult;
import dev.stampede.core.remote.RemoteRegion.Ask;
import dev.stampede.core.remote.RemoteRegion.Lease;
import dev.stampede.core.remote.RemoteRegion.Origin;
import dev.stampede.core.remote.RemoteRegion.Release;
import dev.stampede.core.remote.RemoteRegion.StoreResult;
import dev.stampede.core.remote.RemoteRegion.Stored;
import dev.stampede.core.remote.RemoteTier;
import dev.stampede.core.store.Deadlines;
import dev.stampede.core.time.Scheduler;
import dev.stampede.value.copy.Snapshot;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;

/** What Redis holds, in memory and on a scheduler's clock. {@link InMemoryTier} is one instance's client of it. */
@SuppressWarnings("ReferenceEquality") // Each grant is a lease of its own, whatever it holds.
public final class InMemoryServer {

    /** A stored value. Its deadlines are on the server's clock. */
    record Value(long version, Origin origin, Deadlines deadlines, Snapshot snapshot) {}

    /** A lease that has been given. The hash stands for Redis's epoch: a deleted key gets a new one. */
    record Grant(String name, Ask ask, Map<String, Slot> hash, Slot slot, long version, long time) implements Lease {}

    /** One method's fields of a key. */
    static final class Slot {
        Value value;
        long lastStored;
        Grant holder;
        boolean openToAll;
        long leaseEnds;
        boolean awaited;
        boolean afterLapse;
        int failures;
    }

    /** A copy of the data, as a replica or a snapshot on disk has it. */
    public record Backup(
            Map<List<String>, Map<String, Value>> values, LogCursor floor, long createdAt, List<LogPage.Item> log) {}

    /** One instance's pending evictions. */
    private record Pending(Set<Eviction> evictions, long deadline) {}

    private static final long HANDOVER = TimeUnit.SECONDS.toNanos(1);

    /** Whether the values may go back in time without the log. */
    public boolean isCluster;

    final Scheduler scheduler;
    final int logCapacity;

    private final List<InMemoryTier> subscribers = new ArrayList<>();
    private final Map<List<String>, Map<String, Slot>> hashes = new LinkedHashMap<>();
    private final List<LogPage.Item> log = new ArrayList<>();
    private final Map<InMemoryTier, Pending> pending = new LinkedHashMap<>();
    private LogCursor floor;
    private long createdAt;
    private long versions;

    public InMemoryServer(Scheduler scheduler, int logCapacity) {
        this.scheduler = scheduler;
        this.logCapacity = logCapacity;
    }

    /** Drops everything, as FLUSHALL does. */
    public synchronized void flush() {
        dropKeys();
        dropLog();
    }

    /** Drops the log alone. */
    public synchronized void dropLog() {
        log.clear();
        floor = null;
    }

    /** Drops the values, leases and pending evictions, as a lack of memory does. */
    public synchronized void dropKeys() {
        hashes.clear();
        pending.clear();
    }

    public synchronized Backup backUp() {
        Map<List<String>, Map<String, Value>> values = new LinkedHashMap<>();
        hashes.forEach((key, hash) -> hash.forEach((method, slot) ->
                values.computeIfAbsent(key, first -> new LinkedHashMap<>()).put(method, slot.value)));
        return new Backup(values, floor, createdAt, List.copyOf(log));
    }

    /** Goes back in time, as a failover does. Every client connects anew. */
    public synchronized void restore(Backup backup) {
        flush();
        bringBackValues(backup);
        floor = backup.floor;
        createdAt = backup.createdAt;
        log.addAll(backup.log);
        subscribers.forEach(InMemoryTier::reconnect);
    }

    /** Takes only the values back in time, as the failover of a Cluster master that does not have the log does. */
    public synchronized void restoreValues(Backup backup) {
        hashes.clear();
        bringBackValues(backup);
        subscribers.forEach(InMemoryTier::reconnect);
    }

    private void bringBackValues(Backup backup) {
        backup.values.forEach((key, values) ->
                values.forEach((method, value) -> slot(hash(key), method).value = value));
    }

    synchronized void subscribe(InMemoryTier tier) {
        subscribers.add(tier);
    }

    synchronized void publish(InMemoryTier except, Consumer<RemoteTier.Listener> message) {
        subscribers.stream().filter(tier -> tier != except).forEach(tier -> tier.deliver(message));
    }

    /** Answers an ask. {@code reader} converts a value for the instance that asked. */
    synchronized AcquireResult acquire(RemoteTier.Source source, Ask ask, Function<Value, Stored> reader) {
        long now = scheduler.nanoTime();
        Map<String, Slot> hash = hash(List.of(source.name(), ask.digest()));
        Slot slot = slot(hash, source.id() + ask.variant());
        Value value = slot.value;
        Stored old = null;
        if (value != null && value.version != ask.knownVersion() && value.deadlines.end() - now > 0) {
            old = reader.apply(value);
            if (ask.accepts().takes(value.deadlines, now) && value.origin.stamp() >= ask.evictedAt()) {
                return new AcquireResult.Found(old);
            }
        }
        boolean lapsed = slot.holder != null && slot.leaseEnds - now <= 0;
        if (slot.leaseEnds - now <= 0) {
            endLease(slot, 0, false, 0);
        }
        boolean exclusive = ask.exclusive() && !slot.openToAll;
        if (exclusive && slot.holder != null) {
            slot.awaited = true;
            return new AcquireResult.Busy(Long.toString(slot.holder.version), slot.afterLapse, old);
        }
        Grant grant = new Grant(source.name(), ask, hash, slot, ++versions, now);
        if (exclusive) {
            slot.holder = grant;
            slot.afterLapse = lapsed;
            slot.leaseEnds = now + source.timeout().toNanos();
        }
        return new AcquireResult.Leased(grant, old);
    }

    /** Stores a value, or with null only ends the lease. {@code freshUntil} is on the server's clock. */
    synchronized StoreResult complete(Grant grant, Value value, long freshUntil) {
        if (hashes.get(List.of(grant.name, grant.ask.digest())) != grant.hash) {
            return StoreResult.VOIDED;
        }
        long now = scheduler.nanoTime();
        Slot slot = grant.slot;
        boolean latest = grant.version >= slot.lastStored;
        if (latest) {
            slot.lastStored = grant.version;
            slot.value = value;
        }
        boolean mine = slot.holder == grant;
        if (mine) {
            wakeWaiters(grant);
        }
        if (mine || (latest && slot.holder == null)) {
            boolean nothingToTake = latest && (value == null || freshUntil - now <= 0);
            endLease(slot, 0, nothingToTake, Math.max(freshUntil - now, HANDOVER));
        }
        return latest && value != null ? StoreResult.PUBLISHED : StoreResult.WITHHELD;
    }

    synchronized void release(Grant grant, Release reason) {
        Slot slot = grant.slot;
        if (slot.holder == grant) {
            boolean herd = slot.awaited || slot.failures > 0;
            int failures = herd ? slot.failures + (reason == Release.FAILED ? 1 : 0) : 0;
            wakeWaiters(grant);
            endLease(slot, failures > 1 ? 0 : failures, failures > 1, HANDOVER);
        }
    }

    /** The holder has stopped renewing a lease, which therefore ends within this time. */
    synchronized void lapse(Grant grant, Duration leaseTime) {
        if (grant.slot.holder == grant) {
            grant.slot.leaseEnds = scheduler.nanoTime() + leaseTime.toNanos();
        }
    }

    synchronized void addPending(InMemoryTier owner, Collection<Eviction> evictions, Duration silence) {
        Pending before = pending.get(owner);
        Set<Eviction> all = before == null ? new LinkedHashSet<>() : before.evictions;
        all.addAll(evictions);
        if (!all.isEmpty()) {
            pending.put(owner, new Pending(all, scheduler.nanoTime() + silence.toNanos()));
        }
    }

    synchronized void removePending(InMemoryTier owner) {
        pending.remove(owner);
    }

    /** Returns the owner and the evictions of a record that is past its deadline. */
    synchronized Optional<Map.Entry<InMemoryTier, List<Eviction>>> findAbandoned() {
        return pending.entrySet().stream()
                .filter(each -> each.getValue().deadline - scheduler.nanoTime() < 0)
                .map(each -> Map.entry(each.getKey(), List.copyOf(each.getValue().evictions)))
                .findFirst();
    }

    synchronized void delete(Eviction eviction) {
        switch (eviction.kind()) {
            case KEY -> hashes.remove(List.of(eviction.name(), eviction.digest()));
            case NAME -> hashes.keySet().removeIf(key -> key.get(0).equals(eviction.name()));
            default -> {}
        }
    }

    synchronized long nextPosition(long after) {
        return Math.max(micros(), Math.max(after, end().position()) + 1);
    }

    synchronized LogPage append(Collection<Eviction> evictions, long after) {
        LogCursor before = end();
        long position = nextPosition(after);
        List<LogPage.Item> items = new ArrayList<>();
        for (Eviction eviction : evictions) {
            int index = items.size();
            items.add(new LogPage.Item(new LogCursor(before.sequence() + 1 + index, position + index), eviction));
        }
        log.addAll(items);
        while (log.size() > logCapacity) {
            floor = log.remove(0).cursor();
        }
        LogPage page = new LogPage(before, items);
        publish(null, listener -> listener.appended(page));
        return page;
    }

    synchronized LogView read(long sequence, int limit) {
        LogCursor end = end();
        if (sequence + limit < floor.sequence() || sequence > end.sequence()) {
            return new LogView(floor, end, createdAt, null);
        }
        int from = (int) Math.max(0, sequence - floor.sequence());
        int to = (int) Math.min(log.size(), sequence + limit - floor.sequence());
        List<LogPage.Item> items = List.copyOf(log.subList(from, to));
        return new LogView(
                floor,
                end,
                createdAt,
                new LogPage(from == 0 ? floor : log.get(from - 1).cursor(), items));
    }

    private LogCursor end() {
        if (floor == null) {
            floor = new LogCursor(micros(), micros());
            createdAt = micros();
        }
        return log.isEmpty() ? floor : log.get(log.size() - 1).cursor();
    }

    private long micros() {
        return TimeUnit.NANOSECONDS.toMicros(scheduler.nanoTime());
    }

    private void wakeWaiters(Grant grant) {
        if (grant.slot.awaited) {
            publish(null, listener -> listener.leaseEnded(grant.name, grant.ask.digest()));
        }
    }

    private void endLease(Slot slot, int failures, boolean openToAll, long rememberFor) {
        slot.holder = null;
        slot.awaited = false;
        slot.failures = failures;
        slot.openToAll = openToAll;
        slot.leaseEnds = scheduler.nanoTime() + rememberFor;
    }

    private Map<String, Slot> hash(List<String> key) {
        return hashes.computeIfAbsent(key, first -> new LinkedHashMap<>());
    }

    private static Slot slot(Map<String, Slot> hash, String method) {
        return hash.computeIfAbsent(method, first -> new Slot());
    }
}
