package dev.stampede.behaviour.keys;

import static dev.stampede.testing.App.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.KeyScope;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import java.time.DayOfWeek;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

/** Calls that differ, although the values of their keys are equal. */
class SimilarKeysTest {

    public interface Coded {
        static Coded of(String code) {
            return Size.SMALL;
        }
    }

    public enum Size implements Coded {
        SMALL,
        SHORT;

        @Override
        public String toString() {
            return "s";
        }
    }

    public record Search(Map<String, String> sort) {}

    static class Pairs {
        private final AtomicInteger loads;

        Pairs(AtomicInteger loads) {
            this.loads = loads;
        }

        @Coalesced(name = "pairs", key = "#a + ':' + #b", ttl = "1m")
        public String joined(String a, String b) {
            return load(a, b);
        }

        @Coalesced(name = "pairs", key = "#a + ':' + #b", ttl = "1m")
        public String held(String a, String b, Runnable during) {
            String loaded = load(a, b);
            during.run();
            return loaded;
        }

        @Coalesced(key = "'p' + #a + #b", ttl = "1m")
        public String adjacent(String a, String b) {
            return load(a, b);
        }

        @Coalesced(key = "{1, #a + ':' + #b}", ttl = "1m")
        public String listed(String a, String b) {
            return load(a, b);
        }

        @Coalesced(key = "('p' + (#a + ':' + #b)).toUpperCase()", ttl = "1m")
        public String nested(String a, String b) {
            return load(a, b);
        }

        @Coalesced(key = "#a == null ? 'all' : #a.trim() + ':' + #b", ttl = "1m")
        public String chosen(String a, String b) {
            return load(a, b);
        }

        @Coalesced(name = "sizes", key = "'size:' + #size", ttl = "1m")
        public String sized(Size size) {
            return load(size.name(), "");
        }

        @Coalesced(name = "columns", ttl = "1m")
        public String columns(long id, Set<String> names) {
            return load(names.toString(), "");
        }

        @Coalesced(name = "searches", ttl = "1m")
        public String search(Search search) {
            return load(search.toString(), "");
        }

        @Coalesced(ttl = "1m")
        public String describe(Object anything) {
            return load(anything.toString(), "");
        }

        @Coalesced(ttl = "1m")
        public Mono<String> describeLater(Object anything) {
            return Mono.fromSupplier(() -> load(anything.toString(), ""));
        }

        @CoalescedEvict(name = "pairs", key = "#a + ':' + #b")
        public void save(String a, String b) {}

        private String load(String a, String b) {
            return a + "|" + b + "|" + loads.incrementAndGet();
        }
    }

    private final AtomicInteger loads = new AtomicInteger();
    private final App.Builder application = App.with(Pairs.class).bean("loads", loads);

    @Test
    void partsThatJoinToOneTextGetTheirOwnResults() {
        List<String> texts = Arrays.asList("", "a", "a:", ":b", "a:b", "b", "ab", "null", null);
        try (App app = application.start()) {
            Pairs pairs = app.bean(Pairs.class);
            for (BiFunction<String, String, String> method : List.<BiFunction<String, String, String>>of(
                    pairs::joined, pairs::adjacent, pairs::listed, pairs::nested)) {
                for (String a : texts) {
                    for (String b : texts) {
                        assertThat(method.apply(a, b))
                                .startsWith(a + "|" + b + "|")
                                .isEqualTo(method.apply(a, b));
                    }
                }
            }
        }
    }

    @Test
    void aJoinInABranchCountsAndHarmsNoCallThatTakesTheOtherBranch() {
        try (App app = application.start()) {
            Pairs pairs = app.bean(Pairs.class);

            assertThat(List.of(pairs.chosen("a:b", "c"), pairs.chosen("a", "b:c")))
                    .containsExactly("a:b|c|1", "a|b:c|2");
            assertThat(pairs.chosen(null, "x")).isEqualTo(pairs.chosen(null, "x"));
        }
    }

    @Test
    @UsesRedis
    void anEvictionByTheJoinedTextClearsEverySplitOnEveryInstance() {
        try (RedisServer redis = RedisServer.start()) {
            application
                    .redis(redis)
                    .bean("scope", (KeyScope) () -> "t1")
                    .properties("stampede.redis.timeout=10s", "stampede.redis.recheck=1h");
            try (App a = application.start();
                    App b = application.start()) {
                assertThat(splits(a)).containsExactly("a|b:c:d|1", "a:b|c:d|2", "a:b:c|d|3");
                a.awaitIdle();
                assertThat(splits(b)).containsExactly("a|b:c:d|1", "a:b|c:d|2", "a:b:c|d|3");

                a.stampede().evict("pairs", "a:b:c:d");

                assertThat(splits(a)).containsExactly("a|b:c:d|4", "a:b|c:d|5", "a:b:c|d|6");
                eventually(() -> assertThat(splits(b)).containsExactly("a|b:c:d|4", "a:b|c:d|5", "a:b:c|d|6"));
            }
        }
    }

