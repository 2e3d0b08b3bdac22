package dev.stampede.simulation;

import static dev.stampede.simulation.VirtualTime.MILLISECOND;
import static dev.stampede.simulation.VirtualTime.SECOND;

import dev.stampede.core.invalidation.Eviction;
import dev.stampede.core.invalidation.OpenTransactions;
import dev.stampede.core.invalidation.Transaction;
import dev.stampede.core.monitoring.Mismatches;
import dev.stampede.core.remote.RemoteTier.Urgency;
import dev.stampede.core.store.Policy;
import dev.stampede.simulation.Node.Method;
import dev.stampede.simulation.Node.Unit;
import dev.stampede.testing.InMemoryServer;
import dev.stampede.testing.InMemoryTier;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/** Twelve simulated seconds of random calls, writes and faults on several instances. Its seed fixes all of it. */
@SuppressWarnings("FutureReturnValueIgnored") // The callbacks report to the promises.
final class History {

    private static final long LENGTH = 12 * SECOND;

    /** How long after the last fault every eviction must have arrived everywhere. */
    static final long RECOVERY = 3 * SECOND;

    /** How long after an instance has died its pending evictions must have been made. */
    static final long TAKEOVER = 15 * SECOND;

    /** How long an instance keeps evicting under {@link Weather#BUSY_LOG}. */
    private static final long BURST = 4 * SECOND;

    private static final long LOST_MESSAGE = 2 * SECOND;

    final Random random;
    final Weather weather;
    final VirtualTime time;
    final InMemoryServer server;
    final long slowestQuery;
    final int logCapacity;

    /** The longest that a request or a reply takes. */
    final long latency;

    final Promises promises;

    /** Verifying adds loads and needs results without their time, so a history that verifies is held to no promise. */
    final Policy.Verification verify;

    final Loads loads = new Loads(this);

    /** The committed version of each product. */
    final int[] versions = new int[Node.PRODUCTS + 2];

    /** The instances that take calls. */
    private final List<Node> nodes = new ArrayList<>();

    /** Every instance that there has been. */
    private final List<Node> allNodes = new ArrayList<>();

    private final boolean evictsWholeNames;
    private final boolean steadyQueries;
    private final boolean puts;

    private boolean stormy = true;
    private int units;
    private int instances;

    History(long seed, boolean puts, Policy.Verification verify) {
        this.puts = puts;
        this.verify = verify;
        random = new Random(new SplittableRandom(seed).nextLong());
        weather = List.of(Weather.values()).get(Math.floorMod(seed, Weather.values().length));
        time = new VirtualTime(random);
        logCapacity = switch (weather) {
            case SHORT_LOG, LOST_DELETIONS -> 8;
            case BUSY_LOG -> 100;
            case SLOW_LINKS -> random.nextInt(50) == 0 ? 30_000 : 100;
            default -> 1000;
        };
        latency = (weather.hasSlowLinks() ? random.nextInt(40, 100) : 3) * MILLISECOND;
        server = new InMemoryServer(time, logCapacity);
        server.isCluster = weather == Weather.LOST_DELETIONS && random.nextBoolean();
        slowestQuery = random.nextBoolean() ? Node.LONGEST_QUERY : 20 * MILLISECOND;
        evictsWholeNames = random.nextInt(3) == 0;
        steadyQueries = weather == Weather.CALM && random.nextBoolean();
        promises = new Promises(this);
    }

    /** Runs the history, and throws if a promise was broken. */
    void run() {
        if (weather.hasSlowLinks()) {
            fillTheLog();
        }
        startNode();
        startNode();
        atRandom(1, this::startNode);
        if (weather == Weather.BUSY_LOG) {
            time.schedule(random.nextLong(LENGTH - BURST), () -> {
                evictSteadily(time.nanoTime() + BURST);
                time.schedule(random.nextLong(BURST / 4), this::replaceNode);
            });
        }
        atRandom(random.nextInt(50, 200), () -> read(anyNode(), null, random.nextInt(20) == 0));
        atRandom(random.nextInt(2, 40), () -> write(anyNode(), random.nextInt(Node.PRODUCTS)));
        if (puts) {
            atRandom(random.nextInt(1, 12), this::racePuts);
            atRandom(random.nextInt(4), this::putInTransaction);
        }
        atRandom(random.nextInt(20), () -> transaction(random.nextBoolean()));
        atRandom(10, () -> call(anyNode(), Method.PRODUCT, Node.QUIET, null, false));
        atRandom(10, this::readQuietlyInTransaction);
        atRandom(2, this::readAnUnevictedWriteAndRollBack);
        atRandom(2, this::readInsideAnEvictor);
        atRandom(random.nextInt(1, 5), this::strike);
        time.runFor(LENGTH + 3 * SECOND);

        stormy = false;
        nodes.forEach(node -> node.network.requestLoss = 0);
        time.runFor(RECOVERY);
        promises.holdEverywhereFromNow();
        // A new instance reads first, while Redis still has whatever nobody has replaced. It may not reach the log.
        startNode();
        Node latest = nodes.get(nodes.size() - 1);
        latest.tier.logInReach = random.nextBoolean();
        readEverything(latest);
        time.runFor(SECOND);
        nodes.forEach(this::readEverything);
        if (instances > nodes.size()) {
            time.runFor(TAKEOVER);
            readEverything(nodes.get(0));
        }
        time.runFor(30 * SECOND);
        if (!verifies()) {
            promises.checkEnd(nodes, !evictsWholeNames);
        }
    }

