package dev.stampede.benchmarks;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.LongFunction;
import java.util.stream.IntStream;

/** 200 threads on several instances, which all call at once for keys that nobody has. */
final class Herd {

    private static final int CALLERS = 200;
    private static final int LOAD_MILLIS = 50;

    @SuppressWarnings("ArrayRecordComponent") // Rounds are never compared.
    private record Round(double[] overheads, long loads, long commands) {}

    private final Library library;
    private final List<LongFunction<Order>> instances;

    Herd(Library library, int instances) {
        this(library, instances, number -> RedisMethods.on(library, number)::order);
    }

    private Herd(Library library, int instances, IntFunction<LongFunction<Order>> instance) {
        this.library = library;
        this.instances = IntStream.range(0, instances).mapToObj(instance).toList();
    }

    /** Returns a herd on four instances that each have Spring's own Redis cache manager. */
    static Herd ofUnchangedCode(Library library) {
        return new Herd(
                library,
                4,
                number -> App.instance(library, number, Coalescing.class).bean(Coalescing.class)::order);
    }

    Figure loadsForOneKey() {
        // The first calls open the connections.
        for (LongFunction<Order> instance : instances) {
            long id = Database.newIds(1);
            instance.apply(id).check(id);
        }
        Database.takes(LOAD_MILLIS);
        return Metric.LOADS.of((double) round(1).loads);
    }

    List<Figure> on(int keys) {
        Redis.empty(library);
        Database.takes(2);
        Jvm.compile(() -> call(keys));
        Redis.settle();
        // What earlier cases left in the young generation would make one pause, and so one round, set the p99.
        System.gc();
        Database.takes(LOAD_MILLIS);
        List<Round> rounds = timedRounds(keys);
        double[] overheads = rounds.stream()
                .flatMapToDouble(round -> Arrays.stream(round.overheads))
                .toArray();
        return List.of(
                Metric.LOADS.of(rounds.stream().mapToDouble(Round::loads).toArray()),
                Metric.MEDIAN_OVERHEAD.of(Metric.quantile(overheads, 0.5)),
                Metric.OVERHEAD.of(Metric.quantile(overheads, 0.99)),
                Metric.COMMANDS.of(rounds.stream().mapToDouble(Round::commands).toArray()));
    }

    private List<Round> timedRounds(int keys) {
        // With loads of the real length, for the paths that only a longer wait takes.
        Jvm.compile(() -> round(keys));
        List<Round> rounds = new ArrayList<>();
        long end = System.nanoTime() + Jvm.scaled(8000) * 1_000_000L;
        do {
            rounds.add(round(keys));
        } while (rounds.size() < 60 && System.nanoTime() < end);
        return rounds;
    }

    private Round round(int keys) {
        long loadsBefore = Database.loads();
        long commands = Redis.commands();
        double[] overheads = call(keys);
        Redis.settle();
        long loads = Database.loads() - loadsBefore;
        Case.expectBetween("Loads", keys, library.loadsOnce() ? keys : CALLERS, loads);
        return new Round(overheads, loads, Redis.commands() - commands);
    }

    private double[] call(int keys) {
        long first = Database.newIds(keys);
        double[] overheads = new double[CALLERS];
        Crowd.run(CALLERS, caller -> {
            long id = first + caller % keys;
            long start = System.nanoTime();
            Order order = instances.get(caller % instances.size()).apply(id);
            overheads[caller] = (System.nanoTime() - start) / 1e6 - LOAD_MILLIS;
            order.check(id);
        });
        return overheads;
    }
}
