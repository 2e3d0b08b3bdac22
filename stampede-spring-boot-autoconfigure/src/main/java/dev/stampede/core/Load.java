package dev.stampede.core;

import dev.stampede.core.SharedEntries.Release;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One run of the method, on its leader's thread and outside every lock: the wait for a permit, and any failure. */
final class Load {

    private final Entries entries;
    private final Caller caller;
    private final Leader leader;
    private final Patience patience;
    private final List<Want> wants;
    private @Nullable CompletableFuture<Void> ticket;

    Load(Entries entries, Caller caller, Leader leader, Patience patience, List<Want> wants) {
        this.entries = entries;
        this.caller = caller;
        this.leader = leader;
        this.patience = patience;
        this.wants = wants;
    }

    @Nullable
    Pause start(Supplier<@Nullable Pause> then) {
        Permits permits = entries.cache.permits;
        if (permits == null || leader.hurried.isDone()) {
            return run(then);
        }
        CompletableFuture<Void> turn = permits.take();
        ticket = turn;
        CompletableFuture<?> ready = CompletableFuture.anyOf(turn, leader.hurried);
        return Pause.waitFor(ready, patience.left(), () -> {
            // The turn is looked at once: one that comes while it is being given back must not be used.
            boolean permitted = turn.isDone();
            if (!permitted) {
                finish();
            }
            if (permitted || leader.hurried.isDone()) {
                return run(then);
            }
            finish();
            wants.forEach(want -> want.failOrFallBack(entries, caller, patience.exhausted(), true));
            Landing.abandon(entries, wants);
            return then.get();
        });
    }

    /** Gives back the permit. It may be called again. */
    void finish() {
        if (ticket != null && entries.cache.permits != null) {
            entries.cache.permits.giveBack(ticket);
            ticket = null;
        }
    }

    private @Nullable Pause run(Supplier<@Nullable Pause> then) {
        int[] positions = new int[wants.size()];
        for (int i = 0; i < positions.length; i++) {
            Want want = wants.get(i);
            positions[i] = want.position;
            want.result = want.flight != null && want.flight.shared ? CallResult.MISS : CallResult.BYPASS;
        }
        long realStart = System.nanoTime();
        long start = entries.now();
        leader.startedAt = realStart;
        CompletableFuture<?> load = leader.load(() -> entries.cache.observer.load(() -> caller.load(positions)));
        return Pause.load(load, () -> {
            finish();
            patience.loadedSince(realStart);
            List<Result> results;
            try {
                if (load.isCompletedExceptionally()) {
                    throw load.handle((value, failure) -> failure).join();
                }
                results = caller.results(positions, load.join());
            } catch (Throwable failure) {
                fail(failure);
                return then.get();
            }
            return new Landing(entries, caller).land(wants, results, start, then);
        });
    }

    private void fail(Throwable failure) {
        if (Stops.isInterrupt(failure)) {
            wants.forEach(want -> want.fail(failure));
            Landing.abandon(entries, wants);
            return;
        }
        boolean covered = entries.policy().excuses(failure);
        long now = entries.now();
        for (Want want : wants) {
            Entry old = want.flight == null ? null : want.flight.store.entry(want.key);
            if (old != null && !old.isDead(now) && old.needsRefresh(now)) {
                old.backOff(now, covered);
                entries.notices().refreshFailed(failure);
            }
            want.failOrFallBack(entries, caller, failure, covered);
        }
        // A cancellation or a transaction's timeout may be the leader's own, or would come to anybody. One takeover
        // finds out.
        boolean takeOver = (Stops.isCancellation(failure) || caller.mayHaveCaused(failure)) && !wants.get(0).retried;
        Landing.abandon(entries, wants, Release.FAILED, takeOver ? Outcome.None.RETRY : new Outcome.Failed(failure));
    }
}
