package dev.stampede.behaviour.values;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.stampede.Coalesced;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import dev.stampede.testing.TwoInstances;
import dev.stampede.testing.UsesRedis;
import dev.stampede.testing.Warnings;
import java.lang.ref.WeakReference;
import java.math.BigDecimal;
import java.sql.Timestamp;
import java.time.DayOfWeek;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.PageImpl;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.Pageable;
import org.springframework.data.domain.Sort;
import org.springframework.http.ResponseEntity;
import org.springframework.util.unit.DataSize;
import reactor.core.publisher.Mono;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** What callers get on the instance that loaded a value, A, and on one that reads it from Redis, B. */
@UsesRedis
class ValuesTest {

    private static final AtomicInteger LOADS = new AtomicInteger();

    private static volatile WeakReference<?> allRows;

    sealed interface Cover {}

    record Paper(int grams) implements Cover {}

    record Order(ArrayList<String> lines) {}

    /** It has no default constructor. */
    static final class Book {
        final Cover cover;
        int price;

        @JsonIgnore
        String supplier = "hidden";

        Book sequel;
        Book prequel;

        Book(int price) {
            this.price = price;
            cover = new Paper(price);
        }
    }

    static final class Login {
        final String user = String.valueOf("ada");
        transient String password;
        transient List<String> events = new ArrayList<>();
    }

    /** Its list makes it mutable, so its constructor runs for each copy. */
    record Offer(int validUntil, List<String> terms) {
        static volatile int now;

        Offer {
            if (validUntil < now) {
                throw new IllegalArgumentException("expired");
            }
        }
    }

    static class Source {
        @Coalesced
        public Offer offer() {
            return load(() -> new Offer(Offer.now, new ArrayList<>()));
        }

        @Coalesced
        public Mono<Offer> offerLater() {
            return Mono.fromSupplier(this::offer);
        }

        @Coalesced(copy = false)
        public Object uncopied(int id) {
            List<String> rows =
                    IntStream.range(0, 5000).mapToObj(n -> "row " + n).collect(Collectors.toList());
            if (id == 1) {
                rows.subList(10, 5000).clear();
            }
            allRows = new WeakReference<>(rows);
            return load(() -> id == 1 ? rows : rows.subList(0, 10));
        }

        @Coalesced
        public Login login(String password) {
            Login login = new Login();
            login.password = password;
            return load(() -> login);
        }

        @Coalesced(key = "#id")
        public Object any(String id, Supplier<?> value) {
            return load(value);
        }

        @Coalesced(name = "books", key = "'all'")
        public List<Book> books(CompletableFuture<?> gate) {
            gate.join();
            return load(() -> new ArrayList<>(List.of(new Book(10))));
        }

        @Coalesced
        public Map<Long, List<Book>> byAuthor() {
            return load(() -> Map.of(7L, List.of(new Book(10), new Book(20))));
        }

        @Coalesced
        public Page<Book> page(Pageable request) {
            return load(() -> new PageImpl<>(List.of(new Book(request.getPageNumber())), request, 42));
        }

        @Coalesced
        public ResponseEntity<Order> response() {
            return load(
                    () -> ResponseEntity.accepted().header("X-Shop", "a", "b").body(order()));
        }

        @Coalesced
        public JsonNode json() {
            return load(ValuesTest::tree);
        }

        @Coalesced
        public Optional<String> optional(String content) {
            return load(() -> Optional.ofNullable(content));
        }

        @Coalesced
        public Map<String, Integer> comparator() {
            return load(() -> sorted(Comparator.comparing(String::length)));
        }

        @Coalesced
        public String large() {
            return load(() -> "x".repeat(100_000));
        }

        @Coalesced
        public Object untrusted() {
            return load(() -> DataSize.ofBytes(5));
        }

        @Coalesced(name = "huge")
        public String huge() {
            return load(() -> "x".repeat(20_000));
        }

        @Coalesced
        public Book deep() {
            Book first = new Book(0);
            Book last = first;
            for (int i = 1; i < 5000; i++) {
                last.sequel = new Book(i);
                last = last.sequel;
            }
            return load(() -> first);
        }

        private static <T> T load(Supplier<T> value) {
            LOADS.incrementAndGet();
            return value.get();
        }
    }

    @AutoClose
    private static TwoInstances instances;

    private static App a;
    private static App b;

    @AutoClose
    private final Warnings warnings = new Warnings();

