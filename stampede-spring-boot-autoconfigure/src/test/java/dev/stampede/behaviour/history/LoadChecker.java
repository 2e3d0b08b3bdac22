package dev.stampede.behaviour.history;

import dev.stampede.behaviour.history.History.Eviction;
import dev.stampede.behaviour.history.History.Load;
import dev.stampede.behaviour.history.History.Span;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Holds a history to "One load" in the guarantees. After a load that succeeded, another of the same key needs a cause
 * between the two. There is no allowance of loads, so one cause that went unused excuses no load at another time.
 */
final class LoadChecker {

    /** After two loads that failed or were evicted, every instance may load for this long. */
    private static final long HANDOVER = TimeUnit.SECONDS.toNanos(1);

    private static final long RECHECK = Fleet.RECHECK.toNanos();

    private final History history;

    LoadChecker(History history) {
        this.history = history;
    }

    void check(Reader reader, long id) {
        List<Load> loads = history.loads.values().stream()
                .filter(load -> load.covers(reader, id))
                .sorted(Comparator.comparingLong(Load::start))
                .toList();
        for (int first = 0; first < loads.size(); first++) {
            for (int second = first + 1; second < loads.size(); second++) {
                Pair pair = new Pair(id, loads.get(first), loads.get(second), loads);
                if (!pair.hasCause()) {
                    throw new AssertionError("A load that nothing called for: %s%n  after %s%n  among %s%n  %s"
                            .formatted(pair.later, pair.earlier, loads, pair.services()));
                }
            }
        }
    }

    /** Two loads of one key. */
    private final class Pair {

        private final long id;
        private final Load earlier;
        private final Load later;
        private final List<Load> all;

        /** The time for the steps around a load or an eviction, by the round trips that were measured meanwhile. */
        private final long steps;

        Pair(long id, Load earlier, Load later, List<Load> all) {
            this.id = id;
            this.earlier = earlier;
            this.later = later;
            this.all = all;
            long roundTrip = history.longestRoundTrip(List.of(), earlier.start() - RECHECK, later.start());
            steps = Checker.ROUND_TRIPS * (roundTrip + history.replyDelay.get());
        }

        boolean hasCause() {
            return earlier.failed()
                    || hasExpired()
                    || history.evictions.stream().anyMatch(this::comesBetween)
                    || isRefreshed()
                    || touches(history.losses)
                    || (earlier.instance() != later.instance() && !hadToBeShared());
        }

        /** A reload may come a tenth of the ttl early, and a deadline that crosses Redis loses the time on its way. */
        private boolean hasExpired() {
            return later.start() >= earlier.end() + earlier.reader().ttl * 9 / 10 - steps;
        }

        /** An eviction also reaches a load that began while it was on its way, which takes longer in an outage. */
        private boolean comesBetween(Eviction eviction) {
            if (eviction.id() != id || eviction.start() > later.start()) {
                return false;
            }
            boolean troubled = overlaps(history.troubles, eviction.start(), earlier.start());
            if (!troubled) {
                return earlier.start() <= eviction.end() + steps + (earlier.heard() < eviction.heard() ? RECHECK : 0);
            }
            // A step that has timed out may have run all the same, so its retry evicts once more.
            return overlaps(history.troubles, earlier.start() - RECHECK - steps, later.start())
                    || earlier.start() <= eviction.end() + RECHECK + steps;
        }

        /** A refresh replaces a key in each method of its name, and so the results that are built from it. */
        private boolean isRefreshed() {
            return touches(history.reads.stream()
                    .filter(read -> read.refresh() && read.ids().contains(id))
                    .map(read -> new Span(read.start(), read.end()))
                    .toList());
        }

        /** A result reaches other instances if Redis worked. While it loads, its lease holds them back. */
        private boolean hadToBeShared() {
            if (earlier.reader() == Reader.LOCAL || touches(history.troubles)) {
                return false;
            }
            return later.start() > earlier.end() + steps || !followsWastedLoads();
        }

        private boolean followsWastedLoads() {
            long since = earlier.start() - HANDOVER - steps;
            return all.stream()
                    .filter(load -> load.end() >= since && load.start() < earlier.start())
                    .anyMatch(load -> load.failed() || isOvertaken(load));
        }

        private boolean isOvertaken(Load load) {
            return history.evictions.stream()
                    .anyMatch(eviction -> eviction.id() == id
                            && eviction.start() <= load.end() + steps
                            && load.start() <= eviction.end() + RECHECK + steps);
        }

        /** Returns whether any of the spans, with the time that an instance takes to notice, reaches between the two. */
        private boolean touches(Collection<Span> spans) {
            return overlaps(spans, earlier.start() - RECHECK - steps, later.start());
        }

        private static boolean overlaps(Collection<Span> spans, long start, long end) {
            return spans.stream().anyMatch(span -> span.start() <= end && span.end() >= start);
        }

        String services() {
            List<Eviction> evictions =
                    history.evictions.stream().filter(each -> each.id() == id).toList();
            return "steps of %d ns, %s, losses %s, troubles %s"
                    .formatted(steps, evictions, history.losses, history.troubles);
        }
    }
}
