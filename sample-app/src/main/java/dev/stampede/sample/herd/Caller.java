package dev.stampede.sample.herd;

import dev.stampede.StampedeTimeoutException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.CannotGetJdbcConnectionException;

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
        String failure = null;
        try {
            target.run();
        } catch (RuntimeException e) {
            log.warn("A caller of the herd failed: {}", e.toString());
            failure = explain(e);
        }
        report.accept(new Call((System.nanoTime() - start) / 1e6, connectionWaitNanos / 1e6, queried, failure));
    }

    private static String explain(RuntimeException failure) {
        if (failure instanceof CannotGetJdbcConnectionException) {
            return "the pool had no database connection to give in time";
        }
        if (failure instanceof StampedeTimeoutException) {
            return "the wait for another caller's query timed out";
        }
        return "the query threw " + failure.getClass().getSimpleName();
    }

    void waited(long nanos) {
        connectionWaitNanos += nanos;
    }

    void connected() {
        queried = true;
    }
}
