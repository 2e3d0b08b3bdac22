package dev.stampede.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.sun.management.OperatingSystemMXBean;
import dev.stampede.testing.RedisServer;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The results as Markdown: a row for each metric of each case, then the versions and the hardware. */
final class Table {

    private static final Pattern NAMED_JARS = Pattern.compile(
            "(spring-boot|spring-data-redis|lettuce-core|caffeine|redisson|redisson-spring-cache|jetcache-core|jmh-core)"
                    + "-(\\d[^ ]*)\\.jar");

    private final Map<String, Case> cases = new LinkedHashMap<>();
    private final Map<String, Map<Metric, Map<Library, Figure>>> figures = new LinkedHashMap<>();
    private final TreeSet<String> failures = new TreeSet<>();
    private final long started = System.nanoTime();

    /** Adds the figures of a run, or notes that it failed if there are none. */
    void add(Case measured, Library library, List<Figure> found) {
        cases.putIfAbsent(measured.id(), measured);
        if (found.isEmpty()) {
            failures.add("`" + measured.id() + "` for " + library.title);
        }
        for (Figure figure : found) {
            figures.computeIfAbsent(measured.id(), id -> new EnumMap<>(Metric.class))
                    .computeIfAbsent(figure.metric(), metric -> new EnumMap<>(Library.class))
                    .merge(library, figure, Figure::better);
        }
    }

    boolean isEmpty() {
        return cases.isEmpty();
    }

    boolean hasFailures() {
        return !failures.isEmpty();
    }

    void print(String[] arguments) throws IOException {
        PrintStream out = new PrintStream(System.out, true, UTF_8);
        String libraries =
                Arrays.stream(Library.values()).map(each -> each.title).collect(joining(" | "));
        out.println("| Case | Measure | " + libraries + " | Against the best peer | Target |");
        out.println("|---|---|" + "--:|".repeat(Library.values().length + 1) + "---|");
        for (Case each : cases.values()) {
            String title = each.title() + " (`" + each.id() + "`)";
            for (var row : figures.getOrDefault(each.id(), Map.of()).entrySet()) {
                out.println(
                        "| " + title + " | " + String.join(" | ", cells(each, row.getKey(), row.getValue())) + " |");
                title = "";
            }
        }
        if (hasFailures()) {
            out.println("\n**FAILED:** " + String.join(", ", failures) + ".");
        }
        out.printf(
                "%n%s%n%n`%s` took %d s.%n",
                environment(),
                ("benchmarks.jar " + String.join(" ", arguments)).strip(),
                (System.nanoTime() - started) / 1_000_000_000);
    }

    static String ratio(double advantage) {
        return Double.isFinite(advantage) && advantage > 0 ? Figure.number(advantage) + "x" : "n/a";
    }

    private static List<String> cells(Case measured, Metric metric, Map<Library, Figure> row) {
        List<String> cells = new ArrayList<>(List.of(metric.title));
        for (Library library : Library.values()) {
            Figure figure = row.get(library);
            cells.add(figure == null ? "" : figure.text());
        }
        Figure ours = row.get(Library.STAMPEDE);
        cells.add(Figure.best(row, Library::isPeer)
                .map(best -> ours == null
                        ? ""
                        : (best.capped() ? "> " : "") + ratio(metric.advantage(ours.value(), best.value())))
                .orElse(""));
        cells.add(measured.targets().stream()
                .filter(target -> target.metric() == metric)
                .map(target -> target.text(row))
                .collect(joining("; ")));
        return cells;
    }

    private static String environment() throws IOException {
        var system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        try (RedisServer redis = RedisServer.start()) {
            return "%d %s cores, %d GB, %s. %s %s with G1. Redis %s on loopback. %s."
                    .formatted(
                            system.getAvailableProcessors(),
                            system.getArch(),
                            Math.round((double) system.getTotalMemorySize() / (1 << 30)),
                            system.getName(),
                            System.getProperty("java.vm.name"),
                            System.getProperty("java.version"),
                            Redis.info(redis, "server", "redis_version:(\\S+)").collect(joining()),
                            jars().collect(joining(", ")));
        }
    }

    private static Stream<String> jars() throws IOException {
        File own = new File(
                Table.class.getProtectionDomain().getCodeSource().getLocation().getPath());
        try (JarFile jar = new JarFile(own)) {
            return NAMED_JARS
                    .matcher(jar.getManifest().getMainAttributes().getValue("Class-Path"))
                    .results()
                    .map(found -> found.group(1) + " " + found.group(2));
        }
    }
}
