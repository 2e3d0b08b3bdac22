package dev.stampede.benchmarks;

import static dev.stampede.benchmarks.Library.CACHEABLE;
import static dev.stampede.benchmarks.Library.CACHEABLE_JACKSON;
import static dev.stampede.benchmarks.Library.FASTEST_CODECS;
import static dev.stampede.benchmarks.Library.JETCACHE;
import static dev.stampede.benchmarks.Library.JETCACHE_KRYO;
import static dev.stampede.benchmarks.Library.REDISSON;
import static dev.stampede.benchmarks.Library.REFERENCE;
import static dev.stampede.benchmarks.Library.STAMPEDE;
import static dev.stampede.benchmarks.Metric.LOADS;
import static dev.stampede.benchmarks.Metric.MICROS;
import static dev.stampede.benchmarks.Metric.OVERHEAD;
import static dev.stampede.benchmarks.Metric.RATE;

import dev.stampede.Stampede;
import dev.stampede.benchmarks.Values.Article;
import dev.stampede.benchmarks.Values.Offer;
import dev.stampede.benchmarks.Values.Statement;
import dev.stampede.testing.RedisEndpoint;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.sync.RedisCommands;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.DoubleSupplier;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;

/** The cases with Redis. A library has one JVM and one Redis for all of them, and for both of its codecs. */
final class RedisCases {

    private static final int SAMPLES = 5;

    private static final Transfer SMALL = new Transfer(1000, RedisMethods::order, id -> Order.of(id, 0));
    private static final Transfer ORDER = new Transfer(250, RedisMethods::mediumOrder, id -> Order.of(id, 100));
    private static final Transfer LARGE_ORDER = new Transfer(8, RedisMethods::largeOrder, id -> Order.of(id, 10_000));
    private static final Transfer DECIMALS = new Transfer(250, RedisMethods::statement, id -> Statement.of(id, 100));
    private static final Transfer LARGE_DECIMALS =
            new Transfer(6, RedisMethods::largeStatement, id -> Statement.of(id, 10_000));
    private static final Transfer MAPS = new Transfer(200, RedisMethods::offer, Offer::of);
    private static final Transfer TEXT = new Transfer(400, RedisMethods::article, Article::of);

    static final List<Case> ALL = List.of(
            new Case("redis.round-trip", "Floor: one `GET` on bare Lettuce", List.of(REFERENCE), library -> bareGet()),
            value("100B", "An order of 100 B", SMALL, 1),
            value("10KB", "An order of 10 KB", ORDER, 1.2),
            value("1MB", "An order of 1 MB", LARGE_ORDER, 1.5),
            value("decimals-10KB", "Decimals, instants and enums, 10 KB", DECIMALS, 1.2),
            value("decimals-1MB", "Decimals, instants and enums, 1 MB", LARGE_DECIMALS, 1.5),
            value("maps", "Maps and dates, 10 KB", MAPS, 1.2),
            value("text", "Long text, 10 KB", TEXT, 1.2),
            new Case(
                            "redis.evict",
                            "An eviction",
                            List.of(STAMPEDE, CACHEABLE, REDISSON, JETCACHE, JETCACHE_KRYO),
                            library -> List.of(evictions(library)))
                    .target(MICROS, 1, JETCACHE),
            new Case(
                            "redis.evict-tag",
                            "Evicting a tag of 100,000 entries",
                            List.of(STAMPEDE),
                            library -> tagEviction())
                    .limit(Metric.TAG_OVER_KEY, 2),
            new Case("redis.zipf", "Zipf over a million keys", FASTEST_CODECS, Zipf::direct).target(RATE, 2),
            new Case("redis.zipf-delay", "Zipf, 1 ms from Redis", FASTEST_CODECS, Zipf::delayed).target(RATE, 2),
            new Case(
                            "redis.coalesce",
                            "A herd on one key of the application's own Redis cache, with `coalesce`",
                            List.of(STAMPEDE, CACHEABLE_JACKSON),
                            library -> List.of(Herd.ofUnchangedCode(library).loadsForOneKey()))
                    .limit(LOADS, 1),
            new Case("redis.hot", "A hot key", FASTEST_CODECS, library -> hotKey(RedisMethods.on(library, 0)::order))
                    .target(RATE, 10),
            new Case(
                    "redis.unchanged",
                    "Unchanged `@Cacheable` code, a hot key",
                    List.of(STAMPEDE, CACHEABLE, CACHEABLE_JACKSON),
                    library -> hotKey(App.instance(library, 0, Unchanged.class).bean(Unchanged.class)::order)),
            new Case("redis.paused", "Redis paused", FASTEST_CODECS, Outage::measure)
                    .limit(Metric.FAILURES, 0)
                    .limit(Metric.SLOWEST_EARLY, 265)
                    .limit(Metric.SLOWEST_LATE, 5));

    static final List<Case> HERDS = List.of(
            new Case("herd.one", "A herd on one key", FASTEST_CODECS, library -> new Herd(library, 4).on(1))
                    .limit(LOADS, 1)
                    .target(OVERHEAD, 1),
            new Case("herd.many", "A herd on 200 keys", FASTEST_CODECS, library -> new Herd(library, 4).on(200))
                    .target(OVERHEAD, 1));

