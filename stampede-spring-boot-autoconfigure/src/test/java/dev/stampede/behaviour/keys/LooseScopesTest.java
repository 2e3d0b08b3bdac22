package dev.stampede.behaviour.keys;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.KeyScope;
import dev.stampede.behaviour.keys.ExactEvictionsTest.Holder;
import dev.stampede.behaviour.keys.ExactEvictionsTest.Sku;
import dev.stampede.testing.App;
import dev.stampede.testing.Warnings;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;

/** A scope follows the rule for keys: one that may equal another with other content cannot narrow an eviction. */
@ExtendWith(OutputCaptureExtension.class)
class LooseScopesTest {

    static class Offers {
        @Coalesced(name = "offers", tags = "sale", ttl = "1h")
        public UUID offer(long id) {
            return UUID.randomUUID();
        }

        @CoalescedEvict(name = "offers")
        public void save(long id) {}
    }

    private final AtomicReference<Object> tenant = new AtomicReference<>();

    @AutoClose
    private final App app =
            App.with(Offers.class).bean("scope", (KeyScope) tenant::get).start();

    private final Offers offers = app.bean(Offers.class);

    private final List<Runnable> evictions = List.of(
            () -> offers.save(1),
            () -> app.stampede().evict("offers", 1),
            () -> app.stampede().inScope(tenant.get()).evict("offers", 1),
            () -> app.stampede().evictTags("sale"));

    @Test
    void anEvictionReachesAnEqualScopeThatHasNotKeptItsText(CapturedOutput output) {
        for (Runnable eviction : evictions) {
            UUID before = offerFor(new Sku());
            assertThat(offerFor(new Sku())).isEqualTo(before);

            tenant.set(new Sku().logged());
            eviction.run();

            assertThat(offerFor(new Sku())).isNotEqualTo(before);
        }
        assertThat(output.getAll()).containsOnlyOnce("its scope may equal one with other content");
    }

    @Test
    void anEvictionStaysWithinAScopeThatIsARecord() {
        for (Runnable eviction : evictions) {
            UUID other = offerFor(new Holder("other"));
            UUID before = offerFor(new Holder("acme"));

            eviction.run();

            assertThat(offerFor(new Holder("acme"))).isNotEqualTo(before);
            assertThat(offerFor(new Holder("other"))).isEqualTo(other);
        }
    }

    @Test
    void aCachesPutInAScopeThatGivesNoKeyEvictsTheName(CapturedOutput output) {
        try (App serving = servingSpringsCaches()) {
            Cache prices = serving.bean(CacheManager.class).getCache("prices");
            tenant.set("acme");
            prices.put(1, "old");

            tenant.set(new Object());
            prices.put(1, "new");

            assertThat(prices.get(1)).isNull();
            tenant.set("acme");
            assertThat(prices.get(1)).isNull();
            assertThat(output.getAll()).containsOnlyOnce("A put evicts all of 'prices'");
        }
    }

    @Test
    void aCachesEvictionInAScopeThatGivesNoKeyEvictsTheName() {
        try (Warnings warnings = new Warnings();
                App serving = servingSpringsCaches()) {
            Cache prices = serving.bean(CacheManager.class).getCache("prices");
            tenant.set("acme");
            prices.put(1, "old");
            assertThat(prices.get(1, String.class)).isEqualTo("old");

            tenant.set(new Object());
            prices.evict(1);

            tenant.set("acme");
            assertThat(prices.get(1)).isNull();
            assertThat(warnings.about("a write evicts the whole name")).hasSize(1);
        }
    }

    private App servingSpringsCaches() {
        return App.with(Offers.class)
                .bean("scope", (KeyScope) tenant::get)
                .properties("stampede.spring-cache.enabled=true", "stampede.defaults.ttl=1h")
                .start();
    }

    private UUID offerFor(Object scope) {
        tenant.set(scope);
        return offers.offer(1);
    }
}
