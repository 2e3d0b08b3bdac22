package dev.stampede.core.remote;

import dev.stampede.core.invalidation.Eviction;
import dev.stampede.core.remote.PendingRecord.Abandoned;
import dev.stampede.core.store.Policy;
import dev.stampede.core.time.Scheduler;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Lets evictions outlive this instance. Those that wait for a method or a transaction to end are recorded in the remote
 * tier, and if the instance is killed, another one finds the record and makes them.
 *
 * <p>No caller waits for the record. It is cleared late and for many evictions at once, which is safe because an
 * eviction may be made twice. The monitor guards the state, and keeps the writes to the record in order.
 */
final class DurableEvictions {

    private static final System.Logger LOG = System.getLogger(DurableEvictions.class.getName());

    /** Once the record holds this many evictions, it takes whole names in the place of further keys. */
    private static final int LIMIT = 10_000;

    /** How long the record keeps an eviction that has been made. */
    private static final long LINGER_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private final PendingRecord record;
    private final Scheduler scheduler;
    private final Function<Collection<Eviction>, CompletableFuture<?>> evict;

    /** How many methods and transactions are going to make each eviction. */
    private final Map<Eviction, Integer> pending = new LinkedHashMap<>();

    private final Set<Eviction> recorded = new HashSet<>();

    /** Null while this is stopped. */
    private Scheduler.@Nullable Timer nextRewrite;

    private boolean rewritesSoon;

    /** {@code evict} makes the evictions that another instance has left behind. */
    DurableEvictions(
            PendingRecord record, Scheduler scheduler, Function<Collection<Eviction>, CompletableFuture<?>> evict) {
        this.record = record;
        this.scheduler = scheduler;
        this.evict = evict;
    }

    /** Starts to keep the record alive, and to look for those of other instances. */
    synchronized void start() {
        rewriteAfter(0);
    }

    /** Leaves only what is still pending in the record, for another instance to make. */
    synchronized void stop() {
        if (nextRewrite != null) {
            nextRewrite.cancel();
            nextRewrite = null;
            var unused = rewrite();
        }
    }

    /** Writes the record anew, because a new connection means that writes to it may have been lost. */
    synchronized void repair() {
        if (nextRewrite != null && !recorded.isEmpty()) {
            rewriteAfter(0);
            rewritesSoon = true;
        }
    }

    /** Notes evictions that are going to be made. */
    synchronized void add(Collection<Eviction> evictions) {
        evictions.forEach(eviction -> pending.merge(eviction, 1, Integer::sum));
        List<Eviction> unrecorded = markRecorded(evictions);
        if (!unrecorded.isEmpty()) {
            record.add(unrecorded);
        }
    }

    /** Undoes one {@link #add} of each eviction, because it has been made or is no longer due. */
    synchronized void remove(Collection<Eviction> evictions) {
        for (Eviction eviction : evictions) {
            pending.computeIfPresent(eviction, (same, count) -> count > 1 ? count - 1 : null);
        }
        if (nextRewrite != null && !rewritesSoon) {
            rewriteAfter(Math.min(LINGER_NANOS, Policy.nanos(record.interval())));
            rewritesSoon = true;
        }
    }

    /** Returns what the record needs in order to cover these evictions, and takes that to be in it. */
    private List<Eviction> markRecorded(Collection<Eviction> evictions) {
        List<Eviction> added = new ArrayList<>();
        for (Eviction eviction : evictions) {
            Eviction wholeName = Eviction.ofName(eviction.name());
            if (!recorded.contains(eviction) && !recorded.contains(wholeName)) {
                Eviction kept = recorded.size() < LIMIT ? eviction : wholeName;
                recorded.add(kept);
                added.add(kept);
            }
        }
        return added;
    }

    private void rewriteAfter(long nanos) {
        if (nextRewrite != null) {
            nextRewrite.cancel();
        }
        rewritesSoon = false;
        nextRewrite = scheduler.schedule(nanos, this::rewriteAndRepeat);
    }

    private synchronized void rewriteAndRepeat() {
        if (nextRewrite != null) {
            rewriteAfter(Policy.nanos(record.interval()));
            var unused = rewrite().thenAccept(this::takeOver);
        }
    }

    /** Writes the record anew, which also makes up for a write that was lost and for a tier that has lost it. */
    private CompletableFuture<@Nullable Abandoned> rewrite() {
        recorded.clear();
        return record.replace(markRecorded(pending.keySet()));
    }

    private void takeOver(@Nullable Abandoned abandoned) {
        if (abandoned == null) {
            return;
        }
        Set<String> names = abandoned.evictions().stream()
                .filter(eviction -> eviction.kind() == Eviction.Kind.NAME)
                .map(Eviction::name)
                .collect(Collectors.toSet());
        // The keys of a name that goes as a whole would only fill the log.
        List<Eviction> evictions = abandoned.evictions().stream()
                .filter(eviction -> eviction.kind() == Eviction.Kind.NAME || !names.contains(eviction.name()))
                .toList();
        List<String> wholeNames =
                names.stream().sorted().map(Eviction::describe).toList();
        LOG.log(
                Level.WARNING,
                "An instance has ended or lost Redis while it was about to evict, so this one makes its "
                        + evictions.size() + " evictions."
                        + (wholeNames.isEmpty() ? "" : " They reach all of " + String.join(", ", wholeNames) + "."));
        var unused = evict.apply(evictions).thenRun(abandoned.remove());
    }
}
