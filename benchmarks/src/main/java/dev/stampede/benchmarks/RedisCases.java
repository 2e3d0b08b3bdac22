package dev.stampede.benchmarks;

import static dev.stampede.benchmarks.Library.CACHEABLE;
import static dev.stampede.benchmarks.Library.JETCACHE;
import static dev.stampede.benchmarks.Library.LOCKING;
import static dev.stampede.benchmarks.Library.REDISSON;
import static dev.stampede.benchmarks.Library.REFERENCE;
import static dev.stampede.benchmarks.Library.STAMPEDE;
import static dev.stampede.benchmarks.Metric.COMMANDS;
import static dev.stampede.benchmarks.Metric.LOADS;
import static dev.stampede.benchmarks.Metric.MICROS;
import static dev.stampede.benchmarks.Metric.OVERHEAD;
import static dev.stampede.benchmarks.Metric.RATE;

import io.lettuce.core.api.sync.RedisCommands;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;

/** The cases with Redis. A library has one JVM and one Redis for all of them. */
final class RedisCases {

    private static final List<Library> LIBRARIES = List.of(STAMPEDE, CACHEABLE, REDISSON, JETCACHE);
    private static final List<Library> ALL_LIBRARIES = List.of(Library.values());
    private static final int SLICES = 5;

    static final List<Case> ALL = List.of(
            new Case(
                    "redis.round-trip",
                    "Floor: one `GET` on bare Lettuce",
                    List.of(REFERENCE),
                    library -> roundTrips()),
            hit("100B", 0, 2000),
            hit("10KB", 100, 500),
            hit("1MB", 10_000, 8),
            miss("100B", 0),
            miss("10KB", 100),
            miss("1MB", 10_000),
            new Case("redis.evict", "Eviction", LIBRARIES, RedisCases::evictions).twice(MICROS),
            new Case("redis.zipf", "Zipf over a million keys", LIBRARIES, Zipf::direct).twice(RATE),
            new Case("redis.zipf-delay", "The same, 1 ms from Redis", LIBRARIES, Zipf::delayed).twice(RATE),
            new Case(
                            "redis.herd-one",
                            "Herd on one key",
                            ALL_LIBRARIES,
                            library -> Herd.of(library).on(1))
                    .limit(LOADS, 1)
                    .target(OVERHEAD, 20, REDISSON)
                    .target(OVERHEAD, 10, REFERENCE)
                    .target(COMMANDS, 50, REDISSON),
            new Case(
                    "redis.herd-floor",
                    "Floor: the reference woken by a message",
                    List.of(REFERENCE),
                    library -> new Herd(library, instance -> new Leased(true)).on(1)),
            new Case(
                            "redis.herd-many",
                            "Herd on 200 keys",
                            ALL_LIBRARIES,
                            library -> Herd.of(library).on(200))
                    .target(OVERHEAD, 2, REDISSON),
            new Case("redis.hot", "A hot key on 32 threads", LIBRARIES, RedisCases::hotKey)
                    .target(RATE, 100, CACHEABLE)
                    .target(RATE, 6, JETCACHE),
            new Case("redis.paused", "Redis paused", LIBRARIES, Outage::measure)
                    .limit(Metric.FAILURES, 0)
                    .limit(Metric.SLOWEST_EARLY, 600)
                    .limit(Metric.SLOWEST_LATE, 5));

    private RedisCases() {}

    static Orders orders(Library library, int instance) {
        return library == REFERENCE ? new Leased(false) : App.orders(library, instance);
    }

    /** Runs misses, hits and evictions until the library's code is compiled, which takes Redisson much longer. */
    static void warmUp(Library library) {
        Orders one = orders(library, 0);
        Orders other = orders(library, 1);
        int seconds = library == REDISSON ? 50 : LIBRARIES.contains(library) ? 15 : 4;
        Crowd.repeat(library == LOCKING ? 1 : 4, Jvm.scaled(seconds * 1000), () -> {
            long id = Database.newIds(1);
            int lines = id % 8 == 0 ? 100 : 0;
            one.order(id, lines).check(id, lines);
            one.order(id, lines).check(id, lines);
            other.order(id, lines).check(id, lines);
            one.evict(id);
        });
    }

    private static List<Figure> roundTrips() {
        RedisCommands<String, byte[]> redis = Leased.connect(Leased.client());
        redis.set("floor", new byte[100]);
        return List.of(microsPerCall(() -> Case.expect("The length", 100, redis.get("floor").length)));
    }

