package dev.stampede.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import dev.stampede.value.codec.Codec;
import dev.stampede.value.codec.CodecException;
import dev.stampede.value.copy.Snapshot;
import dev.stampede.value.copy.UnshareableException;
import dev.stampede.value.key.Keys;
import java.io.Serializable;
import java.net.InetAddress;
import java.time.DayOfWeek;
import java.util.AbstractSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import kotlin.collections.MapsKt;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.http.MediaType;
import org.springframework.util.SerializationUtils;

/** Objects that remember a hash code or a text, and the collections that depend on hash codes. */
class HashedValuesTest {

    static final class Lazy {
        final DayOfWeek day = DayOfWeek.MONDAY;
        transient int hashCache;

        @Override
        public int hashCode() {
            if (hashCache == 0) {
                hashCache = day.hashCode();
            }
            return hashCache;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Lazy lazy && lazy.day == day;
        }
    }

    static final class Eager {
        final DayOfWeek day = DayOfWeek.MONDAY;
        final int hash = day.hashCode();

        @Override
        public int hashCode() {
            return hash;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Eager eager && eager.day == day;
        }
    }

    static final class Post {
        int hashtags = 7;
    }

    record Colliding(int id) implements Serializable {
        @Override
        public int hashCode() {
            return 1;
        }
    }

    /** A set with a hash table of its own, as collection libraries have. */
    static final class Table extends AbstractSet<Object> {
        final Object[] buckets = new Object[4];

        Table(Object one, Object other) {
            List.of(one, other).forEach(element -> buckets[element.hashCode() & 3] = element);
        }

        @Override
        public boolean contains(Object element) {
            return buckets[element.hashCode() & 3] == element;
        }

        @Override
        public Iterator<Object> iterator() {
            return Arrays.stream(buckets).filter(Objects::nonNull).iterator();
        }

        @Override
        public int size() {
            return (int) Arrays.stream(buckets).filter(Objects::nonNull).count();
        }
    }

    private final Codec codec =
            new Codec(Object.class, getClass().getClassLoader(), List.of("dev.stampede", "com.google.common"), 1 << 20);

    @Test
    void aLazyHashCodeKeepsItsValueLocalOnceItIsComputed() throws Exception {
        Lazy key = new Lazy();
        assertThat(codec.decode(codec.encode(Snapshot.take(key))).get()).isEqualTo(key);
        assertThat(key.hashCode()).isNotZero();

        assertThatThrownBy(() -> codec.encode(Snapshot.take(key)))
                .isInstanceOf(CodecException.class)
                .hasMessageContaining("Lazy.hashCache");
    }

    @Test
    void whatCommonLibrariesRememberDoesNotKeepAValueLocal() throws Exception {
        List<Object> values = List.of(new org.joda.time.LocalDate(2030, 1, 2), new MediaType("text", "csv"));
        assertThat(values.hashCode() + values.toString()).isNotEmpty();

        assertThat(Trips.THROUGH_REDIS.of(values)).isEqualTo(values);
    }

    @Test
    void aStoredHashCodeKeepsItsValueLocal() {
        assertThatThrownBy(() -> codec.encode(Snapshot.take(new Eager())))
                .isInstanceOf(CodecException.class)
                .hasMessageContaining("hash code");
    }

    @Test
    void dataWithAHashLikeNameCrosses() throws Exception {
        assertThat(((Post) codec.decode(codec.encode(Snapshot.take(new Post()))).get()).hashtags)
                .isEqualTo(7);
    }

    @Test
    void aLibrarysOwnTableOfKeysWithoutAHashCodeIsNeverSharedByLuck() {
        for (int i = 0; i < 200; i++) {
            assertThatThrownBy(() -> Snapshot.take(new Table(new Post(), new Post())))
                    .isInstanceOf(UnshareableException.class);
        }
    }

    @ParameterizedTest
    @EnumSource
    void whatKotlinsBuildMapMakesIsCopied(Trips trip) throws Exception {
        Map<Object, Integer> builder = MapsKt.createMapBuilder();
        builder.putAll(Map.of("a", 1, 2L, 2));
        Map<Object, Integer> map = MapsKt.build(builder);

        assertThat(trip.of(map)).isNotSameAs(map).isEqualTo(map);
    }

    @ParameterizedTest
    @EnumSource
    void guavasSetFindsTheCopiesOfKeysWithoutAHashCode(Trips trip) throws Exception {
        Post first = new Post();
        Post second = new Post();

        Set<Post> copy = trip.of(ImmutableSet.of(first, second));

        assertThat(copy).hasSize(2).allMatch(copy::contains);
    }

    @ParameterizedTest
    @EnumSource
    void theCopyOfASetWhoseElementsCollideHasItsKeyAndCanBeSerialized(Trips trip) throws Exception {
        Set<Colliding> set =
                IntStream.range(0, 40).mapToObj(Colliding::new).collect(Collectors.toCollection(HashSet::new));

        HashSet<?> copy = (HashSet<?>) trip.of(set);

        assertThat(Keys.digest(copy)).isEqualTo(Keys.digest(set));
        assertThat(SerializationUtils.clone(copy)).isEqualTo(set);
    }

    @Test
    void guavasMapsAreCopiedAndCrossRedis() throws Exception {
        ImmutableMap.Builder<String, List<Integer>> builder = ImmutableMap.builder();
        for (int i = 0; i < 50; i++) {
            builder.put("key " + i, new ArrayList<>(List.of(i)));
        }
        ImmutableMap<String, List<Integer>> map = builder.buildOrThrow();
        Snapshot snapshot = Snapshot.take(map);

        ((List<?>) ((Map<?, ?>) snapshot.get()).get("key 3")).clear();

        assertThat(snapshot.get()).isInstanceOf(ImmutableMap.class).isEqualTo(map);
        assertThat(codec.decode(codec.encode(Snapshot.take(snapshot.get()))).get())
                .isEqualTo(map);
    }

    @Test
    void rememberedTextIsNoPartOfAKey() throws Exception {
        MediaType logged = new MediaType("text", "csv");
        assertThat(logged).hasToString("text/csv");
        byte[] address = {127, 0, 0, 1};

        assertThat(Keys.of(logged))
                .isEqualTo(Keys.of(new MediaType("text", "csv")))
                .isNotEqualTo(Keys.of(MediaType.TEXT_HTML));
        assertThat(Keys.of(InetAddress.getByAddress("shop", address)))
                .isEqualTo(Keys.of(InetAddress.getByAddress(address)));
    }
}
