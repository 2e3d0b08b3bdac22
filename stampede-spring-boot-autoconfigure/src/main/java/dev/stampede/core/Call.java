package dev.stampede.core;

import dev.stampede.core.SharedEntries.Takes;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One call, for one key or many. It goes in rounds until every key has a value: confirm old copies, decide for each key
 * whether to serve, join or lead, finish all that it leads, and only then wait for the rest.
 */
final class Call implements Job {

    private final Entries entries;
    private final Caller caller;
    private final @Nullable Transaction transaction;
    private final List<@Nullable Object> keys;
    private final @Nullable Object[] values;
    private final List<Want> wants = new ArrayList<>(1);
    private final Patience patience;

    /** This round's work; each is null until a key needs it. */
    private @Nullable Lead lead;

    private @Nullable Lead refresh;
    private @Nullable Join join;

    Call(Entries entries, Caller caller, List<@Nullable Object> keys) {
        this.entries = entries;
        this.caller = caller;
        this.transaction = caller.transaction();
        this.keys = keys;
        this.values = new Object[keys.size()];
        this.patience = new Patience(entries);
    }

    @Override
    public @Nullable Pause start() {
        long now = entries.now();
        Store store = entries.store;
        for (int i = 0; i < values.length; i++) {
            Object key = keys.get(i);
            if (key == null || (transaction != null && transaction.hasEvicted(entries.cache, key))) {
                wants.add(Want.alone(i));
                continue;
            }
            Entry entry = caller.reloads() ? null : store.entry(key);
            if (entry != null && entry.isQuiet(now) && accepts(entry)) {
                values[i] = entry.snapshot.get();
            } else {
                wants.add(new Want(key, i));
            }
        }
        if (wants.size() < values.length) {
            entries.hits.add(values.length - wants.size());
        }
        return round(now);
    }

    /** Returns the value of each key, or throws the first failure. */
    @Nullable
    Object[] values() throws Throwable {
        for (Want want : wants) {
            if (want.failure != null) {
                throw want.failure;
            }
            values[want.position] = want.value;
        }
        return values;
    }

    /** Waits for what the shared tier is about to say of these keys: of old copies, and of loads that have returned. */
    private @Nullable Pause round(long now) {
        if (entries.confirmations == null) {
            return decide(now);
        }
        List<CompletableFuture<?>> due = entries.confirmations.start(wants, now);
        for (Want want : wants) {
            Flight flight = want.done || want.alone ? null : entries.store.flight(want.key);
            if (flight != null && flight.landing) {
                due.add(flight.outcome);
            }
        }
        return due.isEmpty()
                ? decide(now)
                : Pause.step(
                        CompletableFuture.allOf(due.toArray(CompletableFuture<?>[]::new)), () -> decide(entries.now()));
    }

    private @Nullable Pause decide(long now) {
        for (Want want : wants) {
            if (!want.done) {
                decide(want, now);
            }
        }
        if (refresh != null) {
            refresh.runInBackground();
            refresh = null;
        }
        return lead == null ? awaitOthers() : lead.start();
    }

    /** The one place where a key is found to be fresh, stale, in flight or the caller's to load. */
    private void decide(Want want, long now) {
        Store store = entries.store;
        Entry entry = want.alone ? null : store.entry(want.key);
        want.alone |= entry != null && entry.isServable(now) && !caller.reloads() && !accepts(entry);
        if (want.alone) {
            lead().add(want, null);
            return;
        }
        Entry servable = entry != null && entry.isServable(now) && !caller.reloads() ? entry : null;
        boolean inBackground = servable != null && entries.policy().refreshesInBackground() && caller.canDetach();
        boolean mayShare = inBackground || transaction == null || transaction.mayShare(entries.cache);
        Flight flight = store.flight(want.key);
        boolean mayRefresh = mayShare || caller.refreshesAlone();
        if (servable != null && (!servable.needsRefresh(now) || !mayRefresh || isAlive(flight))) {
            serve(want, servable, now);
            return;
        }
        if (flight == null || !isJoinable(flight)) {
            Lead mine = inBackground ? refresh() : lead();
            // A caller in a transaction that cannot join the running flight must not displace it either.
            boolean shared = mayShare && !isAlive(flight);
            flight = store.enter(want.key, mine.leader, shared, servable != null ? this::isAlive : this::isJoinable);
            if (flight.leader == mine.leader) {
                Want led = inBackground ? new Want(want.key, want.position) : want;
                mine.add(led, flight);
                if (hasChanged(store.entry(want.key), entry, now)) {
                    mine.withdraw(led);
                    decide(want, entries.now());
                    return;
                }
                led.rejected = entry == null ? null : entry.version;
                led.takes =
                        caller.reloads() ? Takes.NOTHING : servable != null || want.retried ? Takes.FRESH : Takes.STALE;
                if (!inBackground) {
                    return;
                }
            }
        }
        if (servable != null) {
            serve(want, servable, now);
        } else {
            join().add(want, flight, now);
        }
    }

    private boolean accepts(Entry entry) {
        return transaction == null || transaction.accepts(entry.snapshot);
    }

    /** The leader's second look: another flight may have stored, or failed and backed off, since its first. */
    private boolean hasChanged(@Nullable Entry current, @Nullable Entry seen, long now) {
        return !caller.reloads()
                && (current != seen || (seen != null && seen.isServable(now) && !seen.needsRefresh(now)));
    }

    private static void serve(Want want, Entry entry, long now) {
        if (want.result != CallResult.HIT_REDIS) {
            want.result = CallResult.HIT_LOCAL;
        }
        want.serve(entry, now);
    }

    /** A flight that has run for longer than the timeout is taken to hang, and the next caller starts another. */
    private boolean isAlive(@Nullable Flight flight) {
        return flight != null && System.nanoTime() - flight.leader.startedAt < entries.timeout;
    }

    /** Waiters that hold connections could starve a leader that still needs one. */
    private boolean isJoinable(Flight flight) {
        return isAlive(flight)
                && caller.mayWait()
                && (transaction == null
                        || (transaction.isReadOnly()
                                && (flight.leader.holdsConnection || !transaction.holdsConnection())));
    }

    private @Nullable Pause awaitOthers() {
        lead = null;
        return join == null || hasFailed() ? nextRound() : join.start(this::nextRound);
    }

    private @Nullable Pause nextRound() {
        join = null;
        for (Want want : wants) {
            if (!want.done) {
                return hasFailed() ? null : Pause.step(Engine.DONE, () -> round(entries.now()));
            }
        }
        return null;
    }

    private boolean hasFailed() {
        for (Want want : wants) {
            if (want.failure != null) {
                return true;
            }
        }
        return false;
    }

    private Lead lead() {
        if (lead == null) {
            lead = new Lead(entries, caller, patience, this::awaitOthers);
        }
        return lead;
    }

    private Lead refresh() {
        if (refresh == null) {
            refresh = Lead.inBackground(entries, caller);
        }
        return refresh;
    }

    private Join join() {
        if (join == null) {
            join = new Join(entries, caller, patience);
        }
        return join;
    }

    @Override
    public boolean hasCaller() {
        return true;
    }

    @Override
    public boolean loadsForOthers() {
        return lead != null && lead.loadsForOthers();
    }

    @Override
    public void finish() {
        if (refresh != null) {
            refresh.finish();
        }
        if (lead != null) {
            lead.finish();
        }
        if (join != null) {
            join.finish();
        }
        for (Want want : wants) {
            entries.cache.counts().counter(want.result).increment();
        }
        if (patience.hasRunOut()) {
            entries.cache.counts().timeouts.increment();
        }
    }
}
