package dev.stampede.core;

import dev.stampede.core.monitoring.Counts;
import dev.stampede.core.store.CacheKey;
import dev.stampede.core.time.Scheduler;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The flights of one region that calls can find, and the keys for which a flight would be of no use. */
final class Flights {

    /** The most keys that are remembered to have results which cannot be shared. */
    private static final int MOST_UNSHAREABLE = 10_000;

    private final Scheduler scheduler;
    private final Counts counts;
    private final long timeout;
    private final Map<Object, Flight> running = new ConcurrentHashMap<>();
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
        return scheduler.nanoTime() - flight.leader.startedAt >= timeout;
    }

    /** Makes a flight the one that other calls find, unless the key no longer has the flight that it is to replace. */
    boolean start(Flight flight, @Nullable Flight replaced) {
        Object key = flight.key.local();
        boolean started =
                replaced == null ? running.putIfAbsent(key, flight) == null : running.replace(key, replaced, flight);
        if (started) {
            counts.countFlights(1);
        }
        return started;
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