    @BeforeAll
    static void start() {
        instances = TwoInstances.onRedis(App.with(Source.class)
                .properties("stampede.defaults.ttl=1h", "stampede.caches.huge.max-memory=10KB")
                .properties("stampede.redis.timeout=20s", "stampede.redis.max-value-size=64KB"));
        a = instances.a();
        b = instances.b();
    }

    @BeforeEach
    void reset() {
        LOADS.set(0);
    }

    @Test
    void noCallerCanChangeWhatAnotherGets() {
        CompletableFuture<Void> gate = new CompletableFuture<>();
        List<CompletableFuture<Integer>> herd = Calls.herd(8, number -> {
            List<Book> books = a.bean(Source.class).books(gate);
            int price = books.get(0).price++;
            books.clear();
            return price;
        });
        a.awaitWaiters("books", 7);
        gate.complete(null);

        assertThat(Calls.results(herd)).containsOnly(10);
        assertThat(loadedOnce(source -> source.books(gate)))
                .allSatisfy(books ->
                        assertThat(books).extracting(book -> book.price).containsExactly(10));
    }

    @Test
    void eachCallerHasItsOwnListInARecord() {
        assertThat(loadedOnce(source -> ((Order) source.any("order", ValuesTest::order)).lines.remove(0)))
                .containsOnly("tea");
    }

    @Test
    void collectionsKeepTheirContentAndOrder() {
        List<Supplier<?>> values = List.of(
                () -> Stream.of("a", null).toList(),
                List::of,
                () -> new ArrayList<>(List.of(1, 2, 3)).subList(1, 3),
                () -> new EnumMap<>(Map.of(DayOfWeek.FRIDAY, 5, DayOfWeek.MONDAY, 1)),
                () -> sorted(Comparator.reverseOrder()));
        for (Supplier<?> value : values) {
            assertThat(loadedOnce(source -> source.any("collection" + values.indexOf(value), value)))
                    .allSatisfy(got -> assertThat(got)
                            .isEqualTo(value.get())
                            .hasToString(value.get().toString()));
            reset();
        }
        assertThat(loadedOnce(Source::byAuthor))
                .allSatisfy(map ->
                        assertThat(map.get(7L)).extracting(book -> book.price).containsExactly(10, 20));
    }

    @Test
    void untypedValuesKeepTheirTypes() {
        Map<String, Object> row = Map.of(
                "id",
                5L,
                "price",
                new BigDecimal("1.10"),
                "at",
                Timestamp.valueOf("2030-01-02 03:04:05.123456789"),
                "due",
                ZonedDateTime.parse("2030-01-01T00:00+01:00[Europe/Paris]"));
        assertThat(loadedOnce(source -> source.any("row", () -> row))).allMatch(row::equals);
    }

    @Test
    void beansKeepIgnoredFieldsSubtypesAndCycles() {
        Supplier<Book> pair = () -> {
            Book first = new Book(1);
            first.supplier = "secret";
            first.sequel = new Book(2);
            first.sequel.prequel = first;
            return first;
        };
        assertThat(loadedOnce(source -> (Book) source.any("pair", pair))).allSatisfy(book -> {
            assertThat(book.supplier).isEqualTo("secret");
            assertThat(book.sequel.cover).isEqualTo(new Paper(2));
            assertThat(book.sequel.prequel).isSameAs(book);
        });
    }

    @Test
    void pagesKeepTheirContentTotalAndSort() {
        for (Pageable request : List.of(PageRequest.of(0, 1), PageRequest.of(1, 1, Sort.Direction.DESC, "price"))) {
            assertThat(loadedOnce(source -> source.page(request))).allSatisfy(page -> {
                assertThat(page.getContent()).extracting(book -> book.price).containsExactly(request.getPageNumber());
                assertThat(page.getTotalElements()).isEqualTo(42);
                assertThat(page.getPageable()).isEqualTo(request);
            });
            reset();
        }
    }

    @Test
    void aResponseEntityKeepsItsStatusHeadersAndBody() {
        assertThat(loadedOnce(Source::response)).allSatisfy(response -> {
            assertThat(response.getStatusCode().value()).isEqualTo(202);
            assertThat(response.getHeaders().get("x-shop")).containsExactly("a", "b");
            assertThat(response.getBody()).isEqualTo(order());
        });
    }

    @Test
    void eachCallerHasItsOwnJsonTree() {
        assertThat(loadedOnce(source -> {
                    JsonNode node = source.json();
                    JsonNode copy = node.deepCopy();
                    ((ObjectNode) node).removeAll();
                    return copy;
                }))
                .allMatch(tree()::equals);
    }

