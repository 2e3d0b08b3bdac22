package dev.stampede.value.codec;

import static dev.stampede.value.codec.Format.FIRST_PLAN;
import static dev.stampede.value.codec.Format.NEW_PLAN;
import static dev.stampede.value.codec.Format.NULL;
import static dev.stampede.value.codec.Format.REFERENCE;
import static dev.stampede.value.codec.Format.REPEATED;
import static dev.stampede.value.codec.Format.STRING;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import dev.stampede.value.RandomValues;
import dev.stampede.value.copy.Snapshot;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Whatever Redis holds is a value or a miss. The property {@code fuzz.seeds} makes the random test longer. */
class MalformedBytesTest {

    private static final int SEEDS = Integer.getInteger("fuzz.seeds", 400);

    private final Codec codec =
            new Codec(Object.class, getClass().getClassLoader(), List.of("dev.stampede.value"), 1 << 20);

    @Test
    void garbageIsRejectedWithoutBeingQuoted() {
        for (byte[] garbage : List.of(
                new byte[0],
                new byte[] {Format.VERSION},
                "secret".getBytes(UTF_8),
                Stored.of(),
                Stored.of(NULL, NULL),
                Stored.of(STRING, 200),
                Stored.of(FIRST_PLAN),
                Stored.of(REFERENCE, 0),
                Stored.of(NEW_PLAN, "secret"),
                Stored.of(NEW_PLAN, "@secret"),
                Stored.of(NEW_PLAN, "Currency", "secret"),
                Stored.of(NEW_PLAN, "Optional"),
                Stored.of(REPEATED, NEW_PLAN, "Optional", REFERENCE, 0),
                Stored.of(REPEATED, NEW_PLAN, "Long", 0),
                Stored.of(NEW_PLAN, "TreeMap", 2, NULL, STRING, "secret"),
                Stored.of(NEW_PLAN, "TreeSet", 3, NULL, STRING, "secret", NEW_PLAN, "Long", 0),
                Stored.of(NEW_PLAN, "HashSet", 1, 2_000_000_000),
                Stored.of(NEW_PLAN, "LinkedHashSet", 2, STRING, "secret", STRING, "secret"),
                Stored.of(NEW_PLAN, "[J", 3, 0, 0, 0),
                Stored.of(NEW_PLAN, "java.time.Month#secret"),
                Stored.of(NEW_PLAN, "java.lang.Thread"))) {
            assertThatThrownBy(() -> codec.decode(garbage), HexFormat.of().formatHex(garbage))
                    .isInstanceOf(CodecException.class)
                    .hasMessageNotContaining("secret")
                    .hasNoCause();
        }
    }

    @Test
    void cutOrDamagedBytesAreAlwaysAMiss() throws Exception {
        Random random = new Random(1);
        for (int seed = 0; seed < SEEDS; seed++) {
            byte[] bytes = codec.encode(Snapshot.take(RandomValues.generate(seed)));
            byte[] cut = Arrays.copyOf(bytes, random.nextInt(bytes.length));
            bytes[random.nextInt(bytes.length)] ^= (byte) (1 + random.nextInt(255));

            assertThatThrownBy(() -> codec.decode(cut)).isInstanceOf(CodecException.class);
            assertThatThrownBy(() -> codec.decode(bytes)).isInstanceOf(CodecException.class);
        }
    }

    @Test
    void mutatedBytesWithAValidChecksumAreAMissOrAValueThatCanBeCopied() throws Exception {
        int misses = 0;
        int values = 0;
        for (int seed = 0; seed < SEEDS; seed++) {
            Random random = new Random(seed);
            byte[] bytes = codec.encode(Snapshot.take(RandomValues.generate(seed)));
            for (int round = 0; round < 25; round++) {
                try {
                    Snapshot snapshot = codec.decode(Stored.edit(bytes, body -> mutate(body, random)));
                    snapshot.get();
                    snapshot.get();
                    values++;
                } catch (CodecException e) {
                    misses++;
                }
            }
        }
        assertThat(List.of(misses, values)).allMatch(count -> count > SEEDS);
    }

    @Test
    void nestedCountsCannotClaimMoreMemoryThanTheBytesCouldFill() {
        List<Object> tokens = new ArrayList<>(List.of(NEW_PLAN, "ArrayList", 100_000));
        for (int depth = 0; depth < 900; depth++) {
            tokens.addAll(List.of(FIRST_PLAN, 100_000));
        }
        tokens.add("x".repeat(100_000));
        byte[] bytes = Stored.of(tokens.toArray());
        assertThatThrownBy(() -> codec.decode(bytes)).isInstanceOf(CodecException.class);
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();

        assertThatThrownBy(() -> codec.decode(bytes)).isInstanceOf(CodecException.class);

        assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(20L * bytes.length);
    }

    @Test
    void referencesCannotUnfoldIntoAnEndlessHashCode() {
        int depth = 60;
        List<Object> tokens = new ArrayList<>(List.of(NEW_PLAN, "LinkedHashSet", 1, REPEATED, NEW_PLAN, "List.of", 2));
        for (int level = 1; level < depth; level++) {
            tokens.addAll(List.of(REPEATED, FIRST_PLAN + 1, 2));
        }
        tokens.addAll(List.of(STRING, "a", STRING, "b"));
        for (int level = depth - 1; level > 0; level--) {
            tokens.addAll(List.of(REFERENCE, level));
        }

        assertThatThrownBy(() -> codec.decode(Stored.of(tokens.toArray()))).isInstanceOf(CodecException.class);
    }

    @Test
    void nestingBeyondTheLimitIsAMiss() {
        List<Object> tokens = new ArrayList<>(List.of(NEW_PLAN, "Optional"));
        tokens.addAll(Collections.nCopies(Snapshot.MAX_DEPTH, FIRST_PLAN));
        tokens.add(NULL);

        assertThatThrownBy(() -> codec.decode(Stored.of(tokens.toArray()))).isInstanceOf(CodecException.class);
    }

    /** Overwrites a byte, often with a tag; or moves the rest of the bytes to another place. */
    private static byte[] mutate(byte[] body, Random random) {
        int at = random.nextInt(body.length);
        if (random.nextInt(3) > 0) {
            body[at] = (byte) random.nextInt(random.nextBoolean() ? FIRST_PLAN + 6 : 256);
            return body;
        }
        int from = random.nextInt(body.length);
        byte[] spliced = Arrays.copyOf(body, at + body.length - from);
        System.arraycopy(body, from, spliced, at, body.length - from);
        return spliced;
    }
}
