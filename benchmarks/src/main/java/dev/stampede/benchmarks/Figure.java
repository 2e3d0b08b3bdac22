package dev.stampede.benchmarks;

import java.math.BigDecimal;
import java.math.MathContext;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * A cell of the table.
 *
 * @param capped whether the wait was cut short, so that the value is a lower bound
 * @param range the least and the greatest value of several JVMs, or nothing
 */
record Figure(Metric metric, double value, double spread, boolean capped, String range) {

    Figure(Metric metric, double value, double spread, boolean capped) {
        this(metric, value, spread, capped, "");
    }

    /** Returns the median of the figures that several JVMs gave. */
    static Figure across(List<Figure> jvms) {
        Figure first = jvms.get(0);
        if (jvms.size() == 1) {
            return first;
        }
        double[] values = jvms.stream().mapToDouble(Figure::value).sorted().toArray();
        double most = values[values.length - 1];
        String range = values[0] == most ? "" : " (" + number(values[0]) + " to " + number(most) + ")";
        return new Figure(first.metric, Metric.quantile(values, 0.5), 0, false, range);
    }

    static Figure parse(String line) {
        String[] parts = line.split(" ", -1);
        return new Figure(
                Metric.valueOf(parts[0]),
                Double.parseDouble(parts[1]),
                Double.parseDouble(parts[2]),
                Boolean.parseBoolean(parts[3]));
    }

    static Optional<Figure> best(Map<Library, Figure> row, Predicate<Library> among) {
        return row.entrySet().stream()
                .filter(cell -> among.test(cell.getKey()))
                .map(Map.Entry::getValue)
                .reduce(Figure::better);
    }

    String line() {
        return metric + " " + value + " " + spread + " " + capped;
    }

    Figure better(Figure other) {
        return metric.advantage(value, other.value) >= 1 ? this : other;
    }

    String text() {
        long percent = value == 0 ? 0 : Math.round(100 * spread / Math.abs(value));
        return amount() + range + (spread == 0 ? "" : " ±" + Math.max(1, percent) + "%");
    }

    String amount() {
        return ((capped ? "> " : "") + number(value) + " " + metric.unit).strip();
    }

    static String ratio(double advantage) {
        return Double.isFinite(advantage) && advantage > 0 ? number(advantage) + "x" : "n/a";
    }

    /** Returns three significant digits, or all of a whole number. */
    static String number(double value) {
        BigDecimal exact = BigDecimal.valueOf(value);
        return new DecimalFormat("#,##0.###", DecimalFormatSymbols.getInstance(Locale.ROOT))
                .format(value == Math.rint(value) ? exact : exact.round(new MathContext(3)));
    }
}
