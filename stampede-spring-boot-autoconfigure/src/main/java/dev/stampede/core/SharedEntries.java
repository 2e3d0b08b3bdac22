package dev.stampede.core;

import dev.stampede.value.copy.Snapshot;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The lease protocol for one method. A step takes any number of keys, costs about one round trip, and answers in the
 * order of its arguments. {@link SharedTier} has the rules that all steps keep.
 */
public interface SharedEntries {

    /** Returns how long a lease outlives a holder that has died. */
    Duration leaseTime();

    /** Looks for a value that each caller takes, and otherwise tries for the lease. */
    CompletableFuture<List<Answer>> acquire(List<Ask> asks);

    /**
     * Stores each result unless its key was evicted since the lease was given or a later load has stored, and ends the
     * leases. Values are encoded on the calling thread. One that cannot be published leaves only its version behind,
     * and lets every instance load.
     */
    CompletableFuture<List<Standing>> complete(List<Loaded> loads);

    /** Ends leases without a result. */
    void release(List<Lease> leases, Release reason);

    /** Tells what has become of local copies. */
    CompletableFuture<List<Standing>> confirm(List<Copy> copies);

    /** Names one load of one key, since that key's last eviction. Only the tier looks inside. */
    interface Version {}

    /** The right to store one load. The tier keeps it alive until it is completed or released. */
    interface Lease {

        /** Returns the version that the result will have. */
        Version version();
    }

    /**
     * One key of an acquire.
     *
     * @param rejected a version that the caller has or cannot read, which is neither found nor sent again
     * @param takes which other value makes a load needless
     * @param claim what to do when there is none
     */
    record Ask(String digest, @Nullable Version rejected, Takes takes, Claim claim) {}

    /** Which stored value a caller takes in place of a load. */
    enum Takes {
        /** None. */
        NOTHING,
        /** One before its {@link Deadlines#freshUntil}. */
        FRESH,
        /** One before its {@link Deadlines#staleUntil}. */
        STALE
    }

    /** What a caller that has to load asks of the others. */
    enum Claim {
        /** To be the only one that loads, and to be told "busy" if another is. */
        EXCLUSIVE,
        /** Nothing: it gets a lease that keeps nobody waiting and leaves another's in place. */
        SHARED
    }

    /** Why a lease ends without a result. */
    enum Release {
        /** The load failed. One waiting instance takes over; after a second failure they all load. */
        FAILED,
        /** The leader left. One waiting instance takes over. */
        ABANDONED
    }

    /** The reply to an {@link Ask}. In a reply that finds nothing to take, {@code old} is any other living value. */
    sealed interface Answer {

        /** A value that the caller takes. */
        record Found(Stored value) implements Answer {}

        /** The caller is to load. */
        record Leased(Lease lease, @Nullable Stored old) implements Answer {}

        /** Another caller is loading. {@link SharedTier.Listener#freed} follows, unless the message is lost. */
        record Busy(@Nullable Stored old) implements Answer {}

        /** The step failed or was skipped, so the caller loads without the tier. */
        record Unavailable() implements Answer {}
    }

    /**
     * A value in the tier.
     *
     * @param deadlines never later than the true ones
     * @param decoder decodes it on the calling thread, into objects that nothing else refers to; gives null if this
     *     instance cannot read it exactly
     */
    record Stored(Version version, Deadlines deadlines, Supplier<@Nullable Snapshot> decoder) {}

    /** The result of a load. The tier only reads the value, and does not publish one whose deadlines have passed. */
    record Loaded(Lease lease, Snapshot value, Deadlines deadlines) {}

    /** A local copy. It has no version if it was loaded during an outage. */
    record Copy(String digest, @Nullable Version version) {}

    /** What has become of a version. */
    enum Standing {
        /** Its key has not been evicted, and no later load has published a value. */
        CURRENT,
        /** Its key has not been evicted, and a later load has published a value. */
        SUPERSEDED,
        /** Its key was evicted or lost. A copy without a version is gone as soon as leases are given again. */
        GONE,
        /** The step failed or was skipped. */
        UNKNOWN
    }
}
