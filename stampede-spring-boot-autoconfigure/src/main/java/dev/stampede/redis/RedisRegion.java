package dev.stampede.redis;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.stampede.TimeSource;
import dev.stampede.core.remote.RemoteRegion;
import dev.stampede.core.time.Scheduler;
import dev.stampede.redis.transport.Command;
import dev.stampede.redis.transport.RedisTransport;
import dev.stampede.redis.transport.Reply;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * One method's values and leases in Redis. Each request takes one round trip. An acquire takes more only when the name's
 * generation is in doubt, or a plain read has found nothing. A reply that makes no sense counts as no reply.
 */
record RedisRegion(
        RedisTransport client,
        Namespace namespace,
        Generation generation,
        HashCommands commands,
        Leases leases,
        ValueFields values,
        PlainReads plainReads,
        TimeSource time,
        Scheduler scheduler)
        implements RemoteRegion {

    /** Enough for a cold start and two evictions of the name in the middle of it. */
    private static final int MAX_ROUNDS = 4;

    private static final AcquireResult UNAVAILABLE = new AcquireResult.Unavailable();

    /**
     * An ask that has no answer yet.
     *
     * @param condemned the generation that its hash had in the last round, if that was not the caller's
     */
    private record Open(int index, Ask ask, long condemned) {}

    /** What is fixed before a round is sent. */
    private record Round(long generation, String token, long sent, long sentRealTime) {}

    @Override
    public Duration leaseTime() {
        return commands.leaseTime();
    }

    @Override
    public CompletableFuture<List<AcquireResult>> acquire(List<Ask> asks) {
        List<AcquireResult> answers = new ArrayList<>(Collections.nCopies(asks.size(), UNAVAILABLE));
        List<Open> open = new ArrayList<>(asks.size());
        for (int i = 0; i < asks.size(); i++) {
            open.add(new Open(i, asks.get(i), Generation.NONE));
        }
        // The masters of a Cluster each have a clock of their own, so one reading would not serve them all.
        ClockReading reading = client.hasOneMaster() ? plainReads.currentReading() : null;
        CompletableFuture<List<AcquireResult>> answered =
                reading == null || !asks.stream().allMatch(Ask::takesAnyFreshValue)
                        ? settle(open, answers, MAX_ROUNDS)
                        : readFirst(open, reading, answers);
        return answered.exceptionally(failure -> {
            client.unreadable(failure);
            return answers;
        });
    }

    @Override
    public CompletableFuture<List<StoreResult>> complete(List<Loaded> loads) {
        List<Command> requests = new ArrayList<>(loads.size() + 1);
        long longestMillis = 0;
        for (Loaded load : loads) {
            long now = time.nanoTime();
            long life = load.deadlines().end() - now;
            boolean fresh = Accepts.FRESH.takes(load.deadlines(), now);
            long keepMillis = Math.max(0, TimeUnit.NANOSECONDS.toMillis(life)) + 1;
            byte[] value = life > 0 ? values.encode(load.value()) : null;
            RedisLease lease = (RedisLease) load.lease();
            requests.add(commands.complete(lease, keepMillis, values.storedField(load), fresh, value));
            longestMillis = Math.max(longestMillis, keepMillis);
        }
        requests.add(generation.readAndKeep(longestMillis));
        return client.send(requests).thenApply(replies -> {
            try {
                return results(loads, replies);
            } catch (RuntimeException nonsense) {
                client.unreadable(nonsense);
                return Collections.nCopies(loads.size(), StoreResult.FAILED);
            } finally {
                loads.forEach(load -> leases.drop((RedisLease) load.lease()));
            }
        });
    }

    @Override
    public void release(List<Lease> ending, Release reason) {
        leases.release(ending.stream().map(RedisLease.class::cast).toList(), reason);
    }

    /** Looks for the values with plain reads, and leaves the keys that have none to the script. */
    private CompletableFuture<List<AcquireResult>> readFirst(
            List<Open> open, ClockReading reading, List<AcquireResult> answers) {
        List<Command> reads = new ArrayList<>(open.size() + 1);
        open.forEach(each -> reads.add(commands.read(each.ask())));
        reads.add(generation.read());
        return client.send(reads).thenCompose(replies -> {
            Reply read = replies.get(open.size());
            long current = read.failed() ? Generation.NONE : generation.observe(read);
            List<Open> left = new ArrayList<>(0);
            for (Open each : open) {
                Reply reply = replies.get(each.index());
                Stored value = reply.failed() || current == Generation.NONE
                        ? null
                        : plainReads.freshValue(reply, current, reading);
                if (value != null) {
                    answers.set(each.index(), new AcquireResult.Found(value));
                } else if (!reply.failed() || reply.refused()) {
                    left.add(each);
                }
            }
            return settle(left, answers, MAX_ROUNDS);
        });
    }

    private CompletableFuture<List<AcquireResult>> settle(
            List<Open> open, List<AcquireResult> answers, int roundsLeft) {
        if (open.isEmpty() || roundsLeft == 0) {
            return completedFuture(answers);
        }
        // A generation is over for certain only if a read that was sent after it was seen finds another.
        long assumed = open.stream().allMatch(each -> each.condemned() == Generation.NONE)
                ? generation.assumed()
                : Generation.NONE;
        CompletableFuture<List<Open>> left = assumed != Generation.NONE
                ? ask(open, assumed, answers)
                : client.send(List.of(generation.readAndKeep(0))).thenCompose(replies -> {
                    if (replies.get(0).failed()) {
                        return completedFuture(List.of());
                    }
                    long current = generation.observe(replies.get(0));
                    return current == Generation.NONE ? completedFuture(open) : ask(open, current, answers);
                });
        return left.thenCompose(again -> settle(again, answers, roundsLeft - 1));
    }

    /** Fills in the answers of one round, and gives the asks that need another. */
    private CompletableFuture<List<Open>> ask(List<Open> open, long assumed, List<AcquireResult> answers) {
        Round round = new Round(assumed, namespace.newToken(), time.nanoTime(), scheduler.nanoTime());
        List<Command> requests = new ArrayList<>(open.size() + 1);
        for (Open each : open) {
            requests.add(commands.acquire(each.ask(), assumed, each.condemned(), round.token(), open.size()));
        }
        requests.add(generation.readAndKeep(0));
        return client.send(requests).thenApply(replies -> {
            Reply read = replies.get(open.size());
            if (!read.failed() && assumed != generation.observe(read)) {
                // A lease of this round needs no release: the next acquire wipes its hash.
                return open.stream()
                        .map(each -> new Open(each.index(), each.ask(), Generation.NONE))
                        .toList();
            }
            List<Open> again = new ArrayList<>();
            List<Command> releases = new ArrayList<>();
            for (int i = 0; i < open.size(); i++) {
                Open each = open.get(i);
                Reply reply = replies.get(i);
                boolean usable = !read.failed() && !reply.failed();
                if (usable && reply.text(0).equals("outdated")) {
                    again.add(new Open(each.index(), each.ask(), reply.number(1)));
                    continue;
                }
                AcquireResult answer = usable ? answer(each.ask(), round, reply) : UNAVAILABLE;
                answers.set(each.index(), answer);
                if (answer instanceof AcquireResult.Unavailable && !reply.refused()) {
                    releases.add(commands.release(each.ask(), round.token(), Release.ABANDONED));
                }
            }
            client.offer(releases);
            return again;
        });
    }

    private AcquireResult answer(Ask ask, Round round, Reply reply) {
        ClockReading reading = new ClockReading(reply.number(1), round.sent(), round.sentRealTime());
        plainReads.noteAnswer(reading, reply.text(0).equals("found"));
        Stored stored = reply.items().size() > 4 ? values.read(reply.bytes(4), reply.bytes(5), reading) : null;
        return switch (reply.text(0)) {
            case "found" -> new AcquireResult.Found(Objects.requireNonNull(stored));
            case "busy" -> new AcquireResult.Busy(reply.text(3), false, stored);
            case "busy after a lapse" -> new AcquireResult.Busy(reply.text(3), true, stored);
            case "leased" -> {
                RedisLease lease = new RedisLease(
                        ask,
                        round.token(),
                        round.generation(),
                        reply.number(2),
                        reply.number(3),
                        reply.number(1),
                        time.nanoTime());
                yield leases.hold(lease, round.sentRealTime()) ? new AcquireResult.Leased(lease, stored) : UNAVAILABLE;
            }
            default -> throw new IllegalStateException("The acquire script has no such answer");
        };
    }

    /** Reads a reply for each load and then that of the generation. Whatever its hash says, a past generation is void. */
    private List<StoreResult> results(List<Loaded> loads, List<Reply> replies) {
        Reply read = replies.get(loads.size());
        long current = read.failed() ? Generation.NONE : generation.observe(read);
        List<StoreResult> results = new ArrayList<>(loads.size());
        List<RedisLease> unanswered = new ArrayList<>(0);
        for (int i = 0; i < loads.size(); i++) {
            RedisLease lease = (RedisLease) loads.get(i).lease();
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
