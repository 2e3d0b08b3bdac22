package dev.stampede.benchmarks;

import dev.stampede.testing.FaultProxy;
import dev.stampede.testing.FaultProxy.Direction;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.sync.RedisCommands;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.math3.distribution.ZipfDistribution;
import org.apache.commons.math3.random.Well19937c;

/** The same draws from a million keys for every library, on 32 threads. The first half only fills the cache. */
final class Zipf {

    private static final int THREADS = 32;
    private static final int SLICES = 5;

    private final int slice = Jvm.scaled(8000);
    private final int[] draws = new ZipfDistribution(new Well19937c(1), 1_000_000, 0.99).sample(2 * SLICES * slice);
    private final long first = Database.newIds(1_000_001);

    private Zipf() {}

    static List<Figure> direct(Library library) {
        return List.of(new Zipf().measure(library, App.orders(library, 0), () -> {}));
    }

    static List<Figure> delayed(Library library) {
        // The proxy stays open, or the application would try to reconnect throughout the later cases.
        FaultProxy proxy = FaultProxy.to(Redis.server());
        Orders orders = App.on(proxy, library).bean(Orders.class);
        Figure rate = new Zipf().measure(library, orders, () -> proxy.delay(Direction.REQUESTS, Duration.ofMillis(1)));
        if (library != Library.STAMPEDE) {
            return List.of(rate);
        }
        double delayed = roundTrip(proxy);
        proxy.heal();
        return List.of(rate, Metric.DELAY.of(delayed - roundTrip(proxy)));
    }

    private Figure measure(Library library, Orders orders, Runnable onceFilled) {
        Redis.empty();
        long loads = Database.loads();
        rate(orders, 0, SLICES * slice);
        onceFilled.run();
        double[] rates = new double[SLICES];
        Arrays.setAll(rates, i -> rate(orders, (SLICES + i) * slice, slice));
        long keys = Arrays.stream(draws).distinct().count();
        // Without a lock, only calls that overlap a key's first load can repeat it.
        Case.expectBetween("Loads", keys, library.loadsOnce() ? keys : keys + keys / 4, Database.loads() - loads);
        return Metric.RATE.of(rates);
    }

    private double rate(Orders orders, int from, int calls) {
        AtomicInteger next = new AtomicInteger(from);
        long nanos = Crowd.run(THREADS, thread -> {
            for (int i; (i = next.getAndIncrement()) < from + calls; ) {
                orders.order(first + draws[i], 0).check(first + draws[i], 0);
            }
        });
        return calls * 1e9 / nanos;
    }

    /** Returns the median milliseconds of PINGs that overlap on one connection, as the calls do. */
    private static double roundTrip(FaultProxy proxy) {
        RedisClient client = RedisClient.create(FaultProxy.RESOURCES, RedisURI.create(FaultProxy.HOST, proxy.port()));
        try (var connection = client.connect()) {
            RedisCommands<String, String> redis = connection.sync();
            int each = 100;
            double[] millis = new double[4 * each];
            Crowd.run(4, thread -> {
                for (int i = 0; i < each; i++) {
                    Crowd.sleepUntil(System.nanoTime() + 300_000L * thread);
                    long start = System.nanoTime();
                    redis.ping();
                    millis[thread * each + i] = (System.nanoTime() - start) / 1e6;
                }
            });
            return Metric.quantile(millis, 0.5);
        }
    }
}