    boolean verifies() {
        return verify.share() > 0;
    }

    long timeOfLoad() {
        return verifies() ? 0 : time.nanoTime();
    }

    /** Changes a product that every instance has, drops the eviction, and has one instance read it. */
    void dropAnEviction() {
        nodes.forEach(node -> node.tier.logInReach = true);
        time.runFor(30 * SECOND);
        nodes.forEach(node -> call(node, Method.PRODUCT, 0, null, false));
        time.runFor(30 * SECOND);
        versions[0]++;
        call(nodes.get(0), Method.PRODUCT, 0, null, false);
        time.runFor(30 * SECOND);
    }

    /** Adds up what the instances have found by verifying. */
    long verifications(ToLongFunction<Mismatches> count) {
        return allNodes.stream()
                .flatMap(node -> node.engine.caches().stream())
                .map(cache -> cache.counts().verifications())
                .mapToLong(count)
                .sum();
    }

    /** In half of the calm histories every query is as slow as can be, so that one load too many shows in a wait. */
    long queryTime() {
        return steadyQueries ? slowestQuery : random.nextLong(slowestQuery);
    }

    boolean failsLoads() {
        // Under strict, a method that throws where its hit has a value is a mismatch.
        return stormy && weather == Weather.FAILING_LOADS && !verify.strict();
    }

    /** Returns what requests, workers and polls may add to a bound: ten round trips. */
    long slack() {
        return 20 * latency;
    }

    /** Returns how long an eviction may take to reach another instance, while the server is in reach. */
    long delivery() {
        return weather.losesMessages() ? LOST_MESSAGE : slack();
    }

    private void startNode() {
        Node node = new Node(instances++, this);
        node.network.requestLoss = stormy && weather == Weather.OUTAGES ? 0.03 : 0;
        nodes.add(node);
        allNodes.add(node);
    }

    /** An instance stops or dies, and one that joins is called at once. The first stays, since it may be the writer. */
    private void replaceNode() {
        Node leaving = nodes.remove(random.nextInt(1, nodes.size()));
        if (random.nextBoolean()) {
            commitAndDie(leaving);
        } else {
            leaving.stop();
        }
        startNode();
        Node joining = nodes.get(nodes.size() - 1);
        call(joining, Method.PRODUCT, Node.QUIET, null, false);
        read(joining, null, false);
    }

    /** The instance dies between a commit and its eviction. The commit takes as long as a request does. */
    private void commitAndDie(Node node) {
        int id = random.nextInt(Node.PRODUCTS);
        OpenTransactions.of(begin(false).transaction()).evict(node.engine.invalidator(), node.evictions(id, false));
        time.schedule(latency, () -> {
            promises.abandoned(node, id, ++versions[id]);
            promises.noteDeath();
            node.die();
        });
    }

    private void fillTheLog() {
        new InMemoryTier(server, InMemoryTier.Network.PERFECT, time, Duration.ZERO)
                .evict(List.of(), unusedKeys(logCapacity), 0, Urgency.BACKGROUND);
    }

    /** Evicts ten keys that nobody reads in each round trip of average length. */
    private void evictSteadily(long until) {
        if (time.nanoTime() < until) {
            evictUnusedKeys(nodes.get(0), 5);
            time.schedule(latency / 2, () -> evictSteadily(until));
        }
    }

    private void evictUnusedKeys(Node node, int count) {
        loads.addRecords(count);
        node.engine.invalidator().evict(unusedKeys(count));
    }

    private static List<Eviction> unusedKeys(int count) {
        return IntStream.range(0, count)
                .mapToObj(key -> Eviction.ofKey("listings", "unused " + key))
                .toList();
    }

    private void readEverything(Node node) {
        for (Method method : Method.values()) {
            IntStream.range(0, Node.PRODUCTS).forEach(id -> call(node, method, id, null, false));
        }
    }

    private void atRandom(int times, Runnable action) {
        for (int i = 0; i < times; i++) {
            time.schedule(random.nextLong(LENGTH), action);
        }
    }

