package dev.stampede.core;

import dev.stampede.StampedeTimeoutException;
import org.jspecify.annotations.Nullable;

/** How much longer a call will wait for others. It runs from the call's first wait, and not during its own loads. */
final class Patience {

    private final Entries entries;

    private boolean running;
    private long since;
    private @Nullable StampedeTimeoutException timeout;

    Patience(Entries entries) {
        this.entries = entries;
    }

    long spent() {
        long now = System.nanoTime();
        if (!running) {
            running = true;
            since = now;
        }
        return now - since;
    }

    long left() {
        return entries.timeout - spent();
    }

    /** Gives back the time since the call's own load began, by {@link System#nanoTime}. */
    void loadedSince(long loadStart) {
        if (running) {
            since += System.nanoTime() - loadStart;
        }
    }

    boolean hasRunOut() {
        return timeout != null;
    }

    /** Returns the exception of a call whose patience has run out: one for all its keys. */
    StampedeTimeoutException exhausted() {
        if (timeout == null) {

            timeout = new StampedeTimeoutException(
                    entries.cache.name(), entries.policy().timeout());
        }
        return timeout;
    }
}
