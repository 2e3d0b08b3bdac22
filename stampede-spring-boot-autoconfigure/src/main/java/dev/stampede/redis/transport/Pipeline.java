package dev.stampede.redis.transport;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.stampede.redis.transport.Exchange.Kind;
import dev.stampede.redis.transport.Exchange.Request;
import dev.stampede.redis.transport.Link.Outgoing;
import io.lettuce.core.RedisNoScriptException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The requests for one master. Only a window of them is in flight, and the rest wait here, so a burst is slowed down to
 * Redis's pace. Sends take turns, so a large batch holds up no single call. A call's deadline measures how long the
 * master has been silent, and not how long the call has waited for its turn.
 */
final class Pipeline {

    private static final int WINDOW_COMMANDS = 512;
    private static final long WINDOW_BYTES = 4 << 20;
    private static final int TURN_COMMANDS = 256;

    /** Each of these in flight earns the master one timeout. */
    private static final double BYTES_PER_TIMEOUT = 1 << 20;

    /** A send that has had no turn for this long shows that requests arrive faster than Redis can ever answer. */
    private static final long TURN_LIMIT = SECONDS.toNanos(10);

    /** The requests of one send that have not been written, and since when they have waited for a turn. */
    private record Waiting(Deque<Request> requests, long since) {}

    private final IoThread io;
    private final long timeout;
    private final BiConsumer<Request, Reply> receiver;
    private final ReplySizes sizes = new ReplySizes();
    private final Deque<Waiting> waiting = new ArrayDeque<>();
    private final Deque<Request> inFlight = new ArrayDeque<>();
    private @Nullable Link link;
    private long bytesInFlight;
    private boolean writeQueued;
    private long heardAt;

    /** Creates a pipeline that writes nothing until it is opened. The receiver gets each reply that Redis gives. */
    Pipeline(IoThread io, Duration timeout, BiConsumer<Request, Reply> receiver) {
        this.io = io;
        this.timeout = timeout.toNanos();
        this.receiver = receiver;
        this.heardAt = io.now();
    }

    void open(Link opened) {
        link = opened;
        writeSoon();
    }

    /** Fails every request. */
    void close() {
        link = null;
        fail(request -> true);
        inFlight.clear();
        bytesInFlight = 0;
    }

    void add(Deque<Request> requests) {
        requests.forEach(request -> request.queuedAt = io.now());
        waiting.add(new Waiting(requests, io.now()));
        writeSoon();
    }

    boolean isIdle() {
        return waiting.isEmpty() && inFlight.isEmpty();
    }

    /** Returns when the master last answered a request. */
    long heardAt() {
        return heardAt;
    }

    /** Returns how long the master may take to answer, given the bytes that are in flight. */
    long allowance() {
        return (long) (timeout * Math.max(1, bytesInFlight / BYTES_PER_TIMEOUT));
    }

    /** Fails the requests that have waited too long, and returns whether there were any. */
    boolean expire() {
        long cutOff = io.now() - allowance();
        boolean expired =
                heardAt <= cutOff && fail(request -> request.kind() == Kind.CALL && request.queuedAt <= cutOff);
        while (!waiting.isEmpty() && io.now() - waiting.element().since() > Math.max(TURN_LIMIT, timeout)) {
            waiting.remove().requests().forEach(request -> request.complete(Reply.NONE));
            expired = true;
        }
        return expired;
    }

    /** A failed request that is in flight keeps its place in the window until its reply comes. */
    private boolean fail(Predicate<Request> which) {
        List<Request> failing = new ArrayList<>();
        inFlight.stream().filter(request -> !request.isDone()).filter(which).forEach(failing::add);
        for (Waiting send : waiting) {
            if (which.test(send.requests().element())) {
                failing.addAll(send.requests());
                send.requests().clear();
            }
        }
        waiting.removeIf(send -> send.requests().isEmpty());
        failing.forEach(request -> request.complete(Reply.NONE));
        return !failing.isEmpty();
    }

    /** Lets the tasks that are queued run first, so that one write carries what all of them have added or freed. */
    private void writeSoon() {
        if (!writeQueued && !waiting.isEmpty()) {
            writeQueued = true;
            io.execute(() -> {
                writeQueued = false;
                fillWindow();
            });
        }
    }

    private void fillWindow() {
        if (link == null) {
            return;
        }
        List<Request> requests = new ArrayList<>();
        while (!waiting.isEmpty() && hasRoomForTurn(waiting.element())) {
            takeTurn(waiting.remove().requests(), requests);
        }
        if (!requests.isEmpty()) {
            write(link, requests);
        }
    }

    /** A turn waits until it fits as a whole. Otherwise each reply would set off a write of a few commands. */
    private boolean hasRoomForTurn(Waiting send) {
        int commands = Math.min(send.requests().size(), TURN_COMMANDS);
        return inFlight.size() + commands <= WINDOW_COMMANDS && bytesInFlight < WINDOW_BYTES;
    }

    /** Moves a send's next requests into the window, and queues the rest of it behind the other sends. */
    private void takeTurn(Deque<Request> send, List<Request> toWrite) {
        for (int taken = 0; taken < TURN_COMMANDS && !send.isEmpty() && bytesInFlight < WINDOW_BYTES; taken++) {
            Request request = send.remove();
            if (!request.isDone()) {
                occupyWindow(request);
                toWrite.add(request);
            }
        }
        if (!send.isEmpty()) {
            waiting.add(new Waiting(send, io.now()));
        }
    }

    private void occupyWindow(Request request) {
        request.bytes = Math.max(request.command.size(), sizes.expected(request.command));
        bytesInFlight += request.bytes;
        inFlight.add(request);
    }

    /** Under load many sends end with the same read. It is written once, at the end, and they all get its reply. */
    private void write(Link to, List<Request> requests) {
        List<Outgoing> commands = new ArrayList<>(requests.size());
        Map<Command, List<Request>> reads = new HashMap<>();
        for (Request request : requests) {
            if (request.asking) {
                commands.add(new Outgoing(Command.ASKING, ignored -> {}));
            }
            if (request.command.mayRunLater() && !request.asking) {
                reads.computeIfAbsent(request.command, read -> new ArrayList<>(1))
                        .add(request);
            } else {
                commands.add(new Outgoing(request.command, reply -> receive(to, request, reply)));
            }
        }
        reads.forEach((read, readers) ->
                commands.add(new Outgoing(read, reply -> readers.forEach(each -> receive(to, each, reply)))));
        to.send(commands);
    }

    private void receive(Link from, Request request, Reply reply) {
        if (!inFlight.remove(request)) {
            return;
        }
        heardAt = io.now();
        bytesInFlight -= request.bytes;
        writeSoon();
        if (!reply.failed()) {
            sizes.observe(request.command, reply);
        }
        // A request that has expired is never sent again: it would overtake whatever was sent to undo it.
        if (request.isDone()) {
            return;
        }
        if (reply.failure() instanceof RedisNoScriptException
                && request.command.name().equals("EVALSHA")) {
            request.command = request.command.withSource();
            occupyWindow(request);
            write(from, List.of(request));
        } else {
            receiver.accept(request, reply);
        }
    }
}
