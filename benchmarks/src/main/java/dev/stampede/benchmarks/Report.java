package dev.stampede.benchmarks;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import com.sun.management.OperatingSystemMXBean;
import dev.stampede.testing.RedisServer;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The figures that the runs have left, as Markdown: a summary, the chart, a table for each group, and the machine. */
final class Report {

    static final Path COMMANDS = Run.DIRECTORY.resolve("commands");

    private static final String CHART = "benchmarks.svg";
    private static final String START = "<!-- results -->\n";
    private static final String END = "<!-- end of results -->";
    private static final Pattern NAMED_JARS = Pattern.compile(
            "(spring-boot|spring-data-redis|lettuce-core|caffeine|redisson|redisson-spring-cache|jetcache-core"
                    + "|jackson-databind|fory-core|kryo5|hibernate-core|jmh-core)-(\\d[^ ]*)\\.jar");

    private final List<Row> rows = new ArrayList<>();
    private final List<String> failures = new ArrayList<>();

    Report() throws IOException {
        for (Group group : Group.ALL) {
            for (Case each : group.cases()) {
                read(group, each);
            }
        }
    }

    boolean hasFailures() {
        return !failures.isEmpty();
    }

    String markdown() throws IOException {
        StringBuilder text = new StringBuilder(summary());
        text.append("\n![Each ratio to the best peer](" + CHART + ")\n");
        for (Group group : Group.ALL) {
            List<Row> own = rows.stream()
                    .filter(row -> group.cases().contains(row.measured()))
                    .toList();
            if (!own.isEmpty()) {
                text.append("\n### ").append(group.title()).append("\n\n").append(table(own));
            }
        }
        return text + "\n" + environment() + "\n\n" + Files.readString(COMMANDS);
    }

    /** Replaces what stands between the page's two markers, and writes the chart beside the page. */
    void writeInto(Path page) throws IOException {
        String text = Files.readString(page);
        int start = text.indexOf(START);
        int end = text.indexOf(END);
        if (start < 0 || end < start) {
            throw new IllegalArgumentException(page + " needs the lines " + START.strip() + " and " + END);
        }
        Files.writeString(page, text.substring(0, start) + START + "\n" + markdown() + "\n" + text.substring(end));
        Files.writeString(page.resolveSibling(CHART), Chart.svg(Summary.covered(rows)));
    }

    private void read(Group group, Case measured) throws IOException {
        Map<Metric, Map<Library, Figure>> found = new EnumMap<>(Metric.class);
        for (Library library : measured.libraries()) {
            List<Figure> ofAllJvms = new ArrayList<>();
            for (Run run : group.runs(measured, library)) {
                if (run.hasBegun()) {
                    if (run.figures().isEmpty()) {
                        failures.add("`" + measured.id() + "` for " + library.title);
                    }
                    ofAllJvms.addAll(run.figures());
                }
            }
            ofAllJvms.stream()
                    .collect(groupingBy(Figure::metric))
                    .forEach((metric, figures) -> found.computeIfAbsent(metric, absent -> new EnumMap<>(Library.class))
                            .put(library, Figure.across(figures)));
        }
        found.forEach((metric, figures) -> rows.add(new Row(measured, metric, figures)));
    }

    private String summary() {
        return (hasFailures() ? "**FAILED:** " + String.join(", ", failures) + ".\n\n" : "") + Summary.markdown(rows);
    }

    /** Returns each target beside what was measured. That is for maintainers, and stays out of the page. */
    String targets() {
        StringBuilder table = new StringBuilder("| Case | Measure | Target |\n|---|---|---|\n");
        for (Row row : rows) {
            row.measured().targets().stream()
                    .filter(target -> target.metric() == row.metric())
                    .flatMap(target -> target.judge(row.figures()).stream())
                    .forEach(verdict -> table.append(line(List.of(row.measured().id(), row.metric().title, verdict))));
        }
        return table.toString();
    }

    /** Leaves out the columns that no row has. */
    private static String table(List<Row> rows) {
        List<Library> libraries = rows.stream()
                .flatMap(row -> row.figures().keySet().stream())
                .distinct()
                .sorted()
                .toList();
        boolean peers = libraries.stream().anyMatch(Library::isPeer);
        List<String> header = new ArrayList<>(List.of("Case", "Measure"));
        libraries.forEach(library -> header.add(library.title));
        header.addAll(peers ? List.of("Against the best peer") : List.of());
        StringBuilder table = new StringBuilder(line(header) + "|---|---|" + "--:|".repeat(header.size() - 2) + "\n");
        Case previous = null;
        for (Row row : rows) {
            String title = row.measured().equals(previous)
                    ? ""
                    : row.measured().title() + " (`" + row.measured().id() + "`)";
            List<String> cells = new ArrayList<>(List.of(title, row.metric().title));
            for (Library library : libraries) {
                Figure figure = row.figures().get(library);
                cells.add(figure == null ? "" : figure.text());
            }
            cells.addAll(peers ? List.of(row.advantageText()) : List.of());
            table.append(line(cells));
            previous = row.measured();
        }
        return table.toString();
    }

    private static String line(List<String> cells) {
        return "| " + String.join(" | ", cells) + " |\n";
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
        try (JarFile jar = new JarFile(Jvm.JAR.toFile())) {
            return NAMED_JARS
                    .matcher(jar.getManifest().getMainAttributes().getValue("Class-Path"))
                    .results()
                    .map(found -> found.group(1) + " " + found.group(2));
        }
    }
}
