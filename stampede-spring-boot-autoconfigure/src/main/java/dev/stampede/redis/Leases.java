package dev.stampede.redis;

import dev.stampede.core.remote.RemoteRegion.Release;
import dev.stampede.core.time.Scheduler;
import dev.stampede.redis.transport.Command;
import dev.stampede.redis.transport.RedisTransport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The leases that this instance holds for one method. It renews them together, three times in each lease time. */
final class Leases {

    private final RedisTransport client;
    private final Scheduler scheduler;
    private final Generation generation;
    private final HashCommands commands;
    private final long timeoutNanos;
    private final long periodNanos;

    /** When each was asked for, on the scheduler's clock. */
    private final Map<RedisLease, Long> held = new ConcurrentHashMap<>();

    /** Whether a renewal is scheduled or under way. None is while no lease is held. */
    private final AtomicBoolean renewing = new AtomicBoolean();

    private volatile Scheduler.@Nullable Timer nextRenewal;

    /** The last renewal. While Redis has not answered it, another would only lengthen the queue. */
    private volatile CompletableFuture<?> lastRenewal = CompletableFuture.completedFuture(true);

    Leases(RedisTransport client, Scheduler scheduler, Generation generation, HashCommands commands, Duration timeout) {
        this.client = client;
        this.scheduler = scheduler;
        this.generation = generation;
        this.commands = commands;
        this.timeoutNanos = timeout.toNanos();
        this.periodNanos = commands.leaseTime().toNanos() / 3;
    }

    int size() {
        return held.size();
    }

    /** Returns false, and does not hold the lease, if the connection went down or began to stop in the meantime. */
    boolean hold(RedisLease lease, long askedAt) {
        // In this order, so that either this or abandonAll sees a lease that arrives during a stop.
        held.put(lease, askedAt);
        if (client.isUp(commands.hashKey(lease.ask()))) {
            startRenewing();
            return true;
        }
        drop(lease);
        return false;
    }

    private void startRenewing() {
        if (!renewing.get() && renewing.compareAndSet(false, true)) {
            nextRenewal = scheduler.schedule(periodNanos, this::renew);
        }
    }

    /** Stops renewing a lease. */
    void drop(RedisLease lease) {
        held.remove(lease);
    }

    void release(List<RedisLease> leases, Release reason) {
        if (!leases.isEmpty()) {
            leases.forEach(this::drop);
            var unused = client.send(leases.stream()
                    .map(lease -> commands.release(lease.ask(), lease.token(), reason))
                    .toList());
        }
    }

    void abandonAll() {
        release(List.copyOf(held.keySet()), Release.ABANDONED);
        Scheduler.Timer timer = nextRenewal;
        if (timer != null) {
            timer.cancel();
            renewing.set(false);
        }
    }

    /** A load that is younger than half of a period can wait for the next turn. */
    private void renew() {
        renewing.set(false);
        if (!held.isEmpty()) {
            startRenewing();
        }
        long now = scheduler.nanoTime();
        List<Command> renewals = new ArrayList<>();
        held.forEach((lease, askedAt) -> {
            if (now - askedAt >= periodNanos / 2) {
                renewals.add(commands.renew(lease, now - askedAt >= timeoutNanos, held.size()));
            }
        });
        if (!renewals.isEmpty() && lastRenewal.isDone()) {
            renewals.add(generation.readAndKeep(0));
            lastRenewal = client.send(renewals);
        }
    }
}
