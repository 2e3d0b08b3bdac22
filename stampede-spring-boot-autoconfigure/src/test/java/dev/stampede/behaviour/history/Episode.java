package dev.stampede.behaviour.history;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.behaviour.history.History.Eviction;
import dev.stampede.behaviour.history.History.Outage;
import dev.stampede.behaviour.history.History.Read;
import dev.stampede.behaviour.history.History.Site;
import dev.stampede.behaviour.history.History.Span;
import dev.stampede.behaviour.history.Items.Item;
import dev.stampede.behaviour.history.Source.Database;
import dev.stampede.core.remote.RemoteTier;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import dev.stampede.testing.FaultProxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** A few seconds of random calls on new keys, under one fault. Nothing of it is kept, so any number can be run. */
final class Episode {

    /** How long the calls go on after the fault has struck. */
    private static final long AFTERMATH = MILLISECONDS.toNanos(900);

    private static final long PING_INTERVAL = MILLISECONDS.toNanos(10);
    private static final int CALLERS_PER_INSTANCE = 5;

    /** For each caller. A busy machine takes longer, and checks about as much. */
    private static final int FEWEST_OPERATIONS = 40;

    /** Keys by their share of the operations: from one that is evicted all the time to one that is left to expire. */
    private static final int[] READS = {0, 0, 0, 0, 1, 1, 1, 2, 2, 3};

    private static final int[] WRITES = {0, 0, 0, 0, 0, 0, 1, 1, 1, 2};

    private static final List<Reader> READERS = List.of(Reader.values());
    private static final List<Reader> DORMANT_READERS = List.of(Reader.NESTED, Reader.NESTED_TAGGED, Reader.LONGER_KEY);

    final History history = new History();

    /** Whether a fourth instance joins while the fault strikes, and is killed in the aftermath. */
    final boolean hasVisitor;

    private final Fleet fleet;
    private final Fault fault;
    private final Random random;
    private final List<Long> ids;

    /** Keys that are loaded first, evicted once and read last, so that no reload covers up a lost eviction. */
    private final List<Long> dormantIds;

    /** A dormant key that only the visitor writes, as it is killed. */
    private final long orphanId;

    /** The first so many callers evict the whole name once, when there is something in it. */
    private final int evictAlls;

    private volatile long end = Long.MAX_VALUE;

    /** Callers that are short of their operations go on after the end, and the pings have to see their troubles too. */
    private volatile long lastCallEnded = Long.MAX_VALUE;

    private volatile App visitor;
    private volatile long killedAt = Long.MAX_VALUE;

    Episode(Fleet fleet, Fault fault, long seed) {
        this.fleet = fleet;
        this.fault = fault;
        this.random = new Random(seed);
        this.ids = Stream.generate(fleet::newId).limit(4).toList();
        this.dormantIds = Stream.generate(fleet::newId).limit(6).toList();
        this.orphanId = fleet.newId();
        this.evictAlls = random.nextInt(fault.losesData() ? 2 : 3);
        this.hasVisitor = fault == Fault.KILL || (fault != Fault.NONE && random.nextInt(3) == 0);
    }

    /** Runs and checks it. */
    void run() {
        if (hasVisitor) {
            // Otherwise it would apply an earlier episode's eviction of the whole name, which is not in this history.
            fleet.fillLog();
        }
        fleet.awaitSharing();
        // A lost message matters most to a load that outlasts the eviction, even on a busy machine.
        int slowestMillis = fault == Fault.LOST_MESSAGES ? 100 : 20;
        Random chance = new Random(random.nextLong());
        Database database =
                new Database(history, new ConcurrentHashMap<>(), chance, random.nextInt(3) * 0.1, slowestMillis);
        fleet.use(database);
        Calls.herd(dormantIds.size(), this::loadDormant).forEach(CompletableFuture::join);
        DORMANT_READERS.forEach(reader -> read(0, reader, List.of(orphanId), false));

        long[] seeds = random.longs((long) Fleet.SIZE * CALLERS_PER_INSTANCE).toArray();
        List<CompletableFuture<Void>> pings = Calls.herd(Fleet.SIZE, this::ping);
        List<CompletableFuture<Void>> threads =
                new ArrayList<>(Calls.herd(seeds.length, caller -> call(caller, new Random(seeds[caller]))));
        threads.add(Calls.async(this::evictDormant));
        Random visitorsChoices = new Random(random.nextLong());
        CompletableFuture<Void> struck = new CompletableFuture<>();
        CompletableFuture<Void> visit = Calls.async(() -> hasVisitor ? visit(database, visitorsChoices, struck) : null);
        threads.add(visit);
        try {
            new Nemesis(fleet, history, random, Fleet.SIZE + (hasVisitor ? 1 : 0)).strike(fault);
            struck.complete(null);
            visit.join();
        } finally {
            struck.complete(null);
            end = history.now() + AFTERMATH;
            CompletableFuture.allOf(threads.toArray(CompletableFuture<?>[]::new))
                    .whenComplete((done, failure) -> lastCallEnded = history.now())
                    .join();
            pings.forEach(CompletableFuture::join);
        }
        history.loads.values().removeIf(load -> load.instance() == Fleet.VISITOR && load.start() > killedAt);
        fleet.servers.proxies.forEach(FaultProxy::heal);
        fleet.apps.forEach(App::awaitIdle);

        new Checker(history).check(ids);
        fleet.servers.repair();
        checkEveryEviction(Database.sound(database.versions()));
    }

