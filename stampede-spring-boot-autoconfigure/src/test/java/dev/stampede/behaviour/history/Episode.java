package dev.stampede.behaviour.history;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.behaviour.history.History.Eviction;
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
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A second of random calls on four new keys, under one fault. Nothing of it is kept, so any number can be run. */
final class Episode {

    private static final long LENGTH = MILLISECONDS.toNanos(1000);
    private static final int CALLERS_PER_INSTANCE = 5;

    /** For each caller. A busy machine takes longer, and checks about as much. */
    private static final int FEWEST_OPERATIONS = 60;

    /** Keys by their share of the operations: from one that is evicted all the time to one that is left to expire. */
    private static final int[] READS = {0, 0, 0, 0, 1, 1, 1, 2, 2, 3};

    private static final int[] WRITES = {0, 0, 0, 0, 0, 0, 1, 1, 1, 2};

    private static final List<Reader> READERS = List.of(Reader.values());

    final History history = new History();

    private final Fleet fleet;
    private final Fault fault;
    private final Random random;
    private final List<Long> ids;

    /** The first so many callers evict the whole name once, when there is something in it. */
    private final int evictAlls;

    Episode(Fleet fleet, Fault fault, long seed) {
        this.fleet = fleet;
        this.fault = fault;
        this.random = new Random(seed);
        this.ids = Stream.generate(fleet::newId).limit(4).toList();
        this.evictAlls = random.nextInt(1, 3);
    }

    /** Runs and checks it, and returns whether the instances were held to the bounds of a working Redis. */
    boolean run() throws InterruptedException {
        List<Long> errorsBefore = fleet.awaitSharing();
        // A lost message matters most to a load that outlasts the eviction, even on a busy machine.
        int slowestMillis = fault == Fault.LOST_MESSAGES ? 100 : 20;
        Random chance = new Random(random.nextLong());
        Database database =
                new Database(history, new ConcurrentHashMap<>(), chance, random.nextInt(3) * 0.1, slowestMillis);
        fleet.use(database);
        long end = history.now() + LENGTH;
        long[] seeds = random.longs(Fleet.SIZE * CALLERS_PER_INSTANCE).toArray();
        List<CompletableFuture<Void>> callers =
                Calls.herd(seeds.length, caller -> callUntil(end, caller, new Random(seeds[caller])));
        fault.strike(fleet, history, random);
        callers.forEach(CompletableFuture::join);
        fleet.proxies.forEach(FaultProxy::heal);
        fleet.apps.forEach(App::awaitIdle);

        List<Long> errors = fleet.errors();
        Set<Integer> connected = IntStream.range(0, Fleet.SIZE)
                .filter(instance -> errors.get(instance).equals(errorsBefore.get(instance)))
                .boxed()
                .collect(Collectors.toSet());
        Checker checker = new Checker(history, connected);
        checker.check(ids);
        awaitEveryEviction(database);
        return checker.expectsSharing();
    }

    private Void callUntil(long end, int caller, Random choices) {
        int instance = caller % Fleet.SIZE;
        int evictAllAt = caller < evictAlls ? choices.nextInt(FEWEST_OPERATIONS / 2, FEWEST_OPERATIONS) : -1;
        long last = history.now();
        for (int operations = 0; last < end || operations < FEWEST_OPERATIONS; operations++) {
            LockSupport.parkNanos(choices.nextInt(6_000_000));
            int choice = choices.nextInt(1000);
            if (operations == evictAllAt) {
                writeAll(instance);
            } else if (choice < 25) {
                write(instance, pick(WRITES, choices));
            } else {
                Reader reader = READERS.get(choices.nextInt(READERS.size()));
                List<Long> asked = Stream.generate(() -> pick(READS, choices))
                        .limit(reader.isBatch() ? 3 : 1)
                        .distinct()
                        .toList();
                read(instance, reader, asked, choice < 30);
            }
            long now = history.now();
            history.longestTurn.accumulateAndGet(now - last, Math::max);
            last = now;
        }
        return null;
    }

    private long pick(int[] shares, Random choices) {
        return ids.get(shares[choices.nextInt(shares.length)]);
    }

    /** Follows the write with a call where a load may just have been overtaken, which chance alone seldom does. */
    private void write(int instance, long id) {
        Site site = history.latest.get(id);
        long version = items(instance).write(id);
        history.evictions.add(new Eviction(instance, id, version, history.now()));
        if (site != null) {
            read(site.instance(), site.reader(), List.of(id), false);
        }
    }

    private void writeAll(int instance) {
        List<Long> versions = items(instance).writeAll(ids);
        for (int i = 0; i < ids.size(); i++) {
            history.evictions.add(new Eviction(instance, ids.get(i), versions.get(i), history.now()));
        }
    }

    private void read(int instance, Reader reader, List<Long> asked, boolean refresh) {
        Items items = items(instance);
        List<Item> got = List.of();
        Throwable failure = null;
        long start = history.now();
        try {
            got = refresh
                    ? fleet.apps.get(instance).stampede().refresh(() -> Items.read(items, reader, asked))
                    : Items.read(items, reader, asked);
        } catch (RuntimeException e) {
            failure = e instanceof CompletionException ? e.getCause() : e;
        }
        long end = history.now();
        List<Item> seen = new ArrayList<>();
        for (Item item : got) {
            seen.add(new Item(item.reader(), item.id(), item.version(), item.load(), List.copyOf(item.tags())));
            item.tags().clear();
        }
        history.reads.add(new Read(instance, reader, asked, refresh, start, end, seen, failure));
    }

    /** Once Redis is back, even the evictions that failed reach every instance. */
    private void awaitEveryEviction(Database database) {
        fleet.use(Database.sound(database.versions()));
        for (Reader reader : READERS.stream().filter(Reader::lasts).toList()) {
            for (long id : ids) {
                App.eventually(() -> assertThat(fleet.apps)
                        .as("the version of %s on each instance, after the fault", reader)
                        .extracting(app -> Items.read(app.bean(Items.class), reader, List.of(id))
                                .get(0)
                                .version())
                        .containsOnly(database.versions().getOrDefault(id, 0L)));
            }
        }
    }

    private Items items(int instance) {
        return fleet.apps.get(instance).bean(Items.class);
    }
}
