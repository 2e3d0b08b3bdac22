package dev.stampede.benchmarks;

import static java.util.stream.Collectors.joining;

import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Set;

/** The short table at the top of the report: for each kind of work, the range of Stampede's ratios to the best peer. */
final class Summary {

    /** A kind of work, with a regular expression for the ids of its cases. */
    private record Kind(String title, String ids, Set<Metric> metrics) {

        Kind(String title, String ids, Metric... metrics) {
            this(title, ids, Set.of(metrics));
        }

        boolean has(Row row) {
            return row.measured().id().matches(ids)
                    && metrics.contains(row.metric())
                    && row.advantage().isPresent();
        }
    }

    private record Line(Kind kind, DoubleSummaryStatistics ratios) {

        String text() {
            String least = Figure.ratio(ratios.getMin());
            String range = ratios.getCount() == 1 ? least : least + " to " + Figure.ratio(ratios.getMax());
            String standing = ratios.getMin() >= 1 ? "Ahead" : ratios.getMax() < 1 ? "Behind" : "Mixed";
            return "| " + kind.title + " | " + range + " | " + standing + " |\n";
        }
    }

    private static final List<Kind> KINDS = List.of(
            new Kind("Database loads in a shop with writes", "shop.cached", Metric.LOAD_SHARE),
            new Kind("Database loads in a shop that is rewritten to cache ids", "shop.rewritten", Metric.LOAD_SHARE),
            new Kind("Old values just after a write in the shop", "shop.cached", Metric.OLD),
            new Kind("Calls a second in either shop", "shop.*", Metric.RATE),
            new Kind("Local hits", "local.(?!coalesce).*|wide.(?!miss|evict).*", Metric.NANOS),
            new Kind("A hit of `@Cacheable` with `coalesce`, against none", "local.coalesce", Metric.NANOS),
            new Kind("A local miss, also after an eviction", "wide.(miss|evict)", Metric.NANOS),
            new Kind("A hot key with Redis on", "redis.hot", Metric.RATE),
            new Kind("A million keys with Redis on", "redis.zipf.*", Metric.RATE),
            new Kind("A first read from Redis", "redis.value.*", Metric.FIRST_READ),
            new Kind("A miss that is stored in Redis", "redis.value.*", Metric.MISS),
            new Kind("An entry's memory in Redis", "redis.value.*", Metric.REDIS_MEMORY),
            new Kind("An eviction with Redis", "redis.evict", Metric.MICROS),
            new Kind("A herd's p99", "herd.*", Metric.OVERHEAD),
            new Kind("The slowest call when Redis freezes", "redis.paused", Metric.SLOWEST_EARLY),
            new Kind("Start-up time that the annotations add", "scale.startup", Metric.ADDED_START));

    private Summary() {}

    /** Returns the rows that the table stands for. */
    static List<Row> covered(List<Row> rows) {
        return rows.stream()
                .filter(row -> KINDS.stream().anyMatch(kind -> kind.has(row)))
                .toList();
    }

    static String markdown(List<Row> rows) {
        return "| Work | Against the best peer | Stampede is |\n|---|--:|---|\n"
                + KINDS.stream()
                        .map(kind -> new Line(kind, ratios(kind, rows)))
                        .filter(line -> line.ratios.getCount() > 0)
                        .sorted(Comparator.comparingDouble(line -> -line.ratios.getMin()))
                        .map(Line::text)
                        .collect(joining());
    }

    private static DoubleSummaryStatistics ratios(Kind kind, List<Row> rows) {
        return rows.stream()
                .filter(kind::has)
                .mapToDouble(row -> row.advantage().orElseThrow())
                .summaryStatistics();
    }
}
