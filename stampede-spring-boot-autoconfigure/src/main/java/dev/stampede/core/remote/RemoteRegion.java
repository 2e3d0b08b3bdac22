package dev.stampede.core.remote;

import dev.stampede.core.invalidation.Dependencies;
import dev.stampede.core.store.Deadlines;
import dev.stampede.value.copy.Snapshot;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One method's values in the remote tier, and the leases that let one instance load while the others wait. A request
 * takes any number of keys, costs about one round trip, and answers in the order of its arguments. {@link RemoteTier}
 * has the rules that all requests keep.
 */
public interface RemoteRegion {

    /** Returns how long a lease outlives a holder that has died. */
    Duration leaseTime();

    /** Looks for a value that each caller accepts, and otherwise tries for the lease. */
    CompletableFuture<List<AcquireResult>> acquire(List<Ask> asks);

    /**
     * Stores each result, unless its key was deleted since the lease was given or a later load has stored, and ends the
     * leases. Values are encoded on the calling thread. One that cannot be published lets every instance load.
     */
    CompletableFuture<List<StoreResult>> complete(List<Loaded> loads);

    /** Ends leases without a result. */
    void release(List<Lease> leases, Release reason);

    /** The right to store one load. The tier keeps it alive until it is completed or released. */
    interface Lease {

        /** Returns the number that the result will have. It is greater than that of any earlier load of the key. */
        long version();
    }

    /**
     * One key of an acquire.
     *
     * @param variant tells apart the values that share a digest, and so their evictions
     * @param knownVersion a version that the caller has or cannot use, which is neither found nor sent again; or 0
     * @param evictedAt a position of the log. A value with an earlier stamp has most likely been evicted, so it is not
     *     found, and comes with the lease. That spares a second request. It is 0 if the caller knows of no eviction.
     * @param accepts which other value makes a load needless
     * @param exclusive whether the caller wants to be the only one that loads. If not, it is never told "busy", and
     *     gets a lease that keeps nobody waiting.
     */
    record Ask(String digest, String variant, long knownVersion, long evictedAt, Accepts accepts, boolean exclusive) {

        /** Creates the ask of a caller that knows nothing of the key's values. */
        public Ask(String digest, String variant, Accepts accepts, boolean exclusive) {
            this(digest, variant, 0, 0, accepts, exclusive);
        }

        /** Returns whether a fresh value is sure to be found. */
        public boolean takesAnyFreshValue() {
            return accepts != Accepts.NOTHING && knownVersion == 0 && evictedAt == 0;
        }
    }

    /** Which stored value a caller takes in place of a load. */
    enum Accepts {
        /** None. */
        NOTHING,
        /** One before its {@link Deadlines#freshUntil}. */
        FRESH,
        /** One before its {@link Deadlines#staleUntil}. */
        STALE;

        /** Returns whether a value with these deadlines is taken at this time. */
        public boolean takes(Deadlines deadlines, long now) {
            return this != NOTHING && now - (this == FRESH ? deadlines.freshUntil() : deadlines.staleUntil()) < 0;
        }
    }

    /** Why a lease ends without a result. */
    enum Release {
        /** The load failed. One waiting instance takes over; after a second failure they all load. */
        FAILED,
        /** The leader left, or its result was evicted. One waiting instance takes over. */
        ABANDONED
    }

    /** The reply to an {@link Ask}. */
    sealed interface AcquireResult {

        /** Returns the key's living value, whether or not the caller accepts it, unless that is its known version. */
        @Nullable
        Stored value();

        /** There is a value that the caller accepts. */
        record Found(Stored value) implements AcquireResult {}

        /** The caller is to load. */
        record Leased(Lease lease, @Nullable Stored value) implements AcquireResult {}

        /**
         * The load that {@code holder} names is running. Its end is announced, unless the message is lost.
         *
         * @param afterLapse whether it took the place of a holder that had stopped renewing the lease
         */
        record Busy(
                String holder, boolean afterLapse, @Nullable Stored value) implements AcquireResult {}

        /** The request failed or was skipped, so the caller loads without the tier. */
        record Unavailable() implements AcquireResult {

            @Override
            public @Nullable Stored value() {
                return null;
            }
        }
    }

    /**
     * What a reader needs to judge a value by the eviction log.
     *
     * @param stamp the {@link Stamp#remote} of its load
     * @param dependencies empty if deleting its key or its name is sure to remove it, so that it may outlive the log
     */
    record Origin(long stamp, Dependencies dependencies) {}

    /**
     * A value in the tier.
     *
     * @param deadlines never later than the true ones
     * @param decoder decodes it on the calling thread, into objects that nothing else refers to; gives null if this
     *     instance cannot read it exactly
     */
    record Stored(long version, Origin origin, Deadlines deadlines, Supplier<@Nullable Snapshot> decoder) {}

    /** The result of a load. The tier only reads the value, and does not publish one whose deadlines have passed. */
    record Loaded(Lease lease, Snapshot value, Origin origin, Deadlines deadlines) {}

    /** What became of a {@link Loaded}. */
    enum StoreResult {
        /** Other instances can read it. */
        PUBLISHED,
        /** It could not be published, or a later load had stored first. */
        WITHHELD,
        /** Its lease was gone: the key was evicted, or the tier has dropped it for lack of memory. */
        VOIDED,
        /** The request failed or was skipped. */
        FAILED
    }
}
