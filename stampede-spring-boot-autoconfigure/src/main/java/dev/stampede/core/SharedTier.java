package dev.stampede.core;

import java.lang.reflect.Type;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * What the instances of an application share. Keys cross this interface as digests.
 *
 * <p>No method here or in {@link SharedEntries} blocks or throws. Every future completes normally within the deadline
 * of a step, at once during an outage, and possibly on an I/O thread.
 */
public interface SharedTier {

    /** Connects, unless it is connected or trying to. Unlike a step this blocks, for two seconds at most. */
    void start();

    /** Frees the leases and disconnects, within a bounded time. It can be started again. */
    void stop();

    /** Returns how long a local copy is served before it is confirmed. */
    Duration recheck();

    /** Returns whether steps are being sent, rather than skipped because of an outage. */
    boolean isUp();

    /** Returns the number of steps that have failed. */
    long errors();

    /** Opens a name. The engine does so once for each. */
    SharedCache open(String name, Listener listener);

    /** One name in the shared tier. */
    interface SharedCache {

        /** Opens the entries of one method. */
        SharedEntries entries(Source source);

        /**
         * Removes the keys for every method, voids their leases and tells the other instances. If that fails it is
         * replayed later, and from the completion of the future until then, steps on these keys are unavailable.
         */
        CompletableFuture<?> evict(List<String> digests);

        /** As {@link #evict}, for every key of the name. */
        CompletableFuture<?> evictAll();
    }

    /**
     * A method whose results are stored.
     *
     * @param id tells it from the other methods of its name, alike on every instance
     * @param type the declared type of its values
     * @param classLoader resolves the classes of its values
     * @param distributed false if its values stay local: nothing is then found, busy or encoded
     * @param timeout the longest that a lease is renewed, and at least three times the length of one
     * @param staysLocal is told why a value was not published, in words that hold no data
     */
    record Source(
            String id,
            Type type,
            ClassLoader classLoader,
            boolean distributed,
            Duration timeout,
            Consumer<String> staysLocal) {}

    /** Hears the messages about a name, on an I/O thread. Messages may be lost or late. */
    interface Listener {

        /** Another instance has evicted the key. */
        void evicted(String digest);

        /** Another instance has evicted the name. */
        void evictedAll();

        /** A lease on the key that somebody found busy has ended, on any instance. */
        void freed(String digest);
    }
}
