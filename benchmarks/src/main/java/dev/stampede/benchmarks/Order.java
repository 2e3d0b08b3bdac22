package dev.stampede.benchmarks;

import java.io.Serializable;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** A value that goes to Redis. As JSON it takes about 100 bytes, and as many again for each line. */
public record Order(long id, String customer, Status status, Instant placed, List<Line> lines) implements Serializable {

    public enum Status {
        OPEN,
        SHIPPED
    }

    public record Line(String sku, String title, int quantity, long cents, boolean gift) implements Serializable {}

    private static final Random RANDOM = new Random(2);
    private static final List<Line> LINES = IntStream.range(0, 10_000)
            .mapToObj(i -> new Line(
                    Long.toString(RANDOM.nextLong(1L << 47, 1L << 51), 36),
                    Values.words(3),
                    1 + RANDOM.nextInt(5),
                    RANDOM.nextInt(100, 50_000),
                    RANDOM.nextInt(7) == 0))
            .toList();

    static Order of(long id, int lines) {
        return new Order(
                id,
                "ada@example.com",
                id % 2 == 0 ? Status.OPEN : Status.SHIPPED,
                Instant.ofEpochSecond(1_700_000_000 + id % 1_000_000),
                List.copyOf(LINES.subList(0, lines)));
    }

    /** Fails unless this answers a call for this id. It is cheap enough for every measured call. */
    void check(long expectedId) {
        if (id != expectedId) {
            throw new AssertionError("Order " + id + " answered a call for " + expectedId);
        }
    }
}
