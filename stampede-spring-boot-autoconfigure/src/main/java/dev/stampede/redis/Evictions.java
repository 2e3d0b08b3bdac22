package dev.stampede.redis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.stampede.redis.transport.Command;
import dev.stampede.redis.transport.RedisClient;
import dev.stampede.redis.transport.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Sends the evictions of one name, and keeps those that fail until a replay succeeds. Each failure has a number, so
 * that a replay settles only what had failed before it was sent.
 */
final class Evictions {

    /** With more keys owed than this, the whole name is. */
    static final int MAX_OWED = 10_000;

    private static final int DIGESTS_PER_MESSAGE = 1000;
    private static final long REPLAY_NANOS = MILLISECONDS.toNanos(250);

    private final RedisClient client;
    private final Namespace namespace;
    private final String name;
    private final Generation generation;
    private final AtomicLong failures = new AtomicLong();
    private final Map<String, Long> owedKeys = new ConcurrentHashMap<>();

    /** The number of the last failure that only an evictAll makes good, or 0. */
    private final AtomicLong owedAll = new AtomicLong();

    // Only the timer touches these.
    private CompletableFuture<?> replaying = CompletableFuture.completedFuture(true);
    private long replayAt = System.nanoTime();

    Evictions(RedisClient client, Namespace namespace, String name, Generation generation) {
        this.client = client;
        this.namespace = namespace;
        this.name = name;
        this.generation = generation;
    }

    /** Returns whether Redis may still hold what this instance has evicted. */
    boolean owes(String digest) {
        // In this order, since an overflow sets the one before it clears the other.
        return owedKeys.containsKey(digest) || owedAll.get() != 0;
    }

    CompletableFuture<?> evict(List<String> digests) {
        return delete(digests).thenAccept(replies -> {
            for (int i = 0; i < replies.size(); i++) {
                if (replies.get(i).failed()) {
                    owe(digests.get(i));
                }
            }
        });
    }

    CompletableFuture<?> evictAll() {
        return deleteGeneration().thenAccept(deleted -> {
            if (!deleted) {
                owedAll.set(failures.incrementAndGet());
            }
        });
    }

    void replayIfDue() {
        long now = System.nanoTime();
        if (client.isUp() && replaying.isDone() && now - replayAt >= 0) {
            replayAt = now + REPLAY_NANOS;
            replaying = replay();
        }
    }

    CompletableFuture<?> replay() {
        long all = owedAll.get();
        if (all != 0) {
            return deleteGeneration().thenApply(deleted -> deleted && owedAll.compareAndSet(all, 0));
        }
        Map<String, Long> owed = Map.copyOf(owedKeys);
        List<String> digests = List.copyOf(owed.keySet());
        return delete(digests).thenAccept(replies -> {
            for (int i = 0; i < replies.size(); i++) {
                if (!replies.get(i).failed()) {
                    owedKeys.remove(digests.get(i), owed.get(digests.get(i)));
                }
            }
        });
    }

    /** Is synchronized so that an overflow clears no key that failed after it was noted. */
    private synchronized void owe(String digest) {
        owedKeys.put(digest, failures.incrementAndGet());
        if (owedKeys.size() > MAX_OWED) {
            owedAll.set(failures.incrementAndGet());
            owedKeys.clear();
        }
    }

    /** Tells the others only after the keys are gone, or they could read the old values back. */
    private CompletableFuture<List<Reply>> delete(List<String> digests) {
        String prefix = namespace.generationKey(name);
        List<Command> deletes = digests.stream()
                .map(digest -> Command.of("DEL", Namespace.hashKey(prefix, digest)))
                .toList();
        return client.sendPatiently(deletes).thenApply(replies -> {
            List<Command> messages = new ArrayList<>();
            for (int from = 0; from < digests.size(); from += DIGESTS_PER_MESSAGE) {
                int to = Math.min(from + DIGESTS_PER_MESSAGE, digests.size());
                if (!replies.subList(from, to).stream().allMatch(Reply::failed)) {
                    messages.add(namespace.evicted(name, digests.subList(from, to)));
                }
            }
            client.offer(messages);
            return replies;
        });
    }

    private CompletableFuture<Boolean> deleteGeneration() {
        return client.sendPatiently(List.of(generation.delete())).thenApply(replies -> {
            if (replies.get(0).failed()) {
                return false;
            }
            generation.forget();
            client.offer(List.of(namespace.evictedAll(name)));
            return true;
        });
    }
}
