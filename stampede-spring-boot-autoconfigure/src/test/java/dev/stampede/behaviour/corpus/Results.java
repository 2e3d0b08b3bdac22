package dev.stampede.behaviour.corpus;

import com.google.common.collect.ContiguousSet;
import com.google.common.collect.ImmutableBiMap;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.ImmutableSetMultimap;
import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.ImmutableSortedMultiset;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.ImmutableTable;
import com.google.common.collect.Range;
import com.google.protobuf.ByteString;
import com.google.protobuf.BytesValue;
import com.google.protobuf.DescriptorProtos.FieldDescriptorProto;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.DescriptorProtos.MessageOptions;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.Struct;
import com.google.protobuf.Value;
import java.math.BigDecimal;
import java.net.URI;
import java.nio.ByteBuffer;
import java.security.KeyFactory;
import java.security.KeyPairGenerator;
import java.security.PublicKey;
import java.security.spec.X509EncodedKeySpec;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Currency;
import java.util.Date;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.GregorianCalendar;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Hashtable;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.PriorityQueue;
import java.util.Properties;
import java.util.Set;
import java.util.Stack;
import java.util.TreeMap;
import java.util.UUID;
import java.util.Vector;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import javax.xml.datatype.DatatypeFactory;
import javax.xml.namespace.QName;
import kotlin.Lazy;
import kotlin.LazyKt;
import kotlin.collections.MapsKt;
import org.javamoney.moneta.FastMoney;
import org.javamoney.moneta.Money;
import org.joda.time.DateTime;
import org.joda.time.DateTimeZone;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.data.domain.PageImpl;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.ScrollPosition;
import org.springframework.data.domain.SliceImpl;
import org.springframework.data.domain.Sort;
import org.springframework.data.domain.Window;
import org.springframework.data.geo.Point;
import org.springframework.data.projection.SpelAwareProxyProjectionFactory;
import org.springframework.data.util.Pair;
import org.springframework.data.web.PagedModel;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.security.core.userdetails.User;
import org.springframework.util.LinkedCaseInsensitiveMap;
import org.springframework.util.LinkedMultiValueMap;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** What the methods of ordinary Spring applications return. */
@SuppressWarnings({"JavaUtilDate", "JdkObsolete"})
final class Results {

    /**
     * One kind of result.
     *
     * @param content gives something with an {@code equals} that compares all of a result
     * @param change spoils a result, if it can be changed at all
     */
    record Sample<T>(String name, Callable<T> make, Function<T, ?> content, Consumer<T> change) {
        @Override
        public String toString() {
            return name;
        }
    }

    enum Status {
        OPEN,
        PAID {}
    }

    record Product(long id, String name, BigDecimal price, Status status) {}

    record Basket(List<Product> products, Map<String, Integer> counts) {}

    record Checked(Set<String> tags) {
        Checked {
            tags = Set.copyOf(tags);
        }
    }

    record Reply<T>(int code, T data) {}

    sealed interface Payment {}

    record Card(String last4) implements Payment {}

    interface Discount {
        Discount NONE = new NoDiscount();
    }

    static final class NoDiscount implements Discount {}

    interface Summary {
        String getName();
    }

    interface Labelled {
        @org.springframework.beans.factory.annotation.Value("#{target.name}")
        String getLabel();
    }

    static class Audited {
        Instant created = Instant.EPOCH;
    }

    static class Customer extends Audited {
        String name = "Ada";
        List<String> phones = new ArrayList<>(List.of("1"));

        @Override
        public String toString() {
            return created + name + phones;
        }
    }

    static class Category {
        final List<Category> children = new ArrayList<>();
        Category parent;

        Category withChild() {
            Category child = new Category();
            child.parent = this;
            children.add(child);
            return this;
        }
    }

    /** What Kotlin makes of {@code val total by lazy { prices.sum() }}. */
    static class Bill {
        final List<Integer> prices = new ArrayList<>(List.of(1, 2));
        final Lazy<Integer> total =
                LazyKt.lazy(() -> prices.stream().mapToInt(price -> price).sum());
    }

    static final class Hashed {
        final int id;
        final int hash;

