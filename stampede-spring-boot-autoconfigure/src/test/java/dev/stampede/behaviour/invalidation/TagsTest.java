package dev.stampede.behaviour.invalidation;

import static dev.stampede.testing.Tenancy.TENANT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stampede.CacheHandle;
import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.Each;
import dev.stampede.testing.App;
import dev.stampede.testing.Tenancy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import reactor.core.publisher.Mono;

/** How tags are written, checked and scoped. */
class TagsTest {

    enum Colour {
        RED;

        @Override
        public String toString() {
            return "a pretty red";
        }
    }

    record Item(long id, Colour colour) {}

    static class Items {

        private final AtomicInteger loads = new AtomicInteger();

        public int loads() {
            return loads.get();
        }

        @Coalesced(
                name = "items",
                ttl = "1h",
                tags = {"#id", "#result.colour", "all:items"})
        public Item item(long id) {
            loads.incrementAndGet();
            return id < 0 ? null : new Item(id, Colour.RED);
        }

        @Coalesced(name = "shared", ttl = "1h", tags = "#id", scoped = false)
        public int shared(long id) {
            return loads.incrementAndGet();
        }

        @Coalesced(name = "batch", ttl = "1h", tags = "'item:' + #result.id")
        public List<Item> items(@Each(resultKey = "id") List<Long> ids) {
            loads.addAndGet(ids.size());
            return ids.stream().map(id -> new Item(id, Colour.RED)).toList();
        }

        @Coalesced(name = "odd", ttl = "1h", tags = "#tag")
        public int odd(Object tag) {
            return loads.incrementAndGet();
        }

        @CoalescedEvict(tags = "'item:' + #changed.id")
        public void saveAll(@Each List<Item> changed) {}

        @CoalescedEvict(tags = "#result.![id]", condition = "#really")
        public List<Item> create(long id, boolean really) {
            return List.of(new Item(id, Colour.RED));
        }

        @CoalescedEvict(tags = "#item.id")
        public Mono<Item> saveLater(Item item) {
            return Mono.justOrEmpty(item);
        }
    }

    @AutoClose
    private App app;

    private Items items;

    @AfterEach
    void leaveTenant() {
        TENANT.remove();
    }

    @ParameterizedTest
    @CsvSource({"7, 2", "RED, 2", "all:items, 2", "8, 1", "a pretty red, 1"})
    void aTagIsItsText(String tag, int loads) {
        start();
        items.item(7);
        app.stampede().evictTags(tag);
        items.item(7);
        assertThat(items.loads()).isEqualTo(loads);
    }

    @Test
    void eachResultOfABatchAndEachElementOfAnEvictorHasItsOwnTags() {
        start();
        items.items(List.of(1L, 2L, 3L));
        items.saveAll(List.of(new Item(1, Colour.RED), new Item(3, Colour.RED)));
        items.items(List.of(1L, 2L, 3L));
        assertThat(items.loads()).isEqualTo(5);
    }

    @Test
    void anEvictorsTagsMayComeFromItsResultAndObeyItsCondition() {
        start();
        items.item(7);
        items.create(7, false);
        items.create(8, true);
        items.saveLater(new Item(8, Colour.RED)).block();
        items.item(7);
        assertThat(items.loads()).isOne();

        items.create(7, true);
        items.item(7);
        items.saveLater(new Item(7, Colour.RED)).block();
        items.item(7);
        assertThat(items.loads()).isEqualTo(3);
    }

    @Test
    void aResultWhoseTagsCannotBeComputedIsStoredAndGoesWithAnyTag() {
        start();
        for (int i = 0; i < 2; i++) {
            items.item(-1);
            items.odd(new Item(1, Colour.RED));
        }
        assertThat(items.loads()).isEqualTo(2);

        app.stampede().evictTags("unrelated");
        items.item(-1);
        items.odd(new Item(1, Colour.RED));
        assertThat(items.loads()).as("the empty result has no tag to go with").isEqualTo(3);
    }

    @Test
    void anEvictorWhoseTagCannotBeComputedEvictsEveryTaggedEntry() {
        start();
        items.item(7);
        items.saveLater(null).block();
        items.item(7);
        assertThat(items.loads()).isEqualTo(2);
    }

    static class Awkward {
        static final CompletableFuture<Void> NOW = CompletableFuture.completedFuture(null);

        private final AtomicInteger loads = new AtomicInteger();

        public String tenant() {
            return TENANT.get();
        }

        @Coalesced(name = "drained", ttl = "1h", tags = "#ids")
        public int drain(List<Long> ids) {
            ids.clear();
            return loads.incrementAndGet();
        }

        @Coalesced(name = "later", key = "#id", ttl = "1h", tags = "'tenant:' + target.tenant()")
        public CompletableFuture<Integer> later(long id, CompletableFuture<?> answer) {
            return answer.thenApply(given -> loads.incrementAndGet());
        }

        @Coalesced(name = "own", key = "target.tenant()", ttl = "1h", tags = "target.tenant() + ':' + #result")
        public CompletableFuture<Integer> own(CompletableFuture<?> answer) {
            return answer.thenApply(given -> loads.incrementAndGet());
        }
    }

    @Test
    void tagsComeFromTheArgumentsAsTheCallerGaveThem() {
        start(Awkward.class);
        Awkward awkward = app.bean(Awkward.class);
        awkward.drain(new ArrayList<>(List.of(7L)));

        app.stampede().evictTags("8");
        assertThat(awkward.drain(new ArrayList<>(List.of(7L)))).isOne();
        app.stampede().evictTags("7");
        assertThat(awkward.drain(new ArrayList<>(List.of(7L)))).isEqualTo(2);
    }

