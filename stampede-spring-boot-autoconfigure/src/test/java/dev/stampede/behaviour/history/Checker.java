package dev.stampede.behaviour.history;

import dev.stampede.behaviour.history.History.Eviction;
import dev.stampede.behaviour.history.History.Load;
import dev.stampede.behaviour.history.History.Read;
import dev.stampede.behaviour.history.Items.Item;
import dev.stampede.behaviour.history.Source.LoadFailure;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Holds a history against the promises. Every bound comes from a setting or from a time that was observed. */
final class Checker {

    private final History history;
    private final Set<Integer> connected;
    private final long stall;

    /** When each load's outcome first reached a caller. Its deadlines were fixed no later than that. */
    private final Map<Integer, Long> firstSeen = new HashMap<>();

    /** The connected instances are those none of whose Redis steps failed. */
    Checker(History history, Set<Integer> connected) {
        this.history = history;
        this.connected = connected;
        this.stall = history.longestTurn.get();
        for (Read read : history.reads) {
            read.items().forEach(item -> firstSeen.merge(item.load(), read.end(), Math::min));
            if (read.failure() instanceof LoadFailure failure) {
                firstSeen.merge(failure.load, read.end(), Math::min);
            }
        }
    }

    /** Returns whether the instances are held to one load in all, rather than one each. */
    boolean expectsSharing() {
        return connected.size() == Fleet.SIZE && stall < Fleet.LEASE.toNanos() / 2;
    }

    void check(List<Long> ids) {
        for (Read read : history.reads) {
            if (read.failure() != null) {
                checkFailure(read);
                continue;
            }
            require(read.items().stream().map(Item::id).toList().equals(read.ids()), "Other ids than asked for", read);
            for (Item item : read.items()) {
                Load load = checkValue(read, item);
                checkAge(read, item, load);
                checkEvictions(read, item, load);
            }
        }
        for (Reader reader : Reader.values()) {
            ids.forEach(id -> checkLoads(reader, id));
        }
    }

    private void checkFailure(Read read) {
        if (!(read.failure() instanceof LoadFailure failure)) {
            throw new AssertionError("A call failed, and not as its method did: " + read, read.failure());
        }
        Load load = history.loads.get(failure.load);
        require(load.instance() == read.instance() && load.reader() == read.reader(), "A foreign failure", read, load);
        require(read.start() <= firstSeen.get(load.number()), "A failure was cached", read, load);
    }

    private Load checkValue(Read read, Item item) {
        Load load = history.loads.get(item.load());
        require(load != null && load.covers(read.reader(), item.id()), "The value of another call", read);
        Item loaded = Source.item(load.reader(), item.id(), load.versions().get(item.id()), load.number());
        require(item.equals(loaded), "Not the value that was loaded", read, load);
        require(load.reader() != Reader.LOCAL || load.instance() == read.instance(), "A local value left", read, load);
        return load;
    }

    private void checkAge(Read read, Item item, Load load) {
        Reader reader = read.reader();
        long expiredFor = read.start() - firstSeen.get(load.number()) - reader.ttl - reader.jitter;
        if (expiredFor > reader.staleWhileRevalidate) {
            boolean excused = history.loads.values().stream()
                    .anyMatch(other -> other.failed()
                            && other.covers(reader, item.id())
                            && other.instance() == read.instance()
                            && other.end() <= read.end());
            require(excused && expiredFor <= reader.staleIfError, "Older than declared", expiredFor, read, load);
        }
    }

    private void checkEvictions(Read read, Item item, Load load) {
        for (Eviction eviction : history.evictions) {
            if (eviction.id() != item.id() || eviction.version() <= item.version() || eviction.end() >= read.start()) {
                continue;
            }
            require(eviction.instance() != read.instance(), "Served after its own eviction", read, load, eviction);
            if (connected.contains(eviction.instance()) && connected.contains(read.instance())) {

                // The stall covers an answer that Redis gave before the eviction and that took this long to be used.
                long bound = Fleet.RECHECK.toNanos() + stall;
                require(read.start() - eviction.end() <= bound, "An eviction took too long", read, load, eviction);
            }
        }
    }

    /** Every load but the first needs a cause: an eviction, a flush, a refresh, a failure or an expiry. */
    private void checkLoads(Reader reader, long id) {
        List<Load> loads = history.loads.values().stream()
                .filter(load -> load.covers(reader, id))
                .toList();
        long span = loads.stream().mapToLong(Load::start).max().orElse(0);
        long evictions = history.flushes.get()
                + history.evictions.stream().filter(each -> each.id() == id).count();
        long refreshes = history.reads.stream()
                .filter(read ->
                        read.refresh() && read.reader() == reader && read.ids().contains(id))
                .count();
        long failures = loads.stream().filter(Load::failed).count();
        // A reload may come a tenth of the ttl early, and a deadline that crosses Redis loses the time on its way.
        long expiries = span / Math.max(1, reader.ttl * 9 / 10 - stall);
        long allowed = 1 + evictions + refreshes + Fleet.SIZE * failures + expiries;
        if (!expectsSharing() || reader == Reader.LOCAL) {
            // An eviction may be heard of twice, and what was loaded without Redis is dropped when it is confirmed.
            allowed = Fleet.SIZE * (allowed + evictions + span / Fleet.RECHECK.toNanos());
        }
        require(loads.size() <= allowed, "Too many loads", reader, loads.size() + " > " + allowed, loads);
    }

    private void require(boolean holds, String breach, Object... evidence) {
        if (!holds) {
            StringBuilder message = new StringBuilder(breach + " (connected " + connected + ", stall " + stall + ")");
            for (Object each : evidence) {
                message.append("\n  ").append(each);
            }
            throw new AssertionError(message.toString());
        }
    }
}
