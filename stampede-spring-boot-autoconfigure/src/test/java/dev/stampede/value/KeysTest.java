package dev.stampede.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.ImmutableSet;
import dev.stampede.StampedeException;
import dev.stampede.spring.expression.KeyType;
import dev.stampede.value.key.Keys;
import jakarta.servlet.http.HttpServletRequest;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.AbstractList;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Currency;
import java.util.Date;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Random;
import java.util.Set;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.core.ResolvableType;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.Pageable;
import org.springframework.data.domain.Sort;
import org.springframework.http.MediaType;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.util.LinkedMultiValueMap;
import reactor.core.publisher.Mono;
import tools.jackson.databind.json.JsonMapper;

@SuppressWarnings("JavaUtilDate")
class KeysTest {

    record Point(int x, int y) {}

    record Size(int x, int y) {}

    record Empty() {}

    record Upload(String name, InputStream content) {}

    static class Bean {
        Object value;
        transient int visits;

        Bean(Object value) {
            this.value = value;
        }
    }

    static class SubBean extends Bean {
        SubBean(Object value) {
            super(value);
        }
    }

    static class Limited extends ArrayList<String> {
        final int limit;

        Limited(int limit) {
            this.limit = limit;
        }
    }

    /** Its fields only sound like hash codes. */
    static final class Tagged {
        final int hashtagId;
        final boolean hashed;
        final String text;

        Tagged(int hashtagId, boolean hashed, String text) {
            this.hashtagId = hashtagId;
            this.hashed = hashed;
            this.text = text;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Tagged that
                    && hashtagId == that.hashtagId
                    && hashed == that.hashed
                    && text.equals(that.text);
        }

        @Override
        public int hashCode() {
            return hashtagId;
        }
    }

    static class Checksum {
        int hash;

        Checksum(int hash) {
            this.hash = hash;
        }
    }

    /** Like a Kotlin data class that delegates to a list: its equals goes beyond the elements. */
    static final class Slice extends AbstractList<String> {
        final int page;

        Slice(int page) {
            this.page = page;
        }

        @Override
        public String get(int index) {
            return "a";
        }

        @Override
        public int size() {
            return 1;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Slice slice && page == slice.page;
        }

        @Override
        public int hashCode() {
            return page;
        }
    }

    static class HandSerialized implements Serializable {
        int capacity;
        transient String content = "secret";

        private void writeObject(ObjectOutputStream out) throws IOException {
            out.writeUTF(content);
        }
    }

    static class Token {}

    static class AllTransient {
        transient String secret = "secret";
    }