    @Test
    void emptyResultsAreStoredInTheirOwnShape() {
        assertThat(loadedOnce(source -> source.any("null", () -> null))).containsOnlyNulls();
        reset();
        assertThat(loadedOnce(source -> source.optional(null))).containsOnly(Optional.empty());
        reset();
        assertThat(loadedOnce(source -> source.optional("x"))).containsOnly(Optional.of("x"));
    }

    @Test
    void whatCannotCrossRedisStaysLocalWithOneWarning() {
        assertLocalOnly("comparator", source -> source.comparator().keySet().toString(), "[b, aa]");
        assertLocalOnly("large", source -> source.large().length(), 100_000);
        assertLocalOnly("untrusted", Source::untrusted, DataSize.ofBytes(5));
        assertThat(warnings.about("Source.large()")).allMatch(text -> text.contains("max-value-size"));
        assertThat(warnings.about("Source.untrusted()")).allMatch(text -> text.contains("trusted-packages"));
    }

    @Test
    void theContentOfATransientFieldKeepsItsValueOutOfRedis() {
        assertLocalOnly("login", source -> source.login("secret").password, "secret");
        assertThat(warnings.about("Source.login("))
                .allMatch(text -> text.contains("Login.password is transient") && !text.contains("secret"));
    }

    @Test
    void aValueWhoseTransientFieldsAreEmptyCrossesRedis() {
        assertThat(loadedOnce(source -> source.login(null).events)).containsOnly(List.of());
    }

    @Test
    @SuppressWarnings("NonAtomicVolatileUpdate") // Only this thread writes the time.
    void aRecordWhoseConstructorNoLongerAcceptsItIsLoadedAgain() {
        for (Function<Source, Offer> call : List.<Function<Source, Offer>>of(
                Source::offer, source -> source.offerLater().block())) {
            reset();
            loadedOnce(call);
            Offer.now++;

            for (App app : List.of(a, a, a, b, b, b)) {
                assertThat(call.apply(app.bean(Source.class)).validUntil).isEqualTo(Offer.now);
                app.awaitIdle();
            }
            int loads = LOADS.get();
            assertThat(List.of(a, b)).allMatch(app -> call.apply(app.bean(Source.class)).validUntil == Offer.now);
            assertThat(LOADS).hasValue(loads);
        }
    }

    @Test
    void withoutCopyAFewRowsDoNotRetainTheLargeListThatTheyCameFrom() {
        for (int id : List.of(1, 2)) {
            Object rows = a.bean(Source.class).uncopied(id);

            assertThat(a.bean(Source.class).uncopied(id)).isSameAs(rows);
            App.eventually(() -> {
                System.gc();
                assertThat(allRows.get() == null).as("the list is gone").isTrue();
            });
        }
    }

    @Test
    void whatIsTooLargeOrDeepIsNotStoredAndWarnsOnce() {
        Source source = a.bean(Source.class);
        for (int call = 0; call < 3; call++) {
            assertThat(source.huge()).hasSize(20_000);
            assertThat(source.deep().sequel.price).isEqualTo(1);
        }
        assertThat(LOADS).hasValue(6);
        assertThat(warnings.about("Source.huge()")).singleElement().asString().contains("max-memory");
        assertThat(warnings.about("Source.deep()")).hasSize(1);
    }

    /** Returns what a call gives on each instance, twice, having checked that it loaded once. */
    private static <T> List<T> loadedOnce(Function<Source, T> call) {
        List<T> results = new ArrayList<>();
        for (App app : List.of(a, a, b, b)) {
            results.add(call.apply(app.bean(Source.class)));
            app.awaitIdle();
        }
        assertThat(LOADS).as("loads").hasValue(1);
        return results;
    }

    private void assertLocalOnly(String method, Function<Source, ?> call, Object expected) {
        reset();
        for (int i = 0; i < 3; i++) {
            assertThat(call.apply(a.bean(Source.class))).isEqualTo(expected);
        }
        a.awaitIdle();
        assertThat(LOADS).hasValue(1);
        assertThat(warnings.about("Source." + method + "(")).hasSize(1);
        assertThat(call.apply(b.bean(Source.class))).isEqualTo(expected);
        assertThat(LOADS).hasValue(2);
    }

    private static Order order() {
        return new Order(new ArrayList<>(List.of("tea")));
    }

    private static JsonNode tree() {
        return JsonMapper.shared().readTree("{\"id\": 5, \"tags\": [\"a\", null, 1.5]}");
    }

    private static Map<String, Integer> sorted(Comparator<String> order) {
        Map<String, Integer> map = new TreeMap<>(order);
        map.putAll(Map.of("aa", 1, "b", 2));
        return map;
    }
}
