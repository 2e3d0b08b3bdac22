package dev.stampede.redis;

import dev.stampede.core.invalidation.Eviction;
import dev.stampede.core.remote.PendingRecord;
import dev.stampede.redis.transport.Command;
import dev.stampede.redis.transport.RedisTransport;
import dev.stampede.redis.transport.Reply;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * This instance's part of the hash that holds a namespace's pending evictions. Each line of it is a kind, a name and
 * digests, as in {@link Messages}.
 */
final class RedisPendingRecord implements PendingRecord {

    private final RedisTransport transport;
    private final Namespace namespace;
    private final Duration interval;

    /** How many lines have been sent since the last replacement, with that one's. */
    private int lines;

    /** {@code interval} is half of the lease, which is the setting for how soon a silent instance is given up. */
    RedisPendingRecord(RedisTransport transport, Namespace namespace, Duration interval) {
        this.transport = transport;
        this.namespace = namespace;
        this.interval = interval;
    }

    @Override
    public Duration interval() {
        return interval;
    }

    /** A record that exists has its deadline and is listed, so a plain command can add to it. */
    @Override
    public void add(Collection<Eviction> evictions) {
        List<String> added = linesOf(evictions);
        if (lines == 0) {
            lines = added.size();
            transport.offer(write("WRITE", namespace.instance(), added));
            return;
        }
        List<Object> fields = new ArrayList<>();
        for (String line : added) {
            lines++;
            Collections.addAll(fields, namespace.instance() + ":" + lines, line);
        }
        Collections.addAll(fields, namespace.instance() + ":lines", lines);
        transport.offer(List.of(Command.of("HSET", namespace.pendingKey(), fields.toArray())));
    }

    @Override
    public CompletableFuture<@Nullable Abandoned> replace(Collection<Eviction> evictions) {
        List<String> all = linesOf(evictions);
        lines = all.size();
        return transport
                .sendPatiently(write("TAKE", namespace.instance(), all))
                .thenApply(replies -> abandoned(replies.get(0)))
                .exceptionally(nonsense -> {
                    transport.unreadable(nonsense);
                    return null;
                });
    }

    private static List<String> linesOf(Collection<Eviction> evictions) {
        List<String> lines = new ArrayList<>(1);
        Messages.runs(evictions).forEach(run -> lines.add(String.join(" ", Messages.words(run))));
        return lines;
    }

    private List<Command> write(String mode, String owner, List<String> content) {
        long silenceMillis = interval.multipliedBy(SILENT_INTERVALS).toMillis();
        List<Object> arguments = new ArrayList<>(List.of(mode, owner, silenceMillis, RedisLog.KEEP_MILLIS));
        arguments.addAll(content);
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
        return new Abandoned(evictions, () -> transport.offer(write("WRITE", reply.text(0), List.of())));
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
