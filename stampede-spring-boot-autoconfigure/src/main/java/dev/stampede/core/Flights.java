package dev.stampede.core;

import dev.stampede.core.monitoring.Counts;
import dev.stampede.core.store.CacheKey;
import dev.stampede.core.time.Scheduler;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The flights of one region that calls can find, and the keys for which a flight would be of no use. */
final class Flights {

    /** The most loads of one key that run at once, however often it is evicted. */
    private static final int MOST_AT_ONCE = 2;

    /** The most keys that are remembered to have results which cannot be shared. */
    private static final int MOST_UNSHAREABLE = 10_000;

    private final Scheduler scheduler;
    private final Counts counts;
    private final long timeout;
    private final Map<Object, Flight> running = new ConcurrentHashMap<>();

    /** For each key, the flights that are still running although another has taken their place. The oldest is first. */
    private final Map<Object, List<Flight>> replaced = new ConcurrentHashMap<>();

    private final Set<Long> unshareable = ConcurrentHashMap.newKeySet();

    Flights(Scheduler scheduler, Counts counts, long timeout) {
        this.scheduler = scheduler;
        this.counts = counts;
        this.timeout = timeout;
    }

    @Nullable
    Flight find(CacheKey key) {
        return running.get(key.local());
    }

    boolean isEmpty() {
        return running.isEmpty();
    }

    /** A flight that has run for longer than the timeout is taken to hang, and the next caller starts another. */
    boolean hangs(Flight flight) {
        return untilItHangs(flight) <= 0;
    }

    long untilItHangs(Flight flight) {
        return timeout - (scheduler.nanoTime() - flight.leader.startedAt);
    }

    /** Makes a flight the one that other calls find, unless the key no longer has the flight that it is to replace. */
    boolean start(Flight flight, @Nullable Flight previous) {
        Object key = flight.key.local();
        boolean started =
                previous == null ? running.putIfAbsent(key, flight) == null : running.replace(key, previous, flight);
        if (started) {
            counts.countFlights(1);
        }
        if (started && previous != null) {
            replaced.merge(
                    key,
                    List.of(previous),
                    (older, newer) ->
                            Stream.concat(older.stream(), newer.stream()).toList());
            var unused =
                    previous.result.thenRun(() -> replaced.computeIfPresent(key, (same, all) -> withoutEnded(all)));
        }
        return started;
    }

    private static @Nullable List<Flight> withoutEnded(List<Flight> flights) {
        List<Flight> left =
                flights.stream().filter(each -> !each.result.isDone()).toList();
        return left.isEmpty() ? null : left;
    }

    /** Returns the earlier flights of a key, of which one has to end before this one may load; none if it may now. */
    List<Flight> ahead(Flight flight) {
        List<Flight> earlier = replaced.isEmpty() ? null : replaced.get(flight.key.local());
        if (earlier == null) {
            return List.of();
        }
        List<Flight> ahead = earlier.stream()
                .takeWhile(each -> each != flight)
                .filter(each -> !each.result.isDone() && !hangs(each))
                .toList();
        return ahead.size() < MOST_AT_ONCE ? List.of() : ahead;
    }

    /** Hides a flight from new calls, and then releases its waiters. */
    void end(Flight flight, FlightResult result) {
        running.remove(flight.key.local(), flight);
        counts.countFlights(-1);
        flight.result.complete(result);
    }

    /** Returns whether the key's last result could not be shared, so that waiting for its next would be in vain. */
    boolean isKnownUnshareable(CacheKey key) {
        return !unshareable.isEmpty() && unshareable.contains(key.id());
    }

    void noteShareable(CacheKey key, boolean shareable) {
        if (!shareable) {
            if (unshareable.size() >= MOST_UNSHAREABLE) {
                unshareable.clear();
            }
            unshareable.add(key.id());
        } else if (!unshareable.isEmpty()) {
            unshareable.remove(key.id());
        }
    }
}
