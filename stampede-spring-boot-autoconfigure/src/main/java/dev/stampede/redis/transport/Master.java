package dev.stampede.redis.transport;

import dev.stampede.redis.transport.Endpoint.Topology;
import dev.stampede.redis.transport.Exchange.Kind;
import dev.stampede.redis.transport.Exchange.Request;
import java.io.IOException;
import java.time.Duration;
import java.util.Deque;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * One master: its connection and its breaker. Only probes change the state. A failed request merely brings the next
 * probe forward, so no caller is ever used as one. A probe deletes a key that does not exist, which a replica refuses
 * and a full Redis does not.
 */
final class Master {

    enum State {
        /** The first connection is being opened. Requests wait for it. */
        CONNECTING,
        UP,
        /** Calls skip the master, and background work waits for it. */
        SLOW,
        DOWN
    }

    /** What a master tells its {@link Router}. */
    interface Listener {

        /** A new connection has passed its first probe. Calls use it once the future completes. */
        CompletableFuture<?> connected(Master master);

        void changed(Master master);

        /** A probe has shown that the master no longer has a slot that it had. */
        void slotMoved();

        void redirect(Request request, Redirect redirect);
    }

    private final Address address;
    private final Session session;
    private final Listener listener;
    private final IoThread io;
    private final Duration timeout;
    private final Pipeline pipeline;
    private final DroppedKeys droppedKeys;
    private final Latency latency = new Latency();
    private final long createdAt;

    /** Any thread may read this. */
    private volatile State state = State.CONNECTING;

    private Throwable trouble = new TimeoutException("no reply in time");
    private String probeKey;
    private @Nullable Connection connection;

    /** When to open the next connection, which is never while one is open or being opened. */
    private long connectAt;

    /** Whether the present connection has passed a probe, and whether the listener has then let calls use it. */
    private boolean proven;

    private boolean admitted;
    private boolean closed;

    private boolean probing;
    private long probedAt;
    private long probeAllowance;
    private int probeOverruns;

    /** The last request that failed since a probe was sent. */
    private @Nullable Reply failedRequest;

    Master(Address address, Session session, Listener listener) {
        this.address = address;
        this.session = session;
        this.listener = listener;
        this.io = session.io();
        this.timeout = session.timeout();
        this.pipeline = new Pipeline(io, timeout, this::receive);
        this.droppedKeys = new DroppedKeys(io, session.health());
        this.createdAt = io.now();
        this.probeKey = session.probePrefix() + 0;
        connect();
    }

    Address address() {
        return address;
    }

    State state() {
        return state;
    }

    /** Returns why the master is slow or down. */
    Throwable trouble() {
        return trouble;
    }

    /** Returns whether the master answers, if only slowly. */
    boolean isReachable() {
        return proven;
    }

    boolean isIdleFor(long nanos) {
        return pipeline.isIdle() && io.now() - pipeline.heardAt() >= nanos;
    }

    /** Sets a key that does not exist, and that belongs to this master. */
    void probeWith(String key) {
        probeKey = key;
    }

    /** Any thread may call this. */
    boolean accepts(Kind kind) {
        State current = state;
        return current != State.DOWN && (current != State.SLOW || kind != Kind.CALL);
    }

    /** Takes requests of one send. */
    void send(Deque<Request> requests) {
        Kind kind = requests.element().kind();
        boolean slowToConnect = state == State.CONNECTING && !proven && io.now() - createdAt > 2 * timeout.toNanos();
        if (accepts(kind) && !(slowToConnect && kind == Kind.CALL)) {
            pipeline.add(requests);
        } else {
            requests.forEach(Request::skip);
        }
    }

    void tick() {
        if (pipeline.expire() && failedRequest == null) {
            failedRequest = Reply.NONE;
        }
        if (connection == null) {
            if (io.now() >= connectAt) {
                connect();
            }
        } else if (!connection.isOpen()) {
            lose(new IOException("the connection was closed"));
        } else if (probing) {
            watchProbe();
        } else {
            boolean inDoubt = failedRequest != null || latency.isInDoubt();
            if (io.now() - probedAt >= (inDoubt ? Timing.SHORT_BEAT : Timing.BEAT)) {
                probe(connection);
                droppedKeys.pollIfDue(connection);
            }
        }
    }

