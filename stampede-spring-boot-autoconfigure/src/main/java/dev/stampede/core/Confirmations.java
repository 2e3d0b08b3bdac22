package dev.stampede.core;

import dev.stampede.core.SharedEntries.Copy;
import dev.stampede.core.SharedEntries.Standing;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Bounds the harm of a lost eviction message. A local copy is trusted for {@code recheck}; the next call then asks the
 * shared tier about it, and for a third as long again callers keep hitting without waiting for the answer.
 */
final class Confirmations {

    private record Asked(Object key, Entry entry) {}

    final long recheck;
    private final Entries entries;
    private final SharedEntries shared;

    Confirmations(Entries entries, SharedEntries shared, long recheck) {
        this.entries = entries;
        this.shared = shared;
        this.recheck = recheck;
    }

    /** Starts the confirmations that are due, and returns a new list of those that the call has to wait for. */
    @SuppressWarnings("FutureReturnValueIgnored") // Callers wait for `answered`, where they wait at all.
    List<CompletableFuture<?>> start(List<Want> wants, long now) {
        Store store = entries.store;
        CompletableFuture<Void> answered = new CompletableFuture<>();
        List<Asked> asked = new ArrayList<>(0);
        List<Copy> copies = new ArrayList<>(0);
        List<CompletableFuture<?>> overdue = new ArrayList<>(0);
        for (Want want : wants) {
            Entry entry = want.done || want.alone ? null : store.entry(want.key);
            if (entry == null || entry.digest == null || entry.isDead(now)) {
                continue;
            }
            long late = entry.unconfirmedFor(now);
            if (late >= 0) {
                CompletableFuture<Void> confirmation = entry.confirming(answered);
                if (confirmation == answered) {
                    asked.add(new Asked(want.key, entry));
                    copies.add(new Copy(entry.digest, entry.version));
                }
                if (late >= recheck / 3) {
                    overdue.add(confirmation);
                }
            }
        }
        if (!copies.isEmpty()) {
            shared.confirm(copies)
                    .thenAccept(standings -> apply(store, asked, standings, now))
                    .whenComplete((nothing, failure) -> answered.complete(null));
        }
        return overdue;
    }

    private void apply(Store store, List<Asked> asked, List<Standing> standings, long askedAt) {
        for (int i = 0; i < asked.size(); i++) {
            Entry entry = asked.get(i).entry;
            if (standings.get(i) == Standing.GONE) {
                entries.cache.noteEviction();
                store.drop(asked.get(i).key, entry);
            } else {
                entry.confirmed(standings.get(i), askedAt, recheck);
            }
        }
    }
}
