package dev.stampede.core.remote;

import dev.stampede.core.invalidation.Dependencies;
import dev.stampede.core.remote.RemoteRegion.AcquireResult;
import dev.stampede.core.remote.RemoteRegion.Origin;
import dev.stampede.core.store.CacheKey;
import dev.stampede.core.time.Scheduler;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Judges the remote tier's values by the evictions that this JVM knows of. */
public final class RemoteValidator {

    private final RemoteTier tier;
    private final LogFollower follower;
    private final EvictionBacklog backlog;
    private final Scheduler scheduler;

    RemoteValidator(RemoteTier tier, LogFollower follower, EvictionBacklog backlog, Scheduler scheduler) {
        this.tier = tier;
        this.follower = follower;
        this.backlog = backlog;
        this.scheduler = scheduler;
    }

    /**
     * Holds answers back while the part of the log that can vouch for their values is being read, as it is just after a
     * start. That lasts for {@link RemoteTier#logTimeout} at most.
     */
    public CompletableFuture<List<AcquireResult>> awaitHistory(List<AcquireResult> answers) {
        long oldest = Long.MAX_VALUE;
        for (AcquireResult answer : answers) {
            if (answer instanceof AcquireResult.Found found
                    && !outlivesLog(found.value().origin())) {
                oldest = Math.min(oldest, found.value().origin().stamp());
            }
        }
        LogHistory history = follower.history();
        return history == null || oldest == Long.MAX_VALUE
                ? CompletableFuture.completedFuture(answers)
                : scheduler
                        .within(tier.logTimeout(), history.whenReadBackTo(oldest))
                        .thenApply(inTime -> answers);
    }

    /** Returns whether a value is sure not to have been evicted, given its own dependencies with those of its key. */
    public boolean isValid(Origin origin, Dependencies dependencies) {
        LogHistory history = follower.history();
        // The backlog is asked first, because an eviction leaves it only after it has entered the log.
        if (history == null || backlog.reaches(dependencies)) {
            return false;
        }
        boolean plain = origin.dependencies().size() == 0 && dependencies.size() == CacheKey.OWN_DEPENDENCIES;
        if (!plain && !follower.isUpToDate()) {
            return false;
        }
        boolean valid = (plain && outlivesLog(origin))
                ? history.trusts(origin.stamp(), dependencies)
                : history.vouchesFor(origin.stamp(), dependencies);
        // A follower that has started over meanwhile has emptied the local log.
        return valid && history == follower.history();
    }

    /**
     * Returns whether any eviction of a value would have deleted it, so that it needs no log to vouch for it. A loss of
     * deletions is noticed, and made good, only if the log was there and went back in time with them.
     */
    private boolean outlivesLog(Origin origin) {
        return origin.dependencies().size() == 0
                && tier.logSharesFateOfValues()
                && origin.stamp() >= follower.logCreatedAt();
    }
}
