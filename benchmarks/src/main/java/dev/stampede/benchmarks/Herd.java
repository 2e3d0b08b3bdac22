package dev.stampede.benchmarks;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** 200 threads on several instances, which all call at once for keys that nobody has. */
final class Herd {

    private static final int CALLERS = 200;
    private static final int LOAD_MILLIS = 50;

    @SuppressWarnings("ArrayRecordComponent") // Rounds are never compared.
    private record Round(double[] overheads, long loads, long commands, long compilingMillis) {}

    private final Library library;
    private final List<RedisMethods> instances;

    Herd(Library library, int instances) {
        this.library = library;
        this.instances = IntStream.range(0, instances)
                .mapToObj(number -> RedisMethods.on(library, number))
                .toList();
    }

    Figure loadsForOneKey() {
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
        // A compilation takes a core for longer than the whole herd does, and one slow round is enough to set a p99.
        List<Round> calmerHalf = rounds.stream()
                .sorted(Comparator.comparingLong(Round::compilingMillis))
                .limit((rounds.size() + 1) / 2)
                .toList();
        return List.of(
                Metric.LOADS.of(rounds.stream().mapToDouble(Round::loads).toArray()),
                p99(Metric.OVERHEAD, calmerHalf),
                p99(Metric.OVERHEAD_OF_ALL, rounds),
                Metric.COMMANDS.of(rounds.stream().mapToDouble(Round::commands).toArray()));
    }

    @SuppressWarnings("try") // The resource works by being open.
    private List<Round> timedRounds(int keys) {
        try (Awake awake = new Awake()) {
            // With loads of the real length, for the paths that only a longer wait takes.
            Jvm.compile(() -> round(keys));
            List<Round> rounds = new ArrayList<>();
            long end = System.nanoTime() + Jvm.scaled(8000) * 1_000_000L;
            do {
                rounds.add(round(keys));
            } while (rounds.size() < 60 && System.nanoTime() < end);
            return rounds;
        }
    }

    /** Returns the p99 over all calls of these rounds, with the spread of the rounds' own. */
    private static Figure p99(Metric metric, List<Round> rounds) {
        double[] all = rounds.stream()
                .flatMapToDouble(round -> Arrays.stream(round.overheads))
                .toArray();
        double[] each = rounds.stream()
                .mapToDouble(round -> Metric.quantile(round.overheads, 0.99))
                .toArray();
        return new Figure(metric, Metric.quantile(all, 0.99), metric.of(each).spread(), false);
    }

    private Round round(int keys) {
        long loadsBefore = Database.loads();
        long commands = Redis.commands();
        long compiling = Jvm.compilingMillis();
        double[] overheads = call(keys);
        Redis.settle();
        long loads = Database.loads() - loadsBefore;
        Case.expectBetween("Loads", keys, library.loadsOnce() ? keys : CALLERS, loads);
        return new Round(overheads, loads, Redis.commands() - commands, Jvm.compilingMillis() - compiling);
    }

    private double[] call(int keys) {
        long first = Database.newIds(keys);
        double[] overheads = new double[CALLERS];
        Crowd.run(CALLERS, caller -> {
            long id = first + caller % keys;
            long start = System.nanoTime();
            Order order = instances.get(caller % instances.size()).order(id);
            overheads[caller] = (System.nanoTime() - start) / 1e6 - LOAD_MILLIS;
            order.check(id);
        });
        return overheads;
    }
}
