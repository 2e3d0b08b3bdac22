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
    private static final int SLICE = Jvm.scaled(8000);
    private static final int[] DRAWS =
            new ZipfDistribution(new Well19937c(1), 1_000_000, 0.99).sample(2 * SLICES * SLICE);

    private final long first = Database.newIds(1_000_001);

    private Zipf() {}

    static List<Figure> direct(Library library) {
        RedisMethods methods = RedisMethods.on(library, 0);
        Jvm.compile(() -> new Zipf().rate(methods, 0, SLICE));
        return List.of(new Zipf().measure(library, methods, () -> {}));
    }

    static List<Figure> delayed(Library library) {
        // The proxy stays open, or the application would try to reconnect throughout the later cases.
        FaultProxy proxy = FaultProxy.to(Redis.server());
        RedisMethods methods = App.on(proxy, library, RedisMethods.class).bean(RedisMethods.class);
        Figure rate = new Zipf().measure(library, methods, () -> proxy.delay(Direction.REQUESTS, Duration.ofMillis(1)));
        if (library != Library.STAMPEDE) {
            return List.of(rate);
        }
        double delayed = roundTrip(proxy);
        proxy.heal();
        return List.of(rate, Metric.DELAY.of(delayed - roundTrip(proxy)));
    }

    private Figure measure(Library library, RedisMethods methods, Runnable onceFilled) {
        Redis.empty(library);
        long loads = Database.loads();
        rate(methods, 0, SLICES * SLICE);
        onceFilled.run();
        double[] rates = new double[SLICES];
        Arrays.setAll(rates, i -> rate(methods, (SLICES + i) * SLICE, SLICE));
        long keys = Arrays.stream(DRAWS).distinct().count();
        // Without a lock, only calls that overlap a key's first load can repeat it.
        Case.expectBetween("Loads", keys, library.loadsOnce() ? keys : keys + keys / 4, Database.loads() - loads);
        return Metric.RATE.of(rates);
    }

    private double rate(RedisMethods methods, int from, int calls) {
        AtomicInteger next = new AtomicInteger(from);
        long nanos = Crowd.run(THREADS, thread -> {
            for (int i; (i = next.getAndIncrement()) < from + calls; ) {
                methods.order(first + DRAWS[i]).check(first + DRAWS[i]);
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
