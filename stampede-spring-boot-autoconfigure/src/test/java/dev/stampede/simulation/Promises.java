package dev.stampede.simulation;

import static dev.stampede.simulation.VirtualTime.MILLISECOND;
import static dev.stampede.simulation.VirtualTime.SECOND;

import dev.stampede.core.NamedCache;
import dev.stampede.simulation.Node.Method;
import dev.stampede.simulation.Node.Result;
import dev.stampede.simulation.Node.Unit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.springframework.core.NestedExceptionUtils;

/** Holds each call of a history to the promises. */
final class Promises {

    /** A call, with the products that its transaction had written when it began. */
    record Call(Node instance, Method method, int id, Unit unit, long start, Set<Integer> written) {}

    /** A write whose eviction had returned at {@code end}. */
    private record Write(Node instance, int id, int version, long end) {}

    /** A refresh of a product that had returned at {@code end}, and has replaced whatever was loaded before it. */
    private record Refresh(int id, long replacesBefore, long end) {}

    /** How often a leader that waits for another instance asks again, in case a message is lost. */
    private static final long POLL = 250 * MILLISECOND;

    private final History history;
    private final List<Write> writes = new ArrayList<>();
    private final List<Refresh> refreshes = new ArrayList<>();
    private final List<Call> unfinished = new ArrayList<>();
    private final List<String> breaches = new ArrayList<>();
    private final Map<Integer, Integer> quietLoads = new TreeMap<>();
    private long recoveredAt = Long.MAX_VALUE;
    private long lastWrite;
    private long lastDeath;

    /** The number of results that have been checked, and a digest of them all. */
    int checked;

    long digest;

    Promises(History history) {
        this.history = history;
    }

    Call begin(Node instance, Method method, int id, Unit unit) {
        Call call = new Call(instance, method, id, unit, now(), unit == null ? Set.of() : Set.copyOf(unit.written()));
        unfinished.add(call);
        return call;
    }

    /** Notes that evictions are being sent. */
    void noteWrite() {
        lastWrite = now();
    }

    /** Notes a write whose instance is dying before it has evicted. */
    void abandoned(Node instance, int id, int version) {
        writes.add(new Write(instance, id, version, now() + History.TAKEOVER - history.delivery()));
    }

    void noteDeath() {
        lastDeath = now();
    }

    void evicted(Node instance, int id, int version) {
        if (instance.isAlive()) {
            writes.add(new Write(instance, id, version, now()));
        }
    }

    void refreshed(Call call, Result result) {
        if (call.method == Method.PRODUCT && history.weather == Weather.CALM) {
            refreshes.add(new Refresh(call.id, Math.min(call.start, result.loadedAt()), now()));
        }
    }

    /** The listing is null if its query has failed. */
    void readInsideEvictor(Result listing, int id, int written) {
        require(listing == null || listing.versions().get(id) >= written, "An evictor missed its own write", listing);
    }

    void loaded(Method method, int id) {
        if (method == Method.PRODUCT && id >= Node.QUIET) {
            quietLoads.merge(id, 1, Integer::sum);
        }
    }

    void holdEverywhereFromNow() {
        recoveredAt = now();
    }

    void end(Call call, Result result, Throwable failure) {
        unfinished.remove(call);
        if (!call.instance.isAlive()) {
            return;
        }
        require(now() - call.start <= deadline(call), "A call outlasted its deadline", call, now());
        if (failure != null) {
            boolean methodsOwn = NestedExceptionUtils.getMostSpecificCause(failure) instanceof Node.QueryFailed;
            require(methodsOwn, "A call failed, and not as its method did", call, failure);
            return;
        }
        checked++;
        digest = 31 * digest + now() + result.loadedAt();
        require(result.method() == call.method && result.id() == call.id, "The value of another call", call, result);
        checkTransaction(call, result);
        checkAge(call, result);
        writes.forEach(write -> checkEviction(call, result, write));
        refreshes.forEach(refresh -> checkRefresh(call, result, refresh));
        if (history.weather == Weather.CALM
                && call.method == Method.LOCAL
                && lastWrite < call.start - history.slack()) {
            require(
                    now() - history.loads.firstTurnOf(call) <= history.slowestQuery + history.slack(),
                    "A call waited for an evicted load",
                    call,
                    now());
        }
    }

