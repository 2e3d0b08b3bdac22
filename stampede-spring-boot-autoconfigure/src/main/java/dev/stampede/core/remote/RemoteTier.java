package dev.stampede.core.remote;

import dev.stampede.core.invalidation.Eviction;
import dev.stampede.core.store.Policy;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What the instances of an application share: values, leases and a log of evictions. Keys cross this interface as
 * digests.
 *
 * <p>Except for {@link #start} and {@link #stop}, no method here or in {@link RemoteRegion} blocks or throws. Every
 * future completes normally within a deadline, at once during an outage, and possibly on an I/O thread.
 */
public interface RemoteTier {

    /** How long a request may wait for a tier that is slow. */
    enum Urgency {
        /** A caller is waiting, so the request has a short deadline and skips a tier that is known to be slow. */
        CALLER,
        /** Nobody is waiting, so the request may take seconds. */
        BACKGROUND
    }

    /** Connects, unless it is connected or trying to. It blocks for two seconds at most. */
    void start();

    /** Frees the leases and disconnects, within a bounded time. It can be started again. */
    void stop();

    /** Returns for how many nanoseconds a caller may wait for the log now, which is none while it is slow or down. */
    long logTimeout();

    /** Returns the longest that an instance serves its local entries without reading the log. */
    Duration recheck();

    /** Returns the number of evictions that the log keeps. */
    int logCapacity();

    /** Returns whether the log shares its server with all values, so that none can go back in time without it. */
    boolean logSharesFateOfValues();

    /** Returns whether callers' requests are being sent, rather than skipped because of an outage. */
    boolean isUp();

    /** Returns the number of requests that have failed. */
    long errors();

    /** Sets who hears the tier's messages. */
    void listen(Listener listener);

    /** Returns this instance's record of the evictions that it has yet to make. */
    PendingRecord pendingRecord();

    /** Opens the entries of one method. */
    RemoteRegion open(Source source);

    /**
     * Takes both steps of evictions in one request. Either may fail alone.
     *
     * @param toDelete those whose values are removed for every method, and whose leases are voided. This outlasts the
     *     log's record of an eviction.
     * @param toAppend those that are appended to the log, of which every instance is told
     * @param after a position that the new records must come after, even if the log has lost it
     */
    CompletableFuture<Evicted> evict(
            Collection<Eviction> toDelete, Collection<Eviction> toAppend, long after, Urgency urgency);

    /** Tells the other instances of evictions that could not be appended. The message may be lost. */
    void announce(Collection<Eviction> evictions);

    /**
     * Reads those of the {@code limit} records after a sequence number that the log has, and creates the log if there is
     * none. It is a {@link Urgency#BACKGROUND} request.
     *
     * @return null if the request failed
     */
    CompletableFuture<@Nullable LogView> read(long sequence, int limit);

    /**
     * Returns the position that a record would get now, or nothing if the request failed. Positions follow the tier's
     * clock, in microseconds. It is a {@link Urgency#BACKGROUND} request.
     */
    CompletableFuture<OptionalLong> nextPosition();

    /**
     * What became of evictions.
     *
     * @param undeleted those whose deletion failed
     * @param records the new records; an eviction that is in none of them has not been appended
     */
    record Evicted(List<Eviction> undeleted, List<LogPage> records) {}

    /**
     * A method whose results are shared.
     *
     * @param id tells it from the other methods of its name, alike on every instance
     * @param type the declared type of its values
     * @param classLoader resolves the classes of its values
     * @param policy its settings. It is given no value that was stored for longer than they allow.
     * @param staysLocal is told why a value was not published, in words that hold no data
     */
    record Source(
            String name, String id, Type type, ClassLoader classLoader, Policy policy, Consumer<String> staysLocal) {

        /** Returns the longest that a lease is renewed, which is at least three times the length of one. */
        public Duration timeout() {
            return Duration.ofNanos(Policy.nanos(policy.timeout()));
        }
    }

    /** Hears the tier's messages, on an I/O thread. Messages may be lost, late or out of order. */
    interface Listener {

        /** Some instance, perhaps this one, has appended to the log. */
        void appended(LogPage page);

        /** Another instance has made evictions that are not in the log. */
        void announced(List<Eviction> evictions);

        /** A lease that somebody found busy has ended, on any instance. */
        void leaseEnded(String name, String digest);

        /** A connection has been established, perhaps to another server than before. */
        void connected();
    }
}