        Hashed(int id) {
            this.id = id;
            this.hash = Objects.hash(id, Status.OPEN);
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Hashed that && id == that.id;
        }

        @Override
        public int hashCode() {
            return hash;
        }
    }

    static class Ranking extends TreeMap<String, Integer> {}

    static class Recent extends LinkedHashMap<String, Integer> {
        @Override
        protected boolean removeEldestEntry(Map.Entry<String, Integer> eldest) {
            return size() > 10;
        }
    }

    static class Attributes extends LinkedHashMap<String, Object> {}

    static class Score extends AbstractMap.SimpleEntry<String, Integer> {
        Score() {
            super("a", 1);
        }
    }

    static class FinalScore extends AbstractMap.SimpleImmutableEntry<String, Integer> {
        FinalScore() {
            super("a", 1);
        }
    }

    private static final Object UNKNOWN = new Object() {};
    private static final Instant NOON = Instant.parse("2030-01-02T12:00:00.123456789Z");
    private static final Product TEA = new Product(1, "té 茶", new BigDecimal("1.10"), Status.PAID);
    private static final String JSON = "{\"a\":[1,2.5,null],\"b\":{\"c\":true}}";

    private final List<Sample<?>> samples = new ArrayList<>();

    static List<Sample<?>> all() throws Exception {
        Results results = new Results();
        results.scalars();
        results.collections();
        results.ownClasses();
        results.spring();
        results.libraries();
        return results.samples;
    }

    /** The results that are cached in the JVM that loaded them, and not shared through Redis. */
    static List<Sample<?>> local() throws Exception {
        Results results = new Results();
        results.fixed("bean that stores its hash code", () -> new Hashed(1));
        results.fixed("primitive classes", () -> List.of(int.class, void.class));
        for (String algorithm : List.of("RSA", "EC")) {
            PublicKey key =
                    KeyPairGenerator.getInstance(algorithm).generateKeyPair().getPublic();
            results.fixed(
                    algorithm + " public key",
                    () -> KeyFactory.getInstance(algorithm).generatePublic(new X509EncodedKeySpec(key.getEncoded())));
        }
        results.fixed("OptionalInt", () -> OptionalInt.of(5));
        results.fixed("OptionalLong", () -> OptionalLong.of(5));
        results.fixed("OptionalDouble", () -> OptionalDouble.of(0.5));
        results.add(
                "Pattern",
                () -> Pattern.compile("a+", Pattern.DOTALL),
                pattern -> pattern + " " + pattern.flags(),
                pattern -> {});
        results.fixed("sentinel of an interface", () -> Discount.NONE);
        results.fixed("sentinel of an outer class", () -> UNKNOWN);
        FieldDescriptor extension = numberExtension();
        results.fixed(
                "protobuf with an extension",
                () -> MessageOptions.newBuilder().setField(extension, 42).build());
        return results.samples;
    }

