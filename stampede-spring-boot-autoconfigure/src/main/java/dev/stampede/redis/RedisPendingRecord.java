package dev.stampede.redis;

import dev.stampede.core.invalidation.Eviction;
import dev.stampede.core.remote.PendingRecord;
import dev.stampede.redis.transport.Command;
import dev.stampede.redis.transport.RedisTransport;
import dev.stampede.redis.transport.Reply;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * This instance's part of the hash that holds a namespace's pending evictions. Each line of it is a kind, a name and
 * digests, as in {@link Messages}.
 *
 * @param interval half of the lease, which is the setting for how soon a silent instance is given up
 */
record RedisPendingRecord(RedisTransport transport, Namespace namespace, Duration interval) implements PendingRecord {

    @Override
    public void add(Collection<Eviction> evictions) {
        transport.offer(write("ADD", namespace.instance(), evictions));
    }

    @Override
    public CompletableFuture<@Nullable Abandoned> replace(Collection<Eviction> evictions) {
        return transport
                .sendPatiently(write("REPLACE", namespace.instance(), evictions))
                .thenApply(replies -> abandoned(replies.get(0)))
                .exceptionally(nonsense -> {
                    transport.unreadable(nonsense);
                    return null;
                });
    }

    private List<Command> write(String mode, String owner, Collection<Eviction> evictions) {
        long silenceMillis = interval.multipliedBy(SILENT_INTERVALS).toMillis();
        List<Object> arguments = new ArrayList<>(List.of(mode, owner, silenceMillis, RedisLog.KEEP_MILLIS));
        Messages.runs(evictions).forEach(run -> arguments.add(String.join(" ", Messages.words(run))));
        return List.of(Command.of(Scripts.PENDING, namespace.pendingKey(), arguments.toArray()));
    }

    private @Nullable Abandoned abandoned(Reply reply) {
        if (reply.items().size() < 2) {
            return null;
        }
        List<Eviction> evictions = new ArrayList<>();
        for (int line = 1; line < reply.items().size(); line++) {
            evictions.addAll(parse(List.of(reply.text(line).split(" ", -1))));
        }
        return new Abandoned(evictions, () -> transport.offer(write("REPLACE", reply.text(0), List.of())));
    }

    /** A line that is garbled stands for nothing, so that the rest of its record is still made and removed. */
    private static List<Eviction> parse(List<String> words) {
        try {
            return Messages.evictions(words.get(0), words.get(1), words.subList(2, words.size()));
        } catch (IllegalArgumentException | IndexOutOfBoundsException garbled) {
            return List.of();
        }
    }
}
