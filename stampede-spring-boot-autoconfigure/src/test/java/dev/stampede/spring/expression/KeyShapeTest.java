package dev.stampede.spring.expression;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.value.key.Keys;
import java.io.Serializable;
import java.math.BigInteger;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.springframework.core.ResolvableType;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.Pageable;

class KeyShapeTest {

    private static final KeyType PAIR = KeyType.ofParts(List.of(of(long.class), of(String.class)));

    @Test
    void shapesFitWhenTheirKeysCanBeEqual() {
        assertFit(
                true,
                of(long.class),
                KeyType.ofValues(5),
                of(BigInteger.class),
                of(Number.class),
                of(Object.class),
                of(Serializable.class));
        assertFit(
                true,
                PAIR,
                KeyType.ofValues(5, "a"),
                KeyType.ofValues(5, null),
                of(Object[].class),
                of(Collection.class),
                of(Object.class));
        assertFit(
                true,
                of(List.class, Long.class),
                of(int[].class),
                KeyType.ofValues(1, 2),
                KeyType.ofValues(),
                of(List.class, String.class));
        assertFit(true, of(Pageable.class), KeyType.ofValues(PageRequest.of(0, 1)), of(ExpressionTargets.User.class));
        assertFit(true, of(ExpressionTargets.User.class), of(ExpressionTargets.Admin.class));
    }

    @Test
    void shapesDoNotFitWhenNoKeysCanBeEqual() {
        assertFit(
                false,
                of(long.class),
                PAIR,
                of(String.class),
                of(double.class),
                of(UUID.class),
                of(ExpressionTargets.User.class),
                KeyType.ofValues());
        assertFit(
                false,
                PAIR,
                KeyType.ofValues("a", 5),
                KeyType.ofValues(5, "a", 1),
                of(Set.class),
                of(List.class, Long.class),
                of(Pageable.class),
                of(ExpressionTargets.User.class));
        assertFit(false, of(String.class), of(DayOfWeek.class), of(char.class));
    }

    @Test
    void printsLikeASignature() {
        assertThat(PAIR).hasToString("(long, String)");
        assertThat(of(List.class, Long.class)).hasToString("List<Long>");
    }

    @Test
    void parsesTextIntoTheKeyThatACallWouldHave() {
        assertThat(of(int.class).parse("5")).isEqualTo(5L);
        assertThat(of(String.class).parse("a,b")).isEqualTo("a,b");
        assertThat(PAIR.parse("5,a")).isEqualTo(Keys.ofAll(5, "a"));
        assertThat(of(Set.class, Long.class).parse("2,1")).isEqualTo(Keys.of(Set.of(1, 2)));
        assertThat(KeyType.ofValues().parse("")).isEqualTo(Keys.ofAll());
        for (Object value : List.of(DayOfWeek.MONDAY, new UUID(1, 2), LocalDate.EPOCH, Instant.EPOCH, true, 1.5)) {
            assertThat(KeyType.ofValues(value).parse(value.toString())).isEqualTo(Keys.of(value));
        }
    }

    @Test
    void parsesNothingRatherThanGuess() {
        assertThat(List.of("x,a", "5", "5,a,b", ",a")).map(PAIR::parse).containsOnlyNulls();
        assertThat(List.of(of(Object.class), of(Number.class), of(List.class), of(ExpressionTargets.User.class)))
                .map(shape -> shape.parse("5"))
                .containsOnlyNulls();
    }

    private static KeyType of(Class<?> type, Class<?>... generics) {
        return KeyType.ofType(
                generics.length == 0
                        ? ResolvableType.forClass(type)
                        : ResolvableType.forClassWithGenerics(type, generics));
    }

    private static void assertFit(boolean expected, KeyType shape, KeyType... others) {
        assertThat(others).allMatch(other -> shape.fits(other) == expected && other.fits(shape) == expected);
    }
}
