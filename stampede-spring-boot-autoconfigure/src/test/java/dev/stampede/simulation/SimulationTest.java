package dev.stampede.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.core.monitoring.Mismatches;
import dev.stampede.core.store.Policy;
import dev.stampede.testing.Search;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs the engine on simulated time, several instances at once, and holds every result to the promises. A failure names
 * its seed, and {@code -Dsimulation.seed=<seed> -Dsimulation.histories=1} replays it.
 */
class SimulationTest {

    private static final Logger LOG = Logger.getLogger("dev.stampede.core.remote");

    private final long firstSeed = Long.getLong("simulation.seed", 1);
    private final int histories = Integer.getInteger("simulation.histories", Search.rounds(200));

    /** Thousands of instances die here, and each is warned of. */
    @BeforeEach
    void dropWarnings() {
        LOG.setLevel(Level.SEVERE);
    }

    @AfterEach
    void keepWarnings() {
        LOG.setLevel(null);
    }

    @ParameterizedTest(name = "with puts: {0}")
    @ValueSource(booleans = {false, true})
    void everyHistoryKeepsThePromises(boolean puts) {
        long checked = 0;
        List<AssertionError> failures = new ArrayList<>();
        for (long seed = firstSeed; seed < firstSeed + histories; seed++) {
            try {
                checked += run(seed, puts).checked;
            } catch (AssertionError failure) {
                failures.add(failure);
            }
        }
        if (!failures.isEmpty()) {
            failures.forEach(failure -> System.out.println(failure.getMessage()));
            throw new AssertionError(failures.size() + " histories broke a promise", failures.get(0));
        }
        System.out.printf("Checked %d results in %d histories%n", checked, histories);
        assertThat(checked).isGreaterThan(100L * histories);
    }

    @ParameterizedTest(name = "strict: {0}")
    @ValueSource(booleans = {false, true})
    void verifyingFindsNoMismatchUntilAnEvictionIsDropped(boolean strict) {
        long matches = 0;
        int count = Math.max(1, histories / 100);
        for (long seed = firstSeed; seed < firstSeed + count; seed++) {
            History history = new History(seed, true, new Policy.Verification(1, strict));
            history.run();
            assertThat(history.verifications(Mismatches::count))
                    .as("seed %d, %s", seed, history.weather)
                    .isZero();
            matches += history.verifications(Mismatches::matches);

            history.dropAnEviction();
            assertThat(history.verifications(Mismatches::count))
                    .as("seed %d, %s, with an eviction dropped", seed, history.weather)
                    .isOne();
        }
        System.out.printf("Verified %d hits in %d histories%n", matches, count);
        assertThat(matches).isGreaterThan(count);
    }

    @Test
    void aSeedGivesTheSameHistoryEachTime() {
        for (long seed = 1; seed <= Search.rounds(30); seed++) {
            assertThat(run(seed, true).digest)
                    .isEqualTo(run(seed, true).digest)
                    .isNotEqualTo(run(seed + 1, true).digest);
        }
    }

    private static Promises run(long seed, boolean puts) {
        History history = new History(seed, puts, Policy.Verification.NONE);
        try {
            history.run();
        } catch (AssertionError | RuntimeException e) {
            throw new AssertionError("Seed " + seed + ", " + history.weather + ": " + e.getMessage(), e);
        }
        return history.promises;
    }
}