    private Node anyNode() {
        return nodes.get(random.nextInt(nodes.size()));
    }

    private CompletableFuture<?> read(Node node, Unit unit, boolean reloads) {
        Method method = List.of(Method.values()).get(random.nextInt(Method.values().length));
        return call(node, method, random.nextInt(Node.PRODUCTS), unit, reloads);
    }

    private CompletableFuture<?> call(Node node, Method method, int id, Unit unit, boolean reloads) {
        if (verifies()) {
            return node.call(method, id, unit, reloads).handle((result, failure) -> true);
        }
        Promises.Call call = promises.begin(node, method, id, unit);
        return node.call(method, id, unit, reloads).handle((result, failure) -> {
            promises.end(call, result, failure);
            if (reloads) {
                loads.refreshed(method, id, call.start());
            }
            if (reloads && failure == null) {
                promises.refreshed(call, result);
            }
            return true;
        });
    }

    /** A write is followed at once by a call on its instance, which chance alone would seldom make. */
    private void write(Node node, int id) {
        boolean wholeName = evictsWholeNames && random.nextInt(4) == 0;
        noteWrite(id, wholeName);
        int version = ++versions[id];
        node.engine.invalidator().evict(node.evictions(id, wholeName)).thenRun(() -> {
            promises.evicted(node, id, version);
            time.execute(() -> read(node, null, false));
        });
    }

    /** Notes that the evictions of a product are being sent. */
    private void noteWrite(int id, boolean wholeName) {
        promises.noteWrite();
        loads.evicting(id, wholeName);
    }

    /** One to three puts of a product begin close together, on any instances. */
    private void racePuts() {
        int id = random.nextInt(Node.PRODUCTS);
        for (int left = random.nextInt(1, 4); left > 0; left--) {
            time.schedule(random.nextLong(30 * MILLISECOND), () -> put(anyNode(), id));
        }
    }

    /** A put writes first and then takes its time, so that later ones overtake it. */
    private void put(Node node, int id) {
        var put = node.beginPut(id);
        int version = ++versions[id];
        time.schedule(random.nextLong(30 * MILLISECOND), () -> {
            noteWrite(id, false);
            put.apply(product(id, version, 0), null).thenRun(() -> {
                promises.evicted(node, id, version);
                time.execute(() -> call(node, Method.PRODUCT, id, null, false));
            });
        });
    }

    private void putInTransaction() {
        Node node = anyNode();
        int id = random.nextInt(Node.PRODUCTS);
        Unit unit = begin(false);
        var put = node.beginPut(id);
        boolean commit = random.nextBoolean();
        time.schedule(random.nextLong(SECOND), () -> {
            unit.written().add(id);
            var unused = put.apply(product(id, versions[id] + 1, commit ? 0 : unit.number()), unit);
            end(node, unit, commit);
        });
    }

    private Node.Result product(int id, int version, int uncommittedIn) {
        return new Node.Result(Method.PRODUCT, id, new TreeMap<>(Map.of(id, version)), timeOfLoad(), uncommittedIn);
    }

    private Unit begin(boolean readOnly) {
        Transaction transaction = new Transaction(readOnly, false, time.nanoTime());
        return new Unit(++units, transaction, readOnly, time.nanoTime(), versions.clone(), new TreeSet<>(), false);
    }

    /** A transaction idles, reads, perhaps writes, reads again and ends. */
    private void transaction(boolean readOnly) {
        Node node = anyNode();
        Unit unit = begin(readOnly);
        time.schedule(
                random.nextLong(SECOND),
                () -> read(node, unit, false)
                        .thenCompose(first -> {
                            if (!readOnly) {
                                int id = random.nextInt(Node.PRODUCTS);
                                unit.written().add(id);
                                OpenTransactions.of(unit.transaction())
                                        .evict(node.engine.invalidator(), node.evictions(id, false));
                            }
                            return read(node, unit, false);
                        })
                        .thenRun(() -> end(node, unit, random.nextInt(4) > 0)));
    }

    /** Nothing but the missing commit keeps this result from others. */
    private void readAnUnevictedWriteAndRollBack() {
        Node node = anyNode();
        Unit unit = begin(false);
        int id = random.nextInt(Node.PRODUCTS);
        unit.written().add(id);
        node.call(Method.LOCAL, id, unit, false)
                .whenComplete((result, failure) -> unit.transaction().complete(false));
    }

