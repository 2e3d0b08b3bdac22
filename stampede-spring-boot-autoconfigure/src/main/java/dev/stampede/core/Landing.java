package dev.stampede.core;

import static java.util.Objects.requireNonNull;

import dev.stampede.core.SharedEntries.Lease;
import dev.stampede.core.SharedEntries.Loaded;
import dev.stampede.core.SharedEntries.Release;
import dev.stampede.core.SharedEntries.Standing;
import dev.stampede.core.SharedEntries.Version;
import dev.stampede.value.copy.Snapshot;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What follows a successful load: snapshots, deadlines, the shared tier, the local store, and the waiters last. */
final class Landing {

    private static final CompletableFuture<List<Standing>> NO_STANDINGS = CompletableFuture.completedFuture(List.of());

    /**
     * One key's result, with its flight and its lease. One that is not kept still displaces the key's older value.
     *
     * @param snapshot null if it cannot be shared
     */
    private record Landed(Want want, @Nullable Snapshot snapshot, Deadlines deadlines, boolean kept) {

        /** Takes the flight and the lease from the call, so that they outlive it. */
        Landed handOver() {
            return new Landed(want.handOver(), snapshot, deadlines, kept);
        }
    }

    private final Entries entries;
    private final @Nullable Transaction transaction;
    private final boolean reloads;

    Landing(Entries entries, Caller caller) {
        this.entries = entries;
        this.transaction = caller.transaction();
        this.reloads = caller.reloads();
    }

    /** Gives up the leases and flights that these keys still have, so that a waiter takes over. */
    static void abandon(Entries entries, List<Want> wants) {
        abandon(entries, wants, Release.ABANDONED, Outcome.None.RETRY);
    }

    /** Frees the leases and ends the flights that these keys still have, without a result. */
    static void abandon(Entries entries, List<Want> wants, Release reason, Outcome outcome) {
        List<Lease> leases = new ArrayList<>(0);
        for (Want want : wants) {
            if (want.lease != null) {
                leases.add(want.lease);
                want.lease = null;
            }
        }
        if (entries.shared != null && !leases.isEmpty()) {
            entries.shared.release(leases, reason);
        }
        for (Want want : wants) {
            want.land(outcome, null);
        }
    }

    /** Gives each key its result, and ends its flight now or, if it is private to a transaction, when that ends. */
    @Nullable
    Pause land(List<Want> wants, List<Result> results, long start, Supplier<@Nullable Pause> then) {
        long end = entries.now();
        boolean outdated = isOutdated();
        List<Landed> atOnce = new ArrayList<>(wants.size());
        List<Landed> afterCommit = new ArrayList<>(0);
        for (int i = 0; i < wants.size(); i++) {
            Want want = wants.get(i);
            want.succeed(results.get(i).value());
            if (want.flight != null && !outdated) {
                (want.flight.shared ? atOnce : afterCommit).add(prepare(want, results.get(i), start, end));
            }
        }
        if (outdated) {
            abandon(entries, wants);
        }
        if (transaction != null && !afterCommit.isEmpty()) {
            defer(transaction, afterCommit);
        }
        long sentAt = entries.shared == null ? end : entries.now();
        CompletableFuture<List<Standing>> standings = publish(atOnce);
        if (!standings.isDone() && atOnce.size() == 1 && mayLeave(atOnce.get(0), end)) {
            Landed left = atOnce.get(0).handOver();
            Objects.requireNonNull(left.want.flight).landing = true;
            installLater(List.of(left), standings, sentAt);
            return then.get();
        }
        return Pause.step(standings, () -> {
            install(atOnce, standings.join(), sentAt);
            return then.get();
        });
    }

    /**
     * The leader keeps its result whatever the shared tier answers, so it need not wait for that, unless its next call
     * could then get an older value or meet another flight. A batch does wait, or a loop of batches could outrun the
     * connection; and so does a leader with waiters, or an I/O thread would have to wake them all.
     */
    private boolean mayLeave(Landed result, long now) {
        Flight flight = Objects.requireNonNull(result.want.flight);
        Entry older = entries.store.entry(result.want.key);
        return result.kept
                && !reloads
                && (older == null || older.isDead(now))
                && entries.store.fliesAlone(flight)
                && flight.outcome.getNumberOfDependents() == 0;
    }

    /** A transaction's snapshot of the database may predate any eviction since it began. */
    private boolean isOutdated() {
        return transaction != null && transaction.predatesEviction(entries.cache);
    }

    private Landed prepare(Want want, Result result, long start, long end) {
        Snapshot snapshot = entries.admission.snapshot(result.value());
        Deadlines deadlines = entries.policy().deadlines(result, end, end - start);
        return snapshot != null && deadlines != null && entries.admission.fits(want.key, snapshot)
                ? new Landed(want, snapshot, deadlines, true)
                : new Landed(want, snapshot, new Deadlines(end, end, end, end), false);
    }

    private void defer(Transaction owner, List<Landed> results) {
        results.replaceAll(Landed::handOver);
        owner.whenComplete(results.size(), committed -> {
            if (committed && !isOutdated()) {
                long sentAt = entries.now();
                installLater(results, Engine.DONE.thenCompose(nothing -> publish(results)), sentAt);
            } else {
                abandon(results);
            }
        });
    }

    /** No call is left to end these flights, so they end here even if the step throws. */
    @SuppressWarnings("FutureReturnValueIgnored") // Whoever needs an entry waits for its flight.
    private void installLater(List<Landed> results, CompletableFuture<List<Standing>> standings, long sentAt) {
        standings.thenAccept(heard -> install(results, heard, sentAt)).exceptionally(failure -> {
            abandon(results);
            return null;
        });
    }

    private void abandon(List<Landed> results) {
        abandon(entries, results.stream().map(Landed::want).toList());
    }

    /** Completes the leases among these, and gives a standing for each of them. */
    private CompletableFuture<List<Standing>> publish(List<Landed> results) {
        if (entries.shared == null) {
            return NO_STANDINGS;
        }
        List<Loaded> loads = new ArrayList<>(results.size());
        for (Landed result : results) {
            if (result.want.lease != null) {
                Snapshot value = result.kept ? requireNonNull(result.snapshot) : Snapshot.sharing(null);
                loads.add(new Loaded(result.want.lease, value, result.deadlines));
            }
        }
        return loads.isEmpty() ? NO_STANDINGS : entries.shared.complete(loads);
    }

    private void install(List<Landed> results, List<Standing> standings, long sentAt) {
        Iterator<Standing> next = standings.iterator();
        for (Landed result : results) {
            Want want = result.want;
            Version version = want.lease == null ? null : want.lease.version();
            boolean voided = version != null && next.next() == Standing.GONE;
            want.lease = null;
            if (result.snapshot == null) {
                want.land(Outcome.None.UNSHARED, null);
                continue;
            }
            Entry entry = voided || !result.kept || want.flight == null
                    ? null
                    : entries.admission.entry(want.flight, result.snapshot, result.deadlines, version, sentAt);
            long trustedUntil = voided ? sentAt - Policy.FOREVER_NANOS : entries.admission.trustedUntil(sentAt);
            want.land(new Outcome.Value(result.snapshot, result.deadlines.freshUntil(), trustedUntil, false), entry);
        }
    }
}
