package dev.stampede.core;

import dev.stampede.StampedeException;
import dev.stampede.core.execution.Job;
import dev.stampede.core.execution.Permits;
import dev.stampede.core.execution.Suspension;
import dev.stampede.core.invalidation.Dependencies;
import dev.stampede.core.invalidation.Eviction;
import dev.stampede.core.invalidation.OpenTransactions;
import dev.stampede.core.monitoring.Mismatches.Mismatch;
import dev.stampede.core.monitoring.Warnings;
import dev.stampede.core.remote.RemoteEvictions;
import dev.stampede.core.remote.RemoteRegion.Origin;
import dev.stampede.core.store.Entry;
import dev.stampede.core.store.Lifetime;
import dev.stampede.core.store.LoadResult;
import dev.stampede.value.copy.Difference;
import dev.stampede.value.copy.Snapshot;
import dev.stampede.value.copy.UnshareableException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Runs the method once for the hits of a call, and compares its results with their entries. A write comes before its
 * eviction, so an entry that differs is only a suspect. It is a mismatch if no eviction has reached it a while later.
 */
final class Verification implements Job {

    /** How long a suspect waits for an eviction, where none is known to be under way. */
    private static final long SHORT_WAIT = TimeUnit.SECONDS.toNanos(1);

    /** How long it waits otherwise. That covers the eviction of an instance that was killed after its commit. */
    private static final long LONG_WAIT = TimeUnit.SECONDS.toNanos(20);

    private static final long POLL = TimeUnit.MILLISECONDS.toNanos(20);

    private enum Phase {
        LOAD,
        COMPARE,
        AWAIT_EVICTIONS,
        DONE
    }

    private record Hit(int position, Object key, Entry entry) {}

    private record Suspect(Hit hit, Mismatch mismatch) {}

    /** Fails a strict call, and with it the verifications of the results that are built from that call. */
    private static final class MismatchException extends StampedeException {
        private static final long serialVersionUID = 1L;

        MismatchException(String message, @Nullable Throwable cause) {
            super(message, cause);
        }
    }

    private final Region region;
    private final Caller caller;
    private final boolean strict;
    private final LoadContext context;

    /** The load that a strict call is part of, and that therefore waits for this one. */
    private final @Nullable LoadContext parent;

    private final List<Hit> hits = new ArrayList<>();
    private final List<Suspect> suspects = new ArrayList<>();

    private Phase phase = Phase.LOAD;
    private CompletableFuture<?> load = CompletableFuture.completedFuture(null);
    private boolean hasPlace;
    private @Nullable Throwable failure;

    /** When the results were compared, by the time source and by the scheduler's clock. Either ends the wait. */
    private long comparedAt;

    private long comparedAtRealTime;

    Verification(Region region, Caller caller, List<@Nullable Object> keys, int[] positions) {
        this.region = region;
        this.caller = caller;
        strict = region.policy().verify().strict();
        context = new LoadContext(region.log, caller.transaction(), region.scheduler.nanoTime());
        parent = caller.parent();
        for (int position : positions) {
            Object key = keys.get(position);
            Entry entry = key == null ? null : region.store.get(key);
            if (key != null && entry != null && hasToMatch(entry)) {
                hits.add(new Hit(position, key, entry));
            }
        }
    }

    /** Returns false where the method may rightly give this caller something else than the entry. */
    private boolean hasToMatch(Entry entry) {
        long now = region.now();
        OpenTransactions transaction = caller.transaction();
        boolean readsLatestCommit = transaction == null
                || (transaction.sharesReads()
                        && !region.log.evictedAfter(
                                transaction.stampIn(region.log).local(), entry.dependencies));
        long lag = region.invalidator.longestReplicaLag();
        OptionalLong evictedAt = lag == 0 ? OptionalLong.empty() : region.log.lastEvictionTime(entry.dependencies);
        boolean replicaMayLag = evictedAt.isPresent() && now - evictedAt.getAsLong() < lag;
        return entry.isFresh(now) && !isMakeshift(entry.deadlines.limit()) && readsLatestCommit && !replicaMayLag;
    }

    /** Returns whether a result may hold a part that was stale or has failed. */
    private static boolean isMakeshift(Lifetime lifetime) {
        return lifetime.ttl() <= Lifetime.BRIEF.ttl();
    }

    @Override
    public @Nullable Suspension advance() {
        Suspension suspension = null;
        while (suspension == null && phase != Phase.DONE) {
            switch (phase) {
                case LOAD -> suspension = load();
                case COMPARE -> compare();
                case AWAIT_EVICTIONS -> suspension = awaitEvictions();
                case DONE -> throw new IllegalStateException();
            }
        }
        return suspension;
    }

    private @Nullable Suspension load() {
        if (hits.isEmpty() || !(strict || takePlaces())) {
            phase = Phase.DONE;
            return null;
        }
        if (parent != null) {
            parent.node.startWaitingFor(context.node);
        }
        load = context.run(() -> caller.load(positions()));
        phase = Phase.COMPARE;
        return Suspension.forLoad(load);
    }

    /** A worker's load counts as a background refresh. It needs a permit too, and does not queue for one. */
    private boolean takePlaces() {
        Permits permits = region.permits;
        hasPlace = region.refreshes.tryStart();
        return hasPlace && (permits == null || permits.take(context.node).isDone());
    }

