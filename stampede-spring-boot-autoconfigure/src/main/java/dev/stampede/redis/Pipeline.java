package dev.stampede.redis;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.lettuce.core.RedisNoScriptException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;
import org.springframework.core.NestedExceptionUtils;

/** Sends requests a chunk at a time, each with its own deadline, so that size alone never makes a step late. */
final class Pipeline {

    private static final int CHUNK_REQUESTS = 256;

    private static final int CHUNK_BYTES = 4 << 20;

    private final Set<Chunk> underWay = ConcurrentHashMap.newKeySet();
    private final Duration timeout;

    Pipeline(Duration timeout) {
        this.timeout = timeout;
    }

    /** Gives a reply for each request, in order, and never fails. Nothing is sent after a chunk that got no answer. */
    CompletableFuture<List<Reply>> send(Wire wire, List<Request> requests) {
        List<Reply> replies = new ArrayList<>(requests.size());
        CompletableFuture<Boolean> answered = completedFuture(true);
        for (int next = 0; next < requests.size(); ) {
            int first = next;
            long bytes = 0;
            while (next < requests.size() && next - first < CHUNK_REQUESTS && bytes < CHUNK_BYTES) {
                bytes += size(requests.get(next++).arguments());
            }
            Chunk chunk = new Chunk(wire, requests.subList(first, next), bytes);
            answered = answered.thenCompose(goOn -> goOn ? chunk.send(replies) : completedFuture(false));
        }
        return answered.thenApply(all -> {
            replies.addAll(Collections.nCopies(requests.size() - replies.size(), Reply.NONE));
            return replies;
        });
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

    private static long size(List<Object> items) {
        long size = 0;
        for (Object item : items) {
            size += item instanceof byte[] bytes ? bytes.length : 0;
        }
        return size;
    }

    private final class Chunk {

        private final Wire wire;
        private final List<Request> requests;
        private final AtomicReferenceArray<Reply> replies;
        private final AtomicInteger missing;
        private final AtomicLong bytes;
        private final CompletableFuture<Boolean> ended = new CompletableFuture<>();

        private volatile boolean sent;

        /** Only the timer touches this. */
        private long waited;

        Chunk(Wire wire, List<Request> requests, long bytes) {
            this.wire = wire;
            this.requests = requests;
            this.replies = new AtomicReferenceArray<>(
                    Collections.nCopies(requests.size(), Reply.NONE).toArray(Reply[]::new));
            this.missing = new AtomicInteger(requests.size());
            this.bytes = new AtomicLong(bytes);
        }

        /** Adds the replies to a list, and then tells whether Redis answered every request. */
        CompletableFuture<Boolean> send(List<Reply> results) {
            var commands = requests.stream().map(Request::toCommand).toList();
            for (int i = 0; i < commands.size(); i++) {
                int index = i;
                var unused = commands.get(i)
                        .exceptionallyCompose(failure -> resend(requests.get(index), failure))
                        .whenComplete((items, failure) -> receive(
                                index,
                                failure == null
                                        ? new Reply(items, null)
                                        : new Reply(List.of(), NestedExceptionUtils.getMostSpecificCause(failure))));
            }
            underWay.add(this);
            wire.send(commands);
            sent = true;
            return ended.thenApply(ignored -> {
                List<Reply> received = IntStream.range(0, replies.length())
                        .mapToObj(replies::get)
                        .toList();
                results.addAll(received);
                return received.stream().allMatch(reply -> !reply.failed() || reply.refused());
            });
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

        private CompletableFuture<List<Object>> resend(Request request, Throwable failure) {
            // After the deadline, an acquire would overtake the release that was sent to undo it.
            if (!(failure instanceof RedisNoScriptException) || ended.isDone()) {
                return failedFuture(failure);
            }
            var command = request.withSource().toCommand();
            wire.send(List.of(command));
            return command;
        }

        private void receive(int index, Reply reply) {
            replies.set(index, reply);
            bytes.addAndGet(size(reply.items()));
            if (missing.decrementAndGet() == 0) {
                end();
            }
        }

        /** Leaves the set last, so that the pipeline is not idle between a step and what follows from it. */
        private void end() {
            ended.complete(true);
            underWay.remove(this);
        }
    }
}
