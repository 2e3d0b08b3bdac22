package dev.stampede.testing;

import dev.stampede.Coalesced;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;

/** One instance on a fake clock, with one method, {@code items}, over a row that the test changes. */
public abstract class OneJvm {

    /** A load that has read the row and stands still. */
    public static final class Held {
        private final CompletableFuture<Thread> entered = new CompletableFuture<>();
        private final CountDownLatch resumed = new CountDownLatch(1);
        private volatile Throwable failure;

        public Thread awaitThread() {
            return entered.orTimeout(20, TimeUnit.SECONDS).join();
        }

        public void resume() {
            resumed.countDown();
        }

        public void fail(Throwable with) {
            failure = with;
            resume();
        }
    }

    public static final class Row {
        public final AtomicInteger loads = new AtomicInteger();
        public final FakeTime time = new FakeTime();
        public volatile Integer value = 10;
        public volatile Throwable failure;
        public volatile Duration loadTime = Duration.ZERO;
        private final Queue<Held> holds = new ConcurrentLinkedQueue<>();

        public Held holdNextLoad() {
            Held held = new Held();
            holds.add(held);
            return held;
        }

        public Integer read() throws Throwable {
            loads.incrementAndGet();
            Integer read = value;
            time.advance(loadTime);
            Held held = holds.poll();
            if (held != null) {
                held.entered.complete(Thread.currentThread());
                held.resumed.await();
            }
            Throwable thrown = held != null ? held.failure : failure;
            if (thrown != null) {
                throw thrown;
            }
            return read;
        }
    }

    public static class Items {
        private final Row row;

        Items(Row row) {
            this.row = row;
        }

        @Coalesced(name = "items", key = "#id")
        public Integer item(long id) throws Throwable {
            return row.read();
        }
    }

    public final Row row = new Row();
    public App app;
    private Items items;

    /** Starts the instance with settings such as {@code ttl=5s} for the name, and any further beans. */
    public void start(String settings, Class<?>... beans) {
        app = App.with(Stream.concat(Stream.of(Items.class), Arrays.stream(beans))
                        .toArray(Class<?>[]::new))
                .bean("row", row)
                .bean("time", row.time)
                .properties(Arrays.stream(settings.split(" ", -1))
                        .map(setting -> "stampede.caches.items." + setting)
                        .toArray(String[]::new))
                .start();
        items = app.bean(Items.class);
    }

    @AfterEach
    public void stop() {
        if (app != null) {
            app.close();
        }
    }

    public Integer item() {
        return item(1);
    }

    /** Calls the method, and throws whatever it throws as it is. */
    public Integer item(long id) {
        try {
            return items.item(id);
        } catch (Throwable failure) {
            throw OneJvm.<RuntimeException>unchecked(failure);
        }
    }

    /** Starts a call that leads, and returns once its load stands still. */
    public CompletableFuture<Integer> lead(Held held) {
        CompletableFuture<Integer> leader = Calls.async(this::item);
        held.awaitThread();
        return leader;
    }

    /** Starts so many calls, and returns once all of them wait. */
    public List<CompletableFuture<Integer>> waiters(int count) {
        long before = app.meters("items").waiters();
        List<CompletableFuture<Integer>> waiters =
                IntStream.range(0, count).mapToObj(i -> Calls.async(this::item)).toList();
        app.awaitWaiters("items", (int) before + count);
        return waiters;
    }

    public void advanceMillis(long millis) {
        row.time.advance(Duration.ofMillis(millis));
    }

    @SuppressWarnings("unchecked")
    private static <T extends Throwable> RuntimeException unchecked(Throwable failure) throws T {
        throw (T) failure;
    }
}
