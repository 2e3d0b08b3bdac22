package dev.stampede.benchmarks;

import static java.util.stream.Collectors.joining;

import java.io.Serializable;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Values of other shapes than {@link Order}. Their contents are built once, so that a load costs next to nothing. */
public final class Values {

    private static final Random RANDOM = new Random(1);
    private static final List<String> WORDS =
            Stream.generate(Values::newWord).limit(3000).toList();

    private Values() {}

    /** Each booking has a decimal, an instant and an enum, and takes about 100 bytes of JSON. */
    public record Statement(long id, List<Booking> bookings) implements Serializable {

        public enum Kind {
            CARD,
            TRANSFER,
            REFUND
        }

        public record Booking(String reference, BigDecimal amount, Instant booked, Kind kind) implements Serializable {}

        private static final List<Booking> BOOKINGS = IntStream.range(0, 10_000)
                .mapToObj(i -> new Booking(
                        "REF-" + (10_000_000 + RANDOM.nextInt(90_000_000)),
                        BigDecimal.valueOf(RANDOM.nextInt(500_000), 2),
                        Instant.ofEpochMilli(1_700_000_000_000L + RANDOM.nextInt(1_000_000_000)),
                        Kind.values()[RANDOM.nextInt(3)]))
                .toList();

        static Statement of(long id, int bookings) {
            return new Statement(id, List.copyOf(BOOKINGS.subList(0, bookings)));
        }
    }

    /** Mutable maps of texts, of decimals by date and of lists, which take about 10 KB of JSON. */
    public record Offer(
            long id,
            Map<String, String> attributes,
            Map<LocalDate, BigDecimal> prices,
            Map<String, List<Integer>> stock)
            implements Serializable {

        private static final Offer CONTENT = new Offer(0, new HashMap<>(), new LinkedHashMap<>(), new HashMap<>());

        static {
            for (int i = 0; i < 120; i++) {
                CONTENT.attributes.put(words(1) + i, words(3));
                CONTENT.prices.put(LocalDate.of(2025, 1, 1).plusDays(i), BigDecimal.valueOf(RANDOM.nextInt(50_000), 2));
                CONTENT.stock.put(
                        "depot-" + i,
                        new ArrayList<>(RANDOM.ints(4, 0, 1000).boxed().toList()));
            }
        }

        static Offer of(long id) {
            return new Offer(id, CONTENT.attributes, CONTENT.prices, CONTENT.stock);
        }
    }

    /** About 10 KB of text, of which a part is outside Latin-1. */
    public record Article(long id, String title, LocalDate published, String body, String quotation)
            implements Serializable {

        private static final Article CONTENT =
                new Article(0, words(8), LocalDate.of(2025, 3, 14), words(1200), "“" + words(200) + "” – Łódź, 東京");

        static Article of(long id) {
            return new Article(id, CONTENT.title, CONTENT.published, CONTENT.body, CONTENT.quotation);
        }
    }

    static String words(int count) {
        return RANDOM.ints(count, 0, WORDS.size()).mapToObj(WORDS::get).collect(joining(" "));
    }

    private static String newWord() {
        int[] letters = RANDOM.ints(2 + RANDOM.nextInt(9), 'a', 'z' + 1).toArray();
        return new String(letters, 0, letters.length);
    }
}
