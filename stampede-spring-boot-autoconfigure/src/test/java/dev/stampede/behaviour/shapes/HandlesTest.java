package dev.stampede.behaviour.shapes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stampede.CacheHandle;
import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.KeyScope;
import dev.stampede.Stampede;
import dev.stampede.behaviour.shapes.Site.Tier;
import dev.stampede.testing.App;
import dev.stampede.testing.UsesRedis;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.springframework.core.ParameterizedTypeReference;

class HandlesTest {

    private static final Duration MINUTE = Duration.ofMinutes(1);

    static class Handles {
        final CacheHandle<Long, Integer> numbers;
        final CacheHandle<Long, Integer> plain;

        Handles(Stampede stampede) {
            numbers = builder(stampede).build();
            plain = stampede.handle("plain", Long.class, Integer.class).build();
        }

        static CacheHandle.Builder<Long, Integer> builder(Stampede stampede) {
            return stampede.handle("numbers", Long.class, Integer.class)
                    .ttl(MINUTE)
                    .timeout(MINUTE);
        }
    }

    static class Methods {
        private final AtomicInteger loads = new AtomicInteger();

        @Coalesced(name = "numbers", ttl = "60s")
        public int number(long id) {
            return loads.incrementAndGet();
        }

        @CoalescedEvict(name = "numbers")
        public void delete(long id) {}

        @Coalesced(
                name = "annotated",
                ttl = "1s",
                jitter = "2s",
                emptyTtl = "3s",
                staleWhileRevalidate = "4s",
                staleIfError = "5s",
                staleOn = IOException.class,
                timeout = "6s",
                copy = false,
                distributed = false)
        public int everything(long id) {
            return 0;
        }
    }

    private final AtomicInteger loads = new AtomicInteger();

    private static App.Builder app() {
        return App.with(Methods.class, Handles.class);
    }

    private Integer load(Object id) {
        return loads.incrementAndGet();
    }

    private Map<Long, Integer> loadAll(Set<Long> ids) {
        return ids.stream().collect(Collectors.toMap(id -> id, this::load));
    }

    @Test
    void theThreeCallsShareTheirEntriesAndCounts() {
        try (App app = app().start()) {
            CacheHandle<Long, Integer> numbers = app.bean(Handles.class).numbers;
            assertThat(numbers.get(1L, this::load)).isEqualTo(1);
            assertThat(numbers.getAsync(2L, id -> CompletableFuture.completedFuture(load(id))))
                    .isCompletedWithValue(2);

            assertThat(numbers.getAll(List.of(3L, 2L, 1L, 3L), this::loadAll).values())
                    .containsExactly(3, 2, 1);
            assertThat(numbers.getAsync(3L, id -> new CompletableFuture<>())).isCompletedWithValue(3);
            assertThat(app.calls("numbers", "miss")).isEqualTo(3);
            assertThat(app.calls("numbers", "hit")).isEqualTo(3);
        }
    }

    @Test
    void eachSettingMeansWhatTheAnnotationsDoes() {
        try (App app = app().start()) {
            app.stampede()
                    .handle("built", Long.class, Integer.class)
                    .ttl(Duration.ofSeconds(1))
                    .jitter(Duration.ofSeconds(2))
                    .emptyTtl(Duration.ofSeconds(3))
                    .staleWhileRevalidate(Duration.ofSeconds(4))
                    .staleIfError(Duration.ofSeconds(5))
                    .staleOn(List.of(IOException.class))
                    .timeout(Duration.ofSeconds(6))
                    .copy(false)
                    .distributed(false)
                    .build();

            assertThat(app.settings("built")).isEqualTo(app.settings("annotated"));
        }
    }

    @Test
    void theNamesConfigurationBeatsTheBuilderWhichBeatsTheDefaults() {
        try (App app = App.with(Handles.class)
                .properties(
                        "stampede.defaults.ttl=1h", "stampede.defaults.timeout=1h", "stampede.caches.numbers.ttl=5s")
                .start()) {
            assertThat(app.settings("numbers")).containsEntry("ttl", "PT5S");
            assertThat(app.settings("numbers")).containsEntry("timeout", "PT1M");
            assertThat(app.settings("plain")).containsEntry("ttl", "PT1H");
        }
    }

