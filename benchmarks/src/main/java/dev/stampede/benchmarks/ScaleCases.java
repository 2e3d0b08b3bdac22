package dev.stampede.benchmarks;

import static dev.stampede.benchmarks.Library.STAMPEDE;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;

/** Each case runs in a JVM of its own with a small heap. */
final class ScaleCases {

    private static final List<Library> ALONE = List.of(STAMPEDE);

    static final List<Case> ALL = List.of(
            new Case("scale.expiry", "The slowest second across three expiries", ALONE, library -> expiries())
                    .limit(Metric.RATE, 100_000)
                    .limit(Metric.WAITED, 0),
            new Case("scale.waiters", "10,000 waiters on one flight", ALONE, library -> waiters())
                    .limit(Metric.LOADS, 1),
            new Case("scale.memory", "Two million keys through 64 MB", ALONE, library -> memory())
                    .limit(Metric.ESTIMATE, 64)
                    .limit(Metric.MISJUDGED, 2),
            new Case("scale.capacity", "Small records in 64 MB, with Redis on", ALONE, library -> capacity())
                    .limit(Metric.ENTRIES, 150_000),
            new Case("scale.idle", "10,000 local entries, each read every 10 s", ALONE, library -> idle())
                    .limit(Metric.COMMAND_RATE, 20),
            new Case("scale.startup", "500 annotated methods", List.of(STAMPEDE, Library.CACHEABLE), Startup::measure)
                    .target(Metric.ADDED_START, 1),
            new Case("scale.join", "A new instance beside a full log", ALONE, library -> Join.measure())
                    .limit(Metric.FIRST_ANSWER, 300),
            new Case("soak", "Soak", ALONE, library -> new Soak().measure()));

    private ScaleCases() {}

    /** Offers 200,000 calls a second to one key that lives for 2 s and takes 50 ms to load, with Redis on. */
    private static List<Figure> expiries() {
        App app = App.instance(STAMPEDE, 0, RedisMethods.class);
        RedisMethods methods = app.bean(RedisMethods.class);
        Database.takes(50);
        Crowd.repeat(1, Jvm.scaled(3000), () -> methods.expiring(0).check(0));
        methods.expiring(1);
        long loadsBefore = Database.loads();
        int seconds = 7;
        AtomicLongArray calls = new AtomicLongArray(seconds + 1);
        double joined = app.meter("stampede.calls", "name", "expiring", "result", "joined");
        long start = System.nanoTime();
        Crowd.run(8, thread -> {
            for (long tick = 0, second = 0; second < seconds; tick++) {
                Crowd.sleepUntil(start + tick * 1_000_000);
                for (int i = 0; i < 25; i++) {
                    methods.expiring(1).check(1);
                }
                second = Math.min(seconds, (System.nanoTime() - start) / 1_000_000_000);
                calls.addAndGet((int) second, 25);
            }
        });
        long loads = Database.loads() - loadsBefore;
        Case.expect("Loads", 3L, loads);
        return List.of(
                Metric.RATE.of(IntStream.range(0, seconds)
                        .mapToDouble(calls::get)
                        .min()
                        .orElseThrow()),
                Metric.LOADS.of((double) loads),
                Metric.WAITED.of(app.meter("stampede.calls", "name", "expiring", "result", "joined") - joined));
    }

    /** The load ends once every other thread waits for it. */
    private static List<Figure> waiters() {
        App app = App.local(STAMPEDE, LocalMethods.class);
        LocalMethods methods = app.bean(LocalMethods.class);
        int waiters = Jvm.scaled(10_000);
        AtomicLong loaded = new AtomicLong();
        Database.does(() -> {
            await().atMost(Duration.ofSeconds(25)).until(() -> app.meter("stampede.waiters", "name", "id") == waiters);
            loaded.set(System.nanoTime());
        });
        double[] millis = new double[3];
        for (int round = 0; round < millis.length; round++) {
            long id = round;
            Crowd.run(waiters + 1, thread -> Case.expect("The result", Product.of(id), methods.byId(id)));
            millis[round] = (System.nanoTime() - loaded.get()) / 1e6;
        }
        Case.expect("Loads", (long) millis.length, Database.loads());
        return List.of(Metric.LOADS.of((double) Database.loads() / millis.length), Metric.RELEASE.of(millis));
    }

    /** Loads until the name drops entries. The heap shows whether they really fit. */
    private static List<Figure> capacity() {
        App app = App.instance(STAMPEDE, 0, RedisMethods.class);
        RedisMethods methods = app.bean(RedisMethods.class);
        int step = Jvm.scaled(20_000);
        double before = Jvm.liveHeap();
        double entries;
        do {
            RedisCases.load(Database.newIds(step), step, methods::small);
            entries = app.meter("stampede.entries", "name", "small");
        } while (entries > Database.loads() - step / 2.0);
        return List.of(Metric.ENTRIES.of(entries), Metric.HEAP.of(Jvm.liveHeap() - before));
    }

    /** Reads one entry each millisecond, once the instance has been idle for longer than {@code recheck}. */
    private static List<Figure> idle() {
        RedisMethods methods = RedisMethods.on(STAMPEDE, 0);
        int entries = Jvm.scaled(10_000);
        long first = Database.newIds(entries);
        RedisCases.load(first, entries, methods::small);
        Crowd.sleep(2500);
        long commands = Redis.commands();
        long start = System.nanoTime();
        for (int i = 0; i < entries; i++) {
            Crowd.sleepUntil(start + i * 1_000_000L);
            Case.expect("The result", Product.of(first + i), methods.small(first + i));
        }
        double seconds = (System.nanoTime() - start) / 1e9;
        Case.expect("Loads", (long) entries, Database.loads());
        return List.of(Metric.COMMAND_RATE.of((double) (Redis.commands() - commands) / seconds));
    }

    private static List<Figure> memory() {
        App app = App.local(STAMPEDE, LocalMethods.class);
        LocalMethods methods = app.bean(LocalMethods.class);
        long keys = Jvm.scaled(2_000_000);
        double before = Jvm.liveHeap();
        for (long id = 0; id < keys; id++) {
            Case.expect("The result", id, methods.customer(id).id);
        }
        Case.expect("Loads", keys, Database.loads());
        double heap = Jvm.liveHeap() - before;
        double estimate = Jvm.megabytes(app.meter("stampede.memory", "name", "customer"));
        return List.of(
                Metric.ESTIMATE.of(estimate),
                Metric.HEAP.of(heap),
                Metric.MISJUDGED.of(Math.max(heap / estimate, estimate / heap)));
    }
}
