package dev.stampede.value.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableList;
import dev.stampede.value.copy.Snapshot;
import java.io.Serializable;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.Month;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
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
import org.springframework.core.ResolvableType;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.PageImpl;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.Sort;
import org.springframework.http.ResponseEntity;
import reactor.util.function.Tuple2;
import reactor.util.function.Tuples;
import tools.jackson.databind.json.JsonMapper;

class CodecTest {
    private static final AtomicBoolean INITIALISED = new AtomicBoolean();
    private static final String GOLDEN = """
            AwQQI2RxdHhiMWIOBAgjTUFZBwjcAQkKDAsCAwReZGV2LnN0YW1wZWRlLnZhbHVlLmNvZGVjLkNvZGVjVGVzdCRDYXJkIzdydndi\
            YnUBBjTpIgIABBpMaW5rZWRIYXNoTWFwCQABDm51bWJlcnMEGkFycmF5cy5hc0xpc3QGBQIGBAQMRG91YmxlQAQAAAAAAAAEEkNo\
            YXJhY3RlcsYBBA5Cb29sZWFuAQABCnRpbWVzDAMEJGphdmEuc3FsLlRpbWVzdGFtcAkCgJTr3AMKjLUCBBpab25lZERhdGVUaW1l\
            0Jbt8QwAoDgYRXVyb3BlL1BhcmlzAQhzZXRzDAMEGkxpbmtlZEhhc2hTZXQCAQJhAQJiBAxTZXQub2YXAQUCBA5FbnVtU2V0AgQq\
            Y2xhc3MgamF2YS50aW1lLk1vbnRoDgEIYml0cwQMQml0U2V0BARbSgEAAAAAAAAABWjn+Uw=""";

    /** The same invoice, as commit 605e58f stored it. */
    private static final String FORMAT_2 = """
            AgUQIzZyMWpyZGoOBQgjTUFZCAjcAQoKDAwCBAVeZGV2LnN0YW1wZWRlLnZhbHVlLmNvZGVjLkNvZGVjVGVzdCRDYXJkI3Vsamd6\
            NXMBBjTpIgMABRpMaW5rZWRIYXNoTWFwCQABDm51bWJlcnMFGkFycmF5cy5hc0xpc3QGBgIHBAUMRG91YmxlQAQAAAAAAAAFEkNo\
            YXJhY3RlcsYBBQ5Cb29sZWFuAQABCnRpbWVzDQMFJGphdmEuc3FsLlRpbWVzdGFtcAoCgJTr3AMLjLUCBRpab25lZERhdGVUaW1l\
            0Jbt8QwAoDgYRXVyb3BlL1BhcmlzAQhzZXRzDQMFDkhhc2hTZXQDCAECYQECYgUedW5tb2RpZmlhYmxlU2V0BRpMaW5rZWRIYXNo\
            U2V0AQYCBQ5FbnVtU2V0AgUqY2xhc3MgamF2YS50aW1lLk1vbnRoDwEIYml0cwUMQml0U2V0BQRbSgEAAAAAAAAABZAjDw4=""";

    sealed interface Payment {}

    static class Marked<T> {
        T mark;
    }

    static final class Monthly extends Marked<Month> {}

    record Card(String number) implements Payment {}

    record Voucher(String code) implements Serializable, Redeemable {}

    interface Redeemable {}

    record Bounded<T extends Serializable & Redeemable>(T content) {}

    record Invoice(
            long id, Month month, BigDecimal total, Instant at, List<Payment> payments, Map<String, Object> extra) {}

    record Envelope<T>(List<? extends T> contents) {}

    record Cart(List<String> items) {
        static final Cart FROZEN = new Cart(List.of());
        static final Cart THAWED = new Cart(new ArrayList<>());
    }

    record Doubling(int cents) {
        Doubling {
            cents *= 2;
        }
    }

    record Sneaky() {
        static {
            INITIALISED.set(true);
        }
    }

    private static Codec codec(Type declared, String... trusted) {
        return new Codec(declared, CodecTest.class.getClassLoader(), List.of(trusted), 10_000);
    }

    @Test
    void narrowAndWideTextsComeBackAsTheyWere() throws Exception {
        Random random = new Random(1);
        String alphabet = "ab\u00e9\u20ac\ud83d";
        Codec codec = codec(Object.class);
        for (int round = 0; round < 500; round++) {
            List<String> texts = new ArrayList<>(List.of(""));
            while (texts.size() < 10) {
                String last = texts.get(texts.size() - 1);
                String start = last.substring(0, random.nextInt(last.length() + 1));
                String more = alphabet.charAt(random.nextInt(alphabet.length())) + "x".repeat(random.nextInt(150));
                texts.add(List.of(last, start, start + more).get(random.nextInt(3)));
            }

            assertThat(codec.decode(codec.encode(Snapshot.take(texts))).get()).isEqualTo(texts);
        }
    }

    @Test
    void theLayoutChangesWithAnEnumThatOnlyASuperclassNames() {
        assertThat(codec(Monthly.class).layout()).contains(Month.class.getName());
    }

    @Test
    void aLongWideTextThatRecursComesBackAsItWas() throws Exception {
        String terms = "Free shipping over 50 \u20ac \u2013 it\u2019s on us. "
                + "Returns are accepted for thirty days. ".repeat(4);
        List<Card> cards = List.of(new Card(terms), new Card(terms));
        Codec codec = codec(Object.class, "dev.stampede.value.codec");

        assertThat(codec.decode(codec.encode(Snapshot.take(cards))).get()).isEqualTo(cards);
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
        assertThat(Base64.getEncoder().encodeToString(codec(Invoice.class).encode(Snapshot.take(invoice()))))
                .isEqualTo(GOLDEN);
        Invoice read = (Invoice) codec(Invoice.class)
                .decode(Base64.getMimeDecoder().decode(GOLDEN))
                .get();

        assertThat(read).isEqualTo(invoice());
        assertThat(read.payments().get(0)).isSameAs(read.payments().get(1));
    }