    @Test
    void theTagOfAFutureComesFromTheThreadThatStartedIt() {
        start(Awkward.class);
        Awkward awkward = app.bean(Awkward.class);
        TENANT.set("a");
        endOnWorker(answer -> awkward.later(1, answer));

        app.stampede().evictTags("tenant:b");
        assertThat(awkward.later(1, Awkward.NOW).join()).isOne();
        app.stampede().evictTags("tenant:a");
        assertThat(awkward.later(1, Awkward.NOW).join()).isEqualTo(2);
    }

    @Test
    void aScopedResultIsNotStoredIfWorkersLackTheThreadLocalOfItsTag() {
        start(Awkward.class);
        Awkward awkward = app.bean(Awkward.class);
        TENANT.set("a");
        endOnWorker(awkward::own);

        assertThat(awkward.own(Awkward.NOW).join()).isEqualTo(2);
        assertThat(awkward.own(Awkward.NOW).join()).isEqualTo(3);
    }

    private static void endOnWorker(Function<CompletableFuture<?>, CompletableFuture<Integer>> call) {
        CompletableFuture<Boolean> answer = new CompletableFuture<>();
        CompletableFuture<Integer> result = call.apply(answer);
        answer.complete(true);
        assertThat(result.join()).isOne();
    }

    @Test
    void handlesTakeTags() {
        start();
        CacheHandle<Long, String> handle = app.stampede()
                .handle("texts", Long.class, String.class)
                .ttl(Duration.ofHours(1))
                .tags("texts")
                .tags((key, value) -> List.of(key + ":" + value))
                .build();
        handle.getAll(List.of(1L, 2L), keys -> Map.of(1L, "old", 2L, "old"));

        app.stampede().evictTags("1:old");
        assertThat(List.of(handle.get(1L, key -> "new"), handle.get(2L, key -> "new")))
                .containsExactly("new", "old");
        app.stampede().evictTags("texts");
        assertThat(handle.get(2L, key -> "new")).isEqualTo("new");
        assertThatThrownBy(
                        app.stampede().handle("texts", Long.class, String.class).ttl(Duration.ofHours(1))::build)
                .hasMessageContaining("other settings");
    }

    @Test
    void tagsAndKeysBelongToTheCurrentScopeOrTheOneThatIsNamed() {
        start(Tenancy.Scope.class);
        assertThat(loadsOfBothTenants()).containsExactly(2, 1);

        TENANT.set("b");
        app.stampede().evictTags("7");
        assertThat(loadsOfBothTenants())
                .as("B's own entry, and the one that all share")
                .containsExactly(1, 1);

        app.stampede().inScope("a").evictTags("RED");
        assertThat(loadsOfBothTenants()).containsExactly(1, 0);
        app.stampede().inScope("a").evict("items", 7);
        assertThat(loadsOfBothTenants()).containsExactly(1, 0);

        TENANT.remove();
        app.stampede().evictTags("RED");
        assertThat(loadsOfBothTenants())
                .as("without a scope, each tenant's entry with that tag and no other")
                .containsExactly(1, 1);
    }

    @Test
    void inScopeNeedsAKeyScope() {
        start();
        assertThatThrownBy(() -> app.stampede().inScope("a")).hasMessageContaining("no KeyScope bean");
    }

    static class UnknownVariable {
        @Coalesced(tags = "'product:' + #idd")
        public int read(long id) {
            return 0;
        }
    }

    static class UnknownProperty {
        @Coalesced(tags = "#result.![color]")
        public List<Item> read(long id) {
            return List.of();
        }
    }

    static class ForgottenHash {
        @Coalesced(tags = "category")
        public int read(String category) {
            return 0;
        }
    }

    static class NoText {
        @Coalesced(tags = "#result")
        public List<Item> read(long id) {
            return List.of();
        }
    }

    static class Blank {
        @CoalescedEvict(tags = " ")
        public void write() {}
    }

    static class KeyWithoutName {
        @CoalescedEvict(key = "#id", tags = "catalog")
        public void write(long id) {}
    }

    static class NoResult {
        @CoalescedEvict(tags = "#result.id")
        public void write(long id) {}
    }

    static Stream<Arguments> mistakes() {
        return Stream.of(
                Arguments.of(UnknownVariable.class, "The variables are #id."),
                Arguments.of(UnknownProperty.class, "'color', which is no public property of Item"),
                Arguments.of(ForgottenHash.class, "arguments after #"),
                Arguments.of(NoText.class, "which is not text"),
                Arguments.of(Blank.class, "tags is blank"),
                Arguments.of(KeyWithoutName.class, "It has no name"),
                Arguments.of(NoResult.class, "uses #result"));
    }

    @ParameterizedTest
    @MethodSource("mistakes")
    void aMistakeStopsStartUp(Class<?> bean, String message) {
        assertThatThrownBy(App.with(bean)::start).rootCause().hasMessageContainingAll(bean.getSimpleName(), message);
    }

    private void start(Class<?>... beans) {
        app = App.with(Stream.concat(Stream.of(Items.class), Stream.of(beans)).toArray(Class<?>[]::new))
                .start();
        items = app.bean(Items.class);
    }

    /** Has each tenant read its own item and a shared one, and returns the loads that each caused. */
    private List<Integer> loadsOfBothTenants() {
        List<Integer> loads = new ArrayList<>();
        for (String tenant : List.of("a", "b")) {
            TENANT.set(tenant);
            int before = items.loads();
            items.item(7);
            items.shared(7);
            loads.add(items.loads() - before);
        }
        return loads;
    }
}