    private void compare() {
        Parts.Inherited parts = context.inherited();
        finish();
        phase = Phase.AWAIT_EVICTIONS;
        comparedAt = region.now();
        comparedAtRealTime = region.scheduler.nanoTime();
        List<LoadResult> results;
        try {
            results = caller.resultsOf(load, positions());
        } catch (Throwable thrown) {
            failed(thrown);
            return;
        }
        boolean mayLagBehindParts =
                !region.policy().followNested() && parts.dependencies().size() > 0;
        for (int i = 0; i < hits.size() && !mayLagBehindParts && !isMakeshift(parts.lifetime()); i++) {
            // A result that the method would not store, such as "unavailable", is no measure for one that it has.
            if (results.get(i).keep() || results.get(i).empty()) {
                compare(hits.get(i), results.get(i).value());
            }
        }
    }

    private void compare(Hit hit, @Nullable Object value) {
        try {
            Snapshot stored = region.policy().copy() ? hit.entry.snapshot : Snapshot.take(hit.entry.snapshot.get());
            String path = Difference.between(stored, Snapshot.take(value));
            if (path == null) {
                region.counts.verifications().countMatch();
            } else {
                suspect(hit, "result" + path);
            }
        } catch (UnshareableException e) {
            region.warnings().warn(Warnings.Kind.UNVERIFIABLE, "a hit cannot be verified: " + e.getMessage() + ".");
        }
    }

    /** In production a failure is most likely an outage. In a test it is most likely a row that has been deleted. */
    private void failed(Throwable thrown) {
        for (Throwable cause = thrown; strict && cause != null; cause = cause.getCause()) {
            if (cause instanceof MismatchException ofPart) {
                throw ofPart;
            }
        }
        if (FailureKind.of(thrown, true) != FailureKind.FAILURE) {
            // A load that was stopped says nothing of what the method returns.
            return;
        }
        region.verifier.standBack(region.now());
        boolean allowed =
                !region.policy().staleIfError().isZero() && region.policy().covers(thrown);
        if (strict && !allowed) {
            failure = thrown;
            hits.forEach(hit -> suspect(
                    hit, "its outcome, which is now " + thrown.getClass().getName()));
        }
    }

    private void suspect(Hit hit, String path) {
        Duration age = Duration.ofNanos(comparedAt - hit.entry.loadedAt);
        suspects.add(new Suspect(
                hit,
                new Mismatch(region.owner().label(), path, age, region.time().instant())));
    }

    private @Nullable Suspension awaitEvictions() {
        // An instance that has stopped hears of no more evictions.
        suspects.removeIf(suspect -> region.refreshes.isDraining() || isExplained(suspect.hit));
        // Another instance's evictors cannot be seen from here.
        boolean mayBeUnderWay = region.invalidator.hasDeferredEvictions() || region.remoteEvictions != null;
        long waited = Math.max(region.now() - comparedAt, region.scheduler.nanoTime() - comparedAtRealTime);
        if (suspects.isEmpty() || waited >= (mayBeUnderWay ? LONG_WAIT : SHORT_WAIT)) {
            phase = Phase.DONE;
            report();
            return null;
        }
        CompletableFuture<Boolean> nap = new CompletableFuture<>();
        region.scheduler.schedule(POLL, () -> nap.complete(true));
        return Suspension.forRequest(nap);
    }

    /** An entry that is replaced before it expires has been refreshed, which is another way to follow a write. */
    private boolean isExplained(Hit hit) {
        return region.log.evictedAfter(hit.entry.validAt(), hit.entry.dependencies)
                || (hit.entry.isFresh(region.now()) && region.store.get(hit.key) != hit.entry);
    }

    /** While the remote log cannot be read, not even a value that is loaded now is known to be valid. */
    private boolean mayHaveMissedEviction(Dependencies dependencies) {
        RemoteEvictions remote = region.remoteEvictions;
        return remote != null
                && !remote.validator().isValid(new Origin(region.log.stamp().remote(), dependencies), dependencies);
    }

    private void report() {
        suspects.removeIf(suspect -> isExplained(suspect.hit) || mayHaveMissedEviction(suspect.hit.entry.dependencies));
        String message = null;
        for (Suspect suspect : suspects) {
            String digest = region.keys.of(suspect.hit.key).digest();
            region.invalidator.evictWithoutWaiting(List.of(Eviction.ofKey(region.counts.name(), digest)));
            message = region.counts.verifications().add(suspect.mismatch);
        }
        if (strict && message != null) {
            throw new MismatchException(message, failure);
        }
    }

    private int[] positions() {
        return hits.stream().mapToInt(Hit::position).toArray();
    }

    @Override
    public long graceWithoutCaller() {
        return region.timeout;
    }

    /** Ends the load. It may be called again. */
    @Override
    public void finish() {
        if (region.permits != null) {
            region.permits.giveBack(context.node);
        }
        if (hasPlace) {
            hasPlace = false;
            region.refreshes.end();
        }
        if (parent != null) {
            parent.node.stopWaitingFor(context.node);
        }
        context.end();
    }
}
