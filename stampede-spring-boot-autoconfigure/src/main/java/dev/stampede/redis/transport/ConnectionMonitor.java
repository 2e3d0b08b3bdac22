package dev.stampede.redis.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.lettuce.core.AbstractRedisClient;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The breaker. On a thread of its own, until that is interrupted, it connects, probes Redis, and offers a transport for as
 * long as the probes pass. A failed step only brings the next probe forward, so one slow reply is no outage and no
 * caller is ever used as a probe.
 */
final class ConnectionMonitor implements Runnable {

    private static final long BEAT_MILLIS = 1000;
    private static final long SHORTEST_BEAT_MILLIS = 100;

    private final Clients clients;
    private final Pipeline pipeline;
    private final Session session;
    private final Duration timeout;
    private final Health health;
    private final CountDownLatch firstAttempt = new CountDownLatch(1);
    private final Semaphore alarm = new Semaphore(0);
    private final AtomicReference<@Nullable Reply> failedStep = new AtomicReference<>();
    private volatile @Nullable Transport transport;

    ConnectionMonitor(Clients clients, Pipeline pipeline, Session session, Duration timeout, Health health) {
        this.clients = clients;
        this.pipeline = pipeline;
        this.session = session;
        this.timeout = timeout;
        this.health = health;
    }

    /** Returns the transport to use, or null during an outage. */
    @Nullable
    Transport transport() {
        return transport;
    }

    void report(Reply failed) {
        if (failedStep.getAndSet(failed) == null) {
            alarm.release();
        }
    }

    void awaitFirstAttempt(Duration limit) throws InterruptedException {
        var unused = firstAttempt.await(limit.toMillis(), MILLISECONDS);
    }

    @Override
    public void run() {
        try {
            while (true) {
                boolean served = serveUntilLost();
                firstAttempt.countDown();
                // A connection that was merely reset is worth replacing at once.
                Thread.sleep(served ? 0 : BEAT_MILLIS);
            }
        } catch (InterruptedException stopped) {
            // The thread ends here.
        } finally {
            clients.close();
        }
    }

    /** Returns whether there was a transport to offer. */
    private boolean serveUntilLost() throws InterruptedException {
        Transport opened = null;
        try {
            opened = connect();
            try (var subscription =
                    new Subscription(opened, session.channel(), session.messages(), timeout.multipliedBy(2))) {
                watch(opened, subscription);
            }
        } catch (ExecutionException | RuntimeException e) {
            // Lettuce reports an interrupt as a failure to connect.
            if (!Thread.currentThread().isInterrupted()) {
                transport = null;
                health.lost(e);
            }
        } finally {
            if (opened != null) {
                opened.close();
            }
        }
        return opened != null;
    }

    private Transport connect() throws InterruptedException, ExecutionException {
        List<AbstractRedisClient> candidates = clients.get();
        for (int i = 0; ; i++) {
            try {
                return connect(candidates.get(i));
            } catch (ExecutionException | RuntimeException e) {
                if (i == candidates.size() - 1) {
                    throw e;
                }
            }
        }
    }

    private Transport connect(AbstractRedisClient client) throws InterruptedException, ExecutionException {
        Transport opened = new Transport(client);
        try {
            probe(opened);
            return opened;
        } catch (InterruptedException | ExecutionException | RuntimeException e) {
            opened.close();
            throw e;
        }
    }

    /** Offers the transport, and ends only by throwing. */
    private void watch(Transport opened, Subscription subscription) throws InterruptedException, ExecutionException {
        loadScripts(opened);
        boolean subscribed = subscription.renew();
        failedStep.set(null);
        transport = opened;
        health.connected();
        session.onConnected().run();
        firstAttempt.countDown();
        while (true) {
            Thread.sleep(SHORTEST_BEAT_MILLIS);
            if (subscribed && alarm.tryAcquire(BEAT_MILLIS - SHORTEST_BEAT_MILLIS, MILLISECONDS)) {
                alarm.drainPermits();
            }
            Reply failed = failedStep.getAndSet(null);
            probe(opened);
            if (failed != null && failed.refused()) {
                health.refused(failed);
            } else if (failed != null) {
                opened.refreshTopology();
            }
            subscribed = subscription.renew();
        }
    }

    /** Spares a first batch from sending a script with each key. Without arguments, a script does nothing. */
    private void loadScripts(Transport opened) throws InterruptedException, ExecutionException {
        List<Command> requests = opened.keyOnEachMaster(session.probePrefix()).stream()
                .flatMap(key -> session.scripts().stream()
                        .map(script -> Command.of(script, key).withSource()))
                .toList();
        pipeline.send(opened, requests).get();
    }

    /** Deletes a key that does not exist, on every master: a replica refuses that, and a full Redis does not. */
    private void probe(Transport probed) throws InterruptedException, ExecutionException {
        List<Command> requests = probed.keyOnEachMaster(session.probePrefix()).stream()
                .map(key -> Command.of("DEL", key))
                .toList();
        if (Reply.firstFailed(pipeline.send(probed, requests).get()) != null) {
            Reply failed = Reply.firstFailed(pipeline.send(probed, requests).get());
            if (failed != null) {
                throw new ExecutionException(failed.failure());
            }
        }
    }
}
