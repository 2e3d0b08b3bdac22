package dev.stampede.benchmarks;

import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * What Stampede aims for in a row.
 *
 * @param amount how many times better than the rival it is to be or, without one, the figure that it is to reach
 * @param rival the rival's name, or nothing
 * @param rivals the columns of which the best counts as the rival
 */
record Target(Metric metric, double amount, String rival, Predicate<Library> rivals) {

    /** Says whether a row meets it. There is no verdict unless the row has Stampede's figure and the rival's. */
    Optional<String> judge(Map<Library, Figure> row) {
        Figure ours = row.get(Library.STAMPEDE);
        if (ours == null) {
            return Optional.empty();
        }
        if (rival.isEmpty()) {
            String limit =
                    (metric.moreIsBetter() ? "≥ " : "≤ ") + metric.of(amount).text();
            return Optional.of(verdict(limit, metric.advantage(ours.value(), amount) >= 1, ours.amount()));
        }
        return Figure.best(row, rivals)
                .map(best -> metric.advantage(ours.value(), best.value()))
                .map(times -> verdict(Figure.ratio(amount) + " " + rival, times >= amount, Figure.ratio(times)));
    }

    private static String verdict(String target, boolean met, String measured) {
        return target + ": " + (met ? "met" : "**missed**") + " (" + measured + ")";
    }
}
