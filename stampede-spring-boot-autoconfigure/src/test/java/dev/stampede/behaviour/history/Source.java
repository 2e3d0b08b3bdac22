package dev.stampede.behaviour.history;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.stampede.behaviour.history.History.Load;
import dev.stampede.behaviour.history.History.Site;
import dev.stampede.behaviour.history.Items.Item;
import dev.stampede.core.Engine;
import dev.stampede.core.EngineProbe;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** One instance's way to the database. A load reads first and then takes its time, so that writes overtake it. */
final class Source {

    /** The database of one episode: a version for each id, and loads that fail by chance. */
    record Database(History history, Map<Long, Long> versions, Random random, double failures, int slowestMillis) {

        /** Returns a database with these versions that never fails, and whose history nobody reads. */
        static Database sound(Map<Long, Long> versions) {
            return new Database(new History(), new ConcurrentHashMap<>(versions), new Random(0), 0, 1);
        }
    }

    static final class LoadFailure extends RuntimeException {
        final int load;

        LoadFailure(int load) {
            super("load " + load, null, false, false);
            this.load = load;
        }
    }

    private static final AtomicInteger LOADS = new AtomicInteger();

    private final int instance;
    private volatile Database database;
    private volatile Engine engine;

    Source(int instance) {
        this.instance = instance;
    }

    static Item item(Reader reader, long id, long version, int load) {
        return new Item(reader, id, version, load, new ArrayList<>(List.of("load " + load)));
    }

    void use(Database database) {
        this.database = database;
    }

    void watch(Engine engine) {
        this.engine = engine;
    }

    /** Returns how far this instance has followed the eviction log. */
    long heard() {
        return EngineProbe.heardUpTo(engine);
    }

    long write(long id) {
        return database.versions.merge(id, 1L, Long::sum);
    }

    Map<Long, Item> load(Reader reader, Collection<Long> ids) {
        Supplier<Map<Long, Item>> end = begin(reader, ids);
        LockSupport.parkNanos(loadTime());
        return end.get();
    }

    CompletableFuture<Item> loadAsync(Reader reader, long id) {
        return CompletableFuture.supplyAsync(
                        begin(reader, List.of(id)),
                        CompletableFuture.delayedExecutor(loadTime() / 1_000_000, MILLISECONDS, Runnable::run))
                .thenApply(items -> items.get(id));
    }

    /** Loads a result that has the version of another, and fails if that one does. */
    Item build(Reader reader, long id, Supplier<Item> part) {
        History history = database.history;
        int number = LOADS.incrementAndGet();
        long heard = heard();
        long start = history.now();
        history.latest.put(id, new Site(instance, reader));
        long version = -1;
        try {
            version = part.get().version();
            LockSupport.parkNanos(loadTime());
            return item(reader, id, version, number);
        } catch (LoadFailure ofThePart) {
            throw new LoadFailure(number);
        } finally {
            history.loads.put(
                    number,
                    new Load(number, instance, reader, Map.of(id, version), start, history.now(), version < 0, heard));
        }
    }

    private long loadTime() {
        return MILLISECONDS.toNanos(database.random.nextInt(database.slowestMillis));
    }

    private Supplier<Map<Long, Item>> begin(Reader reader, Collection<Long> ids) {
        History history = database.history;
        int number = LOADS.incrementAndGet();
        long heard = heard();
        long start = history.now();
        boolean fails = database.random.nextDouble() < database.failures;
        Map<Long, Long> versions = new HashMap<>();
        ids.forEach(id -> versions.put(id, database.versions.getOrDefault(id, 0L)));
        ids.forEach(id -> history.latest.put(id, new Site(instance, reader)));
        return () -> {
            history.loads.put(number, new Load(number, instance, reader, versions, start, history.now(), fails, heard));
            if (fails) {
                throw new LoadFailure(number);
            }
            Map<Long, Item> items = new HashMap<>();
            versions.forEach((id, version) -> items.put(id, item(reader, id, version, number)));
            return items;
        };
    }
}
