package dev.stampede.redis.transport;

import static dev.stampede.redis.transport.MasterState.CONNECTING;
import static dev.stampede.redis.transport.MasterState.DOWN;
import static dev.stampede.redis.transport.MasterState.SLOW;
import static dev.stampede.redis.transport.MasterState.UP;

import dev.stampede.redis.transport.Endpoint.Topology;
import dev.stampede.redis.transport.Exchange.Kind;
import dev.stampede.redis.transport.Exchange.Request;
import io.lettuce.core.api.StatefulRedisConnection;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * The circuit breaker of one master, which decides whether requests reach its {@link Pipeline}. Only probes change the
 * state. A failed request merely brings the next probe forward, so no caller is ever used as one. A probe deletes a key
 * that does not exist, which a replica refuses and a full Redis does not.
 */
final class Master {

    private static final String CLUSTER_NODE = "this server is a node of a Redis Cluster. Set"
            + " spring.data.redis.cluster.nodes in place of spring.data.redis.host.";

    private final Address address;
    private final Session session;
    private final Router router;
    private final IoThread io;
    private final Pipeline pipeline;
    private final DroppedKeys droppedKeys;
    private final Latency latency = new Latency();

    /** Calls wait for the first connection until this time. */
    private final long connectBy;

    /** Any thread may read this. */
    private volatile MasterState state = CONNECTING;

    private Throwable trouble = new TimeoutException("no reply in time");
    private String probeKey;
    private @Nullable Prober prober;
    private long retryAt;

    /** The last request that failed since a probe was sent. */
    private @Nullable Reply failedRequest;

    Master(Address address, Session session, Router router) {
        this.address = address;
        this.session = session;
        this.router = router;
        this.io = session.io();
        this.pipeline = new Pipeline(io, session.timeout(), this::receive);
        this.droppedKeys = new DroppedKeys(session.health());
        this.connectBy = io.now() + 2 * session.timeout().toNanos();
        this.probeKey = session.probePrefix() + 0;
        this.prober = new Prober();
    }

    /** Returns a master that is up, or else one that takes background work, or else null. */
    static @Nullable Master best(List<Master> masters) {
        Master best = null;
        for (Master master : masters) {
            if (master.state() == UP) {
                return master;
            }
            if (master.state() == SLOW || (best == null && master.state() == CONNECTING)) {
                best = master;
            }
        }
        return best;
    }

    Address address() {
        return address;
    }

    MasterState state() {
        return state;
    }

    /** Returns why the master is slow or down. */
    Throwable trouble() {
        return trouble;
    }

    /** Returns whether the master answers, if only slowly. */
    boolean isReachable() {
        return prober != null && prober.proven;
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
        MasterState current = state;
        return current != DOWN && (current != SLOW || kind != Kind.CALL);
    }

    /** Takes requests of one send. */
    void submit(Deque<Request> requests) {
        Kind kind = requests.element().kind();
        boolean slowToConnect = state == CONNECTING && !isReachable() && io.now() > connectBy;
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
        if (latency.overruns(io.now())) {
            judge();
        }
        if (prober != null) {
            prober.tick();
        } else if (io.now() >= retryAt) {
            prober = new Prober();
        }
    }

    /** Closes the connection and fails the requests. The master stays down until its next {@link #tick}. */
    void disconnect() {
        state = DOWN;
        if (prober != null) {
            prober.close();
        }
        prober = null;
        failedRequest = null;
        latency.forgetProbe();
        pipeline.close();
    }

    private void receive(Request request, Reply reply) {
        Redirect redirect = Redirect.of(reply, address);
        if (redirect != null && router.redirect(this, request, redirect)) {
            return;
        }
        if (reply.failed() && request.kind() != Kind.OFFER) {
            failedRequest = reply;
        }
        request.complete(reply);
    }

    private void judge() {
        MasterState next = latency.isSlow() ? SLOW : UP;
        if (prober != null && prober.admitted && state != next) {
            if (next == SLOW) {
                trouble = new TimeoutException("it answers more slowly than stampede.redis.timeout allows");
            }
            state = next;
            router.changed(this);
        }
    }

    /** The connection that the requests and the probes share. */
    private final class Prober extends Link {

        /** Whether the connection has passed a probe, and whether the router has then let calls use it. */
        boolean proven;

        boolean admitted;

        /** The failed request that the open probe follows. */
        private @Nullable Reply failedBefore;

        Prober() {
            super(session, session.connector().toServer(address));
        }

        @Override
        void opened(StatefulRedisConnection<byte[], byte[]> opened) {
            // This spares a first batch from sending a script's source with each key.
            for (Script script : session.scripts()) {
                var unused = send(Command.of(script, probeKey).withSource());
            }
            droppedKeys.restart();
            pipeline.open(this);
        }

        @Override
        CompletableFuture<Reply> ask() {
            failedBefore = failedRequest;
            failedRequest = null;
            latency.probeSent(io.now(), pipeline.allowance());
            droppedKeys.pollIfDue(this, io.now());
            return send(Command.of("DEL", probeKey));
        }

        @Override
        long period() {
            return failedRequest != null || latency.isInDoubt() ? SHORT_BEAT : BEAT;
        }

        @Override
        long silentSince(long questionAt) {
            return Math.max(questionAt, pipeline.heardAt()) + latency.allowance();
        }

        @Override
        void answered(Reply reply) {
            boolean redirected = Redirect.of(reply, address) != null;
            if (redirected && session.endpoint().topology() == Topology.CLUSTER) {
                router.layoutInDoubt();
            } else if (reply.failed()) {
                lose(redirected ? new IllegalStateException(CLUSTER_NODE) : Objects.requireNonNull(reply.failure()));
                return;
            }
            if (failedBefore != null && failedBefore.refused()) {
                session.health().refused(failedBefore);
            }
            latency.probeAnswered(io.now());
            if (!proven) {
                proven = true;
                var unused = router.connected(Master.this).thenRun(this::admit);
            }
            judge();
        }

        @Override
        void lost(Throwable cause) {
            // A connection that worked and was merely reset is worth replacing at once.
            retryAt = io.now() + (proven ? 0 : BEAT);
            trouble = cause;
            session.health().countError();
            disconnect();
            router.changed(Master.this);
        }

        private void admit() {
            if (equals(prober)) {
                admitted = true;
                judge();
                session.onConnected().run();
            }
        }
    }
}