    /** Checks what is left at the end, and throws if any promise was broken. */
    void checkEnd(List<Node> nodes, boolean quietKeysWereLeftAlone) {
        unfinished.forEach(call -> require(!call.instance.isAlive(), "A call never ended", call));
        if (history.weather.keepsValues()) {
            history.loads.findNeedless().ifPresent(loads -> require(false, "A load that nothing called for", loads));
        }
        for (Node node : nodes) {
            require(node.tier.leases() == 0, "A lease is left", node.number);
            require(!node.engine.invalidator().hasDeferredEvictions(), "An eviction is still deferred", node.number);
            for (NamedCache cache : node.engine.caches()) {
                require(cache.counts().flights() + cache.counts().waiters() == 0, "A flight is left", node.number);
            }
        }
        if (quietKeysWereLeftAlone && (history.weather == Weather.CALM || history.weather == Weather.BAD_MESSAGES)) {
            require(
                    Set.of(1).containsAll(quietLoads.values()),
                    "A key that nobody evicted was loaded again",
                    quietLoads);
        }
        if (!breaches.isEmpty()) {
            throw new AssertionError(breaches.get(0));
        }
    }

    /**
     * Returns how long a call may take. It waits for three loads at most, and around each for a few steps in Redis,
     * none of which outlasts the timeout. A lease whose holder is dead or cut off adds the time until it lapses.
     */
    private long deadline(Call call) {
        boolean inReach = history.weather.keepsServerInReach();
        long steps = 4 * (inReach ? 2 * history.latency : SimulatedNetwork.TIMEOUT);
        long lapse = Node.LEASE + history.slowestQuery;
        boolean meetsLostLease = !inReach || lastDeath + lapse > call.start;
        long waits = 3 * steps + (history.weather.losesMessages() ? 3 : 1) * POLL + (meetsLostLease ? 3 * lapse : 0);
        long plain = waits + 3 * history.slowestQuery;
        return call.method == Method.PAGE ? waits + 3 * 2 * plain : plain;
    }

    private void checkTransaction(Call call, Result result) {
        int own = call.unit == null ? 0 : call.unit.number();
        require(result.uncommittedIn() == 0 || result.uncommittedIn() == own, "Uncommitted data", call, result);
        if (!Collections.disjoint(call.written, result.versions().keySet())) {
            require(result.uncommittedIn() == own, "A transaction missed its own write", call, result);
        }
    }

    private void checkAge(Call call, Result result) {
        long life = (call.method.ttl + call.method.staleWhileRevalidate) * SECOND;
        // A load ends for the engine when a worker has taken its result.
        require(call.start - result.loadedAt() <= life + 2 * MILLISECOND, "Older than declared", call, result);
    }

    private void checkRefresh(Call call, Result result, Refresh refresh) {
        if (call.method == Method.PRODUCT && call.id == refresh.id && call.start - refresh.end > history.slack()) {
            require(result.loadedAt() >= refresh.replacesBefore, "A refresh did not arrive", call, result, refresh);
        }
    }

    private void checkEviction(Call call, Result result, Write write) {
        Integer version = result.versions().get(write.id);
        if (version == null || version >= write.version) {
            return;
        }
        // A transaction may read its own snapshot, as it would without Stampede.
        long start = call.unit == null ? call.start : call.unit.start();
        long since = start - write.end;
        require(since <= 0 || write.instance != call.instance, "Served after its own eviction", call, result, write);
        if (history.weather.keepsServerInReach()) {
            require(since <= history.delivery(), "An eviction took too long", call, result, write);
        }
        require(
                start < recoveredAt || write.end > recoveredAt - History.RECOVERY,
                "An eviction was lost",
                call,
                result,
                write);
    }

    private long now() {
        return history.time.nanoTime();
    }

    private void require(boolean holds, String breach, Object... evidence) {
        if (!holds) {
            breaches.add(breach + ": " + Arrays.toString(evidence));
        }
    }
}
