package dev.stampede.redis;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** The way to Redis, and the two threads that keep it: the {@link Watchdog} and a timer. */
final class Link {

    private static final Duration START_LIMIT = Duration.ofSeconds(2);
    private static final Duration STOP_LIMIT = Duration.ofSeconds(1);
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(2);
    private static final Duration TICK = Duration.ofMillis(25);

    private final LettuceConnectionFactory factory;
    private final Namespace namespace;
    private final Duration timeout;
    private final Pipeline pipeline;
    private final Health health = new Health();
    private List<Thread> threads = List.of();
    private volatile @Nullable Watchdog watchdog;
    private volatile boolean running;

    Link(LettuceConnectionFactory factory, Namespace namespace, Duration timeout) {
        this.factory = factory;
        this.namespace = namespace;
        this.timeout = timeout;
        this.pipeline = new Pipeline(timeout);
    }

    /** Starts the threads, with chores for the timer to run at each tick, and waits briefly for a connection. */
    synchronized void start(Runnable chores) {
        if (running) {
            return;
        }
        running = true;
        Clients clients = new Clients(factory, Collections.max(List.of(CONNECT_TIMEOUT, timeout)));
        Watchdog started = new Watchdog(clients, pipeline, namespace, timeout, health);
        watchdog = started;
        threads = List.of(spawn("stampede-redis-watchdog", started), spawn("stampede-redis-timer", () -> tick(chores)));
        try {
            started.awaitFirstAttempt(START_LIMIT);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Runs the last steps, gives all that are under way a moment to end, and then ends the threads. */
    synchronized void stop(Runnable lastSteps) {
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
    boolean isUp() {
        return running && wire() != null;
    }

    long errors() {
        return health.errors();
    }

    /** Sends one step, as {@link Pipeline#send} does. During an outage every reply is {@link Reply#NONE}, at once. */
    CompletableFuture<List<Reply>> send(List<Request> requests) {
        Watchdog current = watchdog;
        Wire wire = wire();
        if (current == null || wire == null) {
            return completedFuture(Collections.nCopies(requests.size(), Reply.NONE));
        }
        return pipeline.send(wire, requests).thenApply(replies -> {
            Reply failed = Reply.firstFailed(replies);
            if (failed != null) {
                health.countError();
                current.report(failed);
            }
            return replies;
        });
    }

    /** Sends requests that only speed things up, so that their failure is no error. */
    void offer(List<Request> requests) {
        Wire wire = wire();
        if (wire != null) {
            var unused = pipeline.send(wire, requests);
        }
    }

    private @Nullable Wire wire() {
        Watchdog current = watchdog;
        return current == null ? null : current.wire();
    }

    private void endThreads() {
        watchdog = null;
        threads.forEach(Thread::interrupt);
        pipeline.abort();
    }

    private void tick(Runnable chores) {
        Duration tick = Collections.min(List.of(TICK, timeout.dividedBy(10).plusMillis(1)));
        try {
            while (true) {
                NANOSECONDS.sleep(tick.toNanos());
                pipeline.advance(tick);
                chores.run();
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
