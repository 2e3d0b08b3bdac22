package dev.stampede.core;

import dev.stampede.core.SharedEntries.Answer;
import dev.stampede.core.SharedEntries.Ask;
import dev.stampede.core.SharedEntries.Claim;
import dev.stampede.core.SharedEntries.Stored;
import dev.stampede.core.SharedEntries.Takes;
import dev.stampede.core.time.Scheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The keys of one round that a call leads. It asks the shared tier for them, loads those that it may in one go, and
 * then asks again for those that another instance is loading, until all have ended.
 */
final class Lead implements Job {

    private static final long FIRST_POLL = TimeUnit.MILLISECONDS.toNanos(25);
    private static final long LONGEST_POLL = TimeUnit.MILLISECONDS.toNanos(250);

    final Leader leader;
    private final Entries entries;
    private final Patience patience;
    private final Supplier<@Nullable Pause> then;
    private final List<Want> wants = new ArrayList<>(1);
    private Caller caller;

    /** The keys that the shared tier has yet to settle, and those that the next load is for. */
    private List<Want> asking = List.of();

    private List<Want> loading = List.of();
    private @Nullable Leader parent;
    private @Nullable Load load;
    private long poll = FIRST_POLL;

    Lead(Entries entries, Caller caller, Patience patience, Supplier<@Nullable Pause> then) {
        this(entries, caller, new Leader(caller.transaction()), patience, then);
    }

    private Lead(Entries entries, Caller caller, Leader leader, Patience patience, Supplier<@Nullable Pause> then) {
        this.entries = entries;
        this.caller = caller;
        this.leader = leader;
        this.patience = patience;
        this.then = then;
    }

    /** Returns a lead that {@link #runInBackground} will run on its own, for a caller that does not wait for it. */
    static Lead inBackground(Entries entries, Caller caller) {
        return new Lead(entries, caller, new Leader(null), new Patience(entries), () -> null);
    }

    /** Adds a key with its flight, or with none if it is loaded for the caller alone. */
    void add(Want want, @Nullable Flight flight) {
        want.flight = flight;
        wants.add(want);
    }

    /** Takes back the key that was added last. */
    void withdraw(Want want) {
        want.land(Outcome.None.RETRY, null);
        wants.remove(wants.size() - 1);
    }

    /** Hands the keys to a worker. If none is free their flights just end, and a later call tries again. */
    void runInBackground() {
        Scheduler workers = entries.cache.engine.workers();
        BackgroundRefreshes refreshes = entries.cache.engine.refreshes;
        if (wants.isEmpty() || !refreshes.tryStart(entries.cache.refreshes)) {
            finish();
            return;
        }
        boolean handedOver = false;
        try {
            Caller detached = caller.detach();
            if (detached != null) {
                caller = detached;
                AsyncDriver driver = new AsyncDriver(entries, detached, this);
                workers.execute(detached.carry(() -> driver.start(failure -> refreshes.end(entries.cache.refreshes))));
                handedOver = true;
            }
        } finally {
            if (!handedOver) {
                refreshes.end(entries.cache.refreshes);
                finish();
            }
        }
    }

    @Override
    public @Nullable Pause start() {
        parent = caller.parent();
        if (parent != null) {
            parent.startWaitingFor(leader);
        }
        if (entries.shared == null) {
            loading = wants;
            return load();
        }
        asking = new ArrayList<>();
        loading = new ArrayList<>();
        wants.forEach(want -> (want.flight == null ? loading : asking).add(want));
        return asking.isEmpty() ? load() : acquire(entries.shared);
    }

    private Pause acquire(SharedEntries shared) {
        boolean waitedEnough = patience.spent() >= shared.leaseTime().toNanos() && leader.hurried.isDone();
        List<Ask> asks = new ArrayList<>(asking.size());
        for (Want want : asking) {
            Flight flight = Objects.requireNonNull(want.flight);
            Claim claim = flight.shared && !waitedEnough ? Claim.EXCLUSIVE : Claim.SHARED;
            asks.add(new Ask(Objects.requireNonNull(flight.slot.digest), want.rejected, want.takes, claim));
        }
        // Set before asking, or the lease could end between the answer "busy" and the start of the wait.
        leader.alarm = new CompletableFuture<>();
        long askedAt = entries.now();
        CompletableFuture<List<Answer>> reply = shared.acquire(asks);
        return Pause.step(reply, () -> answered(shared, reply.join(), askedAt));
    }

