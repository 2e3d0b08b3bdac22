package dev.stampede.behaviour.keys;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.google.protobuf.StringValue;
import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.testing.App;
import dev.stampede.testing.Warnings;
import java.net.URI;
import java.time.DayOfWeek;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;

/** An eviction names one key if the key's content is all that its {@code equals} goes by, and otherwise the name. */
@ExtendWith(OutputCaptureExtension.class)
class ExactEvictionsTest {

    /** Keeps its text once it has been logged. */
    static final class Sku {
        final String code = String.valueOf("tea");
        String text;

        Sku logged() {
            text = toString();
            return this;
        }

        @Override
        public String toString() {
            return text != null ? text : "sku " + code;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Sku sku && code.equals(sku.code);
        }

        @Override
        public int hashCode() {
            return code.hashCode();
        }
    }

    static final class LineId {
        final long order = Long.parseLong("1");
        final DayOfWeek day = DayOfWeek.MONDAY;

        @Override
        public boolean equals(Object other) {
            return other instanceof LineId id && order == id.order && day == id.day;
        }

        @Override
        public int hashCode() {
            return Objects.hash(order, day);
        }
    }

    static final class Hashed {
        final DayOfWeek day = DayOfWeek.MONDAY;
        final int hash = day.hashCode();

        @Override
        public boolean equals(Object other) {
            return other instanceof Hashed that && hash == that.hash && day == that.day;
        }

        @Override
        public int hashCode() {
            return hash;
        }
    }

    record Holder(Object content) {}

    @EnableCaching
    static class Caching {}

    static class Tickets {
        @Coalesced(name = "own", ttl = "1h")
        public UUID own(Object key) {
            return UUID.randomUUID();
        }

        @CoalescedEvict(name = "own")
        public void evictOwn(Object key) {}

        @Cacheable("springs")
        public UUID springs(Object key) {
            return UUID.randomUUID();
        }

        @CacheEvict("springs")
        public void evictSprings(Object key) {}

        @Coalesced(name = "hashed", ttl = "1h")
        public UUID hashed(Hashed key) {
            return UUID.randomUUID();
        }
    }

    private record Way(Function<Object, UUID> read, Consumer<Object> evict) {}

    @AutoClose
    private final App app = App.with(Caching.class, Tickets.class)
            .properties("stampede.spring-cache.enabled=true", "stampede.defaults.ttl=1h")
            .start();

    private final Tickets tickets = app.bean(Tickets.class);

    private final List<Way> ways = List.of(
            new Way(tickets::own, tickets::evictOwn),
            new Way(tickets::own, key -> app.stampede().evict("own", key)),
            new Way(tickets::springs, tickets::evictSprings));

    static Stream<Object> exactKeys() {
        return Stream.of(
                new LineId(),
                new Holder(Set.of(new LineId())),
                URI.create("https://example.org/A%2Fb"),
                StringValue.of("a"),
                new org.joda.time.DateTime(5, org.joda.time.DateTimeZone.UTC));
    }

    static Stream<Arguments> equalKeysWithOtherContent() {
        return Stream.of(
                arguments(new Sku(), new Sku().logged()),
                arguments(new Sku().logged(), new Sku()),
                arguments(new Holder(new Sku()), new Holder(new Sku().logged())));
    }

    @ParameterizedTest
    @MethodSource("exactKeys")
    void anExactKeyIsEvictedAlone(Object key) {
        for (Way way : ways) {
            UUID before = way.read.apply(key);
            UUID other = way.read.apply(1L);

            way.evict.accept(key);

            assertThat(way.read.apply(key)).isNotEqualTo(before);
            assertThat(way.read.apply(1L)).isEqualTo(other);
        }
    }

    @ParameterizedTest
    @MethodSource("equalKeysWithOtherContent")
    void aKeyThatKeepsItsTextIsEvictedWithOneWarningForEachWay(Object read, Object evicted, CapturedOutput output) {
        for (Way way : ways) {
            for (int round = 0; round < 2; round++) {
                UUID before = way.read.apply(read);
                assertThat(way.read.apply(read)).isEqualTo(before);

                way.evict.accept(evicted);

                assertThat(way.read.apply(read)).isNotEqualTo(before);
            }
        }
        assertThat(output.getAll().lines().filter(line -> line.contains("may equal one with other content")))
                .hasSameSizeAs(ways);
    }

    @Test
    void aClassThatStoresItsHashCodeRunsUncached() {
        try (Warnings warnings = new Warnings()) {
            assertThat(tickets.hashed(new Hashed())).isNotEqualTo(tickets.hashed(new Hashed()));
            assertThat(warnings.about("non-transient field hash")).hasSize(1);
        }
    }

    /** An instance of the previous release may have an entry for it. */
    @Test
    void theEvictionOfAValueWithoutAKeyEvictsTheName() {
        for (Way way : ways) {
            UUID other = way.read.apply(1L);

            way.evict.accept(new Hashed());

            assertThat(way.read.apply(1L)).isNotEqualTo(other);
        }
    }
}