    /** An instance joins and is called at once. It is killed amid its loads, some time after the fault has struck. */
    private Void visit(Database database, Random choices, CompletableFuture<Void> struck) {
        try (App app = fleet.start(Fleet.VISITOR)) {
            app.bean(Source.class).use(database);
            visitor = app;
            long[] seeds = choices.longs(2).toArray();
            List<CompletableFuture<Void>> threads = new ArrayList<>(List.of(Calls.async(() -> ping(Fleet.VISITOR))));
            threads.addAll(Calls.herd(seeds.length, caller -> readUntilKilled(new Random(seeds[caller]))));
            try {
                struck.join();
                LockSupport.parkNanos(AFTERMATH / 2);
                if (fault == Fault.KILL) {
                    writeUntilKilled(choices);
                }
            } finally {
                kill();
                threads.forEach(CompletableFuture::join);
            }
        }
        return null;
    }

    private Void readUntilKilled(Random choices) {
        while (isAlive(Fleet.VISITOR)) {
            readAtRandom(Fleet.VISITOR, choices, false);
            LockSupport.parkNanos(choices.nextInt(10_000_000));
        }
        return null;
    }

    /** The last write takes a round trip, as a commit does, and its eviction is left to the other instances. */
    private void writeUntilKilled(Random choices) {
        Fleet.awaitRedis(visitor);
        writeAndRead(Fleet.VISITOR, pick(WRITES, choices));
        items(Fleet.VISITOR).writeAndThen(orphanId, () -> {
            Fleet.ping(visitor);
            kill();
        });
        history.losses.add(new Span(killedAt, Long.MAX_VALUE));
    }

    /** The results that the visitor was loading or storing are lost with it, and its leases have to lapse. */
    private void kill() {
        killedAt = Math.min(killedAt, history.now());
        visitor.bean(Plug.class).pull();
        history.troubles.add(new Span(killedAt, history.now()));
    }

    private boolean isAlive(int instance) {
        return instance != Fleet.VISITOR || history.now() < killedAt;
    }

    private Void loadDormant(int index) {
        DORMANT_READERS.forEach(reader -> read(index % Fleet.SIZE, reader, List.of(dormantIds.get(index)), false));
        return null;
    }

    private Void evictDormant() {
        for (int index = 0; index < dormantIds.size(); index++) {
            LockSupport.parkNanos(AFTERMATH / dormantIds.size());
            write(writerFor(index / 2), dormantIds.get(index));
        }
        return null;
    }

    private Void ping(int instance) {
        RemoteTier tier = app(instance).bean(RemoteTier.class);
        Source source = app(instance).bean(Source.class);
        long logAtStart = instance == Fleet.VISITOR ? app(0).bean(Source.class).heard() : 0;
        long errors = tier.errors();
        for (long last = history.now(); last < lastCallEnded && isAlive(instance); ) {
            boolean wasReady = tier.isUp() && source.heard() >= logAtStart;
            LockSupport.parkNanos(PING_INTERVAL);
            boolean answered = Fleet.ping(app(instance));
            long now = history.now();
            history.pings.add(new Span(Math.min(last + PING_INTERVAL, now), now));
            long errorsNow = tier.errors();
            boolean mayLoseLeases = now - last > Fleet.LEASE.toNanos() / 2;
            if (!wasReady || !answered || !tier.isUp() || errorsNow != errors || mayLoseLeases) {
                history.troubles.add(new Span(last, now));
            }
            if (instance == Fleet.VISITOR && !(wasReady && answered)) {
                // It may connect again later than the instances that the nemesis waits for.
                history.outages.add(new Outage(Set.of(instance), last, now));
            }
            errors = errorsNow;
            last = now;
        }
        return null;
    }

