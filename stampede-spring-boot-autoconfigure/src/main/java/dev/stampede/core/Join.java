package dev.stampede.core;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The keys of one round that wait for other calls' flights in this JVM. */
final class Join {

    /** A key and the flight that it joined, at a time of the time source. */
    private record Waiter(Want want, Flight flight, long joinedAt) {}

    private final Entries entries;
    private final Caller caller;
    private final Patience patience;
    private final List<Waiter> waiters = new ArrayList<>(1);

    /** The leaders that the load around this call is on record as waiting for. */
    private final Set<Leader> awaited = new LinkedHashSet<>();

    Join(Entries entries, Caller caller, Patience patience) {
        this.entries = entries;
        this.caller = caller;
        this.patience = patience;
    }

    void add(Want want, Flight flight, long now) {
        want.result = CallResult.JOINED_LOCAL;
        waiters.add(new Waiter(want, flight, now));
    }

    /** Waits for the flights. A key that is not done afterwards has to be decided again. */
    Pause start(Supplier<@Nullable Pause> then) {
        waiters.removeIf(this::closesCycle);
        CompletableFuture<?> all = waiters.size() == 1
                ? waiters.get(0).flight.outcome
                : CompletableFuture.allOf(
                        waiters.stream().map(waiter -> waiter.flight.outcome).toArray(CompletableFuture<?>[]::new));
        return Pause.waitFor(all, patience.left(), () -> {
            finish();
            waiters.forEach(this::settle);
            return then.get();
        });
    }

    void finish() {
        Leader parent = caller.parent();
        if (parent != null) {
            awaited.forEach(parent::stopWaitingFor);
            awaited.clear();
        }
    }

    private boolean closesCycle(Waiter waiter) {
        Leader parent = caller.parent();
        Leader leader = waiter.flight.leader;
        if (parent == null || waiter.flight.outcome.isDone() || awaited.contains(leader)) {
            return false;
        }
        if (parent.startWaitingFor(leader)) {
            awaited.add(leader);
            return false;
        }
        waiter.want.alone = true;
        return true;
    }

    private void settle(Waiter waiter) {
        Want want = waiter.want;
        Outcome outcome = waiter.flight.outcome.getNow(null);
        if (outcome instanceof Outcome.Value value && suits(value, waiter)) {
            want.succeed(value.snapshot().get());
        } else if (outcome instanceof Outcome.Failed failed) {
            want.failOrFallBack(
                    entries, caller, failed.failure(), entries.policy().excuses(failed.failure()));
        } else if (outcome == Outcome.None.UNSHARED) {
            want.alone = true;
        } else if (outcome == null || patience.left() <= 0) {
            want.failOrFallBack(entries, caller, patience.exhausted(), true);
        } else {
            want.retried = true;
        }
    }

    private boolean suits(Outcome.Value value, Waiter waiter) {
        // A second flight began after this call did, so it cannot predate an eviction that the call has to see.
        return (waiter.want.retried || waiter.joinedAt - value.trustedUntil() <= 0)
                && waiter.joinedAt - value.validUntil() <= 0
                && !(value.found() && caller.reloads());
    }
}