    /** New instances on every call, no two of them the same key. */
    private static List<Object> distinctValues() {
        Instant instant = Instant.parse("2024-05-01T10:00:00Z");
        return Arrays.asList(
                null,
                "null",
                "",
                5,
                "5",
                '5',
                5.0,
                5.0f,
                0.0,
                -0.0,
                Double.NaN,
                true,
                "true",
                false,
                new BigDecimal("5"),
                new BigDecimal("1.1"),
                new BigDecimal("1.10"),
                BigInteger.ONE.shiftLeft(64).add(BigInteger.valueOf(5)),
                BigInteger.ONE.shiftLeft(63),
                Long.MIN_VALUE,
                "\ud800",
                "\ud801",
                "?",
                DayOfWeek.MONDAY,
                "MONDAY",
                TimeUnit.DAYS,
                ChronoUnit.DAYS,
                new Point(1, 2),
                new Point(2, 1),
                new Size(1, 2),
                new Empty(),
                new Bean(1),
                new SubBean(1),
                new Bean(null),
                new Checksum(1),
                new Checksum(2),
                List.of(),
                Set.of(),
                Map.of(),
                List.of(5),
                Set.of(5),
                List.of(List.of(5)),
                List.of(1, 2),
                List.of(2, 1),
                Map.of(1, 2),
                Map.of(2, 1),
                Map.entry(1, 2),
                Set.of(Map.entry(1, 2)),
                Arrays.asList(null, "x"),
                List.of("null", "x"),
                List.of("a:b", "c"),
                List.of("a", "b:c"),
                Optional.empty(),
                Optional.of(5),
                OptionalLong.of(5),
                OptionalDouble.of(5),
                OptionalDouble.empty(),
                new byte[] {-1},
                new byte[] {-2},
                new byte[0],
                new UUID(1, 2),
                new UUID(1, 2).toString(),
                instant,
                instant.plusNanos(1),
                Date.from(instant),
                new Date(instant.toEpochMilli() + 1),
                Timestamp.from(instant),
                Timestamp.from(instant.plusNanos(1)),
                LocalDate.of(2024, 5, 1),
                "2024-05-01",
                instant.atZone(ZoneId.of("Europe/Paris")),
                instant.atZone(ZoneId.of("Europe/Rome")),
                TimeZone.getTimeZone("Asia/Tokyo"),
                ZoneId.of("Asia/Tokyo"),
                Duration.ofSeconds(5),
                Locale.UK,
                Locale.US,
                Locale.forLanguageTag("zh-Hant"),
                Locale.forLanguageTag("zh-Hans"),
                URI.create("a/b"),
                Path.of("a/b"),
                StandardCharsets.UTF_8,
                String.class,
                "java.lang.String",
                Pattern.compile("a"),
                Pattern.compile("a", Pattern.CASE_INSENSITIVE),
                PageRequest.of(0, 10),
                PageRequest.of(1, 10),
                PageRequest.of(0, 10, Sort.by("a")),
                Pageable.unpaged(),
                Sort.by("a"),
                Sort.by("a").descending(),
                Sort.by("a", "b"),
                Sort.by("b", "a"),
                Sort.unsorted(),
                JsonMapper.shared().readTree("{\"a\":[1,null]}"),
                JsonMapper.shared().readTree("{\"a\":[1,true]}"),
                Keys.scoped("t", 5L),
                Keys.scoped("u", 5L),
                List.of("t", 5));
    }

    @Test
    void differentValuesHaveDifferentKeysAndDigests() {
        List<Object> keys = distinctValues().stream().map(Keys::of).toList();
        assertThat(keys).doesNotHaveDuplicates();
        assertThat(keys.stream().map(Keys::digest)).doesNotHaveDuplicates().allMatch(d -> d.matches("[\\w-]{22}"));
    }

    @Test
    void equalValuesHaveEqualKeys() {
        List<Object> first = distinctValues();
        List<Object> second = distinctValues();
        for (int i = 0; i < first.size(); i++) {
            assertOneKey(first.get(i), new Object[] {second.get(i)});
        }
    }

    @Test
    void theRepresentationDoesNotMatter() {
        assertOneKey(5L, 5, (short) 5, (byte) 5, BigInteger.valueOf(5));
        assertOneKey(
                Keys.ofAll(1, 2L),
                List.of(1L, 2),
                new int[] {1, 2},
                new Long[] {1L, 2L},
                new ArrayDeque<>(List.of(1, 2)));
        assertOneKey(Keys.ofAll("a"), "a");
        assertOneKey(Keys.ofAll(), List.of());
        assertOneKey(Set.of(Map.entry(1, 2)), new LinkedHashSet<>(Map.of(1, 2).entrySet()));
        assertOneKey(
                Map.of("a", List.of(1)),
                new TreeMap<>(Map.of("a", new long[] {1})),
                new LinkedMultiValueMap<>(Map.of("a", List.of(1))));
    }

    @Test
    void transientFieldsAreOnlyInTheVariant() {
        Bean visited = new Bean("a");
        visited.visits++;
        assertOneKey(new Bean("a"), visited);
        assertThat(Keys.variant(Keys.of(visited))).isNotEqualTo(Keys.variant(Keys.of(new Bean("a"))));
    }

    @Test
    void aLongOrStringIsItsOwnKey() {
        Long id = 123_456L;
        assertThat(Keys.of(id)).isSameAs(id);
        assertThat(Keys.of("id")).isSameAs("id");
    }

