package dev.stampede.redis;

import dev.stampede.core.invalidation.Eviction;
import dev.stampede.core.remote.LogCursor;
import dev.stampede.core.remote.LogPage;
import dev.stampede.core.remote.LogView;
import dev.stampede.core.time.Scheduler;
import dev.stampede.redis.transport.Command;
import dev.stampede.redis.transport.RedisTransport;
import dev.stampede.redis.transport.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * A namespace's eviction log in Redis. It is one hash, which holds each record under its sequence number, and both ends
 * of the log in the field {@code head}. Unlike a stream, a hash needs no command that the values do not need too.
 */
final class RedisLog {

    private static final Log LOG = LogFactory.getLog(RedisLog.class);

    /** A log that no instance reads expires after this. Every value that is older than the next log is then a miss. */
    static final long KEEP_MILLIS = TimeUnit.DAYS.toMillis(90);

    private static final long EXTEND_EVERY_NANOS = TimeUnit.DAYS.toNanos(1);

    private static final Pattern HEAD = Pattern.compile("(\\d{1,16}) (\\d{1,16}) (\\d{1,16}) (\\d{1,16}) (\\d{1,16})");
    private static final Pattern RECORD =
            Pattern.compile("(\\d{1,16}) (\\S+) ((?:[^%\\s]|%\\p{XDigit}{2})++) ((?:[^%\\s]|%\\p{XDigit}{2})*+)");

    private final RedisTransport client;
    private final Namespace namespace;
    private final int capacity;
    private final Scheduler scheduler;
    private final AtomicBoolean warnedOfPublish = new AtomicBoolean();
    private volatile long extendAt;

    RedisLog(RedisTransport client, Namespace namespace, int capacity, Scheduler scheduler) {
        this.client = client;
        this.namespace = namespace;
        this.capacity = capacity;
        this.scheduler = scheduler;
        extendAt = scheduler.nanoTime();
    }

    /** Returns the command that appends one of {@link Messages#runs}, after a position. */
    Command append(List<Eviction> run, long after) {
        return appendCommand(after, Messages.words(run));
    }

    /** Returns the records that a run has got, given the reply to its {@link #append}; null if that has failed. */
    @Nullable
    LogPage appended(List<Eviction> run, Reply reply) {
        if (reply.failed()) {
            return null;
        }
        try {
            if (reply.number(3) != 0 && !warnedOfPublish.getAndSet(true)) {
                LOG.warn("Redis does not let a script publish on " + namespace.channel() + ", so waiters poll and"
                        + " evictions take up to stampede.redis.recheck to arrive. Allow PUBLISH and that channel in"
                        + " the ACL. If the server cannot, shorten stampede.redis.recheck.");
            }
            return Messages.page(new LogCursor(reply.number(0), reply.number(1)), reply.number(2), run);
        } catch (RuntimeException nonsense) {
            client.unreadable(nonsense);
            return null;
        }
    }

    /** As {@link RemoteTier#read}. A log that is garbled is replaced by a new one, as a missing one is. */
    CompletableFuture<@Nullable LogView> read(long sequence, int limit) {
        Object[] fields = Stream.concat(
                        Stream.of("head"),
                        LongStream.rangeClosed(sequence, sequence + limit).mapToObj(Long::toString))
                .toArray();
        Command read = Command.of("HMGET", namespace.logKey(), fields);
        return client.sendPatiently(withExtensionIfDue(read)).thenCompose(replies -> {
            Reply reply = replies.get(0);
            LogView view = parse(reply, sequence);
            if (view != null || (reply.failed() && !reply.refused())) {
                return CompletableFuture.completedFuture(view);
            }
            List<Command> repair = new ArrayList<>();
            if (!reply.failed() && !reply.text(0).isEmpty()) {
                repair.add(Command.of("DEL", namespace.logKey()));
            }
            repair.add(appendCommand(0, List.of()));
            return client.sendPatiently(repair)
                    .thenCompose(repaired -> client.sendPatiently(List.of(read)))
                    .thenApply(again -> parse(again.get(0), sequence));
        });
    }

    /** As {@link RemoteTier#nextPosition}, which an append of nothing answers. */
    CompletableFuture<OptionalLong> nextPosition() {
        return client.sendPatiently(List.of(appendCommand(0, List.of())))
                .thenApply(replies -> replies.get(0))
                .thenApply(reply -> reply.failed() ? OptionalLong.empty() : OptionalLong.of(reply.number(2)));
    }

    private List<Command> withExtensionIfDue(Command read) {
        long now = scheduler.nanoTime();
        if (now - extendAt < 0) {
            return List.of(read);
        }
        extendAt = now + EXTEND_EVERY_NANOS;
        return List.of(read, Command.of("PEXPIRE", namespace.logKey(), KEEP_MILLIS));
    }

    private Command appendCommand(long after, List<String> words) {
        List<Object> arguments = new ArrayList<>(List.of(namespace.channel(), capacity, after, KEEP_MILLIS));
        arguments.addAll(words);
        return Command.of(Scripts.APPEND, namespace.logKey(), arguments.toArray());
    }

    /** Reads the head and the fields from a sequence number on. Returns null if the log is missing or garbled. */
    private static @Nullable LogView parse(Reply reply, long sequence) {
        Matcher head = HEAD.matcher(reply.failed() ? "" : reply.text(0));
        if (!head.matches()) {
            return null;
        }
        LogCursor floor = new LogCursor(Long.parseLong(head.group(1)), Long.parseLong(head.group(2)));
        LogCursor end = new LogCursor(Long.parseLong(head.group(3)), Long.parseLong(head.group(4)));
        long createdAt = Long.parseLong(head.group(5));
        if (floor.sequence() > end.sequence()) {
            return null;
        }
        long last = Math.min(end.sequence(), sequence + reply.items().size() - 2);
        if (last < floor.sequence() || sequence > end.sequence()) {
            return new LogView(floor, end, createdAt, null);
        }
        // The field at the floor has been removed, and the head holds its position.
        boolean atFloor = sequence <= floor.sequence();
        List<LogPage.Item> items = new ArrayList<>();
        for (long next = atFloor ? floor.sequence() + 1 : sequence; next <= last; next++) {
            LogPage.Item item = parseRecord(next, reply.text((int) (next - sequence) + 1));
            if (item == null) {
                return null;
            }
            items.add(item);
        }
        LogCursor after = atFloor ? floor : items.remove(0).cursor();
        return new LogView(floor, end, createdAt, new LogPage(after, items));
    }

    private static LogPage.@Nullable Item parseRecord(long sequence, String text) {
        Matcher words = RECORD.matcher(text);
        List<Eviction> evictions = words.matches()
                ? Messages.evictions(words.group(2), words.group(3), List.of(words.group(4)))
                : List.of();
        return evictions.isEmpty()
                ? null
                : new LogPage.Item(new LogCursor(sequence, Long.parseLong(words.group(1))), evictions.get(0));
    }
}
