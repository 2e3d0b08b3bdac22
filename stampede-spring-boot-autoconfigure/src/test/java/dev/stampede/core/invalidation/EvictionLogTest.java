package dev.stampede.core.invalidation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.core.time.ThreadScheduler;
import dev.stampede.value.copy.Snapshot;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EvictionLogTest {

    private final ThreadScheduler scheduler = new ThreadScheduler(Thread::new, false);
    private final EvictionLog log =
            new EvictionLog(EvictionLog.DEFAULT_CAPACITY, System::nanoTime, scheduler, () -> {});

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 100, 20_000})
    void onlyWhatWasEvictedAfterAPositionCountsHoweverManyEvictionsThereWere(int evictions) {
        log.record(id(-1));
        long position = log.position();
        IntStream.range(0, evictions).forEach(key -> log.record(id(key)));

        for (int others : new int[] {0, 5, 1_000}) {
            Dependencies untouched = Dependencies.of(IntStream.rangeClosed(0, others)
                    .mapToLong(key -> id(-1 - key))
                    .toArray());
            assertThat(log.evictedAfter(position, untouched)).isFalse();
            assertThat(log.evictedAfter(position - 1, untouched)).isTrue();
            assertThat(log.evictedAfter(position, untouched.and(Dependencies.of(id(0)))))
                    .isTrue();
            assertThat(log.evictedAfter(position, untouched.and(Dependencies.onAnyKeyOf("products"))))
                    .isTrue();
            assertThat(log.evictedAfter(position, untouched.and(Dependencies.onAnyKeyOf("prices"))))
                    .isFalse();
        }
    }

    @Test
    void aMillionEvictionsTakeNoMoreMemoryThanTheCapacityDoes() {
        int capacity = 1_000;
        EvictionLog small = new EvictionLog(capacity, System::nanoTime, scheduler, () -> {});
        IntStream.range(0, 2 * capacity).forEach(key -> small.record(id(key)));
        long full = Snapshot.sharing(small).weight();

        IntStream.range(0, 1_000_000).forEach(key -> small.record(id(key)));

        assertThat(full).isBetween(100L * capacity, 1_000L * capacity);
        assertThat(Snapshot.sharing(small).weight()).isLessThan(full + full / 10);
    }

    @Test
    void onlyEvictionsOfDifferentKeysPushOutTheRemotePositionOfAnother() {
        EvictionLog small = new EvictionLog(100, System::nanoTime, scheduler, () -> {});
        small.record(id(-1), 1, true);

        IntStream.range(2, 1_000).forEach(remote -> small.record(id(remote % 10), remote, true));

        assertThat(small.lastRemoteEviction(Dependencies.of(id(-1)), 0)).isOne();
        assertThat(small.reachesBackTo(0)).isTrue();

        IntStream.range(1_000, 1_100).forEach(remote -> small.record(id(remote), remote, true));

        assertThat(small.lastRemoteEviction(Dependencies.of(id(-1)), 0)).isZero();
        assertThat(small.reachesBackTo(998)).isFalse();
        assertThat(small.reachesBackTo(999)).isTrue();
    }

    private static long id(int key) {
        return DependencyIds.of("products", "#" + key);
    }
}