    @Test
    void aValueInAnEarlierFormatIsAMiss() {
        assertRejected(codec(Invoice.class), Base64.getMimeDecoder().decode(FORMAT_2), "another version");
        assertRejected(codec(String.class), "[1,\"secret\"]".getBytes(UTF_8), "another version");
    }

    @Test
    void aMissingFieldIsNeverMadeUp() throws Exception {
        byte[] stored = codec(Card.class).encode(Snapshot.take(new Card(null)));

        assertRejected(
                codec(Card.class),
                Stored.edit(stored, body -> Arrays.copyOf(body, body.length - 1)),
                "cannot be rebuilt");
    }

    @Test
    void aConstantThatIsMutableInThisReleaseIsNotShared() throws Exception {
        byte[] stored = codec(Cart.class).encode(Snapshot.take(Cart.FROZEN));

        assertThat(codec(Cart.class).decode(stored).get()).isSameAs(Cart.FROZEN);
        assertThat(Cart.THAWED).isEqualTo(Cart.FROZEN);
        assertRejected(codec(Cart.class), Stored.of(Format.NEW_PLAN, Cart.class.getName() + "#THAWED"), "have changed");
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
        byte[] stored = Stored.of(Format.NEW_PLAN, Sneaky.class.getName() + "#0");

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
    void aClassInThePackageAndJarOfADeclaredTypeIsTrusted() throws Exception {
        Codec codec = codec(new ParameterizedTypeReference<Tuple2<?, ?>>() {}.getType());
        Object beside = Tuples.of(Tuples.of(1, 2, 3), "a");

        assertThat(codec.decode(codec.encode(Snapshot.take(beside))).get()).isEqualTo(beside);
        assertThatThrownBy(() -> codec.encode(Snapshot.take(Tuples.of(new Card("secret"), "a"))))
                .hasMessageContaining("is not trusted");
    }

    @Test
    void nothingIsWrittenOrReadForAVariableWithSeveralBounds() throws Exception {
        Codec codec = codec(Bounded.class.getTypeParameters()[0]);

        for (Object value : List.of("text", 5L, new ArrayList<>(), ImmutableList.of(1))) {
            assertThatThrownBy(() -> codec.encode(Snapshot.take(value))).hasMessageContaining("several bounds");
            assertRejected(codec, codec(Object.class).encode(Snapshot.take(value)), "several bounds");
        }
    }

    @Test
    void aVariableWithSeveralBoundsIsStoredIfItsClassIsDeclared() throws Exception {
        Codec codec = codec(ResolvableType.forClassWithGenerics(Bounded.class, Voucher.class)
                .getType());
        Bounded<Voucher> value = new Bounded<>(new Voucher("a"));

        assertThat(codec.decode(codec.encode(Snapshot.take(value))).get()).isEqualTo(value);
    }

    @Test
    void aClassOfTheSamePackageInAnotherJarIsNotTrusted() {
        assertRejected(
                codec(Card.class), Stored.of(Format.NEW_PLAN, Format.CLASS + Codec.class.getName()), "is not trusted");
    }

    @Test
    void aRecordThatChangesItsArgumentsIsNeitherWrittenAtFirstNorEverRead() throws Exception {
        Codec codec = codec(Doubling.class);

        assertThatThrownBy(() -> codec.encode(Snapshot.take(new Doubling(1))))
                .hasMessageContaining("comes out different");
        codec.encode(Snapshot.take(new Doubling(0)));
        assertRejected(codec, codec.encode(Snapshot.take(new Doubling(1))), "comes out different");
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
            assertRejected(codec(type), stored, "does not fit");
        }
        assertRejected(codec(long.class), Stored.of(Format.NULL), "does not fit");
    }

    @Test
    void theSizeLimitIsExact() throws Exception {
        assertThat(codec(String.class).encode(Snapshot.take("x".repeat(9_991)))).hasSize(10_000);
        for (Object large : List.of("x".repeat(9_992), new byte[100_000], Collections.nCopies(20_000, "x"))) {
            assertThatThrownBy(() -> codec(Object.class).encode(Snapshot.take(large)))
                    .isInstanceOf(CodecException.class)
                    .hasMessageContaining("max-value-size");
        }
    }

    @Test
    void theDeclaredClassIsNotNamed() throws Exception {
        Card card = new Card("4711");
        byte[] stored = codec(Card.class).encode(Snapshot.take(card));

        assertThat(stored.length).isLessThan(24);
        assertThat(codec(Card.class).decode(stored).get()).isEqualTo(card);
        assertRejected(codec(Doubling.class), stored, "have changed");
    }

    @Test
    @SuppressWarnings("deprecation") // Locale.of needs Java 19
    void aValueThatWouldReadBackDifferentlyIsNotWritten() {
        assertThatThrownBy(() -> codec(Locale.class).encode(Snapshot.take(new Locale("not a language"))))
                .hasMessageContaining("does not read back");
    }

    private static void assertRejected(Codec codec, byte[] stored, String message) {
        assertThatThrownBy(() -> codec.decode(stored))
                .isInstanceOf(CodecException.class)
                .hasMessageContaining(message)
                .hasMessageNotContaining("secret")
                .hasNoCause();
    }
}
