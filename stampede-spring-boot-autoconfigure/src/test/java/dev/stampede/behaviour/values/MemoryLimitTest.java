package dev.stampede.behaviour.values;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stampede.CacheHandle;
import dev.stampede.testing.App;
import dev.stampede.testing.LongRun;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MemoryLimitTest {

    private static final long MB = 1 << 20;

    /** Fills 200 names with 600 MB of strings. It runs in a JVM of its own, with the default settings. */
    public static final class SmallHeap {

        public static void main(String[] args) {
            try (App app = App.with().start()) {
                IntStream.range(0, 200).forEach(name -> read(handle(app, "name" + name), 3000));
            }
        }
    }

    @Test
    @LongRun
    void twoHundredNamesFitASmallHeapByDefault(@TempDir Path folder) throws Exception {
        Path log = folder.resolve("log");
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx256m",
                        "-XX:+ExitOnOutOfMemoryError",
                        "-cp",
                        System.getProperty("java.class.path"),
                        SmallHeap.class.getName())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        assertThat(process.waitFor()).as(Files.readString(log)).isZero();
    }

    @Test
    void allNamesStayWithinTheLimitAndBusyOnesGetTheRoom() {
        try (App app = App.with().properties("stampede.max-memory=4MB").start()) {
            CacheHandle<Integer, String> busy = handle(app, "busy");
            for (int name = 0; name < 50; name++) {
                read(handle(app, "idle" + name), 200);
                read(busy, 2000);
            }
            assertThat(read(busy, 2000)).as("loads of the busy name").isZero();
            assertThat(gauges(app).get("stampede.memory").gauges().stream()
                            .mapToDouble(Gauge::value)
                            .sum())
                    .isBetween(3.5 * MB, 4.0 * MB);

            CacheHandle<Integer, String> successor = handle(app, "successor");
            IntStream.range(0, 20).forEach(round -> read(successor, 2000));
            assertThat(read(successor, 2000))
                    .as("loads of a name that became busy later")
                    .isZero();
        }
    }

    @Test
    void evictedEntriesGiveTheirRoomBack() {
        try (App app = App.with().properties("stampede.max-memory=4MB").start()) {
            CacheHandle<Integer, String> handle = handle(app, "texts");
            for (int round = 0; round < 10; round++) {
                handle.evictAll();
                assertThat(read(handle, 2000)).isEqualTo(2000);
                assertThat(read(handle, 2000)).isZero();
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"stampede.enabled=true, 20", "stampede.max-memory=5%, 5", "stampede.maxMemory=12.5 %, 12.5"})
    void theGaugeShowsTheLimit(String property, double percent) {
        try (App app = App.with().properties(property).start()) {
            assertThat(gauges(app).get("stampede.memory.limit").gauge().value())
                    .isEqualTo(Math.floor((double) Runtime.getRuntime().maxMemory() * percent / 100));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "20, has no unit",
        "0%, is not a share",
        "-5%, is not a share",
        "100%, leaves no room",
        "9000GB, leaves no room",
        "lots, is not a size"
    })
    void aBadLimitStopsStartUp(String text, String why) {
        assertThatThrownBy(App.with().properties("stampede.max-memory=" + text)::start)
                .rootCause()
                .hasMessageContainingAll("stampede.max-memory is \"" + text + "\"", why);
    }

    private static MeterRegistry gauges(App app) {
        MeterRegistry registry = new SimpleMeterRegistry();
        app.bean(MeterBinder.class).bindTo(registry);
        return registry;
    }

    private static CacheHandle<Integer, String> handle(App app, String name) {
        return app.stampede()
                .handle(name, Integer.class, String.class)
                .ttl(Duration.ofHours(1))
                .build();
    }

    /** Reads so many keys, each a string of 1 KB, and returns the number of loads. */
    private static int read(CacheHandle<Integer, String> handle, int keys) {
        AtomicInteger loads = new AtomicInteger();
        for (int key = 0; key < keys; key++) {
            handle.get(key, id -> {
                loads.incrementAndGet();
                return "x".repeat(1024);
            });
        }
        return loads.get();
    }
}
