package dev.stampede.value;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.value.copy.Difference;
import dev.stampede.value.copy.Snapshot;
import dev.stampede.value.copy.UnshareableException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class DifferenceTest {

    record Line(String product, BigDecimal price, int count) {}

    @SuppressWarnings("ArrayRecordComponent")
    record Order(List<Line> lines, Map<String, Line> gifts, Set<Line> returns, byte[] signature) {}

    /** Its {@code equals} compares the id alone, as an entity's does. */
    static final class Person {
        final long id;
        String name;
        Person partner;

        Person(long id, String name) {
            this.id = id;
            this.name = name;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Person person && person.id == id;
        }

        @Override
        public int hashCode() {
            return Long.hashCode(id);
        }
    }

    private static final Line TEA = new Line("tea", BigDecimal.ONE, 1);
    private static final Line CUP = new Line("cup", BigDecimal.TEN, 1);
    private static final Line CUPS = new Line("cup", BigDecimal.TEN, 2);

    @Test
    void thePathLeadsToTheFirstFieldThatDiffersAndHoldsNoValue() throws Exception {
        Order order = new Order(List.of(TEA, CUP), Map.of("secret", CUP), Set.of(CUP), new byte[] {1});
        assertThat(between(order, new Order(List.of(TEA, CUPS), Map.of(), Set.of(), new byte[0])))
                .isEqualTo(".lines[1].count");
        assertThat(between(order, new Order(List.of(TEA), order.gifts, order.returns, order.signature)))
                .isEqualTo(".lines.size()");
        assertThat(between(order, new Order(order.lines, Map.of("secret", CUPS), order.returns, order.signature)))
                .isEqualTo(".gifts[].count");
        assertThat(between(order, new Order(order.lines, Map.of("other", CUP), order.returns, order.signature)))
                .isEqualTo(".gifts[]");
        assertThat(between(order, new Order(order.lines, order.gifts, Set.of(CUPS), order.signature)))
                .isEqualTo(".returns[].count");
        assertThat(between(order, new Order(order.lines, order.gifts, order.returns, new byte[] {2})))
                .startsWith(".signature");
        assertThat(between(Optional.of(TEA), Optional.empty())).isNotNull();
        assertThat(between(TEA, null)).isEmpty();
        assertThat(between(TEA, "tea")).isEmpty();
    }

    @Test
    void aCollectionsClassDoesNotCountAndNorDoesTheOrderOfASetOrAMap() throws Exception {
        assertThat(between(List.of(TEA, CUP), new ArrayList<>(List.of(TEA, CUP))))
                .isNull();
        assertThat(between(List.of(TEA, CUP), List.of(CUP, TEA))).isEqualTo("[0].product");
        assertThat(between(new LinkedHashSet<>(List.of(TEA, CUP, CUPS)), new LinkedHashSet<>(List.of(CUPS, TEA, CUP))))
                .isNull();
        Map<Object, Integer> reversed = new LinkedHashMap<>();
        reversed.put(CUP, 2);
        reversed.put("tea", 1);
        assertThat(between(Map.of("tea", 1, CUP, 2), reversed)).isNull();
        assertThat(between(Pattern.compile("a+"), Pattern.compile("a+"))).isNull();
    }

    @Test
    void contentCountsWhereEqualsDoesNotLookEvenInACycle() throws Exception {
        assertThat(between(couple("Ann", "Ben"), couple("Ann", "Ben"))).isNull();
        assertThat(between(couple("Ann", "Ben"), couple("Ann", "Bea"))).isEqualTo(".partner.name");
        assertThat(between(Set.of(couple("Ann", "Ben")), Set.of(couple("Ann", "Bea"))))
                .isEqualTo("[].partner.name");
    }

    private static Person couple(String one, String other) {
        Person first = new Person(1, one);
        first.partner = new Person(2, other);
        first.partner.partner = first;
        return first;
    }

    private static String between(Object one, Object other) throws UnshareableException {
        return Difference.between(Snapshot.take(one), Snapshot.take(other));
    }
}
