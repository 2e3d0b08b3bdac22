package dev.stampede.behaviour.history;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.behaviour.history.History.Eviction;
import dev.stampede.behaviour.history.History.Ping;
import dev.stampede.behaviour.history.History.Read;
import dev.stampede.behaviour.history.History.Site;
import dev.stampede.behaviour.history.Items.Item;
import dev.stampede.behaviour.history.Source.Database;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import dev.stampede.testing.FaultProxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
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

    private final Fleet fleet;
    private final Fault fault;
    private final Random random;
    private final List<Long> ids;

    /** Keys that are loaded first, evicted once and read last, so that no reload covers up a lost eviction. */
    private final List<Long> dormantIds;

    /** The first so many callers evict the whole name once, when there is something in it. */
    private final int evictAlls;

    private volatile long end = Long.MAX_VALUE;

    Episode(Fleet fleet, Fault fault, long seed) {
        this.fleet = fleet;
        this.fault = fault;
        this.random = new Random(seed);
        this.ids = Stream.generate(fleet::newId).limit(4).toList();
        this.dormantIds = Stream.generate(fleet::newId).limit(6).toList();
        this.evictAlls = random.nextInt(fault.losesData() ? 2 : 3);
    }

    /** Runs and checks it. */
    Checker run() {
        fleet.awaitSharing();
        long errorsBefore = fleet.errors();
        // A lost message matters most to a load that outlasts the eviction, even on a busy machine.
        int slowestMillis = fault == Fault.LOST_MESSAGES ? 100 : 20;
        Random chance = new Random(random.nextLong());
        Database database =
                new Database(history, new ConcurrentHashMap<>(), chance, random.nextInt(3) * 0.1, slowestMillis);
        fleet.use(database);
        Calls.herd(dormantIds.size(), this::loadDormant).forEach(CompletableFuture::join);

        long[] seeds = random.longs((long) Fleet.SIZE * CALLERS_PER_INSTANCE).toArray();
        List<CompletableFuture<Void>> threads = new ArrayList<>(Calls.herd(Fleet.SIZE, this::ping));
        threads.addAll(Calls.herd(seeds.length, caller -> call(caller, new Random(seeds[caller]))));
        threads.add(Calls.async(this::evictDormant));
        try {
            new Nemesis(fleet, history, random).strike(fault);
        } finally {
            end = history.now() + AFTERMATH;
            threads.forEach(CompletableFuture::join);
        }
        fleet.servers.proxies.forEach(FaultProxy::heal);
        fleet.apps.forEach(App::awaitIdle);

        Checker checker = new Checker(history, fault, fleet.errors() == errorsBefore);
        checker.check(ids);
        fleet.servers.repair();
        checkEveryEviction(Database.sound(database.versions()));
        return checker;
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
        for (long last = history.now(); last < end; ) {
            LockSupport.parkNanos(PING_INTERVAL);
            Fleet.ping(fleet.apps.get(instance));
            long now = history.now();
            history.pings.add(new Ping(Math.min(last + PING_INTERVAL, now), now));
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
                Reader reader = READERS.get(choices.nextInt(READERS.size()));
                List<Long> asked = Stream.generate(() -> pick(READS, choices))
                        .limit(reader.isBatch() ? 3 : 1)
                        .distinct()
                        .toList();
                read(instance, reader, asked, choice < 30 && reader.part() == null && instance == writerFor(instance));
            }
            long now = history.now();
            history.longestTurn.accumulateAndGet(now - last, Math::max);
            last = now;
        }
        return null;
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
        if (site != null) {
            read(site.instance(), site.reader(), List.of(id), false);
        }
    }

    private void write(int instance, long id) {
        noteEviction(instance, id, items(instance).write(id));
    }

    private void writeAll(int instance) {
        List<Long> versions = items(instance).writeAll(ids);
        for (int i = 0; i < ids.size(); i++) {
            noteEviction(instance, ids.get(i), versions.get(i));
        }
    }

    private void noteEviction(int instance, long id, long version) {
        long heard = fleet.apps.get(instance).bean(Source.class).heard();
        history.evictions.add(new Eviction(instance, id, version, history.now(), heard));
    }

    private void read(int instance, Reader reader, List<Long> asked, boolean refresh) {
        App app = fleet.apps.get(instance);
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
        history.reads.add(new Read(instance, reader, asked, refresh, start, finish, seen, failure));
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

    private Items items(int instance) {
        return fleet.apps.get(instance).bean(Items.class);
    }
}
