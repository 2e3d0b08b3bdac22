package dev.stampede.core;

import dev.stampede.core.SharedEntries.Lease;
import dev.stampede.core.SharedEntries.Loaded;
import dev.stampede.core.SharedEntries.Release;
import dev.stampede.core.SharedEntries.Standing;
import dev.stampede.core.SharedEntries.Version;
import dev.stampede.value.Snapshot;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What follows a successful load: snapshots, deadlines, the shared tier, the local store, and the waiters last. */
final class Landing {

    /** A result that is to be stored. It owns the flight and the lease of its key. */
    private record Storable(Want want, Snapshot snapshot, Deadlines deadlines) {}

    private final Entries entries;
    private final @Nullable Transaction transaction;
    private final List<Storable> atOnce = new ArrayList<>(1);
    private final List<Storable> afterCommit = new ArrayList<>(0);
    private final List<Lease> unstorable = new ArrayList<>(0);

    Landing(Entries entries, @Nullable Transaction transaction) {
        this.entries = entries;
        this.transaction = transaction;
    }

    /** Gives each key its result, and ends its flight now or, if it is private to a transaction, when that ends. */
    @Nullable
    Pause land(List<Want> wants, List<Result> results, long start, Supplier<@Nullable Pause> then) {
        long end = entries.now();
        boolean outdated = isOutdated();
        try {
            for (int i = 0; i < wants.size(); i++) {
                Want want = wants.get(i);
                Result result = results.get(i);
                want.succeed(result.value());
                if (want.flight != null && !outdated) {
                    sort(want, want.flight, result, start, end);
                }
            }
        } finally {
            entries.release(unstorable, Release.UNSTORABLE);
        }
        if (outdated) {
            entries.abandon(wants, Release.ABANDONED, Outcome.None.RETRY);
        }
        if (transaction != null && !afterCommit.isEmpty()) {
            defer(transaction);
        }
        long sentAt = entries.shared == null ? end : entries.now();
        CompletableFuture<List<Standing>> standings = publish(atOnce);
        return Pause.step(standings, () -> {
            install(atOnce, standings.join(), sentAt);
            return then.get();
        });
    }

    /** A transaction's snapshot of the database may predate any eviction since it began. */
    private boolean isOutdated() {
        return transaction != null && transaction.predatesEviction(entries.cache);
    }

    private void sort(Want want, Flight flight, Result result, long start, long end) {
        Snapshot snapshot = entries.snapshot(result.value());
        Deadlines deadlines = entries.policy().deadlines(result, end, end - start);
        if (snapshot != null && deadlines != null && entries.fits(want.key, snapshot)) {
            (flight.shared ? atOnce : afterCommit).add(new Storable(want, snapshot, deadlines));
            return;
        }
        if (want.lease != null) {
            unstorable.add(want.lease);
            want.lease = null;
        }
        entries.backOff(want, false);
        // No complete follows, so the acquire was the last word on evictions elsewhere.
        want.land(
                snapshot == null
                        ? Outcome.None.UNSHARED
                        : new Outcome.Value(snapshot, end, entries.trustedUntil(start), false),
                null);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A commit does not wait for the shared tier.
    private void defer(Transaction owner) {
        afterCommit.replaceAll(
                storable -> new Storable(storable.want.handOver(), storable.snapshot, storable.deadlines));
        owner.whenComplete(afterCommit.size(), committed -> {
            if (committed && !isOutdated()) {
                long sentAt = entries.now();
                publish(afterCommit).thenAccept(standings -> install(afterCommit, standings, sentAt));
            } else {
                List<Want> wants = afterCommit.stream().map(Storable::want).toList();
                entries.abandon(wants, Release.ABANDONED, Outcome.None.RETRY);
            }
        });
    }

    /** Completes the leases among these, and gives a standing for each of them. */
    private CompletableFuture<List<Standing>> publish(List<Storable> storables) {
        List<Loaded> loads = new ArrayList<>(0);
        for (Storable storable : storables) {
            if (storable.want.lease != null) {
                loads.add(new Loaded(storable.want.lease, storable.snapshot.peek(), storable.deadlines));
            }
        }
        return entries.shared == null || loads.isEmpty()
                ? CompletableFuture.completedFuture(List.of())
                : entries.shared.complete(loads);
    }

    private void install(List<Storable> storables, List<Standing> standings, long sentAt) {
        Iterator<Standing> next = standings.iterator();
        for (Storable storable : storables) {
            Want want = storable.want;
            Version version = want.lease == null ? null : want.lease.version();
            boolean voided = version != null && next.next() == Standing.GONE;
            want.lease = null;
            Entry entry = voided || want.flight == null
                    ? null
                    : entries.entry(want.flight, storable.snapshot, storable.deadlines, version, sentAt);
            long trustedUntil = voided ? sentAt - Policy.FOREVER_NANOS : entries.trustedUntil(sentAt);
            want.land(
                    new Outcome.Value(storable.snapshot, storable.deadlines.freshUntil(), trustedUntil, false), entry);
        }
    }
}
