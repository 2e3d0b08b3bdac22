package dev.stampede.behaviour.history;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.springframework.boot.convert.DurationStyle;

/**
 * Three instances read, write and evict at random while Redis misbehaves, and every result is held against the
 * promises. Each fault strikes once; {@code -Dhistory.duration=10m} goes on for that long, and {@code
 * -Dhistory.seed} makes other choices. A seed fixes the choices of each caller, not the order of the threads.
 */
class HistoryTest {

    private final long seed = Long.getLong("history.seed", 1);
    private final Duration duration = DurationStyle.detectAndParse(System.getProperty("history.duration", "0s"));

    private final Random seeds = new Random(seed);
    private long episodes;
    private long sharedEpisodes;
    private long reads;
    private long evictions;
    private long loads;

    @Test
    void everyResultKeepsThePromises() throws InterruptedException {
        try (Fleet fleet = new Fleet()) {
            long start = System.nanoTime();
            do {
                for (Fault fault : Fault.values()) {
                    run(fleet, fault);
                }
            } while (System.nanoTime() - start < duration.toNanos());

            // A machine so busy that steps time out has only been held to the bounds of an outage.
            for (int extra = 0; sharedEpisodes == 0 && extra < 30; extra++) {
                run(fleet, Fault.LOST_MESSAGES);
            }
        }
        System.out.printf(
                "Seed %d: checked %d reads, %d evictions and %d loads in %d episodes, %d with Redis working%n",
                seed, reads, evictions, loads, episodes, sharedEpisodes);
        assertThat(sharedEpisodes).as("episodes with Redis working").isPositive();
    }

    private void run(Fleet fleet, Fault fault) throws InterruptedException {
        Episode episode = new Episode(fleet, fault, seeds.nextLong());
        episodes++;
        try {
            sharedEpisodes += episode.run() ? 1 : 0;
        } catch (AssertionError | RuntimeException e) {
            throw new AssertionError("Seed %d, episode %d, %s: %s".formatted(seed, episodes, fault, e.getMessage()), e);
        }
        reads += episode.history.reads.size();
        evictions += episode.history.evictions.size();
        loads += episode.history.loads.size();
    }
}