    /** An evictor writes while a listing is loading, and reads that listing before its evictions are made. */
    private void readInsideAnEvictor() {
        Node node = anyNode();
        int id = random.nextInt(Node.PRODUCTS);
        call(node, Method.LISTING, id, null, false);
        time.schedule(10 * MILLISECOND, () -> {
            int version = ++versions[id];
            Transaction pending = new Transaction(false, false, Transaction.UNKNOWN_START);
            OpenTransactions.of(pending).evict(node.engine.invalidator(), node.evictions(id, false));
            Unit evictor = new Unit(++units, pending, false, time.nanoTime(), versions, Set.of(), true);
            node.call(Method.LISTING, id, evictor, false).whenComplete((listing, failure) -> {
                promises.readInsideEvictor(listing, id, version);
                noteWrite(id, false);
                pending.complete(true).thenRun(() -> promises.evicted(node, id, version));
            });
        });
    }

    private void readQuietlyInTransaction() {
        Node node = anyNode();
        if (time.nanoTime() - node.startedAt < 2 * slack()) {
            return; // A transaction that is older than its instance's first read of the log cannot share anything.
        }
        Unit unit = begin(true);
        time.schedule(
                random.nextLong(SECOND),
                () -> call(node, Method.PRODUCT, Node.QUIET_IN_TRANSACTIONS, unit, false)
                        .thenRun(() -> end(node, unit, true)));
    }

    /** The database rolls back the transactions of an instance that has ended. */
    private void end(Node node, Unit unit, boolean wantsToCommit) {
        boolean commit = wantsToCommit && node.isAlive();
        unit.written().forEach(id -> noteWrite(id, false));
        Map<Integer, Integer> written = new TreeMap<>();
        if (commit) {
            unit.written().forEach(id -> written.put(id, ++versions[id]));
        }
        unit.transaction()
                .complete(commit)
                .thenRun(() -> written.forEach((id, version) -> promises.evicted(node, id, version)));
    }

    private void callJustAfterALoadIsEvicted() {
        Node node = anyNode();
        write(node, 1);
        time.schedule(20 * MILLISECOND, () -> call(node, Method.LOCAL, 1, null, false));
        time.schedule(30 * MILLISECOND, () -> write(anyNode(), 1));
        time.schedule(100 * MILLISECOND, () -> call(node, Method.LOCAL, 1, null, false));
    }

    /** Every load is evicted before it ends, while every instance keeps asking for the key. */
    private void evictAHotKeyAgainAndAgain() {
        for (int round = 0; round < 5; round++) {
            time.schedule(round * (slowestQuery - slowestQuery / 20), () -> {
                write(anyNode(), 0);
                nodes.forEach(node -> call(node, Method.PRODUCT, 0, null, false));
            });
        }
    }

    /** A transaction reads a product that is being evicted elsewhere, and then other evictions flood the log. */
    private void storeFromOldSnapshotAndOverrunTheLog() {
        Node reader = anyNode();
        Unit unit = begin(true);
        int id = random.nextInt(Node.PRODUCTS);
        write(anyNode(), id);
        time.schedule(
                20 * MILLISECOND,
                () -> call(reader, Method.PRODUCT, id, unit, false).thenRun(() -> {
                    end(reader, unit, true);
                    overrunTheLog();
                }));
    }

    /** Once the log has forgotten this eviction, only the retry of its deletion keeps the old value away. */
    private void failADeletionAndOverrunTheLog() {
        Node writer = anyNode();
        writer.tier.refusesDeletions = true;
        write(writer, random.nextInt(Node.PRODUCTS));
        writer.tier.refusesDeletions = false;
        time.schedule(SECOND, this::overrunTheLog);
    }

    private void overrunTheLog() {
        Node flooder = anyNode();
        for (int key = 0; key < 10; key++) {
            evictUnusedKeys(flooder, 1);
        }
    }

    private void strike() {
        long length = random.nextLong(3 * SECOND);
        switch (weather) {
            case CALM -> {
                if (random.nextBoolean()) {
                    evictAHotKeyAgainAndAgain();
                } else {
                    callJustAfterALoadIsEvicted();
                }
            }
            case FAILING_LOADS -> server.dropKeys();
            case SHORT_LOG -> {
                if (random.nextBoolean()) {
                    storeFromOldSnapshotAndOverrunTheLog();
                } else {
                    failADeletionAndOverrunTheLog();
                }
            }
            case OUTAGES -> {
                Node victim = anyNode();
                victim.network.cut();
                time.schedule(length, victim.tier::reconnect);
            }
            case ROLLBACKS -> {
                InMemoryServer.Backup backup = server.backUp();
                boolean flush = random.nextInt(5) == 0;
                time.schedule(length, flush ? server::flush : () -> server.restore(backup));
            }
            case LOST_DELETIONS -> {
                boolean withoutLog = !server.isCluster;
                if (withoutLog) {
                    server.dropLog();
                }
                InMemoryServer.Backup backup = server.backUp();
                time.schedule(length, withoutLog ? () -> server.restore(backup) : () -> server.restoreValues(backup));
            }
            case TURNOVER, SLOW_LINKS, BUSY_LOG -> replaceNode();
            default -> {}
        }
    }
}
