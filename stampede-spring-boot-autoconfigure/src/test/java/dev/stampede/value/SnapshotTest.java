package dev.stampede.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ImmutableSortedSet;
import dev.stampede.value.codec.Codec;
import dev.stampede.value.copy.Snapshot;
import dev.stampede.value.copy.UnshareableException;
import java.awt.image.BufferedImage;
import java.io.InputStream;
import java.lang.ref.WeakReference;
import java.lang.reflect.Type;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import kotlin.Lazy;
import kotlin.LazyKt;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.core.ResolvableType;
import org.springframework.data.domain.ScrollPosition;
import org.springframework.data.domain.Window;

class SnapshotTest {
    static final class Book {
        @JsonIgnore
        long price;

        Object extra;

        Book(long price) {
            this.price = price;
        }
    }

    record Shelf(String name, List<Book> books) {}

    record Guarded(List<Book> books, Set<String> tags) {
        Guarded {
            books = new ArrayList<>(books);
            tags = Set.copyOf(tags);
        }
    }

    record Doubling(int cents, List<String> notes) {
        Doubling {
            cents *= 2;
        }
    }

    static final class Member {
        String name;
        Set<Member> friends = new HashSet<>();

        Member(String name) {
            this.name = name;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Member member && name.equals(member.name);
        }

        @Override
        public int hashCode() {
            return name.hashCode();
        }
    }

    /** What Kotlin makes of {@code val count by lazy { prices.size }}. */
    static final class Bill {
        final List<Integer> prices = new ArrayList<>(List.of(3));
        final Lazy<Integer> count = LazyKt.lazy(() -> prices.size());
    }

    static final class Row {
        long id;

        Row(long id) {
            this.id = id;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Row row && id == row.id;
        }

        @Override
        public int hashCode() {
            return 31;
        }
    }

    static final class Texts extends ArrayList<String> {
        Texts(List<String> texts) {
            super(texts);
        }
    }

    static final class Role {
        static final Role GUEST = new Role(new String[0], new byte[0]);
        static final Role ADMIN = new Role(view(view("read"), Optional.of(view(GUEST))), null);
        static final Role OPEN = new Role(view(new ArrayList<String>()), null);
        static final Role SIGNED = new Role(view(), new byte[] {1});

        final Object rights;
        final byte[] signature;

        Role(Object rights, byte[] signature) {
            this.rights = rights;
            this.signature = signature;
        }

        static List<Object> view(Object... elements) {
            return Collections.unmodifiableList(new ArrayList<>(List.of(elements)));
        }
    }

    static final class Unit {
        static final Unit METRE = new Unit(Collections.unmodifiableList(new ArrayList<>(List.of("m"))));
        static final Unit CUSTOM = new Unit(new ArrayList<>());

        final List<String> symbols;

        Unit(List<String> symbols) {
            this.symbols = symbols;
        }
    }

    @Test
    void neitherTheLeaderNorAWaiterChangesWhatOthersGet() throws Exception {
        Shelf loaded = new Shelf("a", new ArrayList<>(List.of(new Book(10))));
        Snapshot snapshot = Snapshot.take(loaded);

        loaded.books().clear();
        ((Shelf) snapshot.get()).books().get(0).price = 99;

        assertThat(((Shelf) snapshot.get()).books())
                .extracting(book -> book.price)
                .containsExactly(10L);
        assertThat(((Shelf) snapshot.get()).books())
                .extracting(book -> book.price)
                .containsExactly(10L);
    }

    @Test
    void immutableValuesAndPartsAreShared() throws Exception {
        Object immutable = Map.of("a", Optional.of(new Shelf("a", List.of())));
        Book book = new Book(1);
        book.extra = immutable;

        assertThat(Snapshot.take(immutable).get()).isSameAs(immutable);
        assertThat(Trips.LOCAL.of(book).extra).isSameAs(immutable);
    }

    @Test
    void anUnmodifiableViewIsCopiedForEachCaller() throws Exception {
        List<String> view = Collections.unmodifiableList(new ArrayList<>(List.of("a")));
        Snapshot snapshot = Snapshot.take(view);

        assertThat(snapshot.get()).isEqualTo(view).isNotSameAs(view).isNotSameAs(snapshot.get());
    }

    @Test
    void theJdksImmutableCollectionsAreSharedAlsoWhenTheyComeFromRedis() throws Exception {
        Codec codec = Trips.codec(Object.class);
        for (Object value : List.of(
                List.of(1, 2, 3),
                Stream.of("a", null).toList(),
                Set.of(1),
                Set.copyOf(List.of(1, 2, 3)),
                Map.of("a", Set.of(1)),
                Map.copyOf(Map.of("a", 1, "b", 2)))) {
            Snapshot decoded = codec.decode(codec.encode(Snapshot.take(value)));

            assertThat(Snapshot.take(value).get()).isSameAs(value);
            assertThat(decoded.get()).isEqualTo(value).isSameAs(decoded.get());
        }
    }

