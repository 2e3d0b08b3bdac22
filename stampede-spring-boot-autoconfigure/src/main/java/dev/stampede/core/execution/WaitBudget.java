package dev.stampede.core.execution;

import dev.stampede.StampedeTimeoutException;
import dev.stampede.core.time.Scheduler;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** How much longer a call will wait for others. It runs from the call's first wait, and not during its own loads. */
public final class WaitBudget {

    private final Scheduler scheduler;
    private final String name;
    private final long timeout;

    private boolean running;
    private long since;
    private @Nullable StampedeTimeoutException exhausted;

    /** Creates a budget of so many nanoseconds for a call of a name. */
    public WaitBudget(Scheduler scheduler, String name, long timeout) {
        this.name = name;
        this.scheduler = scheduler;
        this.timeout = timeout;
    }

    /** Returns the nanoseconds that the call has waited. The first question starts the clock. */
    public long spent() {
        long now = scheduler.nanoTime();
        if (!running) {
            running = true;
            since = now;
        }
        return now - since;
    }

    /** Returns the nanoseconds that the call may still wait, which may be none or fewer. */
    public long left() {
        return timeout - spent();
    }

    /** Gives back the time since the call's own load began. */
    public void refundSince(long loadStart) {
        if (running) {
            since += scheduler.nanoTime() - loadStart;
        }
    }

    /** Returns the exception of a call whose budget has run out: one for all its keys. */
    public StampedeTimeoutException exhausted() {
        if (exhausted == null) {
            exhausted = new StampedeTimeoutException(name, Duration.ofNanos(timeout));
        }
        return exhausted;
    }

    /** Returns whether any key of the call has given up. */
    public boolean hasRunOut() {
        return exhausted != null;
    }
}
