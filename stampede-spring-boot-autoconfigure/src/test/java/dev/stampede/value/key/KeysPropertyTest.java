package dev.stampede.value.key;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.springframework.core.ParameterizedTypeReference;

/** Random values from a small alphabet, so that many are equal and many nearly so. Their own equals is the oracle. */
class KeysPropertyTest {

    private static final List<Object> LEAVES = Arrays.asList(
            null,
            "",
            "null",
            "1",
            "a",
            "a:",
            ":a",
            "Aa",
            "BB",
            "\ud800",
            "\udc00",
            "/list",
            0L,
            1L,
            -1L,
            1L << 32,
            1.0,
            true,
            'a',
            new UUID(0, 1));

    record Pair(Object left, Object right) {}

    record Twin(Object left, Object right) {}

    @Test
    void keysAndDigestsAreEqualExactlyWhenTheValuesAre() {
        Random random = new Random(1);
        Map<Object, Object> keyByValue = new HashMap<>();
        for (int i = 0; i < 20_000; i++) {
            Object value = value(random, 3);
            Object key = Keys.of(value);
            assertThat(keyByValue.computeIfAbsent(value, first -> key)).isEqualTo(key);
        }
        int distinct = keyByValue.size();
        assertThat(distinct).isBetween(5_000, 15_000);
        assertThat(Set.copyOf(keyByValue.values()).size()).isEqualTo(distinct);
        assertThat(keyByValue.values().stream().map(Keys::digest).distinct().count())
                .isEqualTo(distinct);
        Set<Object> ordered = new TreeSet<>(KeyNode.ORDER);
        ordered.addAll(keyByValue.values());
        assertThat(ordered.size()).isEqualTo(distinct);
    }

    @Test
    void theOrderOfASetOrMapDoesNotMatter() {
        Random random = new Random(2);
        for (int i = 0; i < 1_000; i++) {
            List<Object> elements = values(random, 6, 2);
            Object key = Keys.ofAll(new LinkedHashSet<>(elements), index(elements));
            Collections.shuffle(elements, random);
            Object shuffled = Keys.ofAll(new LinkedHashSet<>(elements), index(elements));
            assertThat(shuffled).isEqualTo(key);
            assertThat(Keys.digest(shuffled)).isEqualTo(Keys.digest(key));
        }
    }

    @Test
    void changingAnArgumentLaterLeavesItsKeyAlone() {
        for (int seed = 0; seed < 1_000; seed++) {
            List<Object> argument = values(new Random(seed), 3, 3);
            Object key = Keys.of(argument);
            wipe(argument);
            assertThat(key).isEqualTo(Keys.of(values(new Random(seed), 3, 3))).isNotEqualTo(Keys.of(argument));
        }
    }

    @Test
    void keysWithOneHashAreOrderedSoThatAHashTableKeepsThemInATree() {
        KeyNode first = (KeyNode) Keys.ofAll("Aa", 1);
        KeyNode second = (KeyNode) Keys.ofAll("BB", 1);
        assertThat(first).hasSameHashCodeAs(second).isLessThan(second);
        // The JDK's tables use compareTo only if the class itself declares Comparable of itself.
        assertThat(KeyNode.class.getGenericInterfaces())
                .contains(new ParameterizedTypeReference<Comparable<KeyNode>>() {}.getType());
    }

    private static Object value(Random random, int depth) {
        return switch (depth == 0 ? 0 : random.nextInt(9)) {
            case 1, 2 -> values(random, random.nextInt(3), depth - 1);
            case 3 -> new LinkedHashSet<>(values(random, random.nextInt(3), depth - 1));
            case 4 -> index(values(random, random.nextInt(3), depth - 1));
            case 5 -> new Pair(value(random, depth - 1), value(random, depth - 1));
            case 6 -> new Twin(value(random, depth - 1), value(random, depth - 1));
            case 7 -> Optional.ofNullable(value(random, depth - 1));
            default -> LEAVES.get(random.nextInt(LEAVES.size()));
        };
    }

    private static List<Object> values(Random random, int count, int depth) {
        List<Object> values = new ArrayList<>();
        while (values.size() < count) {
            values.add(value(random, depth));
        }
        return values;
    }

    private static Map<Object, Object> index(List<Object> elements) {
        Map<Object, Object> map = new LinkedHashMap<>();
        elements.forEach(element -> map.put(element, element instanceof String));
        return map;
    }

    private static void wipe(Object value) {
        if (value instanceof Collection<?> collection) {
            collection.forEach(KeysPropertyTest::wipe);
            collection.clear();
        } else if (value instanceof Map<?, ?> map) {
            wipe(map.keySet());
        } else if (value instanceof Pair pair) {
            wipe(pair.left());
            wipe(pair.right());
        }
    }
}