    @Test
    void anEvictionDuringTheLoadOfAnotherSplitKeepsItFromBeingStored() {
        try (App app = application.start()) {
            Pairs pairs = app.bean(Pairs.class);

            pairs.held("a:b", "c", () -> pairs.save("a", "b:c"));

            assertThat(pairs.held("a:b", "c", () -> {})).isEqualTo("a:b|c|2");
        }
    }

    @Test
    void callsWithTheSameSplitShareOneLoad() {
        try (App app = application.start()) {
            CompletableFuture<Void> gate = new CompletableFuture<>();
            var herd = Calls.herd(5, i -> app.bean(Pairs.class).held("a:b", null, gate::join));
            app.awaitWaiters("pairs", 4);
            gate.complete(null);

            assertThat(Calls.results(herd)).containsOnly("a:b|null|1");
        }
    }

    @Test
    void anEnumIsJoinedAsSpelJoinsIt() {
        try (App app = application.start()) {
            Pairs pairs = app.bean(Pairs.class);
            assertThat(List.of(pairs.sized(Size.SMALL), pairs.sized(Size.SHORT)))
                    .containsExactly("SMALL||1", "SHORT||2");

            app.stampede().evict("sizes", "size:s");

            assertThat(pairs.sized(Size.SMALL)).isEqualTo("SMALL||3");
        }
    }

    @Test
    void eachOrderOfAnOrderedSetGetsItsOwnResultAndOneEvictionClearsAll() {
        try (App app = application.start()) {
            Pairs pairs = app.bean(Pairs.class);
            assertThat(pairs.columns(1, new LinkedHashSet<>(List.of("a", "b")))).isEqualTo("[a, b]||1");
            assertThat(pairs.columns(1, new LinkedHashSet<>(List.of("b", "a")))).isEqualTo("[b, a]||2");
            assertThat(pairs.columns(1, new LinkedHashSet<>(List.of("b", "a")))).isEqualTo("[b, a]||2");

            app.stampede().evict("columns", 1, Set.of("a", "b"));

            assertThat(pairs.columns(1, new LinkedHashSet<>(List.of("b", "a")))).isEqualTo("[b, a]||3");
        }
    }

    @Test
    void anOrderCountsInsideOtherValuesToo() {
        Map<String, String> byName = new TreeMap<>(Map.of("name", "asc", "price", "asc"));
        Map<String, String> byPrice = new LinkedHashMap<>(new TreeMap<>(byName).descendingMap());
        try (App app = application.start()) {
            Pairs pairs = app.bean(Pairs.class);
            String first = pairs.search(new Search(byName));
            assertThat(pairs.search(new Search(byPrice))).startsWith("Search[sort={price");
            assertThat(pairs.search(new Search(byName))).isEqualTo(first);

            app.stampede().evict("searches", new Search(byPrice));
            assertThat(pairs.search(new Search(byName))).isNotEqualTo(first);

            for (Function<Search, Object> holder : List.<Function<Search, Object>>of(
                    Optional::of, Set::of, search -> Map.of(1, search), search -> Map.of(search, 1))) {
                for (Map<String, String> sort : List.of(byName, byPrice)) {
                    Object argument = holder.apply(new Search(sort));
                    assertThat(pairs.describe(argument)).startsWith(argument.toString());
                }
            }
        }
    }

    @Test
    void aHashSetKeepsItsKeyWhenItIsCopiedForALaterLoad() {
        Set<DayOfWeek> days = new HashSet<>(List.of(DayOfWeek.values()));
        try (App app = application.start()) {
            Pairs pairs = app.bean(Pairs.class);
            for (Object argument : List.of(days, Optional.of(days))) {
                String first = pairs.describeLater(argument).block();

                assertThat(pairs.describeLater(argument).block()).isEqualTo(first);
            }
        }
    }

    private static List<String> splits(App app) {
        Pairs pairs = app.bean(Pairs.class);
        return List.of(pairs.joined("a", "b:c:d"), pairs.joined("a:b", "c:d"), pairs.joined("a:b:c", "d"));
    }
}
