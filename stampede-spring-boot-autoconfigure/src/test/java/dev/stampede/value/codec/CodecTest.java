package dev.stampede.value.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stampede.value.RandomValues;
import dev.stampede.value.copy.Snapshot;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.Month;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.springframework.core.ParameterizedTypeReference;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.PageImpl;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.Sort;
import org.springframework.http.ResponseEntity;
import tools.jackson.databind.json.JsonMapper;

class CodecTest {
    private static final AtomicBoolean INITIALISED = new AtomicBoolean();
    private static final String GOLDEN = """
            [1,["dev.stampede.value.codec.CodecTest$Invoice#36bf15e57f383308",7,"MAY","1.10",5,6,["ArrayList",\
            ["dev.stampede.value.codec.CodecTest$Card#f82065d007f23ad3","4é\\""],{"ref":2}],["LinkedHashMap",\
            false,"numbers",["Arrays.asList",1,["Integer",2],["Double",2.5],["Character",99],true,null],"times",\
            ["List.of",["sql.Timestamp",1500,500000000],["LocalDate",19782],["ZonedDateTime",20023,\
            9000000000000,"+01:00","Europe/Paris"]],"sets",[8,["HashSet",4,"a","b"],["unmodifiableSet",\
            ["LinkedHashSet",1]],["EnumSet",["Class","java.time.Month"],["java.time.Month","MAY"]]],"bits",\
            ["BitSet",["[J","AAAAAAAAAAU="]]]]]""";

    sealed interface Payment {}

    record Card(String number) implements Payment {}

    record Invoice(
            long id, Month month, BigDecimal total, Instant at, List<Payment> payments, Map<String, Object> extra) {}

    record Envelope<T>(List<? extends T> contents) {}

    record Cart(List<String> items) {
        static final Cart FROZEN = new Cart(List.of());
        static final Cart THAWED = new Cart(new ArrayList<>());
    }

    record Sneaky() {
        static {
            INITIALISED.set(true);
        }
    }

    private static Codec codec(Type declared, String... trusted) {
        return new Codec(declared, CodecTest.class.getClassLoader(), List.of(trusted), 10_000);
    }

    private static Invoice invoice() {
        Card card = new Card("4é\"");
        Map<String, Object> extra = new LinkedHashMap<>();
        extra.put("numbers", Arrays.asList(1L, 2, 2.5, 'c', true, null));
        extra.put(
                "times",
                List.of(
                        new Timestamp(1500),
                        LocalDate.of(2024, 2, 29),
                        ZonedDateTime.parse("2024-10-27T02:30+01:00[Europe/Paris]")));
        extra.put("sets", List.of(new HashSet<>(List.of("a", "b")), Set.of(1L), EnumSet.of(Month.MAY)));
        extra.put("bits", BitSet.valueOf(new long[] {5}));
        return new Invoice(
                7,
                Month.MAY,
                new BigDecimal("1.10"),
                Instant.ofEpochSecond(5, 6),
                new ArrayList<>(List.of(card, card)),
                extra);
    }

    /** If this fails, an instance of another release may misread stored values: raise the format's version. */
    @Test
    void theFormatIsPinned() throws Exception {
        Invoice read =
                (Invoice) codec(Invoice.class).decode(GOLDEN.getBytes(UTF_8)).get();

        assertThat(new String(codec(Invoice.class).encode(Snapshot.take(invoice())), UTF_8))
                .isEqualTo(GOLDEN);
        assertThat(read).isEqualTo(invoice());
        assertThat(read.payments().get(0)).isSameAs(read.payments().get(1));
    }

    @Test
    void garbageIsRejectedWithoutBeingQuoted() {
        for (String garbage : List.of(
                "",
                "secret",
                "{\"secret\":1}",
                "[1]",
                "[1,secret]",
                "[1,1,2]",
                "[1,1] 1",
                "[1,1.5]",
                "[1,[0]]",
                "[1,[\"secret\"]]",
                "[1,{\"ref\":0}]",
                "[1,[\"Integer\",\"secret\"]]",
                "[1,[\"Byte\",128]]",
                "[1,[\"Optional\"]]",
                "[1,[\"Optional\",1,2]]",
                "[1,[\"Optional\",{\"ref\":0}]]",
                "[1,[\"TreeMap\",null,\"secret\"]]",
                "[1,[\"HashSet\",1000000000]]",
                "[1,[\"LinkedHashSet\",1,1]]",
                "[1,[\"[J\",\"AAAA\"]]",
                "[1,[\"java.time.Month\",\"secret\"]]",
                "[1,[\"java.lang.Thread\"]]",
                "[1,[\"List.of\"," + "[0,".repeat(2000))) {
            assertRejected(codec(Object.class), garbage, "");
        }
    }

    @Test
    void damagedBytesNeverEscapeAsAnotherException() throws Exception {
        Codec codec = new Codec(Object.class, getClass().getClassLoader(), List.of("dev.stampede.value"), 1 << 20);
        Random random = new Random(1);
        for (int seed = 0; seed < 300; seed++) {
            byte[] bytes = codec.encode(Snapshot.take(RandomValues.generate(seed)));
            byte[] cut = Arrays.copyOf(bytes, random.nextInt(bytes.length));
            bytes[random.nextInt(bytes.length)] = 1;

            assertThatThrownBy(() -> codec.decode(cut)).isInstanceOf(CodecException.class);
            assertThatThrownBy(() -> codec.decode(bytes)).isInstanceOf(CodecException.class);
        }
    }

