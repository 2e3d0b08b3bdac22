package dev.stampede.redis;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.stampede.TimeSource;
import dev.stampede.core.SharedEntries;
import dev.stampede.core.Variant;
import dev.stampede.redis.transport.Command;
import dev.stampede.redis.transport.RedisClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The lease protocol for one method, on Redis. */
record RedisEntries(
        RedisClient client,
        Generation generation,
        Evictions evictions,
        Steps steps,
        Leases leases,
        Acquirer acquirer,
        Values values,
        TimeSource time)
        implements SharedEntries {

    @Override
    public Duration leaseTime() {
        return steps.leaseTime();
    }

    @Override
    public CompletableFuture<List<Answer>> acquire(List<Ask> asks) {
        return acquirer.acquire(asks, this::isAvailable);
    }

    @Override
    public CompletableFuture<List<Standing>> complete(List<Loaded> loads) {
        List<RedisLease> ending =
                loads.stream().map(load -> (RedisLease) load.lease()).toList();
        List<Copy> copies = ending.stream()
                .map(lease -> new Copy(lease.digest(), lease.version()))
                .toList();
        long longest = loads.stream().mapToLong(this::lifeMillis).max().orElse(0);
        IntFunction<Command> step = index -> {
            Loaded load = loads.get(index);
            boolean lives = load.deadlines().end() - time.nanoTime() > 0;
            return steps.complete(
                    ending.get(index), load.deadlines(), lifeMillis(load), lives ? values.encode(load.value()) : null);
        };
        return judge(copies, step, generation.readAndKeep(longest)).thenApply(standings -> {
            ending.forEach(leases::drop);
            if (standings.contains(Standing.UNKNOWN)) {
                leases.release(
                        IntStream.range(0, ending.size())
                                .filter(index -> standings.get(index) == Standing.UNKNOWN)
                                .mapToObj(ending::get)
                                .toList(),
                        Release.ABANDONED);
            }
            return standings;
        });
    }

    @Override
    public void release(List<Lease> ending, Release reason) {
        leases.release(ending.stream().map(RedisLease.class::cast).toList(), reason);
    }

    @Override
    public CompletableFuture<List<Standing>> confirm(List<Copy> copies) {
        IntFunction<Command> step = index ->
                steps.confirm(copies.get(index).digest(), copies.get(index).version());
        return judge(copies, step, generation.read());
    }

    /** Sends a step for each available copy. Whatever its hash says, a copy of a past generation is gone. */
    private CompletableFuture<List<Standing>> judge(List<Copy> copies, IntFunction<Command> step, Command read) {
        List<Standing> standings = new ArrayList<>(Collections.nCopies(copies.size(), Standing.UNKNOWN));
        List<Integer> sent = new ArrayList<>(copies.size());
        List<Command> requests = new ArrayList<>(copies.size() + 1);
        for (int index = 0; index < copies.size(); index++) {
            if (isAvailable(copies.get(index).digest())) {
                sent.add(index);
                requests.add(step.apply(index));
            }
        }
        if (sent.isEmpty()) {
            return completedFuture(standings);
        }
        requests.add(read);
        return client.send(requests).thenApply(replies -> {
            if (replies.get(sent.size()).failed()) {
                return standings;
            }
            String current = generation.observe(replies.get(sent.size()));
            for (int i = 0; i < sent.size(); i++) {
                if (copies.get(sent.get(i)).version() instanceof LoadNumber version
                        && !version.generation().equals(current)) {
                    standings.set(sent.get(i), Standing.GONE);
                } else if (!replies.get(i).failed()) {
                    standings.set(sent.get(i), Standing.valueOf(replies.get(i).text(0)));
                }
            }
            return standings;
        });
    }

    private boolean isAvailable(String digest) {
        return client.isUp() && !evictions.owes(Variant.plainDigest(digest));
    }

    /** Returns how long the hash has to last for the result to be confirmed to its end. */
    private long lifeMillis(Loaded load) {
        return Math.max(0, NANOSECONDS.toMillis(load.deadlines().end() - time.nanoTime())) + 1;
    }
}
