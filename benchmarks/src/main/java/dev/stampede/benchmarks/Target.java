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

    /** A target and what was measured: a ratio if the target has a rival, and otherwise Stampede's figure. */
    record Verdict(Case measured, Target target, double reached) {

        boolean met() {
            return target.isRatio() ? reached >= target.amount : target.metric.advantage(reached, target.amount) >= 1;
        }

        String reachedText() {
            if (!target.isRatio()) {
                return target.metric.of(reached).text();
            }
            return Figure.ratio(target.amount < 1 ? 1 / reached : reached);
        }

        String text() {
            return target.text() + ": " + (met() ? "met" : "**missed**") + " (" + reachedText() + ")";
        }
    }

    boolean isRatio() {
        return !rival.isEmpty();
    }

    /** There is no verdict unless the row has Stampede's figure and the rival's. */
    Optional<Verdict> judge(Case measured, Map<Library, Figure> row) {
        Figure ours = row.get(Library.STAMPEDE);
        if (ours == null) {
            return Optional.empty();
        }
        if (!isRatio()) {
            return Optional.of(new Verdict(measured, this, ours.value()));
        }
        return Figure.best(row, rivals)
                .map(best -> new Verdict(measured, this, metric.advantage(ours.value(), best.value())));
    }

    String text() {
        if (!isRatio()) {
            return (metric.moreIsBetter() ? "≥ " : "≤ ") + metric.of(amount).text();
        }
        return (amount < 1 ? "within " + Figure.ratio(1 / amount) + " of " : Figure.ratio(amount) + " ") + rival;
    }
}
