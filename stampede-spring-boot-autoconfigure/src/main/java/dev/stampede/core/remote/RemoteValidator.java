package dev.stampede.core.remote;

import dev.stampede.core.invalidation.Dependencies;
import dev.stampede.core.invalidation.EvictionLog;
import dev.stampede.core.remote.RemoteRegion.Origin;
import dev.stampede.core.store.CacheKey;
import java.util.List;

/** Judges the remote tier's values by the evictions that this JVM knows of. It has no state, and changes none. */
public final class RemoteValidator {

    private final RemoteTier tier;
    private final EvictionLog log;
    private final LogFollower follower;
    private final List<EvictionBacklog> backlogs;

    RemoteValidator(RemoteTier tier, EvictionLog log, LogFollower follower, List<EvictionBacklog> backlogs) {
        this.tier = tier;
        this.log = log;
        this.follower = follower;
        this.backlogs = backlogs;
    }

    /** Returns whether a value is sure not to have been evicted, given its own dependencies with those of its key. */
    public boolean isValid(Origin origin, Dependencies dependencies) {
        // The backlogs are asked first, because an eviction leaves them only after it has entered the log.
        for (EvictionBacklog backlog : backlogs) {
            if (backlog.reaches(dependencies)) {
                return false;
            }
        }
        long stamp = origin.stamp();
        if (log.lastRemoteEviction(dependencies) > stamp) {
            return false;
        }
        boolean deletedByEveryEviction =
                origin.dependencies().size() == 0 && dependencies.size() == CacheKey.OWN_DEPENDENCIES;
        if (!deletedByEveryEviction) {
            return follower.isUpToDate() && log.reachesBackTo(stamp);
        }
        return follower.hasReadWholeLog() && (log.reachesBackTo(stamp) || hasKeptDeletionsSince(stamp));
    }

    /** A loss of deletions is noticed, and made good, only if the log was there and went back in time with them. */
    private boolean hasKeptDeletionsSince(long stamp) {
        return tier.logSharesFateOfValues() && stamp >= follower.logCreatedAt();
    }
}