    /** Fails the requests, and never connects again. */
    void close() {
        closed = true;
        disconnect();
    }

    private void connect() {
        connectAt = Long.MAX_VALUE;
        var unused = session.connector().toServer(address).whenCompleteAsync(this::opened, io);
    }

    private void opened(Connection opened, @Nullable Throwable failure) {
        if (failure != null) {
            lose(failure);
        } else if (closed) {
            opened.close();
        } else {
            connection = opened;
            // This spares a first batch from sending a script's source with each key.
            for (Script script : session.scripts()) {
                var unused = opened.send(Command.of(script, probeKey).withSource());
            }
            probe(opened);
            droppedKeys.poll(opened);
            pipeline.open(opened);
        }
    }

    private void probe(Connection probed) {
        Reply failed = failedRequest;
        failedRequest = null;
        probing = true;
        probedAt = io.now();
        probeAllowance = pipeline.allowance();
        probeOverruns = 0;
        var unused = probed.send(Command.of("DEL", probeKey)).thenAccept(reply -> {
            if (probed.equals(connection)) {
                probeAnswered(reply, failed);
            }
        });
    }

    /** A probe counts as late once more for each allowance that passes. */
    private void watchProbe() {
        long elapsed = io.now() - probedAt;
        if (io.now() - Math.max(probedAt, pipeline.heardAt()) >= Timing.patience(timeout) + probeAllowance) {
            lose(new TimeoutException("no reply in time"));
        } else if (elapsed >= probeAllowance * (probeOverruns + 1)) {
            probeOverruns++;
            latency.late();
            judge();
        }
    }

    private void probeAnswered(Reply reply, @Nullable Reply failedBefore) {
        probing = false;
        if (Redirect.of(reply, address) != null) {
            if (!isInCluster()) {
                lose(new IllegalStateException("this server is a node of a Redis Cluster. Set"
                        + " spring.data.redis.cluster.nodes in place of spring.data.redis.host."));
                return;
            }
            listener.slotMoved();
        } else if (reply.failed()) {
            lose(Objects.requireNonNull(reply.failure()));
            return;
        }
        if (failedBefore != null && failedBefore.refused()) {
            session.health().refused(failedBefore);
        }
        if (probeOverruns == 0) {
            latency.inTime(io.now() - probedAt, probeAllowance);
        }
        if (!proven) {
            proven = true;
            admitWhenReady();
        }
        judge();
    }

    private void admitWhenReady() {
        Connection candidate = Objects.requireNonNull(connection);
        var unused = listener.connected(this).thenRun(() -> {
            if (candidate.equals(connection)) {
                admitted = true;
                judge();
                session.onConnected().run();
            }
        });
    }

    private void judge() {
        if (admitted) {
            if (latency.isSlow()) {
                trouble = new TimeoutException("it answers more slowly than stampede.redis.timeout allows");
            }
            enter(latency.isSlow() ? State.SLOW : State.UP);
        }
    }

    private void receive(Request request, Reply reply) {
        Redirect redirect = Redirect.of(reply, address);
        if (redirect != null && !isInCluster()) {
            // Braces put the probe's key into the slot of this key, so the probe is redirected too.
            probeKey = session.probePrefix() + "{" + request.command.key() + "}";
        } else if (redirect != null && request.redirects < Redirect.LIMIT) {
            listener.redirect(request, redirect);
            return;
        }
        if (reply.failed() && request.kind() != Kind.OFFER) {
            failedRequest = reply;
        }
        request.complete(reply);
    }

    private boolean isInCluster() {
        return session.endpoint().topology() == Topology.CLUSTER;
    }

    private void lose(Throwable cause) {
        if (closed) {
            return;
        }
        // A connection that worked and was merely reset is worth replacing at once.
        connectAt = io.now() + (proven ? 0 : Timing.BEAT);
        trouble = cause;
        session.health().countError();
        disconnect();
        listener.changed(this);
    }

    private void disconnect() {
        state = State.DOWN;
        if (connection != null) {
            connection.close();
        }
        connection = null;
        proven = false;
        admitted = false;
        probing = false;
        failedRequest = null;
        pipeline.close();
    }

    private void enter(State next) {
        if (state != next) {
            state = next;
            listener.changed(this);
        }
    }
}
