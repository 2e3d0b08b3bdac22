package dev.stampede.behaviour.invalidation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** A load goes on after an answer that arrives on another thread, as that of an HTTP client does. */
class PartsOnOtherThreadsTest {

    static final class Backend {
        final AtomicInteger version = new AtomicInteger();
        volatile CompletableFuture<Boolean> answer = new CompletableFuture<>();

        /** Makes a call whose load cannot get the answer on the thread that started it. */
        int answering(Supplier<CompletableFuture<Integer>> call) {
            answer = new CompletableFuture<>();
            CompletableFuture<Integer> result = call.get();
            answer.complete(true);
            return result.join();
        }
    }

    static class Products {
        private final Backend backend;

        Products(Backend backend) {
            this.backend = backend;
        }

        @Coalesced(name = "products", ttl = "1h")
        public int blocking(long id) {
            return backend.version.get();
        }

        @Coalesced(name = "products", ttl = "1h", condition = "#id > 0")
        public Mono<Integer> mono(long id) {
            return Mono.fromSupplier(backend.version::get);
        }

        @Coalesced(name = "banners", ttl = "1h", condition = "#id > 0")
        public CompletableFuture<Boolean> banner(long id) {
            return backend.answer;
        }
    }

    static class Pages {
        private final Backend backend;
        private final Products products;

        Pages(Backend backend, Products products) {
            this.backend = backend;
            this.products = products;
        }

        @Coalesced(name = "pages", ttl = "1h")
        public Mono<Integer> reactive(long id) {
            return Mono.fromFuture(backend.answer).flatMap(answer -> products.mono(id));
        }

        @Coalesced(name = "pages", ttl = "1h")
        public CompletableFuture<Integer> afterBanner(long id) {
            return products.banner(id).thenApply(banner -> products.blocking(id));
        }
    }

    static class Editor {
        private final Backend backend;

        Editor(Backend backend) {
            this.backend = backend;
        }

        @CoalescedEvict(name = "products", key = "#id")
        public int saveAndRead(long id, IntSupplier read) {
            backend.version.incrementAndGet();
            return read.getAsInt();
        }
    }

    private final Backend backend = new Backend();
    private final App.Builder builder =
            App.with(Products.class, Pages.class, Editor.class).bean("backend", backend);

    @ParameterizedTest
    @ValueSource(longs = {1, -1})
    void aMonoIsAPartWhetherOrNotItsConditionHolds(long id) {
        try (App app = builder.start()) {
            assertEvictedWithProduct(
                    app, id, () -> app.bean(Pages.class).reactive(id).toFuture());
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {1, -1})
    void aCallInTheCallbackOfAFutureIsAPartWhetherOrNotThatFuturesConditionHolds(long id) {
        try (App app = builder.start()) {
            assertEvictedWithProduct(app, id, () -> app.bean(Pages.class).afterBanner(id));
        }
    }

    @Test
    void aPartThatBypassedStampedeCanStillBeCancelled() {
        try (App app = builder.start()) {
            app.stampede()
                    .handle("outer", Long.class, Boolean.class)
                    .build()
                    .get(1L, key -> app.bean(Products.class).banner(-1).cancel(false));

            assertThat(backend.answer).isCancelled();
        }
    }

    @Test
    void anEvictorSeesItsWriteInWhatItsCallsBuildOnOtherThreads() {
        try (App app = builder.start()) {
            Pages pages = app.bean(Pages.class);
            List<Supplier<CompletableFuture<Integer>>> calls =
                    List.of(() -> pages.reactive(1).toFuture(), () -> pages.afterBanner(1));

            for (Supplier<CompletableFuture<Integer>> call : calls) {
                app.stampede().evictAll("banners");
                int before = backend.answering(call);
                app.stampede().evictAll("banners");

                int after = app.bean(Editor.class).saveAndRead(1, () -> {
                    backend.answer = new CompletableFuture<>();
                    CompletableFuture<Integer> result = call.get();
                    Calls.async(() -> backend.answer.complete(true)).join();
                    return result.join();
                });

                assertThat(after).isEqualTo(before + 1);
            }
        }
    }

    /** Reactor's hooks are static, so the application gets classes that no other test has used. */
    @Test
    void reactorsSchedulersAreFollowedInAnApplicationWithoutAReactiveMethod() throws Exception {
        List<URL> classpath = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            classpath.add(new File(entry).toURI().toURL());
        }
        try (URLClassLoader fresh =
                new URLClassLoader(classpath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            CompletableFuture<Object> versions = Calls.async(() -> {
                Thread.currentThread().setContextClassLoader(fresh);
                Class<?> scenario = fresh.loadClass(BlockingApplication.class.getName());
                return ((Callable<?>) scenario.getConstructor().newInstance()).call();
            });

            assertThat(versions.join()).isEqualTo(List.of(0, 0, 1));
        }
    }

    /** Gives a page's version at first, after a write, and after the eviction of its part. */
    public static class BlockingApplication implements Callable<List<Integer>> {

        static class Shop {
            @Coalesced(name = "products", key = "1", ttl = "1h")
            public int product(IntSupplier row) {
                return row.getAsInt();
            }

            @Coalesced(name = "pages", key = "1", ttl = "1h")
            public Integer page(Callable<Integer> part) {
                return Mono.fromCallable(part)
                        .subscribeOn(Schedulers.boundedElastic())
                        .block();
            }
        }

        @Override
        public List<Integer> call() {
            try (App app = App.with(Shop.class).start()) {
                AtomicInteger row = new AtomicInteger();
                Shop shop = app.bean(Shop.class);
                Supplier<Integer> page = () -> shop.page(() -> shop.product(row::get));
                int first = page.get();
                row.incrementAndGet();
                int afterWrite = page.get();
                app.stampede().evict("products", 1);
                return List.of(first, afterWrite, page.get());
            } finally {
                Schedulers.shutdownNow();
            }
        }
    }

    private void assertEvictedWithProduct(App app, long id, Supplier<CompletableFuture<Integer>> page) {
        assertThat(backend.answering(page)).isZero();
        backend.version.incrementAndGet();
        assertThat(backend.answering(page)).as("without an eviction").isZero();

        app.stampede().evict("products", id);

        assertThat(backend.answering(page)).isOne();
    }
}
