package dev.stampede.behaviour.springcache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.stampede.behaviour.springcache.CacheablePrices.Database;
import dev.stampede.testing.App;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import java.math.BigDecimal;
import java.net.URI;
import java.time.DayOfWeek;
import java.util.Arrays;
import java.util.Collections;
import java.util.Date;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.interceptor.SimpleKey;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.Sort;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetails;

/** A write reaches every key that Spring's own managers take for the same one, whatever its content. */
@SuppressWarnings({"JavaUtilDate", "EqualsGetClass", "ReferenceEquality"}) // The keys are as applications write them.
class EqualKeysTest {

    @AutoClose
    private static final App APP = CacheablePrices.served(new Database()).start();

    private final CacheablePrices prices = APP.bean(CacheablePrices.class);
    private final Cache cache = APP.bean(CacheManager.class).getCache("prices");

    record Email(String address) {
        @Override
        public boolean equals(Object other) {
            return other instanceof Email email && address.equalsIgnoreCase(email.address);
        }

        @Override
        public int hashCode() {
            return address.toLowerCase(Locale.ROOT).hashCode();
        }
    }

    record Amount(BigDecimal value) {
        @Override
        public boolean equals(Object other) {
            return other instanceof Amount amount && value.compareTo(amount.value) == 0;
        }

        @Override
        public int hashCode() {
            return value.intValue();
        }
    }

    record Route(int from, int to) {
        @Override
        public boolean equals(Object other) {
            return other instanceof Route route
                    && ((from == route.from && to == route.to) || (from == route.to && to == route.from));
        }

        @Override
        public int hashCode() {
            return from + to;
        }
    }

    record Account(Long id, String name) {
        @Override
        public boolean equals(Object other) {
            return other instanceof Account account && (id != null ? id.equals(account.id) : name.equals(account.name));
        }

        @Override
        public int hashCode() {
            return Objects.hashCode(id);
        }
    }

    record Holder(Object content) {}

    /** Compares only by the plainest means, but takes either field for enough. */
    static final class Contact {
        final String phone;
        final String email;

        Contact(String phone, String email) {
            this.phone = phone;
            this.email = email;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Contact that && (phone.equals(that.phone) || email.equals(that.email));
        }

        @Override
        public int hashCode() {
            return 1;
        }
    }

    record Person(Long id, String name) {
        @Override
        public boolean equals(Object other) {
            if (!(other instanceof Person that)) {
                return false;
            } else if (id != null) {
                return id.equals(that.id);
            }
            return name.equals(that.name);
        }

        @Override
        public int hashCode() {
            return Objects.hashCode(id);
        }
    }

    static final class Word {
        private final String text;

        Word(String text) {
            this.text = text;
        }

        String getText() {
            return text.trim();
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Word word && getText().equals(word.getText());
        }

        @Override
        public int hashCode() {
            return getText().hashCode();
        }
    }

    static class Code {
        private final String text;

        Code(String text) {
            this.text = text;
        }

        String getText() {
            return text;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Code code && getText().equals(code.getText());
        }

        @Override
        public int hashCode() {
            return getText().hashCode();
        }
    }

    static final class ScannedCode extends Code {
        ScannedCode(String text) {
            super(text);
        }
    }

    static final class TrimmedCode extends Code {
        TrimmedCode(String text) {
            super(text);
        }

        @Override
        String getText() {
            return super.getText().trim();
        }
    }

    /** Has no {@code equals}. Spring's Redis manager goes by its text. */
    static final class Label {
        final long id;
        final String note;

        Label(long id, String note) {
            this.id = id;
            this.note = note;
        }

        @Override
        public String toString() {
            return "label " + id;
        }
    }

    /** Has each form of comparison that IDEs and Lombok generate. */
    static class Generated {
        final long id = Long.parseLong("1");
        final double weight = Double.parseDouble("1");
        final float share = Float.parseFloat("1");
        final DayOfWeek day = DayOfWeek.MONDAY;
        final int[] sizes = {1};
        String name;
        String city;
        List<String> tags = List.of("a");

        String getName() {
            return name;
        }

        boolean canEqual(Object other) {
            return other instanceof Generated;
        }

        @Override
        public boolean equals(Object other) {
            if (this == other) {
                return true;
            } else if (other == null || getClass() != other.getClass()) {
                return false;
            }
            Generated that = (Generated) other;
            Object ownName = getName();
            Object otherName = that.getName();
            if (!that.canEqual(this) || (ownName == null ? otherName != null : !ownName.equals(otherName))) {
                return false;
            } else if (city == null) {
                if (that.city != null) {
                    return false;
                }
            } else if (!city.equals(that.city)) {
                return false;
            }
            return id == that.id
                    && Double.compare(that.weight, weight) == 0
                    && Float.floatToIntBits(share) == Float.floatToIntBits(that.share)
                    && day == that.day
                    && Arrays.equals(sizes, that.sizes)
                    && Objects.equals(tags, that.tags);
        }

