package dev.stampede.redis.transport;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** The way to Redis, and the two threads that keep it: the {@link ConnectionMonitor} and a timer. */
public final class RedisClient {

    private static final Log LOG = LogFactory.getLog(RedisClient.class);
    private static final Duration START_LIMIT = Duration.ofSeconds(2);
    private static final Duration STOP_LIMIT = Duration.ofSeconds(1);
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(2);
    private static final Duration TICK = Duration.ofMillis(25);

    private final LettuceConnectionFactory factory;
    private final Duration timeout;
    private final Pipeline pipeline;
    private final Health health = new Health();
    private List<Thread> threads = List.of();
    private volatile @Nullable ConnectionMonitor monitor;
    private volatile boolean running;
    private volatile Runnable chores = () -> {};

    /** Creates a client that is down until it is started. */
    public RedisClient(LettuceConnectionFactory factory, Duration timeout) {
        this.factory = factory;
        this.timeout = timeout;
        this.pipeline = new Pipeline(timeout);
    }

    /** Sets chores for the timer to run every few milliseconds. */
    public void onEachTick(Runnable chores) {
        this.chores = chores;
    }

    /**
     * Connects and subscribes in the background, and waits briefly for the first attempt. May follow {@link #stop}.
     *
     * @param channel the channel to subscribe to; keys that begin with it and {@code :#} are reserved for probes
     * @param messages takes each message of the channel, and must not block
     * @param scripts loaded on each new connection by a call without arguments, which must do nothing
     * @param onConnected runs each time a connection is established, and must not block
     */
    public synchronized void start(
            String channel, Consumer<String> messages, List<Script> scripts, Runnable onConnected) {
        if (running) {
            return;
        }
        running = true;
        Clients clients = new Clients(factory, Collections.max(List.of(CONNECT_TIMEOUT, timeout)));
        ConnectionMonitor started = new ConnectionMonitor(
                clients, pipeline, new Session(channel, messages, scripts, onConnected), timeout, health);
        monitor = started;
        threads = List.of(spawn("stampede-redis-watchdog", started), spawn("stampede-redis-timer", this::tick));
        try {
            started.awaitFirstAttempt(START_LIMIT);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Runs the last steps, gives all that are under way a moment to end, and then ends the threads. */
    public synchronized void stop(Runnable lastSteps) {
        running = false;
        lastSteps.run();
        boolean interrupted = Thread.interrupted();
        try {
            long deadline = System.nanoTime() + STOP_LIMIT.toNanos();
            while (!pipeline.isIdle() && System.nanoTime() - deadline < 0) {
                Thread.sleep(1);
            }
            endThreads();
            for (Thread thread : threads) {
                thread.join(STOP_LIMIT.toMillis());
            }
        } catch (InterruptedException e) {
            interrupted = true;
            endThreads();
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Returns false during an outage, and from the moment that a stop begins. */
    public boolean isUp() {
        return running && transport() != null;
    }

    /** Returns whether calls use the master of this key. */
    public boolean isUp(String key) {
        return isUp();
    }

    /** Returns whether the commands of one send run in order, which they do everywhere but on Cluster. */
    public boolean keepsOrder() {
        return !factory.isClusterAware();
    }

    /** Returns the number of sends and probes that have failed. */
    public long errors() {
        return health.errors();
    }

    /** Sends one step, as {@link Pipeline#send} does. During an outage every reply is {@link Reply#NONE}, at once. */
    public CompletableFuture<List<Reply>> send(List<Command> requests) {
        ConnectionMonitor current = monitor;
        Transport transport = transport();
        if (current == null || transport == null) {
            return completedFuture(Collections.nCopies(requests.size(), Reply.NONE));
        }
        return pipeline.send(transport, requests).thenApply(replies -> {
            Reply failed = Reply.firstFailed(replies);
            if (failed != null) {
                health.countError();
                current.report(failed);
            }
            return replies;
        });
    }

    /** Sends background work, which may wait for a slow Redis. It fails at once for one that is down. */
    public CompletableFuture<List<Reply>> sendPatiently(List<Command> requests) {
        return send(requests);
    }

    /** Sends requests that only speed things up, so that their failure is no error. */
    public void offer(List<Command> requests) {
        Transport transport = transport();
        if (transport != null) {
            var unused = pipeline.send(transport, requests);
        }
    }

    private @Nullable Transport transport() {
        ConnectionMonitor current = monitor;
        return current == null ? null : current.transport();
    }

    private void endThreads() {
        monitor = null;
        threads.forEach(Thread::interrupt);
        pipeline.abort();
    }

    private void tick() {
        Duration tick = Collections.min(List.of(TICK, timeout.dividedBy(10).plusMillis(1)));
        try {
            while (true) {
                NANOSECONDS.sleep(tick.toNanos());
                try {
                    pipeline.advance(tick);
                    chores.run();
                } catch (RuntimeException | Error e) {
                    LOG.error("A task of the Redis timer failed", e);
                }
            }
        } catch (InterruptedException stopped) {
            // The thread ends here.
        }
    }

    private static Thread spawn(String name, Runnable task) {
        Thread thread = new Thread(null, task, name, 0, false);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }
}