    private @Nullable Pause answered(SharedEntries shared, List<Answer> answers, long askedAt) {
        List<Want> asked = asking;
        for (int i = 0; i < asked.size(); i++) {
            // All leases are on record before anything can throw, so that finish() frees them.
            asked.get(i).lease = answers.get(i) instanceof Answer.Leased leased ? leased.lease() : null;
        }
        asking = new ArrayList<>();
        boolean unreadable = false;
        for (int i = 0; i < asked.size(); i++) {
            Want want = asked.get(i);
            Answer answer = answers.get(i);
            if (answer instanceof Answer.Found found) {
                if (!take(want, found.value(), askedAt)) {
                    asking.add(want);
                    unreadable = true;
                }
            } else if (answer instanceof Answer.Busy busy) {
                keep(want, busy.old(), askedAt);
                want.result = CallResult.JOINED_REDIS;
                want.takes = Takes.FRESH;
                asking.add(want);
            } else {
                keep(want, answer instanceof Answer.Leased leased ? leased.old() : null, askedAt);
                loading.add(want);
            }
        }
        return unreadable ? acquire(shared) : load();
    }

    /** Ends a key's flight with a value from the shared tier, if this instance can read it. */
    private boolean take(Want want, Stored stored, long askedAt) {
        Entry entry = read(want, stored, askedAt);
        if (entry == null) {
            return false;
        }
        boolean found = want.result != CallResult.JOINED_REDIS;
        if (found) {
            want.result = CallResult.HIT_REDIS;
        }
        if (entry.isFresh(entries.now())) {
            Transaction transaction = caller.transaction();
            if (transaction == null || transaction.accepts(entry.snapshot)) {
                want.succeed(entry.snapshot.get());
            } else {
                want.alone = true;
            }
            want.land(
                    new Outcome.Value(
                            entry.snapshot,
                            entry.deadlines.freshUntil(),
                            entries.admission.trustedUntil(askedAt),
                            found),
                    entry);
        } else {
            keep(want, entry);
            want.retried = true;
            want.land(Outcome.None.RETRY, null);
        }
        return true;
    }

    private void keep(Want want, @Nullable Stored old, long askedAt) {
        keep(want, old == null ? null : read(want, old, askedAt));
    }

    private static void keep(Want want, @Nullable Entry old) {
        if (old != null && want.flight != null) {
            want.flight.store.keep(want.flight, old);
        }
    }

    private @Nullable Entry read(Want want, Stored stored, long askedAt) {
        want.rejected = stored.version();
        return entries.admission.decode(Objects.requireNonNull(want.flight), stored, askedAt);
    }

    private @Nullable Pause load() {
        if (loading.isEmpty()) {
            return poll();
        }
        load = new Load(entries, caller, leader, patience, loading);
        return load.start(this::poll);
    }

    private @Nullable Pause poll() {
        SharedEntries shared = entries.shared;
        if (shared == null || asking.isEmpty() || loading.stream().anyMatch(want -> want.failure != null)) {
            return end();
        }
        long left = patience.left();
        if (left <= 0) {
            asking.forEach(want -> want.failOrFallBack(entries, caller, patience.exhausted(), true));
            return end();
        }
        loading = new ArrayList<>();
        long nap = Math.min(poll, left);
        poll = Math.min(2 * poll, LONGEST_POLL);
        return Pause.waitFor(Objects.requireNonNull(leader.alarm), nap, () -> acquire(shared));
    }

    private @Nullable Pause end() {
        finish();
        return then.get();
    }

    /** A lead is a job of its own only in the background. */
    @Override
    public boolean hasCaller() {
        return false;
    }

    @Override
    public boolean loadsForOthers() {
        return loading.stream().anyMatch(want -> want.flight != null && want.flight.shared);
    }

    /** Ends every flight that is still open, so that a waiter takes over. It may be called again. */
    @Override
    public void finish() {
        if (load != null) {
            load.finish();
        }
        Landing.abandon(entries, wants);
        if (parent != null) {
            parent.stopWaitingFor(leader);
            parent = null;
        }
    }
}
