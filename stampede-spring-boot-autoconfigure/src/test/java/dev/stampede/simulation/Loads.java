package dev.stampede.simulation;

import static dev.stampede.simulation.VirtualTime.SECOND;

import dev.stampede.simulation.Node.Method;
import dev.stampede.simulation.Node.Unit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;

/**
 * Looks for needless loads. A load is needless if an earlier one has stored a result that is still fresh, that nothing
 * has evicted, and that the documented limits of the eviction log leave in use.
 */
final class Loads {

    /** One run of a method. Its data is as old as {@code since}, which in a transaction is before its start. */
    record Load(Node node, Method method, int id, long since, long start, long end) {}

    /** Evictions or a refresh, which were made between two times. */
    private record Cause(BiPredicate<Method, Integer> reaches, long start, long end) {}

    private final History history;
    private final List<Load> loads = new ArrayList<>();
    private final List<Cause> causes = new ArrayList<>();

    /** A transaction may have stored these keys, in the place of a plain value. */
    private final Set<Map.Entry<Method, Integer>> loadedInTransactions = new HashSet<>();

    /** When each record was added to the eviction log. */
    private final List<Long> records = new ArrayList<>();

    Loads(History history) {
        this.history = history;
    }

    /** Notes a load that has just succeeded. One in a read-write transaction runs alone, and is left out. */
    void ended(Node node, Method method, int id, Unit unit, long start) {
        if (unit != null) {
            loadedInTransactions.add(Map.entry(method, id));
        }
        if (!node.tier.logInReach) {
            // This instance can judge no value in Redis, and replaces it with one that the others cannot judge.
            causes.add(new Cause((other, key) -> other == method && key == id, start, now()));
        } else if (unit == null || unit.readOnly()) {
            loads.add(new Load(node, method, id, unit == null ? start : unit.start(), start, now()));
        }
    }

    /** Returns when a call's own load could begin, given that an instance runs two loads of a key at most. */
    long firstTurnOf(Promises.Call call) {
        List<Long> ends = loads.stream()
                .filter(load -> load.node == call.instance() && load.method == call.method() && load.id == call.id())
                .filter(load -> load.start < call.start() && load.end > call.start())
                .map(Load::end)
                .toList();
        return ends.size() < 2 ? call.start() : Collections.min(ends);
    }

    /** Notes the evictions that {@link Node#evictions} returns, which are being made now. */
    void evicting(int product, boolean wholeName) {
        BiPredicate<Method, Integer> reaches = (method, id) -> switch (method) {
            case PAGE -> true;
            case LISTING -> id == product || (id + 1) % Node.PRODUCTS == product;
            default -> wholeName || id == product;
        };
        causes.add(new Cause(reaches, now(), now()));
        addRecords(2);
    }

    /** Notes a refresh that has just ended. It replaces its key in every method of the name, and any page. */
    void refreshed(Method refreshed, int key, long start) {
        causes.add(new Cause(
                (method, id) -> method == Method.PAGE || (method.name.equals(refreshed.name) && id == key),
                start,
                now()));
        addRecords(1);
    }

    /** Notes that the evictions which an instance had pending, of products that are written, are made three leases on. */
    void instanceEnded() {
        long due = now() + 3 * Node.LEASE;
        causes.add(new Cause((method, id) -> id < Node.PRODUCTS, due - Node.LEASE, due + Node.LEASE));
    }

    void addRecords(int count) {
        for (int i = 0; i < count; i++) {
            records.add(now());
        }
    }

    /** Returns the loads of a key, from one that stored a result to a needless one. */
    Optional<List<Load>> findNeedless() {
        for (Load load : loads) {
            for (Load earlier : loads) {
                if (isStoredFor(earlier, load) && !isEvicted(earlier, load) && !isBeyondTheLog(earlier, load)) {
                    return Optional.of(loads.subList(loads.indexOf(earlier), loads.indexOf(load) + 1).stream()
                            .filter(each -> each.method == load.method && each.id == load.id)
                            .toList());
                }
            }
        }
        return Optional.empty();
    }

    private boolean isStoredFor(Load earlier, Load load) {
        long stored = earlier.end + history.slack();
        // A refresh may begin a tenth of the ttl early.
        long fresh = earlier.end + earlier.method.ttl * SECOND * 9 / 10 - history.slack();
        return earlier.method == load.method
                && earlier.id == load.id
                && (earlier.method.distributed || earlier.node == load.node)
                && stored < load.start
                && stored < earlier.node.endedAt
                && load.start < fresh;
    }

    /** A load that begins while an eviction is on its way is given up too, since it may not have seen the write. */
    private boolean isEvicted(Load earlier, Load load) {
        return causes.stream()
                .anyMatch(cause -> cause.reaches.test(load.method, load.id)
                        && cause.start <= load.start
                        && cause.end + history.delivery() >= earlier.since);
    }

    /** A plain value in Redis needs no log, because each of its evictions deletes it. Any other result does. */
    private boolean isBeyondTheLog(Load earlier, Load load) {
        if (isStillReadingTheLog(earlier.node, earlier.since) || logTurnedOver(earlier.since, earlier.end)) {
            return true;
        }
        boolean plain = (load.method == Method.PRODUCT || load.method == Method.STOCK)
                && !loadedInTransactions.contains(Map.entry(load.method, load.id));
        if (plain) {
            return false;
        }
        // An instance keeps its local entries unless it falls behind the log, which takes lost messages.
        boolean keptLocally = earlier.node == load.node && !history.weather.losesMessages();
        return !keptLocally
                && (logTurnedOver(earlier.since, load.start) || isStillReadingTheLog(load.node, load.start));
    }

    private boolean isStillReadingTheLog(Node node, long time) {
        return time - node.startedAt < history.slack() * (1 + history.logCapacity / 1000);
    }

    private boolean logTurnedOver(long start, long end) {
        long from = start - history.delivery();
        long to = end + history.slack();
        return records.stream().filter(time -> time >= from && time <= to).count() >= history.logCapacity;
    }

    private long now() {
        return history.time.nanoTime();
    }
}
