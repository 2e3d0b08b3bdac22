package dev.stampede.redis.transport;

import io.lettuce.core.RedisNoScriptException;
import io.lettuce.core.protocol.AsyncCommand;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/** Sends requests a chunk at a time, each with its own deadline, so that size alone never makes a step late. */
final class Pipeline {
    private static final int CHUNK_REQUESTS = 256;
    private static final int CHUNK_BYTES = 4 << 20;

    private final Set<Chunk> underWay = ConcurrentHashMap.newKeySet();
    private final Duration timeout;

    /** The requests of one step, and the replies of the chunks that have ended. */
    private record Step(
            Transport transport, List<Command> requests, List<Reply> replies, CompletableFuture<List<Reply>> done) {}

    Pipeline(Duration timeout) {
        this.timeout = timeout;
    }

    /** Gives a reply for each request, in order, and never fails. Nothing is sent after a chunk that got no answer. */
    CompletableFuture<List<Reply>> send(Transport transport, List<Command> requests) {
        Step step = new Step(transport, requests, new ArrayList<>(requests.size()), new CompletableFuture<>());
        proceed(step);
        return step.done;
    }

    /** Ends the chunks that are late. Time is counted in these calls, so a pause of this JVM is not blamed on Redis. */
    void advance(Duration elapsed) {
        for (Chunk chunk : underWay) {
            chunk.advance(elapsed);
        }
    }

    boolean isIdle() {
        return underWay.isEmpty();
    }

    void abort() {
        underWay.forEach(Chunk::end);
    }

    /** Sends the next chunk, or ends a step that has all its replies. */
    private void proceed(Step step) {
        int first = step.replies.size();
        int end = first;
        long bytes = 0;
        while (end < step.requests.size() && end - first < CHUNK_REQUESTS && bytes < CHUNK_BYTES) {
            bytes += size(step.requests.get(end++).arguments());
        }
        if (end == first) {
            step.done.complete(step.replies);
        } else {
            new Chunk(step, step.requests.subList(first, end), bytes).send();
        }
    }

    private static long size(List<Object> items) {
        long size = 0;
        for (Object item : items) {
            size += item instanceof byte[] bytes ? bytes.length : 0;
        }
        return size;
    }

    private final class Chunk {
        private final Step step;
        private final List<Command> requests;
        private final AtomicReferenceArray<@Nullable Reply> replies;
        private final AtomicInteger missing;
        private final AtomicLong bytes;
        private final AtomicBoolean ended = new AtomicBoolean();
        private volatile boolean sent;

        /** Only the timer touches this. */
        private long waited;

        Chunk(Step step, List<Command> requests, long bytes) {
            this.step = step;
            this.requests = requests;
            this.replies = new AtomicReferenceArray<>(requests.size());
            this.missing = new AtomicInteger(requests.size());
            this.bytes = new AtomicLong(bytes);
        }

        void send() {
            List<AsyncCommand<byte[], byte[], List<Object>>> commands = new ArrayList<>(requests.size());
            for (int i = 0; i < requests.size(); i++) {
                commands.add(command(i, requests.get(i)));
            }
            underWay.add(this);
            step.transport.send(commands);
            sent = true;
        }

        /** A full chunk's worth of bytes, or of replies that have come, earns one more timeout. */
        void advance(Duration elapsed) {
            waited += sent ? elapsed.toNanos() : 0;
            double work =
                    (double) bytes.get() / CHUNK_BYTES + (double) (requests.size() - missing.get()) / CHUNK_REQUESTS;
            if (waited >= timeout.toNanos() * (1 + work)) {
                end();
            }
        }

        private AsyncCommand<byte[], byte[], List<Object>> command(int index, Command request) {
            var command = request.toCommand();
            command.onComplete((items, failure) -> {
                // After the deadline, an acquire would overtake the release that was sent to undo it.
                if (failure instanceof RedisNoScriptException && request.name().equals("EVALSHA") && !ended.get()) {
                    step.transport.send(List.of(command(index, request.withSource())));
                } else {
                    receive(
                            index,
                            failure == null
                                    ? new Reply(items, null)
                                    : new Reply(List.of(), NestedExceptionUtils.getMostSpecificCause(failure)));
                }
            });
            return command;
        }

        private void receive(int index, Reply reply) {
            replies.set(index, reply);
            bytes.addAndGet(size(reply.items()));
            if (missing.decrementAndGet() == 0) {
                end();
            }
        }

        private void end() {
            if (!ended.compareAndSet(false, true)) {
                return;
            }
            boolean answered = true;
            for (int i = 0; i < requests.size(); i++) {
                Reply reply = Objects.requireNonNullElse(replies.get(i), Reply.NONE);
                step.replies.add(reply);
                answered &= !reply.failed() || reply.refused();
            }
            if (!answered) {
                step.replies.addAll(Collections.nCopies(step.requests.size() - step.replies.size(), Reply.NONE));
            }
            try {
                proceed(step);
            } catch (RuntimeException | Error e) {
                step.done.completeExceptionally(e);
            } finally {
                // Last, so that the pipeline is not idle between a step and what follows from it.
                underWay.remove(this);
            }
        }
    }
}
