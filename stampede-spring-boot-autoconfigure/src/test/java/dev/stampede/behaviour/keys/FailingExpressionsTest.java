package dev.stampede.behaviour.keys;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.Each;
import dev.stampede.testing.App;
import dev.stampede.testing.Warnings;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** A method that works without the annotation works with it, even if Stampede cannot work out its key. */
class FailingExpressionsTest {

    static class Lookups {
        private final AtomicInteger loads = new AtomicInteger();

        @Coalesced(key = "#text.length()", ttl = "1m")
        public int key(String text) {
            return loads.incrementAndGet();
        }

        @Coalesced(condition = "T(Long).parseLong(#text) > 0", ttl = "1m")
        public int condition(String text) {
            return loads.incrementAndGet();
        }

        @Coalesced(unless = "#text.empty", ttl = "1m")
        public int unless(String text) {
            return loads.incrementAndGet();
        }

        @Coalesced(ttl = "T(java.time.Duration).parse(#text)")
        public int ttl(String text) {
            return loads.incrementAndGet();
        }

        @Coalesced(ttl = "1m")
        public int any(Object value) {
            return loads.incrementAndGet();
        }

        @Coalesced(ttl = "1m")
        public Map<Object, Integer> batch(@Each List<Object> ids) {
            return Map.of(ids.get(0), loads.incrementAndGet());
        }
    }

    @Test
    void anExpressionThatFailsLeavesTheCallUncachedWithOneWarning() {
        assertRunsAlone("Lookups.key", lookups -> lookups.key(null));
        assertRunsAlone("Lookups.condition", lookups -> lookups.condition("secret"));
        assertRunsAlone("Lookups.unless", lookups -> lookups.unless(null));
        assertRunsAlone("Lookups.ttl", lookups -> lookups.ttl("secret"));
    }

    @Test
    void anArgumentThatGivesNoKeyLeavesTheCallUncachedWithOneWarning() {
        List<Object> cycle = new ArrayList<>(List.of("secret"));
        cycle.add(cycle);

        assertRunsAlone("Lookups.any", lookups -> lookups.any(cycle));
        assertRunsAlone("Lookups.any", lookups -> lookups.any(new ByteArrayInputStream(new byte[0])));
    }

    @Test
    void aBatchWithAnIdThatGivesNoKeyReturnsItsOwnResult() {
        try (App app = App.with(Lookups.class).start()) {
            Object id = new Object();

            assertThat(app.bean(Lookups.class).batch(List.of(id))).containsOnlyKeys(id);
        }
    }

    private static void assertRunsAlone(String method, Function<Lookups, Integer> call) {
        try (Warnings warnings = new Warnings();
                App app = App.with(Lookups.class).start()) {
            Lookups lookups = app.bean(Lookups.class);

            assertThat(List.of(call.apply(lookups), call.apply(lookups))).containsExactly(1, 2);
            assertThat(warnings.about(method)).singleElement().asString().doesNotContain("secret");
        }
    }
}
