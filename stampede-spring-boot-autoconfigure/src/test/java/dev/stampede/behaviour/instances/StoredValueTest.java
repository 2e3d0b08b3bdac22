package dev.stampede.behaviour.instances;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.testing.App;
import dev.stampede.testing.UsesRedis;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an instance makes of the values that it finds in Redis: of another release, garbled or long expired. */
@UsesRedis
class StoredValueTest {

    static class Quotes {
        private final Database database;

        Quotes(Database database) {
            this.database = database;
        }

        @Coalesced(name = "quotes", key = "#id", ttl = "${quotes.ttl:1h}", tags = "'quote:' + #id")
        public int quote(String id) {
            return database.load(id);
        }

        @Coalesced(name = "baskets", key = "#ids", ttl = "#life", jitter = "0")
        public List<Integer> basket(Set<Integer> ids, Duration life) {
            return List.copyOf(ids);
        }
    }

    @AutoClose
    private final Deployment deployment = new Deployment();

    StoredValueTest() {
        deployment.application().customize(context -> context.registerBean(Quotes.class));
    }

    @ParameterizedTest
    @ValueSource(strings = {"ttl=2h", "stale-if-error=1h", "stale-while-revalidate=1h"})
    void aReleaseWithALongerLifetimeUsesTheStoredValues(String setting) {
        deployment.start().store("a");
        deployment.database.down = true;

        assertThat(deployment.with("stampede.caches.prices." + setting).start().price("a"))
                .isEqualTo(10);
    }

    @Test
    void itAlsoFallsBackOnThem() {
        AtomicLong skipped = new AtomicLong();
        deployment.with(() -> System.nanoTime() + skipped.get()).with("stampede.caches.prices.stale-if-error=1h");
        deployment.start().store("a");
        Instance b = deployment.with("stampede.caches.prices.ttl=2h").start();
        deployment.database.down = true;

        assertThat(b.price("a")).isEqualTo(10);
        skipped.set(Duration.ofMinutes(90).toNanos());
        assertThat(b.price("a")).isEqualTo(10);
        assertThat(deployment.database.loads("a"))
                .as("the first load, and one that failed")
                .isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"ttl=1m", "empty-ttl=1m", "stale-if-error=1m", "stale-while-revalidate=1m"})
    void aShorterLifetimeAppliesAtOnceAndItsValuesServeBothReleases(String setting) {
        deployment.with("stampede.caches.prices.stale-if-error=1h", "stampede.caches.prices.stale-while-revalidate=1h");
        deployment.start().store("a");
        Instance old = deployment.start();

        deployment.with("stampede.caches.prices." + setting).start().store("a");
        assertThat(deployment.database.loads("a")).isEqualTo(2);

        old.store("a");
        assertThat(deployment.database.loads("a")).isEqualTo(2);
    }

    @Test
    void aComputedLifetimeThatHasChangedAppliesAtOnce() {
        quote(deployment
                .with("quotes.ttl=T(java.time.Duration).ofHours(#id.length())")
                .start());

        quote(deployment
                .with("quotes.ttl=T(java.time.Duration).ofSeconds(#id.length())")
                .start());

        assertThat(deployment.database.loads("a")).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"stamp", "dependencies"})
    void aFlippedBitBringsNoEvictedValueBack(String where) {
        Instance a = deployment.start();
        quote(a);
        deployment.database.set("a", 11);
        a.app().stampede().evictTags("quote:a");

        // The stamp is the sixth double, and grows with this bit. Four dependencies have eight bytes each.
        String flips = where.equals("stamp")
                ? "bytes[42] = bit.bxor(bytes[42], 32)"
                : "for i = #bytes - 6, #bytes - 30, -8 do bytes[i] = bit.bxor(bytes[i], 1) end";
        Object flipped = deployment.redis.command("EVAL", """
                local key = redis.call('KEYS', 'stampede:test:quotes:*')[1]
                for _, field in ipairs(redis.call('HKEYS', key)) do
                  if field:match('^%%ds') then
                    local bytes = {redis.call('HGET', key, field):byte(1, -1)}
                    %s
                    redis.call('HSET', key, field, string.char(unpack(bytes)))
                    return 1
                  end
                end""".formatted(flips), "0");

        assertThat(flipped).isEqualTo(1L);
        assertThat(quote(deployment.start())).isEqualTo(11);
    }

    @Test
    void expiredFieldsLeaveAHashThatStaysInUse() {
        Instance a = deployment.start();
        Quotes quotes = a.app().bean(Quotes.class);
        List<Integer> ids = new ArrayList<>(List.of(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12));
        Set<Integer> lasting = new LinkedHashSet<>(ids);
        quotes.basket(lasting, Duration.ofHours(1));
        Random random = new Random(1);
        for (int order = 0; order < 300; order++) {
            Collections.shuffle(ids, random);
            quotes.basket(new LinkedHashSet<>(ids), Duration.ofSeconds(2));
        }
        String hash =
                deployment.redis.strings("KEYS", "stampede:test:baskets:*").get(0);
        assertThat((Long) deployment.redis.command("HLEN", hash)).isGreaterThan(20);

        // The head remains, with two fields for each of the two living values.
        App.eventually(() -> {
            a.app().stampede().refresh(() -> quotes.basket(new LinkedHashSet<>(ids), Duration.ofHours(1)));
            assertThat(deployment.redis.command("HLEN", hash)).isEqualTo(5L);
        });
        Instance b = deployment.start();
        b.app().bean(Quotes.class).basket(lasting, Duration.ofHours(1));
        assertThat(b.app().calls("baskets", "miss")).isZero();
    }

    private static int quote(Instance instance) {
        int quote = instance.app().bean(Quotes.class).quote("a");
        instance.app().awaitIdle();
        return quote;
    }
}