    private RedisCases() {}

    /** Runs misses, first reads and evictions with each codec. Redisson's code takes much longer to compile. */
    static void warmUp(List<Library> libraries) {
        if (libraries.contains(REFERENCE)) {
            return;
        }
        List<Runnable> steps = new ArrayList<>();
        for (Library library : libraries) {
            for (Transfer medium : List.of(ORDER, DECIMALS, MAPS, TEXT)) {
                steps.add(() -> medium.rehearse(library));
                steps.addAll(Collections.nCopies(3, () -> SMALL.rehearse(library)));
                steps.add(() -> RedisMethods.on(library, 0).evict(Database.newIds(1)));
            }
        }
        Jvm.warmUp(steps, libraries.get(0).family() == REDISSON ? 35_000 : 15_000);
    }

    /** Times the evictions of stored keys, which must then load again. */
    static Figure evictions(Library library) {
        Redis.empty(library);
        RedisMethods methods = RedisMethods.on(library, 0);
        int keys = Jvm.scaled(1000);
        long first = Database.newIds(keys);
        load(first, keys, methods::order);
        return MICROS.of(samples(() -> {
            long start = System.nanoTime();
            LongStream.range(first, first + keys).forEach(methods::evict);
            double micros = (System.nanoTime() - start) / 1e3 / keys;
            load(first, keys, methods::order);
            return micros;
        }));
    }

    /** Returns the microseconds of a call that one thread repeats. */
    static Figure microsPerCall(Runnable call) {
        return MICROS.of(
                samples(() -> 1e6 / Crowd.repeat(1, Jvm.scaled(250), call).rate()));
    }

    /** Calls, on four threads, for keys that must all be missing. */
    static void load(long first, int keys, LongConsumer call) {
        long loads = Database.loads();
        Crowd.run(4, thread -> {
            for (long id = first + thread; id < first + keys; id += 4) {
                call.accept(id);
            }
        });
        Case.expect("Loads", (long) keys, Database.loads() - loads);
        Redis.settle();
    }

    private static Case value(String id, String title, Transfer transfer, double firstRead) {
        return new Case("redis.value-" + id, title, Library.ALL_CODECS, transfer::measure)
                .target(Metric.FIRST_READ, firstRead)
                .target(Metric.MISS, 1.2);
    }

    private static List<Figure> bareGet() {
        RedisClient client = RedisClient.create(
                RedisURI.create(RedisEndpoint.HOST, Redis.server().port()));
        RedisCommands<String, String> redis = client.connect().sync();
        redis.set("floor", "x".repeat(100));
        return List.of(microsPerCall(
                () -> Case.expect("The length", 100, redis.get("floor").length())));
    }

    /** A tag can be evicted only once for each filling, so it is compared with single evictions just before it. */
    private static List<Figure> tagEviction() {
        Redis.empty(STAMPEDE);
        App app = App.instance(STAMPEDE, 0, RedisMethods.class);
        Stampede stampede = app.bean(Stampede.class);
        RedisMethods methods = app.bean(RedisMethods.class);
        int entries = Jvm.scaled(100_000);
        int spare = 200;
        double[] keys = new double[3];
        double[] tags = new double[keys.length];
        Jvm.compile(() -> stampede.evictTags("unused"));
        for (int round = 0; round < keys.length; round++) {
            long first = Database.newIds(entries + spare);
            load(first, entries + spare, methods::crowded);
            double[] single = new double[spare];
            for (int i = 0; i < spare; i++) {
                long key = first + entries + i;
                // This keeps the code for tags as warm in the processor's caches as that for keys.
                stampede.evictTags("unused");
                single[i] = micros(() -> stampede.evict("crowded", key));
            }
            tags[round] = micros(() -> stampede.evictTags("crowd"));
            keys[round] = Metric.quantile(single, 0.5);
            load(first, 100, methods::crowded);
        }
        Figure key = Metric.KEY_EVICTION.of(keys);
        Figure tag = Metric.TAG_EVICTION.of(tags);
        return List.of(key, tag, Metric.TAG_OVER_KEY.of(tag.value() / key.value()));
    }

    private static List<Figure> hotKey(LongFunction<Order> order) {
        long id = Database.newIds(1);
        long loads = Database.loads();
        Runnable call = () -> order.apply(id).check(id);
        call.run();
        Redis.settle();
        // One thread leaves the compiler a core, which it would hardly get beside 32.
        Crowd.repeat(1, Jvm.scaled(1500), call);
        double[] rates = samples(() -> Crowd.repeat(32, Jvm.scaled(300), call).rate());
        Case.expect("Loads", 1L, Database.loads() - loads);
        return List.of(RATE.of(rates));
    }

    private static double micros(Runnable call) {
        long start = System.nanoTime();
        call.run();
        return (System.nanoTime() - start) / 1e3;
    }

    private static double[] samples(DoubleSupplier sample) {
        Jvm.compile(() -> {
            double unused = sample.getAsDouble();
        });
        return DoubleStream.generate(sample).limit(SAMPLES).toArray();
    }
}
