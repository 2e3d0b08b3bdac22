package dev.stampede.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stampede.value.codec.CodecException;
import dev.stampede.value.copy.Snapshot;
import dev.stampede.value.copy.UnshareableException;
import java.math.BigDecimal;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.Month;
import java.time.ZonedDateTime;
import java.util.AbstractMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Date;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@SuppressWarnings({"JavaUtilDate", "JdkObsolete"})
class JdkValuesTest {
    private static final List<String> WORDS = List.of("pear", "fig", "apple");
    private static final Map<String, Integer> COUNTS = Map.of("pear", 1, "fig", 2, "apple", 3);

    static final class Paged extends ArrayList<String> {
        long total;
    }

    @ParameterizedTest
    @EnumSource
    void mutableValuesKeepTheirClassAndAreCopied(Trips trip) throws Exception {
        Properties properties = new Properties();
        properties.setProperty("a", "b");
        for (Object value : List.of(
                new LinkedList<>(WORDS),
                new LinkedHashSet<>(WORDS),
                new TreeSet<>(WORDS),
                new ArrayDeque<>(WORDS),
                new CopyOnWriteArrayList<>(WORDS),
                new LinkedHashMap<>(COUNTS),
                new ConcurrentHashMap<>(Map.of(1, 2)),
                properties,
                Arrays.asList("a", null),
                EnumSet.of(Month.MAY),
                EnumSet.noneOf(Month.class),
                new EnumMap<>(Map.of(Month.MAY, 1)),
                new EnumMap<>(Month.class),
                new Date(5),
                new java.sql.Date(5),
                new Time(5),
                Timestamp.from(Instant.ofEpochSecond(-5, 123_456_789)),
                new AtomicInteger(1),
                new AtomicBoolean(true),
                new StringBuffer("a"),
                BitSet.valueOf(new long[] {5}),
                new AbstractMap.SimpleEntry<>("a", 1))) {
            assertThat(trip.of(value)).isNotSameAs(value).hasSameClassAs(value).hasToString(value.toString());
        }
    }

    @ParameterizedTest
    @EnumSource
    void aHashTableBecomesItsLinkedSubclassInTheSameOrder(Trips trip) throws Exception {
        Map<String, Integer> map = new HashMap<>(4096);
        map.putAll(COUNTS);
        Set<Month> set = new HashSet<>(List.of(Month.values()));

        assertThat(trip.of(map)).isInstanceOf(HashMap.class).hasToString(map.toString());
        assertThat(trip.of(set)).isInstanceOf(HashSet.class).hasToString(set.toString());
    }

    @ParameterizedTest
    @EnumSource
    void immutableValuesKeepTheirClass(Trips trip) throws Exception {
        for (Object value : List.of(
                List.of(),
                List.of(1),
                WORDS,
                Stream.of("a", null).toList(),
                Collections.emptyList(),
                Collections.emptyMap(),
                Collections.singleton(1),
                Collections.singletonList(null),
                Collections.singletonMap(1, 2),
                Map.entry(1, 2),
                Optional.empty(),
                Optional.of(1),
                String.class,
                Month.MAY)) {
            assertThat(trip.of(value)).isEqualTo(value).hasSameClassAs(value);
        }
        assertThat(trip.<Object>of(null)).isNull();
    }

    @ParameterizedTest
    @EnumSource
    void arraysOfEveryPrimitiveAreCopied(Trips trip) throws Exception {
        Object[] arrays = {
            new byte[] {-1, 2},
            new short[] {-1},
            new char[] {'é'},
            new int[][] {{-1}, null},
            new long[] {-1},
            new float[] {Float.NaN},
            new double[] {-0.0},
            new boolean[] {true, false},
            new String[] {"a", null}
        };
        Object[] copy = trip.of(arrays);

        assertThat(Arrays.deepEquals(copy, arrays)).isTrue();
        assertThat(List.of(copy))
                .zipSatisfy(
                        List.of(arrays),
                        (one, other) -> assertThat(one).isNotSameAs(other).hasSameClassAs(other));
    }

    @ParameterizedTest
    @EnumSource
    void anUntypedMapKeepsTheTypesOfItsValues(Trips trip) throws Exception {
        Map<String, Object> row = new HashMap<>(Map.of(
                "long",
                1L,
                "int",
                1,
                "price",
                new BigDecimal("1.10"),
                "at",
                new Timestamp(1234),
                "zoned",
                ZonedDateTime.parse("2024-10-27T02:30+01:00[Europe/Paris]")));

        assertThat(trip.of(row)).containsExactlyEntriesOf(row);
    }

