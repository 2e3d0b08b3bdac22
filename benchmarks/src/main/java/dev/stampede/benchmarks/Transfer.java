package dev.stampede.benchmarks;

import java.util.List;
import java.util.function.BiFunction;
import java.util.function.LongFunction;
import java.util.stream.Stream;

/**
 * One instance loads new keys, and another then reads each for the first time, so that no local tier answers.
 *
 * @param keys how many keys make a sample
 */
record Transfer(int keys, BiFunction<RedisMethods, Long, ?> call, LongFunction<?> expected) {

    private static final int SAMPLES = 5;

    /** The microseconds of one call on each side. */
    private record Sample(double miss, double firstRead) {}

    record Times(Figure miss, Figure firstRead) {}

    Times time(Library library) {
        Jvm.compile(() -> sample(library));
        List<Sample> samples =
                Stream.generate(() -> sample(library)).limit(SAMPLES).toList();
        return new Times(
                Metric.MISS.of(samples.stream().mapToDouble(Sample::miss).toArray()),
                Metric.FIRST_READ.of(
                        samples.stream().mapToDouble(Sample::firstRead).toArray()));
    }

    /** Returns the times, and what an entry takes in Redis. */
    List<Figure> measure(Library library) {
        Redis.empty(library);
        sample(library);
        Figure memory = Metric.REDIS_MEMORY.of(Math.rint((double) Redis.bytes() / Jvm.scaled(keys)));
        Times times = time(library);
        return List.of(times.firstRead, times.miss, memory);
    }

    /** Calls for one new key on both instances, without waiting for the write in between. */
    void rehearse(Library library) {
        long id = Database.newIds(1);
        for (int instance = 0; instance < 2; instance++) {
            Case.expect("The result", expected.apply(id), call.apply(RedisMethods.on(library, instance), id));
        }
    }

    private Sample sample(Library library) {
        int count = Jvm.scaled(keys);
        long first = Database.newIds(count);
        long loads = Database.loads();
        double miss = micros(RedisMethods.on(library, 1), first, count);
        Redis.settle();
        double firstRead = micros(RedisMethods.on(library, 0), first, count);
        Case.expect("Loads", (long) count, Database.loads() - loads);
        return new Sample(miss, firstRead);
    }

    private double micros(RedisMethods methods, long first, int count) {
        Object last = null;
        long start = System.nanoTime();
        for (long id = first; id < first + count; id++) {
            last = call.apply(methods, id);
        }
        long nanos = System.nanoTime() - start;
        Case.expect("The result", expected.apply(first + count - 1), last);
        return nanos / 1e3 / count;
    }
}
