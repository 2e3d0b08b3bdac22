package dev.stampede.sample.herd;

import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One member of a herd: it waits for the release, makes one call and reports on it. */
final class Caller extends Thread {

    private static final Logger log = LoggerFactory.getLogger(Caller.class);

    private final CompletableFuture<Long> releasedAt;
    private final Runnable target;
    private final Consumer<Call> report;

    // Only this thread touches these.
    private long connectionWaitNanos;
    private boolean queried;

    Caller(CompletableFuture<Long> releasedAt, Runnable target, Consumer<Call> report) {
        super("herd-caller");
        setDaemon(true);
        this.releasedAt = releasedAt;
        this.target = target;
        this.report = report;
    }

    @Override
    public void run() {
        long start = releasedAt.join();
        boolean failed = false;
        try {
            target.run();
        } catch (RuntimeException e) {
            log.warn("A caller of the herd failed: {}", e.toString());
            failed = true;
        }
        report.accept(new Call((System.nanoTime() - start) / 1e6, connectionWaitNanos / 1e6, queried, failed));
    }

    void waited(long nanos) {
        connectionWaitNanos += nanos;
    }

    void connected() {
        queried = true;
    }
}