    @Test
    void handlesAndMethodsOfOneNameEvictEachOther() {
        try (App app = app().start()) {
            CacheHandle<Long, Integer> numbers = app.bean(Handles.class).numbers;
            Methods methods = app.bean(Methods.class);
            List<Runnable> evictions = List.of(
                    () -> {},
                    () -> numbers.evict(1L),
                    numbers::evictAll,
                    () -> methods.delete(1),
                    () -> app.stampede().evict("numbers", 1));
            int round = 0;
            for (Runnable eviction : evictions) {
                eviction.run();
                round++;
                numbers.evict(2L);
                assertThat(List.of(numbers.get(1L, this::load), methods.number(1)))
                        .containsOnly(round);
            }
            assertThat(app.stampede().refresh(() -> numbers.get(1L, this::load)))
                    .isEqualTo(round + 1);
        }
    }

    @Test
    void buildingTwiceSharesTheEntriesAndNeedsTheSameSettings() {
        try (App app = app().start()) {
            app.bean(Handles.class).numbers.get(1L, this::load);
            CacheHandle<Long, Integer> primitive = app.stampede()
                    .handle("numbers", long.class, int.class)
                    .ttl(MINUTE)
                    .timeout(MINUTE)
                    .build();

            assertThat(Handles.builder(app.stampede()).build().get(1L, this::load))
                    .isEqualTo(1);
            assertThat(primitive.get(1L, this::load)).isEqualTo(1);
            assertThat(app.stampede()
                            .handle("numbers", Long.class, String.class)
                            .build()
                            .get(1L, id -> "own"))
                    .isEqualTo("own");
            assertThatThrownBy(Handles.builder(app.stampede()).copy(false)::build)
                    .hasMessageContainingAll("The handle 'numbers'", "other settings");
        }
    }

    @Test
    @UsesRedis
    void aGenericValueCrossesRedisAndEachCallerHasItsOwn() {
        try (Site site = new Site(Tier.REDIS, app())) {
            Map<Long, List<Product>> value = Map.of(1L, List.of(new Product(1, "lamp")));
            for (App app : List.of(site.a, site.a, site.b, site.b)) {
                var handle = app.stampede()
                        .handle("lists", Product.class, new ParameterizedTypeReference<Map<Long, List<Product>>>() {})
                        .ttl(MINUTE)
                        .build();

                Map<Long, List<Product>> mine = handle.get(
                        new Product(7, "key"), key -> Map.of((long) load(key), new ArrayList<>(value.get(1L))));

                assertThat(mine).isEqualTo(value);
                mine.get(1L).clear();
            }
            assertThat(loads).hasValue(1);
        }
    }

    @Test
    void theScopeIsPartOfTheKeyUnlessTheHandleLeavesItOut() {
        AtomicReference<String> tenant = new AtomicReference<>("t1");
        try (App app = app().bean("scope", (KeyScope) tenant::get).start()) {
            CacheHandle<Long, Integer> scoped = app.bean(Handles.class).numbers;
            CacheHandle<Long, Integer> shared = app.stampede()
                    .handle("shared", Long.class, Integer.class)
                    .ttl(MINUTE)
                    .scoped(false)
                    .build();
            assertThat(List.of(scoped.get(1L, this::load), shared.get(1L, this::load)))
                    .containsExactly(1, 2);

            tenant.set("t2");

            assertThat(List.of(scoped.get(1L, this::load), shared.get(1L, this::load)))
                    .containsExactly(3, 2);
        }
    }

    @Test
    void whileDisabledEveryCallRunsItsLoader() {
        for (String property : List.of("stampede.enabled=false", "stampede.caches.numbers.enabled=false")) {
            try (App app = app().properties(property).start()) {
                CacheHandle<Long, Integer> numbers = app.bean(Handles.class).numbers;
                loads.set(0);

                assertThat(numbers.get(1L, this::load)).isEqualTo(1);
                assertThat(numbers.getAll(List.of(1L), this::loadAll)).containsEntry(1L, 2);
                assertThat(numbers.getAsync(1L, id -> CompletableFuture.completedStage(load(id)))
                                .join())
                        .isEqualTo(3);
                numbers.evict(1L);
            }
        }
    }

    @Test
    void aMistakeFailsTheBuildWithTheName() {
        try (App app = app().start()) {
            Stampede stampede = app.stampede();

            assertThat(List.<CacheHandle.Builder<?, ?>>of(
                            stampede.handle("bad", Long.class, String.class).ttl(Duration.ofSeconds(-1)),
                            stampede.handle("bad", Long.class, String.class).timeout(Duration.ZERO),
                            stampede.handle("bad", Long.class, String.class).jitterPercent(10),
                            stampede.handle("bad", Long.class, InputStream.class),
                            stampede.handle("bad", Long.class, CompletableFuture.class),
                            stampede.handle("bad", InputStream.class, String.class)))
                    .allSatisfy(
                            builder -> assertThatThrownBy(builder::build).hasMessageStartingWith("The handle 'bad'"));
        }
    }
}
