package dev.stampede.redis.transport;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.stampede.redis.transport.Endpoint.Topology;
import dev.stampede.redis.transport.Exchange.Kind;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Stampede's way to Redis. Any thread may use it, and only {@link #start} and {@link #stop} block.
 *
 * <p>A send gives one reply for each command, in order. Its future never fails and always completes: if the one I/O
 * thread is stuck, the {@link Watchdog} ends it. What depends on the future runs on their threads, and must not block.
 * A command passes from here through the {@link Router} to a {@link Master} and its {@link Pipeline}.
 */
public final class RedisTransport {

    private static final Duration START_LIMIT = Duration.ofSeconds(2);
    private static final Duration STOP_LIMIT = Duration.ofSeconds(1);
    private static final Duration LONGEST_TICK = Duration.ofMillis(25);

    private record Started(IoThread io, Router router, Watchdog watchdog) {}

    private final Endpoint endpoint;
    private final Duration timeout;
    private final Health health = new Health();
    private volatile @Nullable Started started;
    private volatile boolean stopping;

    /**
     * Creates a client that is down, and has no thread or socket, until it is started.
     *
     * @param timeout how long Redis may be silent before a call goes on without it
     */
    public RedisTransport(Endpoint endpoint, Duration timeout) {
        this.endpoint = endpoint;
        this.timeout = timeout;
    }

    /**
     * Connects and subscribes in the background, and waits briefly for the first attempt. May follow {@link #stop}.
     *
     * @param channel the channel to subscribe to; keys that begin with it and {@code :#} are reserved for probes
     * @param messages takes each message of the channel, and must not block
     * @param scripts loaded on each new connection by a call without arguments, which must do nothing
     * @param onConnected runs each time a master or the subscription gets a new connection, and must not block
     */
    public synchronized void start(
            String channel, Consumer<String> messages, List<Script> scripts, Runnable onConnected) {
        if (started != null) {
            return;
        }
        IoThread io = new IoThread(endpoint.client().getClientResources().orElse(null));
        Connector connector = new Connector(endpoint, io, timeout);
        Router router = new Router(
                new Session(endpoint, timeout, io, connector, health, channel, messages, scripts, onConnected));
        Watchdog watchdog = new Watchdog(io, health, timeout);
        stopping = false;
        started = new Started(io, router, watchdog);
        CountDownLatch attempted = new CountDownLatch(1);
        var unused = router.firstAttempt().thenRun(() -> io.execute(attempted::countDown));
        io.execute(router::start);
        io.tickEvery(Collections.min(List.of(LONGEST_TICK, timeout.dividedBy(10).plusMillis(1))), router::tick);
        watchdog.start();
        try {
            attempted.await(START_LIMIT.toNanos(), NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Runs the last steps, gives all sends a second to end, and then closes every socket and ends every thread. */
    public synchronized void stop(Runnable lastSteps) {
        stopping = true;
        lastSteps.run();
        Started current = started;
        if (current == null) {
            return;
        }
        boolean interrupted = Thread.interrupted();
        try {
            long deadline = System.nanoTime() + STOP_LIMIT.toNanos();
            while (!current.watchdog().isIdle() && System.nanoTime() - deadline < 0) {
                Thread.sleep(1);
            }
        } catch (InterruptedException e) {
            interrupted = true;
        }
        started = null;
        completedFuture(current.router())
                .thenComposeAsync(Router::close, current.io())
                .exceptionally(failure -> null)
                .completeOnTimeout(null, STOP_LIMIT.toNanos(), NANOSECONDS)
                .join();
        current.io().close();
        current.watchdog().abandonAll();
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Returns whether calls use all masters. It is false from the moment that a stop begins. */
    public boolean isUp() {
        return status().state().equals("up");
    }

    /** Returns whether calls use the master of this key. */
    public boolean isUp(String key) {
        Router router = routerInUse();
        Master master = router == null ? null : router.masterOf(key);
        return master != null && master.state() == MasterState.UP;
    }

    /** Returns whether one server has all the keys, which is so everywhere but on Cluster. */
    public boolean hasOneMaster() {
        return endpoint.topology() != Topology.CLUSTER;
    }

    /** Returns the number of the database in use, which is 0 on Cluster. */
    public int database() {
        return endpoint.database();
    }

    public RedisStatus status() {
        Router router = routerInUse();
        List<Master> masters = router == null ? List.of() : router.owners();
        return health.status(masters.stream().map(Master::state).toList());
    }

    /** Counts a reply that its receiver could not read as an error, and warns once. */
    public void unreadable(Throwable failure) {
        health.unreadable(failure);
    }

    /**
     * Sends the commands of a call. A command gets {@link Reply#NONE} at once if its master is down or slow, and later
     * if that master stays silent for the timeout.
     */
    public CompletableFuture<List<Reply>> send(List<Command> commands) {
        return send(commands, Kind.CALL);
    }

    /** Sends background work, which waits three seconds for a silent master, and fails at once for one that is down. */
    public CompletableFuture<List<Reply>> sendPatiently(List<Command> commands) {
        return send(commands, Kind.BACKGROUND);
    }

    /** As {@link #sendPatiently}, for commands that only speed things up, so that their failure is no error. */
    public void offer(List<Command> commands) {
        var unused = send(commands, Kind.OFFER);
    }

    private CompletableFuture<List<Reply>> send(List<Command> commands, Kind kind) {
        Started current = started;
        if (current == null || current.watchdog().isStuck() || !current.router().acceptsAny(commands, kind)) {
            return completedFuture(Collections.nCopies(commands.size(), Reply.NONE));
        }
        Exchange exchange = new Exchange(commands, kind, health, current.watchdog()::forget);
        current.watchdog().watch(exchange);
        try {
            current.io().execute(() -> current.router().send(exchange));
        } catch (RejectedExecutionException stopped) {
            exchange.requests().forEach(Exchange.Request::skip);
        }
        return exchange.result();
    }

    /** Returns null if calls use no master, whatever the masters' own states say. */
    private @Nullable Router routerInUse() {
        Started current = started;
        return current == null || stopping || current.watchdog().isStuck() ? null : current.router();
    }
}