    @ParameterizedTest
    @EnumSource
    void aRecordMayCopyItsArguments(Trips trip) throws Exception {
        Guarded copy = trip.of(new Guarded(List.of(new Book(3)), Set.of("a", "b", "c")));

        assertThat(copy.books().get(0).price).isEqualTo(3);
        assertThat(copy.tags()).containsOnly("a", "b", "c");
    }

    @Test
    void aRecordThatChangesItsArgumentsIsRefused() {
        assertRefused(List.of(new Doubling(1, new ArrayList<>())), "a Doubling comes out different");
    }

    @ParameterizedTest
    @EnumSource
    void aCycleThroughARecordIsKept(Trips trip) throws Exception {
        Book book = new Book(1);
        Shelf shelf = new Shelf("a", List.of(book));
        book.extra = shelf;

        Shelf copy = trip.of(shelf);

        assertThat(copy.books().get(0).extra).isSameAs(copy).isNotSameAs(shelf);
    }

    @ParameterizedTest
    @EnumSource
    void setsInACycleFindTheirMutableElements(Trips trip) throws Exception {
        Member ann = new Member("ann");
        Member bob = new Member("bob");
        ann.friends.add(bob);
        bob.friends = Set.of(ann, bob);

        Member copy = trip.of(ann);

        assertThat(copy.friends.contains(bob)).isTrue();
        assertThat(copy.friends.iterator().next().friends)
                .matches(friends -> friends.contains(ann))
                .anySatisfy(friend -> assertThat(friend).isSameAs(copy));
    }

    @Test
    void aSetWhoseElementsHaveBecomeEqualIsRefused() {
        Member ann = new Member("ann");
        Set<Member> members = new HashSet<>(List.of(ann, new Member("bob")));
        ann.name = "bob";

        assertRefused(members, "hash code is not stable");
    }

    @ParameterizedTest
    @EnumSource
    void onlyAnImmutableConstantKeepsItsIdentity(Trips trip) throws Exception {
        assertThat(trip.of(Unit.METRE)).isSameAs(Unit.METRE);
        assertThat(trip.of(Unit.CUSTOM).symbols).isNotSameAs(Unit.CUSTOM.symbols);
    }

    @ParameterizedTest
    @EnumSource
    void aConstantThatNoCallerCanChangeKeepsItsIdentity(Trips trip) throws Exception {
        List<Object> hit = trip.of(new ArrayList<>(List.of(Role.ADMIN, Role.ADMIN.rights, Role.ADMIN)));

        assertThat(hit).containsExactly(Role.ADMIN, Role.ADMIN.rights, Role.ADMIN);
        assertThat(trip.of(Role.GUEST)).isSameAs(Role.GUEST);
        assertThat(trip.of(Role.OPEN)).isNotSameAs(Role.OPEN);
        assertThat(trip.of(Role.SIGNED).signature).isNotSameAs(Role.SIGNED.signature);
    }

    @Test
    void whatIsLiveOrHiddenIsRefusedWithItsPath() {
        for (Object live : List.of(
                Stream.of(1),
                InputStream.nullInputStream(),
                List.of().iterator(),
                new CompletableFuture<>(),
                Thread.currentThread(),
                new Random(),
                new WeakReference<>("a"),
                new IllegalStateException("secret"),
                Collections.newSetFromMap(new IdentityHashMap<>()))) {
            Book book = new Book(1);
            book.extra = live;
            assertRefused(
                    new Shelf("secret", List.of(book)),
                    "Shelf.books[].extra is a " + live.getClass().getName());
        }
    }

    @Test
    void anUnreadKotlinLazyBelongsToItsOwnCopy() throws Exception {
        Bill original = new Bill();
        Snapshot snapshot = Snapshot.take(original);
        Bill changed = (Bill) snapshot.get();
        changed.prices.add(4);

        assertThat(changed.count.getValue()).isEqualTo(2);
        assertThat(((Bill) snapshot.get()).count.getValue()).isEqualTo(1);
        assertThat(original.count.isInitialized()).isFalse();
    }

    @ParameterizedTest
    @EnumSource
    void aSetOfEntitiesWithOneHashCodeIsCopiedInOrder(Trips trip) throws Exception {
        Set<Row> rows = LongStream.range(0, 1000).mapToObj(Row::new).collect(Collectors.toSet());

        Set<Row> copy = trip.of(rows);

        assertThat(copy).isInstanceOf(HashSet.class).isEqualTo(rows);
        assertThat(List.copyOf(copy)).isEqualTo(List.copyOf(rows));
        assertThat(List.of(
                        copy.add(new Row(5)), copy.remove(new Row(5)), copy.contains(new Row(5)), copy.add(new Row(5))))
                .containsExactly(false, true, false, true);
    }

