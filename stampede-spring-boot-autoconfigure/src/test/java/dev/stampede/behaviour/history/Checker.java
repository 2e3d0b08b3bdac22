package dev.stampede.behaviour.history;

import dev.stampede.behaviour.history.History.Eviction;
import dev.stampede.behaviour.history.History.Load;
import dev.stampede.behaviour.history.History.Outage;
import dev.stampede.behaviour.history.History.Read;
import dev.stampede.behaviour.history.History.Site;
import dev.stampede.behaviour.history.Items.Item;
import dev.stampede.behaviour.history.Source.LoadFailure;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Holds a history against the promises. Every bound comes from a setting or from a time that was observed. */
final class Checker {

    /** An eviction may take a failed attempt and a retry, and another instance two reads of the log. */
    static final int ROUND_TRIPS = 4;

    private final History history;

    /** When each load's outcome first reached a caller. Its deadlines were fixed no later than that. */
    private final Map<Integer, Long> firstSeen = new HashMap<>();

    Checker(History history) {
        this.history = history;
        for (Read read : history.reads) {
            read.items().forEach(item -> firstSeen.merge(item.load(), read.end(), Math::min));
            if (read.failure() instanceof LoadFailure failure) {
                firstSeen.merge(failure.load, read.end(), Math::min);
            }
        }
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
            for (long id : ids) {
                new LoadChecker(history).check(reader, id);
                if (reader.lasts()) {
                    IntStream.rangeClosed(0, Fleet.VISITOR)
                            .forEach(instance -> checkNothingComesBack(instance, reader, id));
                }
            }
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
            if (read.start() - eviction.end() > Fleet.RECHECK.toNanos()) {
                checkDelay(read, load, eviction);
            }
        }
    }

    private void checkDelay(Read read, Load load, Eviction eviction) {
        List<Outage> outages = history.outages.stream()
                .filter(outage -> read.instance() == Fleet.VISITOR
                        || outage.instances().contains(read.instance())
                        || outage.instances().contains(eviction.instance()))
                .toList();
        long delay = History.timeOutside(outages, /* start= */ eviction.end(), /* end= */ read.start());
        if (delay > Fleet.RECHECK.toNanos()) {
            long roundTrip = history.longestRoundTrip(outages, eviction.end(), read.end());
            require(
                    delay <= Fleet.RECHECK.toNanos() + ROUND_TRIPS * roundTrip,
                    "An eviction took too long",
                    delay + " ns, with round trips of " + roundTrip,
                    read,
                    load,
                    eviction);
        }
    }

    /**
     * An instance that has given up a lasting value for a newer one has seen its eviction, unless a refresh loaded the
     * newer one. No outage excuses a return to that version.
     */
    private void checkNothingComesBack(int instance, Reader reader, long id) {
        record Seen(long start, long end, long version, int load) {}
        Set<Integer> refreshed = new HashSet<>();
        List<Seen> all = new ArrayList<>();
        for (Read read : history.reads) {
            for (Item item : read.reader() == reader ? read.items() : List.<Item>of()) {
                if (read.refresh()) {
                    refreshed.add(item.load());
                } else if (read.instance() == instance && item.id() == id) {
                    all.add(new Seen(read.start(), read.end(), item.version(), item.load()));
                }
            }
        }
        all.sort(Comparator.comparingLong(Seen::end));
        Set<Long> versions = new HashSet<>();
        for (Seen old : all) {
            if (!versions.add(old.version)) {
                continue;
            }
            all.stream()
                    .filter(each -> each.start > old.end && each.version > old.version)
                    .filter(each -> !refreshed.contains(each.load))
                    .findFirst()
                    .ifPresent(newer -> all.forEach(later -> require(
                            later.start <= newer.end || later.version > old.version,
                            "An evicted value came back",
                            new Site(instance, reader),
                            old,
                            newer,
                            later,
                            history.loads.get(newer.load),
                            history.loads.get(later.load))));
        }
    }

    private void require(boolean holds, String breach, Object... evidence) {
        if (!holds) {
            StringBuilder message = new StringBuilder(breach + " (" + history.outages + ")");
            for (Object each : evidence) {
                message.append("\n  ").append(each);
            }
            throw new AssertionError(message.toString());
        }
    }
}
