package dev.stampede.benchmarks;

import static dev.stampede.benchmarks.Library.STAMPEDE;

import dev.stampede.Stampede;
import dev.stampede.testing.FaultProxy;
import dev.stampede.testing.FaultProxy.Direction;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** Fills the eviction log, and starts instances 20 ms from Redis. Each asks at once for a value that Redis has. */
final class Join {

    private static final int LOG_SIZE = 100_000;
    private static final int TAGS_AT_ONCE = 500;

    private Join() {}

    static List<Figure> measure() {
        App running = App.instance(STAMPEDE, 0, RedisMethods.class);
        for (int evicted = 0; evicted <= LOG_SIZE; evicted += TAGS_AT_ONCE) {
            String[] tags = IntStream.range(evicted, evicted + TAGS_AT_ONCE)
                    .mapToObj(number -> "tag:" + number)
                    .toArray(String[]::new);
            running.bean(Stampede.class).evictTags(tags);
        }
        long id = Database.newIds(1);
        running.bean(RedisMethods.class).order(id);
        Redis.settle();
        double[] millis = new double[3];
        try (FaultProxy proxy = FaultProxy.to(Redis.server())) {
            proxy.delay(Direction.REQUESTS, Duration.ofMillis(20));
            for (int i = 0; i < millis.length; i++) {
                App joining = App.on(proxy, STAMPEDE, RedisMethods.class);
                long start = System.nanoTime();
                joining.bean(RedisMethods.class).order(id).check(id);
                millis[i] = (System.nanoTime() - start) / 1e6;
                joining.context().close();
            }
        }
        Case.expect("Loads", 1L, Database.loads());
        return List.of(Metric.FIRST_ANSWER.of(millis));
    }
}
