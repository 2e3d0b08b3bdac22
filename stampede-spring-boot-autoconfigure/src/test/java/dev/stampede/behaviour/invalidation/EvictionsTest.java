package dev.stampede.behaviour.invalidation;

import static dev.stampede.testing.App.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.Each;
import dev.stampede.testing.App;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class EvictionsTest {

    /** Each load gives a new number, so a changed result shows an eviction. */
    static class Products {
        private final AtomicInteger loads = new AtomicInteger();

        @Coalesced(name = "products", ttl = "1h")
        public int price(long id) {
            return loads.incrementAndGet();
        }

        @Coalesced(name = "products", key = "#id", ttl = "1h")
        public int stock(long id, String shop) {
            return loads.incrementAndGet();
        }

        @Coalesced(name = "search", ttl = "1h")
        public int search(String text, Integer page) {
            return loads.incrementAndGet();
        }

        @Coalesced(name = "tags", ttl = "1h")
        public int tagged(String tag) {
            return loads.incrementAndGet();
        }
    }

    public static class Item {
        public Long id;

        Item(Long id) {
            this.id = id;
        }
    }

    static class Writer {
        @CoalescedEvict(name = "products")
        public void update(int id) {}

        @CoalescedEvict(name = "products", key = "#from")
        @CoalescedEvict(name = "products", key = "#to")
        @CoalescedEvict(name = "search", allEntries = true)
        public void merge(long from, long to) {}

        @CoalescedEvict(name = "products", key = "#id", condition = "#note.length() > 0")
        public void note(long id, String note) {}

        @CoalescedEvict(name = "products", key = "#id", condition = "#result")
        public boolean attempt(long id, Supplier<Boolean> body) {
            return body.get();
        }

        @CoalescedEvict(name = "products", key = "#result.id")
        public Item create(Supplier<Item> body) {
            return body.get();
        }

        @CoalescedEvict(name = "products", key = "#item.id.longValue()")
        public void save(Item item, Runnable body) {
            body.run();
        }

        @CoalescedEvict(name = "products", key = "#item.id", condition = "#result")
        public boolean move(Item item, long to) {
            item.id = to;
            return true;
        }

        @CoalescedEvict(name = "products", condition = "#result > 0")
        public int drain(@Each List<Long> ids) {
            int count = ids.size();
            ids.clear();
            return count;
        }
    }

    static class Publisher {
        @CoalescedEvict(name = "products")
        public void update(long id) {}
    }

    private final App app = App.with(Products.class, Writer.class).start();
    private final Products products = app.bean(Products.class);
    private final Writer writer = app.bean(Writer.class);

    @AfterEach
    void close() {
        app.close();
    }

    @Test
    void anEvictionCoversEveryMethodOfTheName() {
        int stock = products.stock(1, "north");
        assertThat(products.price(1)).isNotEqualTo(stock);
        assertThat(evictedBy(() -> writer.update(1))).containsExactly(1);
        assertThat(products.stock(1, "north")).isNotEqualTo(stock);
    }

    @Test
    void repeatedAnnotationsAllApply() {
        int found = products.search("tea", 1);
        assertThat(evictedBy(() -> writer.merge(1, 3))).containsExactly(1, 3);
        assertThat(products.search("tea", 1)).isNotEqualTo(found);
    }

    @Test
    void aConditionDecidesAndOneThatFailsCountsAsTrue() {
        assertThat(evictedBy(() -> writer.note(1, ""))).isEmpty();
        assertThat(evictedBy(() -> writer.note(1, "sale"))).containsExactly(1);
        assertThat(evictedBy(() -> writer.note(1, null))).containsExactly(1);
    }

    @Test
    void theResultCanGiveTheKeyOrTheCondition() {
        assertThat(evictedBy(() -> writer.create(() -> new Item(2L)))).containsExactly(2);
        assertThat(evictedBy(() -> writer.attempt(2, () -> false))).isEmpty();
        assertThat(evictedBy(() -> writer.attempt(2, () -> true))).containsExactly(2);
    }

    @Test
    void aMethodThatThrowsEvictsAndKeepsItsException() {
        assertThat(evictedByFailing(() -> writer.save(new Item(1L), EvictionsTest::refuse)))
                .containsExactly(1);
        assertThat(evictedByFailing(() -> writer.attempt(1, EvictionsTest::refuse)))
                .containsExactly(1);
        assertThat(evictedByFailing(() -> writer.create(EvictionsTest::refuse))).containsExactly(1, 2, 3);
        assertThat(evictedByFailing(() -> writer.save(null, EvictionsTest::refuse)))
                .containsExactly(1, 2, 3);
    }

    @Test
    void aKeyThatFailsEvictsTheWholeName() {
        assertThat(evictedBy(() -> writer.create(() -> null))).containsExactly(1, 2, 3);
        assertThat(evictedBy(() -> writer.save(new Item(null), () -> {}))).containsExactly(1, 2, 3);
    }

    @Test
    void aChangedArgumentIsEvictedAsItWasAndAsItIs() {
        Item item = new Item(null);
        assertThat(evictedBy(() -> writer.save(item, () -> item.id = 1L))).containsExactly(1);
        assertThat(evictedBy(() -> writer.save(item, () -> item.id = 2L))).containsExactly(1, 2);
        assertThat(evictedBy(() -> writer.move(item, 3))).containsExactly(2, 3);
        assertThat(evictedBy(() -> writer.drain(new ArrayList<>(List.of(1L, 3L)))))
                .containsExactly(1, 3);
    }

    @Test
    void theBeanEvictsByValueWhateverTheWidthOfANumber() {
        assertThat(evictedBy(() -> app.stampede().evict("products", 2))).containsExactly(2);
        assertThat(evictedBy(() -> app.stampede().evictAll("products"))).containsExactly(1, 2, 3);
    }

    @Test
    void nullIsAKeyAndAPartOfOne() {
        int untagged = products.tagged(null);
        int word = products.tagged("null");
        int found = products.search("tea", null);

        app.stampede().evict("tags", (Object[]) null);
        app.stampede().evict("search", "tea", null);

        assertThat(products.tagged(null)).isNotEqualTo(untagged);
        assertThat(products.tagged("null")).isEqualTo(word);
        assertThat(products.search("tea", null)).isNotEqualTo(found);
    }

    @Test
    void anUnknownNameIsRefusedWithTheKnownOnes() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> app.stampede().evict("product", 1))
                .withMessageContaining("[products, search, tags]");
        assertThatIllegalArgumentException().isThrownBy(() -> app.stampede().evictAll("product"));
    }

    @Test
    void aKeyThatFitsNoReaderIsRefusedWithoutShowingIt() {
        for (Object[] key : new Object[][] {{"secret"}, {1, "secret"}, {}}) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> app.stampede().evict("products", key))
                    .withMessageContaining("Products.price(long)")
                    .withMessageNotContaining("secret");
        }
    }

    @Test
    @UsesRedis
    void anApplicationEvictsANameThatOnlyAnotherReads() {
        try (RedisServer redis = RedisServer.start();
                App reading = App.with(Products.class)
                        .redis(redis)
                        .properties("stampede.redis.timeout=10s")
                        .start();
                App writing = App.with(Publisher.class)
                        .redis(redis)
                        .properties("stampede.redis.timeout=10s", "stampede.caches.products.evict-only=true")
                        .start()) {
            Products remote = reading.bean(Products.class);
            int one = remote.price(1);
            int two = remote.price(2);

            writing.bean(Publisher.class).update(1);
            eventually(() -> assertThat(remote.price(1)).isNotEqualTo(one));
            assertThat(remote.price(2)).isEqualTo(two);

            writing.stampede().evictAll("products");
            eventually(() -> assertThat(remote.price(2)).isNotEqualTo(two));
        }
    }

    /** Returns which of the ids 1 to 3 an action evicts. */
    private List<Integer> evictedBy(Runnable action) {
        List<Integer> before = Stream.of(1, 2, 3).map(id -> products.price(id)).toList();
        action.run();
        return Stream.of(1, 2, 3)
                .filter(id -> products.price(id) != before.get(id - 1))
                .toList();
    }

    private List<Integer> evictedByFailing(Runnable action) {
        return evictedBy(() -> assertThatThrownBy(action::run).isInstanceOf(ArithmeticException.class));
    }

    @SuppressWarnings("TypeParameterUnusedInFormals") // It stands in for a body of any type.
    private static <T> T refuse() {
        throw new ArithmeticException("refused");
    }
}
