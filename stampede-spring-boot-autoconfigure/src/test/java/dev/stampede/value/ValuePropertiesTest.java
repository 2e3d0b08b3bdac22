package dev.stampede.value;

import static dev.stampede.value.RandomValues.damage;
import static dev.stampede.value.RandomValues.describe;
import static dev.stampede.value.RandomValues.generate;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.value.copy.Snapshot;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ValuePropertiesTest {
    private static final int SEEDS = 1500;

    @ParameterizedTest
    @EnumSource
    void anyValueKeepsItsTypesOrderValuesAndAliasing(Trips trip) throws Exception {
        for (int seed = 0; seed < SEEDS; seed++) {
            Object value = generate(seed);
            assertThat(describe(trip.of(value))).as("seed %d", seed).isEqualTo(describe(value));
        }
    }

    @Test
    void changingTheOriginalOrOneCopyNeverChangesAnother() throws Exception {
        int changed = 0;
        for (int seed = 0; seed < SEEDS; seed++) {
            Object value = generate(seed);
            List<Object> before = describe(value);
            Snapshot snapshot = Snapshot.take(value);
            Object earlier = snapshot.get();

            damage(value);
            damage(snapshot.get());

            changed += describe(value).equals(before) ? 0 : 1;
            assertThat(describe(earlier)).as("seed %d", seed).isEqualTo(before);
            assertThat(describe(snapshot.get())).as("seed %d", seed).isEqualTo(before);
            assertThat(describe(snapshot.get())).as("seed %d", seed).isEqualTo(before);
        }
        assertThat(changed).isGreaterThan(SEEDS / 3);
    }
}