    /** The results that are not cached: each caller runs the method. */
    static List<Sample<?>> uncached() {
        Results results = new Results();
        results.fixed("ByteBuffer", () -> ByteBuffer.wrap(new byte[] {1, 2, 3}, 1, 2));
        results.fixed("Calendar", () -> GregorianCalendar.from(NOON.atZone(ZoneId.of("UTC"))));
        results.fixed("IntSummaryStatistics", () -> IntStream.of(1, 5).summaryStatistics());
        results.fixed("LongSummaryStatistics", () -> LongStream.of(1, 5).summaryStatistics());
        results.fixed("DoubleSummaryStatistics", () -> DoubleStream.of(1, 5).summaryStatistics());
        results.fixed(
                "XMLGregorianCalendar",
                () -> DatatypeFactory.newDefaultInstance().newXMLGregorianCalendar("2030-01-02T12:00:00.10+02:00"));
        results.fixed("subclass of a sorted map", Ranking::new);
        results.fixed("map with a bound", Recent::new);
        results.fixed("subclass of a map", Attributes::new);
        results.fixed("subclass of a map entry", Score::new);
        results.fixed("subclass of an immutable map entry", FinalScore::new);
        results.fixed("synchronized view", () -> Collections.synchronizedList(new ArrayList<>()));
        results.fixed("navigable view", () -> Collections.unmodifiableNavigableMap(new TreeMap<>()));
        results.fixed("Kotlin's buildMap with objects as keys", () -> {
            Map<Product, Integer> counts = MapsKt.createMapBuilder();
            counts.put(TEA, 1);
            return MapsKt.build(counts);
        });
        results.fixed("Vector", Vector::new);
        results.fixed("Hashtable", Hashtable::new);
        results.fixed("CopyOnWriteArraySet", CopyOnWriteArraySet::new);
        results.fixed("AtomicReference", AtomicReference::new);
        results.fixed("Stack", Stack::new);
        results.fixed("PriorityQueue", PriorityQueue::new);
        results.fixed("ConcurrentLinkedQueue", ConcurrentLinkedQueue::new);
        results.fixed("ConcurrentSkipListMap", ConcurrentSkipListMap::new);
        results.fixed("IdentityHashMap", IdentityHashMap::new);
        results.fixed("ContiguousSet", () -> ContiguousSet.closed(1, 5));
        results.fixed("ImmutableSortedSet", () -> ImmutableSortedSet.of("a", "b"));
        results.fixed("ImmutableSortedMap", () -> ImmutableSortedMap.of("b", 1, "a", 2));
        results.fixed("ImmutableMultiset", () -> ImmutableMultiset.of("a", "a", "b"));
        results.fixed(
                "ImmutableMultiset with a large count",
                () -> ImmutableMultiset.builder().addCopies("a", 20_000_000).build());
        results.fixed("ImmutableSortedMultiset", () -> ImmutableSortedMultiset.of("a", "a", "b"));
        results.fixed(
                "ImmutableSetMultimap with orderValuesBy",
                () -> ImmutableSetMultimap.<String, String>builder()
                        .orderValuesBy(String.CASE_INSENSITIVE_ORDER)
                        .putAll("k", "b", "A", "c")
                        .build());
        results.fixed("ImmutableListMultimap", () -> ImmutableListMultimap.of("a", 1, "a", 2));
        results.fixed(
                "keyset Window",
                () -> Window.from(List.of(TEA), index -> ScrollPosition.forward(Map.of("id", index)), true));
        results.fixed(
                "projection with @Value",
                () -> new SpelAwareProxyProjectionFactory().createProjection(Labelled.class, TEA));
        results.fixed("QName", () -> new QName("urn:shop", "order", "s"));
        return results.samples;
    }

    private static FieldDescriptor numberExtension() throws Exception {
        FileDescriptor extended = MessageOptions.getDescriptor().getFile();
        FileDescriptorProto file = FileDescriptorProto.newBuilder()
                .setName("shop.proto")
                .addDependency(extended.getName())
                .addExtension(FieldDescriptorProto.newBuilder()
                        .setName("answer")
                        .setNumber(50_000)
                        .setType(FieldDescriptorProto.Type.TYPE_INT32)
                        .setExtendee(".google.protobuf.MessageOptions"))
                .build();
        return FileDescriptor.buildFrom(file, new FileDescriptor[] {extended}).findExtensionByName("answer");
    }

    private void scalars() throws Exception {
        fixed("String", () -> "naïve 😀");
        fixed("Long", () -> 5L);
        fixed("Boolean", () -> true);
        fixed("Double", () -> 0.1);
        fixed("BigDecimal", () -> new BigDecimal("12345678901234567890.50"));
        fixed("UUID", () -> new UUID(1, 2));
        fixed("enum", () -> Status.PAID);
        fixed("Instant", () -> NOON);
        fixed("LocalDate", () -> LocalDate.of(2030, 1, 2));
        fixed("OffsetDateTime", () -> NOON.atOffset(ZoneOffset.ofHours(2)));
        fixed("ZonedDateTime", () -> NOON.atZone(ZoneId.of("Asia/Tokyo")));
        fixed("Duration", () -> Duration.ofMillis(-1500));
        fixed("Locale", () -> Locale.CANADA_FRENCH);
        fixed("Currency", () -> Currency.getInstance("EUR"));
        fixed("URI", () -> URI.create("urn:shop:1"));
        fixed("classes", () -> List.of(long[].class, Product.class));
        mutable("Date", () -> Date.from(NOON), date -> date.setTime(0));
        mutable("Timestamp", () -> Timestamp.from(NOON), time -> time.setNanos(0));
        add("byte[]", () -> new byte[] {1, 2}, Arrays::toString, bytes -> bytes[0]++);
        add("float[]", () -> new float[] {0.5f, -1}, Arrays::toString, floats -> floats[0]++);
    }

