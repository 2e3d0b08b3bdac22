package dev.stampede.behaviour.corpus;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Range;
import com.google.protobuf.StringValue;
import com.google.protobuf.Struct;
import com.google.protobuf.Value;
import java.math.BigDecimal;
import java.net.URI;
import java.nio.ByteBuffer;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Calendar;
import java.util.Comparator;
import java.util.Date;
import java.util.EnumSet;
import java.util.GregorianCalendar;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SimpleTimeZone;
import java.util.UUID;
import java.util.function.IntFunction;
import javax.xml.datatype.DatatypeFactory;
import javax.xml.namespace.QName;
import kotlin.collections.CollectionsKt;
import org.javamoney.moneta.Money;
import org.joda.time.DateTime;
import org.joda.time.DateTimeZone;
import org.springframework.data.domain.Example;
import org.springframework.data.domain.Limit;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.ScrollPosition;
import org.springframework.data.domain.Sort;
import org.springframework.data.domain.Window;
import org.springframework.data.geo.Point;
import org.springframework.data.projection.SpelAwareProxyProjectionFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.core.userdetails.User;
import org.springframework.util.LinkedMultiValueMap;
import tools.jackson.databind.json.JsonMapper;

/** What the methods of ordinary Spring applications are called with. */
@SuppressWarnings("JavaUtilDate")
final class Arguments {

    /** One kind of argument. Each number gives other content, and each call a new object. */
    record Sample(String name, IntFunction<Object> make) {
        @Override
        public String toString() {
            return name;
        }
    }

    record Query(String text, Optional<Integer> limit, Set<DayOfWeek> days) {}

    record ByLength(int sign) implements Comparator<String> {
        @Override
        public int compare(String one, String other) {
            return sign * Integer.compare(one.length(), other.length());
        }
    }

    static class Filter {
        final List<Long> ids = new ArrayList<>();

        Filter(long id) {
            ids.add(id);
        }
    }

    static class Limited extends ArrayList<String> {
        final int limit;

        Limited(int limit) {
            this.limit = limit;
        }
    }

    static final class Topic {
        final int hashtagId;
        final DayOfWeek day = DayOfWeek.MONDAY;

        Topic(int hashtagId) {
            this.hashtagId = hashtagId;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Topic topic && hashtagId == topic.hashtagId && day == topic.day;
        }

        @Override
        public int hashCode() {
            return hashtagId;
        }
    }

    private Arguments() {}

    /** The arguments that give no key, so that the method runs uncached. */
    static List<Sample> withoutKey() {
        return List.of(
                new Sample("bean that stores its hash code", Results.Hashed::new),
                new Sample("collection with a field", Limited::new),
                new Sample("ByteBuffer", n -> ByteBuffer.wrap(new byte[] {(byte) n})),
                new Sample("BitSet", n -> BitSet.valueOf(new long[] {n})),
                new Sample("Calendar", n -> new GregorianCalendar(2030, Calendar.MAY, n)),
                new Sample("SimpleTimeZone", n -> new SimpleTimeZone(n * 3_600_000, "shop")),
                new Sample("Window", n -> Window.from(List.of(n), ScrollPosition::offset)),
                new Sample("QName", n -> new QName("a" + n)),
                new Sample(
                        "XMLGregorianCalendar",
                        n -> DatatypeFactory.newDefaultInstance().newXMLGregorianCalendar("2030-01-0" + n)));
    }

    static List<Sample> all() {
        return List.of(
                new Sample("long", n -> (long) n),
                new Sample("String", n -> "id" + n),
                new Sample("UUID", n -> new UUID(0, n)),
                new Sample("enum", DayOfWeek::of),
                new Sample("BigDecimal", BigDecimal::valueOf),
                new Sample("LocalDate", LocalDate::ofEpochDay),
                new Sample("Instant", Instant::ofEpochSecond),
                new Sample("YearMonth", n -> YearMonth.of(2030, n)),
                new Sample("Date", Date::new),
                new Sample("Locale", n -> n == 1 ? Locale.UK : Locale.US),
                new Sample("URI", n -> URI.create("urn:shop:" + n)),
                new Sample("Class", n -> n == 1 ? Query.class : Filter.class),
                new Sample("byte[]", n -> new byte[] {(byte) n}),
                new Sample("varargs", n -> new String[] {"a", "b" + n}),
                new Sample("List", n -> new ArrayList<>(List.of(n, 9))),
                new Sample("Set", n -> new HashSet<>(List.of(n, 9))),
                new Sample("Map", n -> Map.of("a", n)),
                new Sample("Optional", Optional::of),
                new Sample("record", n -> new Query("a", Optional.of(n), EnumSet.of(DayOfWeek.MONDAY))),
                new Sample("bean", Filter::new),
                new Sample("bean with a hashtagId", Topic::new),
                new Sample("Comparator record", ByLength::new),
                new Sample("Pageable", n -> PageRequest.of(n, 10, Sort.by("a"))),
                new Sample("Sort", n -> Sort.by("a" + n)),
                new Sample("Limit", Limit::of),
                new Sample("ScrollPosition", n -> ScrollPosition.forward(Map.of("id", n))),
                new Sample("Example", n -> Example.of(new Filter(n))),
                new Sample("Point", n -> new Point(n, 0)),
                new Sample(
                        "projection",
                        n -> new SpelAwareProxyProjectionFactory()
                                .createProjection(Results.Summary.class, Map.of("name", "a" + n))),
                new Sample("MediaType", n -> new MediaType("text", "v" + n)),
                new Sample("MediaType with a charset", n -> MediaType.parseMediaType("text/v" + n + ";charset=UTF-8")),
                new Sample("MultiValueMap", n -> new LinkedMultiValueMap<>(Map.of("a", List.of(n)))),
                new Sample(
                        "HttpHeaders",
                        n -> HttpHeaders.copyOf(new LinkedMultiValueMap<>(Map.of("a", List.of("" + n))))),
                new Sample(
                        "UserDetails",
                        n -> User.withUsername("u" + n).password("x").roles("A").build()),
                new Sample(
                        "Authentication",
                        n -> UsernamePasswordAuthenticationToken.authenticated("u" + n, null, List.of())),
                new Sample("JsonNode", n -> JsonMapper.shared().readTree("{\"a\":" + n + "}")),
                new Sample("protobuf", n -> StringValue.of("a" + n)),
                new Sample(
                        "protobuf with a map",
                        n -> Struct.newBuilder()
                                .putFields("a" + n, Value.getDefaultInstance())
                                .build()),
                new Sample("Kotlin's buildList", n -> {
                    List<Integer> list = CollectionsKt.createListBuilder();
                    list.add(n);
                    return CollectionsKt.build(list);
                }),
                new Sample("ImmutableSet", n -> ImmutableSet.of(n, 8)),
                new Sample("Range", n -> Range.closed(n, 9)),
                new Sample("Joda DateTime", n -> new DateTime(n, DateTimeZone.UTC)),
                new Sample("Money", n -> Money.of(n, "EUR")));
    }
}