    private Void call(int caller, Random choices) {
        int instance = caller % Fleet.SIZE;
        int evictAllAt = caller < evictAlls ? choices.nextInt(FEWEST_OPERATIONS / 2, FEWEST_OPERATIONS) : -1;
        long last = history.now();
        for (int operations = 0; last < end || operations < FEWEST_OPERATIONS; operations++) {
            LockSupport.parkNanos(choices.nextInt(10_000_000));
            int choice = choices.nextInt(1000);
            if (operations == evictAllAt) {
                writeAll(writerFor(instance));
            } else if (choice < 25) {
                writeAndRead(writerFor(instance), pick(WRITES, choices));
            } else {
                readAtRandom(instance, choices, choice < 30 && instance == writerFor(instance));
            }
            long now = history.now();
            history.longestTurn.accumulateAndGet(now - last, Math::max);
            last = now;
        }
        return null;
    }

    private void readAtRandom(int instance, Random choices, boolean refresh) {
        Reader reader = READERS.get(choices.nextInt(READERS.size()));
        List<Long> asked = Stream.generate(() -> pick(READS, choices))
                .limit(reader.isBatch() ? 3 : 1)
                .distinct()
                .toList();
        read(instance, reader, asked, refresh && reader.part() == null);
    }

    /** An instance that appends to the log catches up on it, which would make up for its lost messages. */
    private int writerFor(int instance) {
        return fault == Fault.LOST_MESSAGES ? 0 : instance;
    }

    private long pick(int[] shares, Random choices) {
        return ids.get(shares[choices.nextInt(shares.length)]);
    }

    /** Follows the write with a call where a load may just have been overtaken, which chance alone seldom does. */
    private void writeAndRead(int instance, long id) {
        Site site = history.latest.get(id);
        write(instance, id);
        if (site != null && site.instance() != Fleet.VISITOR) {
            read(site.instance(), site.reader(), List.of(id), false);
        }
    }

    private void write(int instance, long id) {
        long start = history.now();
        noteEviction(instance, id, items(instance).write(id), start);
    }

    private void writeAll(int instance) {
        long start = history.now();
        List<Long> versions = items(instance).writeAll(ids);
        for (int i = 0; i < ids.size(); i++) {
            noteEviction(instance, ids.get(i), versions.get(i), start);
        }
    }

    private void noteEviction(int instance, long id, long version, long start) {
        long heard = app(instance).bean(Source.class).heard();
        history.evictions.add(new Eviction(instance, id, version, start, history.now(), heard));
    }

    private void read(int instance, Reader reader, List<Long> asked, boolean refresh) {
        App app = app(instance);
        List<Item> got = List.of();
        Throwable failure = null;
        long start = history.now();
        try {
            got = refresh ? app.stampede().refresh(() -> reader.read(app, asked)) : reader.read(app, asked);
        } catch (RuntimeException e) {
            failure = e instanceof CompletionException ? e.getCause() : e;
        }
        long finish = history.now();
        List<Item> seen = new ArrayList<>();
        for (Item item : got) {
            seen.add(new Item(item.reader(), item.id(), item.version(), item.load(), List.copyOf(item.notes())));
            item.notes().clear();
        }
        if (isAlive(instance)) {
            history.reads.add(new Read(instance, reader, asked, refresh, start, finish, seen, failure));
        }
    }

    /**
     * In the end every eviction has reached every instance. Where Redis has lost data, an instance that starts now goes
     * first: it knows nothing but what Redis tells it.
     */
    private void checkEveryEviction(Database database) {
        fleet.use(database);
        if (fault.losesData()) {
            try (App newcomer = fleet.start(Fleet.SIZE)) {
                newcomer.bean(Source.class).use(database);
                Fleet.awaitRedis(newcomer);
                assertLatest(newcomer, dormantIds, database);
            }
        }
        for (App app : fleet.apps) {
            App.eventually(() -> assertLatest(app, dormantIds, database));
            App.eventually(() -> assertLatest(app, ids, database));
            App.eventually(() -> assertLatest(app, List.of(orphanId), database));
        }
    }

    private void assertLatest(App app, List<Long> asked, Database database) {
        for (Reader reader : READERS.stream().filter(Reader::lasts).toList()) {
            for (long id : asked) {
                assertThat(reader.read(app, List.of(id)).get(0).version())
                        .as("the version of %s %d on instance %d afterwards", reader, id, fleet.apps.indexOf(app))
                        .isEqualTo(database.versions().getOrDefault(id, 0L));
            }
        }
    }

    private App app(int instance) {
        return instance == Fleet.VISITOR ? visitor : fleet.apps.get(instance);
    }

    private Items items(int instance) {
        return app(instance).bean(Items.class);
    }
}
