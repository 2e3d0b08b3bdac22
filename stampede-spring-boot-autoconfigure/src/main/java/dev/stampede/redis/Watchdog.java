package dev.stampede.redis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.protocol.CommandType;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The breaker. On a thread of its own, until that is interrupted, it connects, probes Redis, and offers a wire for as
 * long as the probes pass. A failed step only brings the next probe forward, so one slow reply is no outage and no
 * caller is ever used as a probe.
 */
final class Watchdog implements Runnable {

    private static final long BEAT_MILLIS = 1000;
    private static final long SHORTEST_BEAT_MILLIS = 100;

    private final Clients clients;
    private final Pipeline pipeline;
    private final Namespace namespace;
    private final Duration timeout;
    private final Health health;
    private final CountDownLatch firstAttempt = new CountDownLatch(1);
    private final Semaphore alarm = new Semaphore(0);
    private final AtomicReference<@Nullable Reply> failedStep = new AtomicReference<>();
    private volatile @Nullable Wire wire;

    Watchdog(Clients clients, Pipeline pipeline, Namespace namespace, Duration timeout, Health health) {
        this.clients = clients;
        this.pipeline = pipeline;
        this.namespace = namespace;
        this.timeout = timeout;
        this.health = health;
    }

    /** Returns the wire to use, or null during an outage. */
    @Nullable
    Wire wire() {
        return wire;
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

    /** Returns whether there was a wire to offer. */
    private boolean serveUntilLost() throws InterruptedException {
        Wire opened = null;
        try {
            opened = connect();
            try (var subscription = new Subscription(opened, namespace, timeout.multipliedBy(2))) {
                watch(opened, subscription);
            }
        } catch (ExecutionException | RuntimeException e) {
            // Lettuce reports an interrupt as a failure to connect.
            if (!Thread.currentThread().isInterrupted()) {
                wire = null;
                health.lost(e);
            }
        } finally {
            if (opened != null) {
                opened.close();
            }
        }
        return opened != null;
    }

    private Wire connect() throws InterruptedException, ExecutionException {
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

    private Wire connect(AbstractRedisClient client) throws InterruptedException, ExecutionException {
        Wire opened = new Wire(client);
        try {
            probe(opened);
            return opened;
        } catch (InterruptedException | ExecutionException | RuntimeException e) {
            opened.close();
            throw e;
        }
    }

    /** Offers the wire, and ends only by throwing. */
    private void watch(Wire opened, Subscription subscription) throws InterruptedException, ExecutionException {
        loadScripts(opened);
        boolean subscribed = subscription.renew();
        failedStep.set(null);
        wire = opened;
        health.connected();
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
    private void loadScripts(Wire opened) throws InterruptedException, ExecutionException {
        List<Request> requests = opened.keyOnEachMaster(namespace.probePrefix()).stream()
                .flatMap(key -> Stream.of(Script.values())
                        .map(script -> Request.of(script, key).withSource()))
                .toList();
        pipeline.send(opened, requests).get();
    }

    /** Deletes a key that does not exist, on every master: a replica refuses that, and a full Redis does not. */
    private void probe(Wire probed) throws InterruptedException, ExecutionException {
        List<Request> requests = probed.keyOnEachMaster(namespace.probePrefix()).stream()
                .map(key -> Request.of(CommandType.DEL, key))
                .toList();
        if (Reply.firstFailed(pipeline.send(probed, requests).get()) != null) {
            Reply failed = Reply.firstFailed(pipeline.send(probed, requests).get());
            if (failed != null) {
                throw new ExecutionException(failed.failure());
            }
        }
    }
}