    @Test
    void theArrayOfPartsIsNeitherKeptNorChanged() {
        Object[] parts = {1, "a"};
        Object key = Keys.ofAll(parts);
        assertThat(parts).containsExactly(1, "a");
        parts[0] = 2;
        assertThat(key).isEqualTo(Keys.ofAll(1, "a"));
    }

    @Test
    void aValueWithoutContentIsRefusedByClassAndWithoutData() {
        Bean cycle = new Bean(null);
        cycle.value = cycle;
        List<Object> self = new ArrayList<>(List.of("secret"));
        self.add(self);
        Supplier<String> lambda = () -> "secret";
        ProxyFactory proxies = new ProxyFactory(new Bean("secret"));
        for (Object value : List.of(
                new Object(),
                new Token(),
                new AllTransient(),
                new HandSerialized(),
                new Slice(1),
                new Limited(1),
                lambda,
                cycle,
                self,
                new Random(1),
                new ByteArrayInputStream(new byte[0]),
                Stream.of("secret"),
                Mono.just("secret"),
                new CompletableFuture<>(),
                new MockHttpServletRequest(),
                new IdentityHashMap<>(),
                proxies.getProxy())) {
            assertThatExceptionOfType(StampedeException.class)
                    .as(value.getClass().getName())
                    .isThrownBy(() -> Keys.ofAll("secret", new Bean[] {new SubBean(value)}))
                    .withMessageContainingAll(value.getClass().getName(), "explicit key")
                    .withMessageNotContaining("secret");
        }
    }

    @Test
    void aSmallGraphThatUnfoldsWithoutEndIsRefused() {
        Object shared = "x";
        for (int i = 0; i < 30; i++) {
            shared = Collections.nCopies(100, shared);
        }
        Object graph = shared;
        assertThatExceptionOfType(StampedeException.class)
                .isThrownBy(() -> Keys.of(graph))
                .withMessageContaining("64 MB");
    }

    @Test
    void aTextBeyondTheLimitIsRefusedByItself() {
        assertThatExceptionOfType(StampedeException.class)
                .isThrownBy(() -> Keys.of("x".repeat(70 << 20)))
                .withMessageContaining("The key would take more than 64 MB");
    }

    @Test
    void aKeyPrintsNoDataAndWeighsWhatItHolds() {
        assertThat(Keys.ofAll("secret", 12345).toString()).doesNotContain("secret", "12345");
        assertThat(Keys.weight(Keys.ofAll(1, 2))).isBetween(48, 200);
        assertThat(Keys.weight(Keys.of(new Bean("x".repeat(10_000))))).isBetween(10_000, 21_000);
    }

    /** The digests here and in the next test were computed by commit 605e58f. */
    @Test
    void digestsNeverChange() {
        assertThat(Stream.of(
                                5,
                                "a\ud800",
                                new UUID(1, 2),
                                List.of(1, "a"),
                                Set.of("b", 1, "a"),
                                new Point(1, 2),
                                Keys.scoped("t", 5L))
                        .map(value -> Keys.digest(Keys.of(value))))
                .containsExactly(
                        "H93as4lnwfwJeH2rRhFU9A",
                        "TAQD48IRnvpwqdfBjLO_mA",
                        "D11M1rbI4VNaI998yTqCVQ",
                        "u5o3-R1lCl2IWknAB0kerQ",
                        "UFuftsbL3BDNBMhSBuS5zQ",
                        "v188VdwLggQCtA5UVfDFiw",
                        "X5q4wlbtUnxGSKqz6-qxZA");
        assertThat(Keys.digest(Keys.of(distinctValues().stream()
                        .filter(value ->
                                value == null || value.getClass().getName().matches("(java|sun|\\[).*"))
                        .toList())))
                .isEqualTo("wmFeaaWvviktw4X5aHGBjg");
    }

