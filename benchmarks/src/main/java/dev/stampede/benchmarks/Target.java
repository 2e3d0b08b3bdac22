package dev.stampede.benchmarks;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What Stampede aims for in a row: to be {@code amount} times better than its rivals or, with none, to reach it. */
record Target(Metric metric, double amount, List<Library> rivals) {

    /** Returns the target and, where the row has the figures for it, the verdict. */
    String text(Map<Library, Figure> row) {
        Figure ours = row.get(Library.STAMPEDE);
        if (rivals.isEmpty()) {
            String goal =
                    (metric == Metric.RATE ? "≥ " : "≤ ") + metric.of(amount).text();
            return ours == null ? goal : goal + ": " + verdict(metric.advantage(ours.value(), amount) >= 1);
        }
        String goal = (amount < 1 ? "within " + Table.ratio(1 / amount) + " of " : Table.ratio(amount) + " ")
                + (rivals.size() == 1 ? rivals.get(0).title : "the best peer");
        Optional<Figure> best = Figure.best(row, rivals::contains);
        if (ours == null || best.isEmpty()) {
            return goal;
        }
        double advantage = metric.advantage(ours.value(), best.get().value());
        return goal + ": " + verdict(advantage >= amount) + " (" + Table.ratio(amount < 1 ? 1 / advantage : advantage)
                + ")";
    }

    private static String verdict(boolean met) {
        return met ? "met" : "**missed**";
    }
}