    @Test
    void sharingDoesNotRetainTheListBehindAView() {
        List<String> all = IntStream.range(0, 5000).mapToObj(n -> "row " + n).collect(Collectors.toList());
        Book book = new Book(1);
        book.extra = all.subList(0, 10);

        Snapshot snapshot = Snapshot.sharing(book);

        assertThat(((Book) snapshot.get()).extra).isEqualTo(book.extra).isExactlyInstanceOf(ArrayList.class);
        assertThat(Snapshot.sharing(List.of(all.subList(0, 10), new Random())).weight())
                .isGreaterThan(Runtime.getRuntime().maxMemory());
    }

    @Test
    void aCollectionThatCannotBeCopiedStillWeighsWhatItHolds() {
        List<String> texts = List.of("x".repeat(100_000));
        for (Object value : List.of(
                new Texts(texts),
                ImmutableSortedSet.copyOf(texts),
                ImmutableListMultimap.of(1, texts),
                Window.from(texts, ScrollPosition::offset))) {
            assertThat(Snapshot.sharing(value).weight()).isBetween(100_000L, 200_000L);
        }
    }

    @Test
    void imagesPatternsAndWideTextWeighWhatTheyRetain() throws Exception {
        assertThat(Snapshot.sharing(new BufferedImage(500, 500, BufferedImage.TYPE_INT_RGB))
                        .weight())
                .isBetween(1_000_000L, 1_100_000L);
        assertThat(Snapshot.take("茶".repeat(100_000)).weight()).isBetween(200_000L, 210_000L);
        // Each pair of brackets keeps a table of 256 bytes.
        assertThat(Snapshot.take(Pattern.compile("[ab]".repeat(100))).weight()).isGreaterThan(25_600);
    }

    @Test
    void aFailureDuringTheWalkIsRefused() {
        List<String> list = new ArrayList<>(List.of("secret"));
        List<String> view = list.subList(0, 1);
        list.clear();

        assertRefused(view, "ConcurrentModificationException");
    }

    @ParameterizedTest
    @EnumSource
    void aChainAtTheDepthLimitSurvives(Trips trip) throws Exception {
        assertThat(Stream.iterate(trip.of(chain(Snapshot.MAX_DEPTH)), Objects::nonNull, book -> (Book) book.extra))
                .hasSize(Snapshot.MAX_DEPTH);
    }

    @Test
    void aLongerChainIsRefused() {
        assertRefused(chain(Snapshot.MAX_DEPTH + 1), "more than 1000 objects deep");
        assertRefused(chain(100_000), "more than 1000 objects deep");
    }

    @Test
    void sharingTakesAnythingAndWeighsIt() {
        Object value = List.of(chain(100_000), Stream.of(1), Thread.currentThread(), ByteBuffer.allocate(1_000_000));
        Snapshot snapshot = Snapshot.sharing(value);

        assertThat(snapshot.get()).isSameAs(value);
        assertThat(snapshot.weight()).isBetween(3_400_000L, 3_500_000L); // a Book takes 24 bytes
    }

    @Test
    void weightFollowsTheSizeAndCountsARepeatedObjectOnce() throws Exception {
        String text = "x".repeat(100_000);
        List<Long> numbers = IntStream.range(0, 10_000).mapToObj(n -> 1000L + n).toList();

        assertThat(Snapshot.take(new byte[100_000]).weight()).isBetween(100_000L, 101_000L);
        assertThat(Snapshot.take(List.of(text, text, text)).weight()).isBetween(100_000L, 200_000L);
        assertThat(Snapshot.take(numbers).weight()).isBetween(200_000L, 400_000L);
    }

    @Test
    void declaredTypesThatAreOrHoldSomethingLiveDrawAnObjection() {
        assertThat(List.of(
                        void.class,
                        Stream.class,
                        InputStream[].class,
                        Iterator.class,
                        generic(List.class, Future.class),
                        generic(Optional.class, InputStream.class)))
                .allSatisfy(type -> assertThat(Snapshot.objection(type)).isNotNull());
        assertThat(List.of(
                        Object.class,
                        int.class,
                        Shelf.class,
                        generic(Iterable.class, Book.class),
                        generic(Class.class, InputStream.class),
                        generic(Supplier.class, InputStream.class)))
                .allSatisfy(type -> assertThat(Snapshot.objection(type)).isNull());
    }

    private static Type generic(Class<?> raw, Class<?> argument) {
        return ResolvableType.forClassWithGenerics(raw, argument).getType();
    }

    private static Book chain(int length) {
        Book head = null;
        for (int i = 0; i < length; i++) {
            Book book = new Book(i);
            book.extra = head;
            head = book;
        }
        return head;
    }

    private static void assertRefused(Object value, String message) {
        assertThatThrownBy(() -> Snapshot.take(value))
                .isInstanceOf(UnshareableException.class)
                .hasMessageContaining(message)
                .hasMessageNotContaining("secret");
    }
}
