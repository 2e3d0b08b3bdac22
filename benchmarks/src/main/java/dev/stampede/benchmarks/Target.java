package dev.stampede.benchmarks;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What Stampede aims for in a row: to be {@code amount} times better than a rival or, without one, to reach it. */
record Target(Metric metric, double amount, @Nullable Library rival) {

    static Target limit(Metric metric, double amount) {
        return new Target(metric, amount, null);
    }

    /** Returns the target and, where the row has the figures for it, the verdict. */
    String text(Map<Library, Figure> row) {
        Figure ours = row.get(Library.STAMPEDE);
        if (rival == null) {
            String goal =
                    (metric == Metric.RATE ? "≥ " : "≤ ") + metric.of(amount).text();
            return ours == null ? goal : goal + ": " + verdict(metric.advantage(ours.value(), amount) >= 1);
        }
        String goal =
                (amount < 1 ? "within " + Table.ratio(1 / amount) + " of" : Table.ratio(amount)) + " " + rival.title;
        Figure theirs = row.get(rival);
        if (ours == null || theirs == null) {
            return goal;
        }
        double advantage = metric.advantage(ours.value(), theirs.value());
        return goal + ": " + verdict(advantage >= amount) + " (" + Table.ratio(amount < 1 ? 1 / advantage : advantage)
                + ")";
    }

    private static String verdict(boolean met) {
        return met ? "met" : "**missed**";
    }
}