    @Test
    @SuppressWarnings({"UnnecessaryStringBuilder", "JdkObsolete"}) // Both kinds of builder are among the keys.
    void theDigestsOfBeansLibraryTypesAndRarerJdkTypesNeverChange() throws Exception {
        List<Object> rarer = List.of(
                new File("a"),
                URI.create("file:/a").toURL(),
                InetAddress.getByAddress(new byte[] {127, 0, 0, 1}),
                new StringBuilder("a"),
                OptionalInt.of(1),
                new java.sql.Date(5),
                Currency.getInstance("EUR"),
                ZoneOffset.UTC,
                YearMonth.of(2024, 5),
                LocalDateTime.of(2024, 5, 1, 10, 0),
                ImmutableList.of(1, 2),
                ImmutableMap.of("a", ImmutableSet.of(1)),
                ImmutableMultiset.of(1, 1),
                new org.joda.time.LocalDate(2024, 5, 1),
                new org.joda.time.DateTime(5, org.joda.time.DateTimeZone.UTC),
                Object.class.getMethod("hashCode"),
                new Time(5),
                new StringBuffer("a"),
                OptionalInt.empty(),
                new Tagged(1, true, "a"),
                MediaType.parseMediaType("text/csv;charset=UTF-8"),
                MediaType.TEXT_HTML);

        assertThat(Keys.digest(Keys.of(distinctValues())) + " " + Keys.digest(Keys.of(rarer)))
                .isEqualTo("lH4oHsa864QyV6nUITLzdw b6XJdG8D8JAAW2xaKph6tw");
    }

    @Test
    void neighbouringKeysSpreadOverHashCodes() {
        Set<Integer> hashes = new HashSet<>();
        for (long a = 0; a < 300; a++) {
            for (long b = 0; b < 300; b++) {
                hashes.add(Keys.ofAll(a, b << 32 | b).hashCode());
            }
        }
        assertThat(hashes.size()).isGreaterThan(89_980);
    }

    @Test
    void aPrefixIsTheKeyOfTheFirstPartsInTheSameScope() {
        Object key = Keys.ofAll(new Point(1, 2), "a", 3);

        assertThat(Keys.prefix(key, 1)).isEqualTo(Keys.of(new Point(1, 2)));
        assertThat(Keys.prefix(key, 2)).isEqualTo(Keys.of(List.of(new Point(1, 2), "a")));
        assertThat(Keys.prefix(Keys.scoped("t", Keys.ofAll(5, "a")), 1)).isEqualTo(Keys.scoped("t", 5L));
        for (Object shorter : List.of(5L, Keys.of(new Point(1, 2)), Keys.scoped("t", 5L), Keys.of(Set.of(1, 2)))) {
            assertThat(Keys.prefix(shorter, 1)).isNull();
        }
        assertThat(Keys.prefix(key, 3)).isNull();
    }

    @Test
    void declaredTypesWithoutContentDrawAnObjection() {
        assertThat(List.<Class<?>>of(
                        InputStream.class,
                        Stream.class,
                        Supplier.class,
                        Runnable.class,
                        Mono.class,
                        CompletableFuture.class,
                        HttpServletRequest.class,
                        InputStream[].class,
                        Upload.class))
                .allMatch(type -> KeyType.objection(ResolvableType.forClass(type)) != null);
        assertThat(List.<Class<?>>of(
                        long.class,
                        Long.class,
                        Integer.class,
                        String.class,
                        UUID.class,
                        Object.class,
                        byte[].class,
                        Pageable.class,
                        Comparator.class,
                        org.springframework.data.jpa.domain.Specification.class,
                        Sort.class,
                        Point.class,
                        List.class,
                        Optional.class,
                        ZonedDateTime.class,
                        DayOfWeek.class,
                        Locale.class))
                .allMatch(type -> KeyType.objection(ResolvableType.forClass(type)) == null);
    }

    private static void assertOneKey(Object first, Object... others) {
        Object key = Keys.of(first);
        assertThat(Keys.of(key)).isSameAs(key);
        for (Object other : others) {
            assertThat(Keys.of(other)).as("%s", other).isEqualTo(key).hasSameHashCodeAs(key);
            assertThat(Keys.digest(Keys.of(other))).isEqualTo(Keys.digest(key));
        }
    }
}
