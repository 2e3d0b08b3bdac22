package dev.stampede.redis;

import dev.stampede.TimeSource;
import dev.stampede.core.remote.RemoteRegion;
import dev.stampede.redis.transport.Command;
import dev.stampede.redis.transport.RedisTransport;
import dev.stampede.redis.transport.Reply;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** One method's values and leases in Redis. */
record RedisRegion(
        RedisTransport client,
        Generation generation,
        Steps steps,
        Leases leases,
        Acquirer acquirer,
        Values values,
        TimeSource time)
        implements RemoteRegion {

    @Override
    public Duration leaseTime() {
        return steps.leaseTime();
    }

    @Override
    public CompletableFuture<List<AcquireResult>> acquire(List<Ask> asks) {
        return acquirer.acquire(asks);
    }

    @Override
    public CompletableFuture<List<StoreResult>> complete(List<Loaded> loads) {
        List<Command> commands = new ArrayList<>(loads.size() + 1);
        long longestMillis = 0;
        for (Loaded load : loads) {
            long now = time.nanoTime();
            long life = load.deadlines().end() - now;
            boolean fresh = Accepts.FRESH.takes(load.deadlines(), now);
            long keepMillis = Math.max(0, TimeUnit.NANOSECONDS.toMillis(life)) + 1;
            commands.add(steps.complete(load, keepMillis, fresh, life > 0 ? values.encode(load.value()) : null));
            longestMillis = Math.max(longestMillis, keepMillis);
        }
        commands.add(generation.readAndKeep(longestMillis));
        return client.send(commands).thenApply(replies -> endLeases(loads, replies));
    }

    @Override
    public void release(List<Lease> ending, Release reason) {
        leases.release(ending.stream().map(RedisLease.class::cast).toList(), reason);
    }

    /** Reads a reply for each load and then that of the generation. Whatever its hash says, a past generation is void. */
    private List<StoreResult> endLeases(List<Loaded> loads, List<Reply> replies) {
        Reply read = replies.get(loads.size());
        long current = read.failed() ? Generation.NONE : generation.observe(read);
        List<StoreResult> results = new ArrayList<>(loads.size());
        List<RedisLease> unanswered = new ArrayList<>(0);
        for (int i = 0; i < loads.size(); i++) {
            RedisLease lease = (RedisLease) loads.get(i).lease();
            leases.drop(lease);
            if (replies.get(i).failed()) {
                unanswered.add(lease);
                results.add(StoreResult.FAILED);
            } else if (!read.failed() && lease.generation() != current) {
                results.add(StoreResult.VOIDED);
            } else {
                results.add(StoreResult.valueOf(replies.get(i).text(0)));
            }
        }
        leases.release(unanswered, Release.ABANDONED);
        return results;
    }
}