    @Test
    void anotherFormatVersionIsRejected() {
        assertRejected(codec(String.class), "[2,\"secret\"]", "another version");
    }

    @Test
    void aMissingFieldIsNeverMadeUp() {
        assertRejected(codec(Invoice.class), GOLDEN.replace(",\"4é\\\"\"", ""), "cannot be rebuilt");
    }

    @Test
    void aConstantThatIsMutableInThisReleaseIsNotShared() throws Exception {
        byte[] stored = codec(Cart.class).encode(Snapshot.take(Cart.FROZEN));

        assertThat(codec(Cart.class).decode(stored).get()).isSameAs(Cart.FROZEN);
        assertThat(Cart.THAWED).isEqualTo(Cart.FROZEN);
        assertRejected(codec(Cart.class), new String(stored, UTF_8).replace("FROZEN", "THAWED"), "have changed");
    }

    @Test
    void aSnapshotsGraphIsEncodedAsItWasWhateverTheCallerChanges() throws Exception {
        int[] numbers = {1};
        List<String> backing = new ArrayList<>(List.of("a"));
        List<Object> value = new ArrayList<>(List.of(numbers, Collections.unmodifiableList(backing)));
        Snapshot snapshot = Snapshot.take(value);

        numbers[0] = 2;
        backing.add("b");
        value.clear();

        assertThat(codec(Object.class)
                        .decode(codec(Object.class).encode(snapshot))
                        .get())
                .usingRecursiveComparison()
                .isEqualTo(List.of(new int[] {1}, List.of("a")));
    }

    @Test
    void anUntrustedClassIsRejectedBeforeItIsInitialised() {
        String stored = "[1,[\"" + Sneaky.class.getName() + "#0\"]]";

        assertRejected(codec(Object.class, "dev.stamp"), stored, "is not trusted");
        assertThat(INITIALISED).isFalse();
    }

    @Test
    void aClassIsTrustedIfTheDeclaredTypeReachesItOrItsPackageIsListed() throws Exception {
        Card card = new Card("secret");
        byte[] bytes = codec(Payment.class).encode(Snapshot.take(card));

        assertThat(codec(Object.class, "dev.stampede").decode(bytes).get()).isEqualTo(card);
        assertThatThrownBy(() -> codec(Object.class).encode(Snapshot.take(new Card[] {card})))
                .hasMessageContainingAll(Card.class.getName(), "trusted-packages");
    }

    @Test
    void pagesResponsesAndJsonTreesNeedNoConfiguration() throws Exception {
        for (Object value : List.of(
                new PageImpl<>(List.of(1), PageRequest.of(0, 1, Sort.by("a")), 5),
                ResponseEntity.ok().header("a", "b").body("c"),
                new JsonMapper().readTree("{\"a\":[1,null]}"))) {
            assertThat(codec(Object.class)
                            .decode(codec(Object.class).encode(Snapshot.take(value)))
                            .get())
                    .isEqualTo(value);
        }
    }

    @Test
    void aValueMustFitTheDeclaredGenericType() throws Exception {
        Type type = new ParameterizedTypeReference<Map<Long, Envelope<Page<Long>>>>() {}.getType();
        Object right = Map.of(1L, new Envelope<>(List.of(new PageImpl<>(List.of(2L)))));
        Object wrongKey = Map.of(1, new Envelope<>(List.of()));
        Object wrongElement = Map.of(1L, new Envelope<>(List.of(new PageImpl<>(List.of("secret")))));

        assertThat(codec(type).decode(codec(type).encode(Snapshot.take(right))).get())
                .isEqualTo(right);
        for (Object wrong : List.of(wrongKey, wrongElement, "secret")) {
            byte[] stored = codec(Object.class, "dev.stampede").encode(Snapshot.take(wrong));
            assertRejected(codec(type), new String(stored, UTF_8), "does not fit");
        }
        assertRejected(codec(long.class), "[1,null]", "does not fit");
    }

    @Test
    void theSizeLimitIsExact() throws Exception {
        assertThat(codec(String.class).encode(Snapshot.take("x".repeat(9_994)))).hasSize(10_000);
        for (Object large : List.of("x".repeat(9_995), new byte[100_000], Collections.nCopies(20_000, "x"))) {
            assertThatThrownBy(() -> codec(Object.class).encode(Snapshot.take(large)))
                    .isInstanceOf(CodecException.class)
                    .hasMessageContaining("max-value-size");
        }
    }

    @Test
    @SuppressWarnings("deprecation") // Locale.of needs Java 19
    void aValueThatWouldReadBackDifferentlyIsNotWritten() {
        assertThatThrownBy(() -> codec(Locale.class).encode(Snapshot.take(new Locale("not a language"))))
                .hasMessageContaining("does not read back");
    }

    private static void assertRejected(Codec codec, String stored, String message) {
        assertThatThrownBy(() -> codec.decode(stored.getBytes(UTF_8)), stored.replace("%", "%%"))
                .isInstanceOf(CodecException.class)
                .hasMessageContaining(message)
                .hasMessageNotContaining("secret")
                .hasNoCause();
    }
}
