package dev.stampede.behaviour.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.testing.LongRun;
import dev.stampede.testing.UsesRedis;
import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.springframework.boot.convert.DurationStyle;

/**
 * Three instances read, write and evict at random while Redis misbehaves and a fourth joins and is killed. Every result
 * and every load is held against the promises.
 *
 * <p>Each fault strikes once; {@code -Dhistory.duration=10m} goes on for that long, and {@code
 * -Dhistory.seed} makes other choices. {@code -Dhistory.topology} is {@code standalone}, {@code sentinel} or {@code
 * cluster}, and {@code -Dhistory.faults} is a pattern for the names of the faults. A seed fixes the choices of each caller, not the order of the threads.
 */
@UsesRedis
@LongRun
class HistoryTest {

    private final String topology = System.getProperty("history.topology", "standalone");
    private final String faults = System.getProperty("history.faults", ".*");
    private final long seed = Long.getLong("history.seed", 1);
    private final Duration duration = DurationStyle.detectAndParse(System.getProperty("history.duration", "0s"));

    private final Random seeds = new Random(seed);
    private long episodes;
    private long sharedEpisodes;
    private long visits;
    private long reads;
    private long evictions;
    private long loads;

    @Test
    void everyResultKeepsThePromises() {
        try (Fleet fleet = new Fleet(topology)) {
            long start = System.nanoTime();
            do {
                for (Fault fault : Fault.of(fleet.servers)) {
                    if (fault.name().matches(faults)) {
                        run(fleet, fault);
                    }
                }
            } while (System.nanoTime() - start < duration.toNanos());

            // A machine so busy that steps time out has only been held to one load for each instance.
            for (int extra = 0; sharedEpisodes == 0 && extra < 30; extra++) {
                run(fleet, Fault.NONE);
            }
        }
        System.out.printf(
                "%s, seed %d: checked %d reads, %d evictions and %d loads in %d episodes, %d with a join and a kill%n",
                topology, seed, reads, evictions, loads, episodes, visits);
        assertThat(sharedEpisodes).as("episodes in which no step failed").isPositive();
    }

    private void run(Fleet fleet, Fault fault) {
        Episode episode = new Episode(fleet, fault, seeds.nextLong());
        episodes++;
        try {
            episode.run();
            sharedEpisodes += episode.history.troubles.isEmpty() ? 1 : 0;
        } catch (AssertionError | RuntimeException e) {
            throw new AssertionError("Seed %d, episode %d, %s: %s".formatted(seed, episodes, fault, e.getMessage()), e);
        }
        visits += episode.hasVisitor ? 1 : 0;
        reads += episode.history.reads.size();
        evictions += episode.history.evictions.size();
        loads += episode.history.loads.size();
    }
}