    private void collections() {
        fixed("List.of", () -> List.of(TEA));
        fixed("Stream.toList", () -> Stream.of(TEA, null).toList());
        fixed("Set.of", () -> Set.of("a", "b", "c"));
        fixed("Map.of", () -> Map.of(1L, TEA, 2L, TEA));
        fixed("Optional", () -> Optional.of(TEA));
        fixed("unmodifiableList", () -> Collections.unmodifiableList(new ArrayList<>(List.of(TEA))));
        mutable("ArrayList", () -> new ArrayList<>(List.of(TEA)), List::clear);
        mutable("subList", () -> new ArrayList<>(List.of(1, 2, 3)).subList(1, 2), List::clear);
        mutable("HashSet", () -> new HashSet<>(List.of(TEA)), Set::clear);
        mutable("EnumSet", () -> EnumSet.of(Status.OPEN), Set::clear);
        mutable("EnumMap", () -> new EnumMap<>(Map.of(Status.PAID, 1L)), Map::clear);
        mutable("TreeMap", () -> new TreeMap<>(Map.of(LocalDate.EPOCH, BigDecimal.TEN)), Map::clear);
        mutable("ConcurrentHashMap", () -> new ConcurrentHashMap<>(Map.of("a", 1)), Map::clear);
        mutable(
                "groupingBy",
                () -> Stream.of(TEA).collect(Collectors.groupingBy(Product::status)),
                map -> map.get(Status.PAID).clear());
        add(
                "partitioningBy",
                () -> Stream.of(1, 2).collect(Collectors.partitioningBy(n -> n > 1)),
                Object::toString,
                map -> map.get(true).clear());
        add(
                "rows of Object[]",
                () -> List.<Object[]>of(new Object[] {1L, "a", null}),
                rows -> Arrays.toString(rows.get(0)),
                rows -> rows.get(0)[0] = 2);
        mutable(
                "Properties",
                () -> {
                    Properties properties = new Properties();
                    properties.setProperty("a", "b");
                    return properties;
                },
                Map::clear);
    }

    private void ownClasses() {
        fixed("record", () -> TEA);
        fixed("record with a defensive copy", () -> new Checked(Set.of("a", "b", "c")));
        fixed("generic envelope", () -> new Reply<>(200, List.of(TEA)));
        fixed("sealed interface", () -> List.<Payment>of(new Card("1234")));
        mutable(
                "record with collections",
                () -> new Basket(new ArrayList<>(List.of(TEA)), new HashMap<>(Map.of("a", 1))),
                basket -> basket.counts.clear());
        add("bean with a superclass", Customer::new, Object::toString, customer -> customer.phones.clear());
        add(
                "tree with parents",
                () -> new Category().withChild(),
                root -> root.children.get(0).parent == root,
                root -> root.children.clear());
        add(
                "Kotlin lazy, read",
                () -> {
                    Bill bill = new Bill();
                    bill.total.getValue();
                    return bill;
                },
                bill -> bill.prices + " " + bill.total.getValue(),
                bill -> bill.prices.clear());
    }

