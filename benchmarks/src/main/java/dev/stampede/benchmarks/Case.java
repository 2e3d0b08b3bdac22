package dev.stampede.benchmarks;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** One thing to measure, described once for all its libraries. Cases with one id share a row: the best figure shows. */
record Case(String id, String title, List<Library> libraries, Measure measure, List<Target> targets) {

    interface Measure {
        /** Throws if a result or the number of loads is wrong. */
        List<Figure> run(Library library) throws Exception;
    }

    Case(String id, String title, List<Library> libraries, Measure measure) {
        this(id, title, libraries, measure, List.of());
    }

    Case target(Metric metric, double times, Library rival) {
        return with(new Target(metric, times, List.of(rival)));
    }

    Case limit(Metric metric, double amount) {
        return with(new Target(metric, amount, List.of()));
    }

    /** Aims for twice the speed of the best peer. */
    Case twice(Metric metric) {
        return with(
                new Target(metric, 2, libraries.stream().filter(Library::isPeer).toList()));
    }

    private Case with(Target target) {
        return new Case(
                id,
                title,
                libraries,
                measure,
                Stream.concat(targets.stream(), Stream.of(target)).toList());
    }

    static void expect(String what, Object expected, Object actual) {
        if (!Objects.equals(expected, actual)) {
            throw new AssertionError("%s: expected %.300s but got %.300s".formatted(what, expected, actual));
        }
    }

    static void expectBetween(String what, long least, long most, long actual) {
        if (actual < least || actual > most) {
            throw new AssertionError("%s: expected %d to %d but got %d".formatted(what, least, most, actual));
        }
    }
}
