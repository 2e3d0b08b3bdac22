package dev.stampede.core;

import dev.stampede.StampedeTimeoutException;
import org.jspecify.annotations.Nullable;

/** How much longer a call will wait for others. It runs from the call's first wait, and not during its own loads. */
final class Patience {

    private final Entries entries;
    private final boolean counted;
    private boolean running;
    private long since;
    private @Nullable StampedeTimeoutException timeout;

    /** Only the timeout of a call is {@code counted}, and not that of a background refresh. */
    Patience(Entries entries, boolean counted) {
        this.counted = counted;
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

    /** Returns the exception of a call whose patience has run out, and counts the call once. */
    StampedeTimeoutException exhausted() {
        if (timeout == null) {
            entries.cache.counts().timeouts.add(counted ? 1 : 0);
            timeout = new StampedeTimeoutException(
                    entries.cache.name(), entries.policy().timeout());
        }
        return timeout;
    }
}