    /** One instance loads new keys, and another is timed as it reads each for the first time. */
    private static Case hit(String size, int lines, int keysPerSlice) {
        int keys = Jvm.scaled(keysPerSlice);
        Case.Measure measure = library -> {
            Redis.empty();
            Orders reader = App.orders(library, 0);
            return List.of(timePerKey(keys, () -> {
                long first = Database.newIds(keys);
                load(App.orders(library, 1), first, keys, lines);
                long loads = Database.loads();
                long nanos = time(first, keys, id -> reader.order(id, lines).check(id, lines));
                Case.expect("The result", Order.of(first, lines), reader.order(first, lines));
                Case.expect("Loads", 0L, Database.loads() - loads);
                return nanos;
            }));
        };
        return new Case("redis.hit-" + size, "Hit in Redis, " + spaced(size), LIBRARIES, measure).twice(MICROS);
    }

    private static Case miss(String size, int lines) {
        Case.Measure measure = library -> {
            Redis.empty();
            Orders orders = App.orders(library, 0);
            long first = Database.newIds(1L << 32);
            AtomicLong next = new AtomicLong(first);
            long loads = Database.loads();
            Runnable call = () -> {
                long id = next.getAndIncrement();
                orders.order(id, lines).check(id, lines);
            };
            Figure time = microsPerCall(call);
            Orders other = App.orders(library, 1);
            Redis.settle();
            long last = next.get() - 1;
            Case.expect("What another instance reads", Order.of(last, lines), other.order(last, lines));
            Case.expect("Loads", next.get() - first, Database.loads() - loads);
            return List.of(time);
        };
        return new Case("redis.miss-" + size, "Miss, stored in Redis, " + spaced(size), LIBRARIES, measure)
                .twice(MICROS);
    }

    private static List<Figure> evictions(Library library) {
        Redis.empty();
        Orders orders = App.orders(library, 0);
        int keys = Jvm.scaled(2000);
        long first = Database.newIds(keys);
        load(orders, first, keys, 0);
        return List.of(timePerKey(keys, () -> {
            long nanos = time(first, keys, orders::evict);
            load(orders, first, keys, 0);
            return nanos;
        }));
    }

    private static List<Figure> hotKey(Library library) {
        Orders orders = App.orders(library, 0);
        long id = Database.newIds(1);
        long loads = Database.loads();
        Runnable call = () -> orders.order(id, 0).check(id, 0);
        call.run();
        Redis.settle();
        // One thread leaves the compiler a core, which it would hardly get beside 32.
        Crowd.repeat(1, Jvm.scaled(1500), call);
        double[] rates = rates(32, 500, call).toArray();
        Case.expect("Loads", 1L, Database.loads() - loads);
        return List.of(RATE.of(rates));
    }

    private static String spaced(String size) {
        return size.replaceFirst("\\d+", "$0 ");
    }

    /** Calls for keys that must all be missing. */
    private static void load(Orders orders, long first, int keys, int lines) {
        long loads = Database.loads();
        time(first, keys, id -> orders.order(id, lines).check(id, lines));
        Case.expect("Loads", (long) keys, Database.loads() - loads);
        Redis.settle();
    }

    private static long time(long first, int keys, LongConsumer call) {
        long start = System.nanoTime();
        LongStream.range(first, first + keys).forEach(call);
        return System.nanoTime() - start;
    }

    /** Repeats a slice that returns its nanoseconds. */
    private static Figure timePerKey(int keys, LongSupplier slice) {
        Jvm.compile(() -> {
            long unused = slice.getAsLong();
        });
        return MICROS.of(LongStream.generate(slice)
                .limit(SLICES)
                .mapToDouble(nanos -> nanos / 1e3 / keys)
                .toArray());
    }

    private static Figure microsPerCall(Runnable call) {
        return MICROS.of(rates(1, 300, call).map(rate -> 1e6 / rate).toArray());
    }

    private static DoubleStream rates(int threads, int millis, Runnable call) {
        Jvm.compile(() -> Crowd.repeat(threads, Jvm.scaled(250), call));
        return DoubleStream.generate(
                        () -> Crowd.repeat(threads, Jvm.scaled(millis), call).rate())
                .limit(SLICES);
    }
}