    private void spring() {
        PageRequest request = PageRequest.of(1, 1, Sort.by("name").descending());
        fixed("Page", () -> new PageImpl<>(List.of(TEA), request, 9));
        fixed("Slice", () -> new SliceImpl<>(List.of(TEA), request, true));
        fixed("PagedModel", () -> new PagedModel<>(new PageImpl<>(List.of(TEA), request, 9)));
        fixed("content and position", () -> Pair.of(List.of(TEA), ScrollPosition.forward(Map.of("id", 1))));
        fixed("Pair", () -> Pair.of("a", TEA));
        fixed("Point", () -> new Point(1, 2));
        fixed("MediaType", () -> MediaType.parseMediaType("text/csv;charset=UTF-8"));
        fixed("ResponseEntity", () -> ResponseEntity.ok().eTag("\"1\"").body(TEA));
        fixed("authorities", () -> AuthorityUtils.createAuthorityList("ROLE_A"));
        add(
                "ResponseEntity of a Resource",
                () -> ResponseEntity.ok(new ByteArrayResource(new byte[] {1})),
                response -> response.getBody().getByteArray()[0],
                response -> response.getBody().getByteArray()[0]++);
        add(
                "UserDetails",
                () -> (User)
                        User.withUsername("ada").password("x").roles("A", "B").build(),
                user -> user + user.getPassword(),
                User::eraseCredentials);
        add(
                "projection",
                () -> new SpelAwareProxyProjectionFactory().createProjection(Summary.class, Map.of("name", "a")),
                Summary::getName,
                summary -> {});
        mutable(
                "ProblemDetail",
                () -> ProblemDetail.forStatusAndDetail(HttpStatus.GONE, "sold"),
                problem -> problem.setDetail(""));
        mutable(
                "MultiValueMap",
                () -> new LinkedMultiValueMap<>(Map.of("a", new ArrayList<>(List.of(1)))),
                map -> map.add("a", 2));
        mutable(
                "HttpHeaders",
                () -> {
                    HttpHeaders headers = new HttpHeaders();
                    headers.add("X-Shop", "a");
                    return headers;
                },
                HttpHeaders::clear);
        mutable(
                "JdbcTemplate's row",
                () -> {
                    Map<String, Object> row = new LinkedCaseInsensitiveMap<>();
                    row.put("AT", Timestamp.from(NOON));
                    return row;
                },
                row -> row.remove("at"));
    }

    private void libraries() {
        mutable("JsonNode", () -> (ObjectNode) JsonMapper.shared().readTree(JSON), ObjectNode::removeAll);
        mutable("parsed JSON", () -> (Map<?, ?>) JsonMapper.shared().readValue(JSON, Object.class), Map::clear);
        fixed("Kotlin Pair", () -> new kotlin.Pair<>("a", TEA));
        fixed(
                "protobuf with a map",
                () -> Struct.newBuilder()
                        .putFields("a", Value.newBuilder().setNumberValue(1).build())
                        .build());
        fixed("protobuf with bytes", () -> BytesValue.of(ByteString.copyFrom(new byte[] {-1, 0})));
        fixed(
                "protobuf Timestamp",
                () -> com.google.protobuf.Timestamp.newBuilder().setSeconds(5).build());
        fixed("ImmutableList", () -> ImmutableList.of(TEA, TEA));
        fixed("ImmutableSet", () -> ImmutableSet.of(Status.PAID, TEA, "a"));
        fixed("ImmutableBiMap", () -> ImmutableBiMap.of("b", 1, "a", 2));
        fixed(
                "ImmutableTable",
                () -> ImmutableTable.builder()
                        .put(TEA, "x", 1)
                        .put("b", Status.OPEN, 2)
                        .build());
        fixed("Range", () -> Range.atLeast(1));
        mutable(
                "ImmutableMap of lists",
                () -> ImmutableMap.of("a", new ArrayList<>(List.of(1))),
                map -> map.get("a").clear());
        fixed("Joda DateTime", () -> new DateTime(5, DateTimeZone.forID("Europe/Paris")));
        fixed("Joda LocalDate", () -> new org.joda.time.LocalDate(2030, 1, 2));
        fixed("Joda Period", () -> org.joda.time.Period.days(3));
        fixed("Money", () -> Money.of(new BigDecimal("1.10"), "EUR"));
        fixed("FastMoney", () -> FastMoney.of(5, "USD"));
    }

    private void fixed(String name, Callable<?> make) {
        mutable(name, make, value -> {});
    }

    private <T> void mutable(String name, Callable<T> make, Consumer<T> change) {
        add(name, make, value -> value, change);
    }

    private <T> void add(String name, Callable<T> make, Function<T, ?> content, Consumer<T> change) {
        samples.add(new Sample<>(name, make, content, change));
    }
}