    @ParameterizedTest
    @EnumSource
    void viewsBecomePlainCollectionsInTheSameOrder(Trips trip) throws Exception {
        TreeMap<String, Integer> sorted = new TreeMap<>(COUNTS);
        for (Collection<?> view : List.of(
                new ArrayList<>(WORDS).subList(1, 3),
                WORDS.subList(0, 2),
                sorted.descendingKeySet(),
                sorted.values(),
                new HashMap<>(COUNTS).keySet(),
                sorted.entrySet(),
                sorted.headMap("pear").keySet(),
                Set.copyOf(WORDS),
                COUNTS.entrySet(),
                Collections.nCopies(2, "a"))) {
            assertThat(trip.of(view).toArray()).isEqualTo(view.toArray());
        }
    }

    @ParameterizedTest
    @EnumSource
    void anUnmodifiableViewKeepsTheRulesOfTheMapBehindItButNotItsLaterChanges(Trips trip) throws Exception {
        Map<String, Integer> backing = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        backing.put("Fig", 1);

        Map<String, Integer> copy = trip.of(Collections.unmodifiableMap(backing));
        backing.clear();

        assertThat(copy.get("FIG")).isEqualTo(1);
        assertThatThrownBy(copy::clear).isInstanceOf(UnsupportedOperationException.class);
    }

    @ParameterizedTest
    @EnumSource
    void anUnmodifiableViewStillFollowsAListInTheSameValue(Trips trip) throws Exception {
        List<String> backing = new ArrayList<>(WORDS);
        List<List<String>> copy = trip.of(List.of(Collections.unmodifiableList(backing), backing));

        copy.get(1).clear();

        assertThat(copy.get(0)).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void accessOrderIsKept(Trips trip) throws Exception {
        Map<String, Integer> recent = new LinkedHashMap<>(4, 0.75f, true);
        WORDS.forEach(word -> recent.put(word, 1));

        Map<String, Integer> copy = trip.of(recent);

        assertThat(copy.get("pear")).isEqualTo(1);
        assertThat(copy.keySet()).containsExactly("fig", "apple", "pear");
    }

    @Test
    void aSubclassIsRefusedWithAdvice() {
        assertThatThrownBy(() -> Snapshot.take(new Paged()))
                .isInstanceOf(UnshareableException.class)
                .hasMessageContainingAll("Paged", "return a DTO");
    }

    @ParameterizedTest
    @EnumSource
    @EnabledForJreRange(min = JRE.JAVA_21)
    void reversedViewsKeepTheirOrderAndUnmodifiableOnesAreRefused(Trips trip) throws Exception {
        Class<?> collection = Class.forName("java.util.SequencedCollection");
        Class<?> set = Class.forName("java.util.SequencedSet");
        Class<?> map = Class.forName("java.util.SequencedMap");
        for (Object source : List.of(
                WORDS,
                new ArrayList<>(WORDS),
                new LinkedList<>(WORDS),
                new ArrayDeque<>(WORDS),
                new LinkedHashSet<>(WORDS),
                new TreeSet<>(WORDS),
                new LinkedHashMap<>(COUNTS),
                new TreeMap<>(COUNTS))) {
            Class<?> kind = source instanceof Map ? map : source instanceof Set ? set : collection;
            Object reversed = kind.getMethod("reversed").invoke(source);
            Object readOnly = Collections.class
                    .getMethod("unmodifiable" + kind.getSimpleName(), kind)
                    .invoke(null, reversed);

            assertThat(trip.of(reversed, kind)).isInstanceOf(kind).hasToString(reversed.toString());
            assertThatThrownBy(() -> Snapshot.take(readOnly)).isInstanceOf(UnshareableException.class);
        }
    }

    @Test
    void aLambdaComparatorWorksLocallyAndKeepsTheValueOutOfRedis() throws Exception {
        Set<String> words = new TreeSet<>(Comparator.comparing(String::length).reversed());
        words.addAll(WORDS);

        Set<String> copy = Trips.LOCAL.of(words);
        copy.add("banana");

        assertThat(copy).containsExactly("banana", "apple", "pear", "fig");
        assertThatThrownBy(() -> Trips.THROUGH_REDIS.of(words))
                .isInstanceOf(CodecException.class)
                .hasMessageContainingAll("TreeSet.<comparator>", "distributed = false");
    }

    @Test
    void aComparatorThatCapturesSomethingMutableIsRefused() {
        Map<String, Integer> ranks = new HashMap<>(COUNTS);

        assertThatThrownBy(() -> Snapshot.take(new TreeSet<String>(Comparator.comparing(ranks::get))))
                .isInstanceOf(UnshareableException.class)
                .hasMessageContaining("captures something mutable");
    }
}
