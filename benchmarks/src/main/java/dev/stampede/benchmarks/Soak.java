package dev.stampede.benchmarks;

import dev.stampede.Stampede;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;

/** Calls of every shape, evictions and refreshes on two instances with Redis, over entries that keep expiring. */
final class Soak {

    private static final int MINUTES = Integer.getInteger("benchmarks.minutes", 10);

    private final List<App> instances = List.of(start(), start());
    private final LongAdder newIds = new LongAdder();

    List<Figure> measure() {
        double[] heap = new double[MINUTES];
        double[] threads = new double[MINUTES];
        double[] rates = new double[MINUTES];
        for (int minute = 0; minute < MINUTES; minute++) {
            long before = Database.loads();
            Crowd.Tally tally = Crowd.repeat(16, Jvm.scaled(60_000), this::call);
            long loads = Database.loads() - before;
            // A new id always loads, and the largest call is a batch of two.
            Case.expectBetween("Loads", newIds.sumThenReset(), 2 * tally.calls(), loads);
            rates[minute] = tally.rate();
            heap[minute] = Jvm.liveHeap();
            threads[minute] = ManagementFactory.getThreadMXBean().getThreadCount();
            System.err.printf(
                    "minute %2d: %.1f MB after GC, %.0f threads, %,d calls, %,d loads%n",
                    minute + 1, heap[minute], threads[minute], tally.calls(), loads);
        }
        return List.of(
                Metric.RATE.of(rates),
                Metric.HEAP_GROWTH.of(heap[MINUTES - 1] - heap[0]),
                Metric.THREAD_GROWTH.of(threads[MINUTES - 1] - threads[0]));
    }

    private static App start() {
        System.setProperty("stampede.defaults.ttl", "5s");
        System.setProperty("stampede.defaults.jitter", "20%");
        System.setProperty("stampede.defaults.stale-while-revalidate", "5s");
        System.setProperty("stampede.defaults.max-memory", "4MB");
        return App.on(Redis.server(), Library.STAMPEDE, LocalMethods.class);
    }

    private void call() {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        App app = instances.get(random.nextInt(instances.size()));
        LocalMethods methods = app.bean(LocalMethods.class);
        long id = random.nextInt(20) == 0 ? newId() : random.nextInt(500);
        Object product = switch (random.nextInt(8)) {
            case 0 -> methods.byProperty(new LocalMethods.Query(id, "en", 1));
            case 1 -> methods.future(id).join();
            case 2 -> methods.mono(id, List.of()).block();
            case 3 -> methods.batch(Set.of(id, id + 1)).get(id);
            case 4 -> Product.of(methods.customer(id).id);
            case 5 -> methods.evicted(id);
            case 6 -> disturb(app.bean(Stampede.class), methods, id);
            default -> methods.byId(id);
        };
        Case.expect("The result", Product.of(id), Objects.requireNonNull(product));
    }

    private long newId() {
        newIds.increment();
        return Database.newIds(2);
    }

    private static Product disturb(Stampede stampede, LocalMethods methods, long id) {
        if (ThreadLocalRandom.current().nextInt(2000) == 0) {
            stampede.evictAll("property");
        }
        methods.evict(id);
        return stampede.refresh(() -> methods.byId(id));
    }
}