        @Override
        public int hashCode() {
            return Long.hashCode(id);
        }
    }

    static Stream<Arguments> sameKeys() {
        Email lower = new Email("ann@example.com");
        Email upper = new Email("ANN@example.com");
        return Stream.of(
                arguments(lower, upper),
                arguments(new Amount(new BigDecimal("1.0")), new Amount(new BigDecimal("1.00"))),
                arguments(new Route(1, 2), new Route(2, 1)),
                arguments(new Account(1L, "old"), new Account(1L, "new")),
                arguments(new Person(1L, "old"), new Person(1L, "new")),
                arguments(new Contact("1", "old"), new Contact("1", "new")),
                arguments(new Word("a"), new Word(" a")),
                arguments(new Code("a"), new ScannedCode("a")),
                arguments(new TrimmedCode("a"), new TrimmedCode(" a")),
                arguments(new Label(1, "old"), new Label(1, "new")),
                arguments(user("ADMIN"), user("USER")),
                arguments(Collections.unmodifiableSet(ignoringCase("a").keySet()), Set.of("A")),
                arguments(Collections.unmodifiableMap(ignoringCase("a")), Map.of("A", 1)),
                arguments(URI.create("urn:a"), URI.create("URN:a")),
                arguments(new Date(5), new java.sql.Date(5)),
                arguments(new Holder(lower), new Holder(upper)),
                arguments(new Holder(new SimpleKey(1, lower)), new Holder(new SimpleKey(1, upper))),
                arguments(new SimpleKey(1, Optional.of(lower)), new SimpleKey(1, Optional.of(upper))),
                arguments(Map.of(1, Set.of(lower)), Map.of(1, Set.of(upper))));
    }

    private static UserDetails user(String role) {
        return User.withUsername("ann").password("secret").roles(role).build();
    }

    private static Map<String, Integer> ignoringCase(String key) {
        Map<String, Integer> map = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        map.put(key, 1);
        return map;
    }

    static Stream<Object> keysThatGoByContent() {
        return Stream.of(
                new Code("a"),
                new Generated(),
                new Holder(Map.of(DayOfWeek.MONDAY, List.of(new Code("a")))),
                new SimpleKey(new Date(5), PageRequest.of(1, 10, Sort.by("name"))));
    }

    @ParameterizedTest
    @MethodSource("sameKeys")
    void aWriteOfEitherKeyRemovesTheOthersEntry(Object one, Object other) {
        assertRemoves(one, () -> prices.forget(other));
        assertRemoves(other, () -> cache.evict(one));
        assertRemoves(one, () -> cache.put(other, List.of(7)));
    }

    @ParameterizedTest
    @MethodSource("keysThatGoByContent")
    void aKeyThatGoesByContentIsWrittenAlone(Object key) {
        prices.price(1);

        cache.put(key, List.of(7));
        assertThat(cache.get(1L)).isNotNull();
        cache.evict(1L);

        assertThat(prices.priceFor(key)).containsExactly(7);
    }

    @Test
    void eachOrderOfASetHasItsOwnEntryAndAWriteReachesThemAll() {
        Set<String> forwards = new LinkedHashSet<>(List.of("name", "price"));
        Set<String> backwards = new LinkedHashSet<>(List.of("price", "name"));

        prices.priceFor(forwards);

        assertThat(cache.get(backwards)).isNull();
        assertRemoves(forwards, () -> cache.evict(backwards));
    }

    @Test
    @UsesRedis
    void anEvictionReachesAnEqualKeyInRedis() {
        Database database = new Database();
        try (RedisServer redis = RedisServer.start()) {
            App.Builder application =
                    CacheablePrices.served(database).redis(redis).properties("stampede.redis.timeout=30s");
            try (App a = application.start();
                    App b = application.start()) {
                a.bean(CacheablePrices.class).priceFor(new ScannedCode("a"));
                a.awaitIdle();
                database.price.set(5);

                b.bean(CacheablePrices.class).forget(new Code("a"));

                assertThat(b.bean(CacheablePrices.class).priceFor(new ScannedCode("a")))
                        .containsExactly(5);
            }
        }
    }

    private void assertRemoves(Object key, Runnable write) {
        prices.priceFor(key);
        assertThat(cache.get(key)).isNotNull();
        write.run();
        assertThat(cache.get(key)).isNull();
    }
}
