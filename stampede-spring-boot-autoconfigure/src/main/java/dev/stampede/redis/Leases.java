package dev.stampede.redis;

import dev.stampede.core.SharedEntries.Release;
import dev.stampede.redis.transport.Command;
import dev.stampede.redis.transport.RedisClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** The leases that this instance holds for one method, which it renews together. They keep to real time. */
final class Leases {

    private final RedisClient client;
    private final Generation generation;
    private final Steps steps;
    private final Duration timeout;
    private final long periodNanos;

    /** When each was asked for. */
    private final Map<RedisLease, Long> held = new ConcurrentHashMap<>();

    // Only the timer touches these.
    private CompletableFuture<?> renewing = CompletableFuture.completedFuture(true);
    private long renewAt = System.nanoTime();

    Leases(RedisClient client, Generation generation, Steps steps, Duration timeout) {
        this.client = client;
        this.generation = generation;
        this.steps = steps;
        this.timeout = timeout;
        this.periodNanos = steps.leaseTime().toNanos() / 3;
    }

    int size() {
        return held.size();
    }

    /** Returns false, and does not hold the lease, if the client went down or began to stop in the meantime. */
    boolean hold(RedisLease lease, long askedAt) {
        // In this order, so that either this or abandonAll sees a lease that arrives during a stop.
        held.put(lease, askedAt);
        if (client.isUp()) {
            return true;
        }
        drop(lease);
        return false;
    }

    /** Stops renewing a lease. */
    void drop(RedisLease lease) {
        held.remove(lease);
    }

    void release(List<RedisLease> leases, Release reason) {
        leases.forEach(this::drop);
        var unused = client.send(leases.stream()
                .map(lease -> steps.release(lease.digest(), lease.token(), reason))
                .toList());
    }

    void abandonAll() {
        release(List.copyOf(held.keySet()), Release.ABANDONED);
    }

    /** Renews once in a third of a lease. A load that is younger than half of that can wait for the next turn. */
    void renewIfDue() {
        long now = System.nanoTime();
        if (held.isEmpty() || now - renewAt < 0 || !renewing.isDone() || !client.isUp()) {
            return;
        }
        renewAt = now + periodNanos;
        List<Command> requests = new ArrayList<>();
        held.forEach((lease, askedAt) -> {
            if (now - askedAt >= periodNanos / 2) {
                requests.add(steps.renew(lease, Duration.ofNanos(now - askedAt).compareTo(timeout) >= 0));
            }
        });
        if (!requests.isEmpty()) {
            requests.add(generation.readAndKeep(0));
            renewing = client.send(requests);
        }
    }
}
