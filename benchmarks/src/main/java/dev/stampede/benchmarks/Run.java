package dev.stampede.benchmarks;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** A case for one library. It is measured in another JVM, which leaves a file of figures if the checks pass. */
record Run(Group group, Case measured, Library library) {

    /** Takes the directory for the figures, then the names of runs of one group. */
    public static void main(String[] arguments) {
        try {
            List<Run> runs = Arrays.stream(arguments).skip(1).map(Run::named).toList();
            runs.get(0).group.warmUp().accept(runs.get(0).library);
            runs.forEach(run -> run.measure(Path.of(arguments[0])));
        } catch (RuntimeException | Error e) {
            report("the warm-up", e);
        } finally {
            System.exit(0);
        }
    }

    String name() {
        return Group.ALL.indexOf(group) + "-" + group.cases().indexOf(measured) + "-" + library;
    }

    /** Takes this run's figures from the directory. There are none if it failed. */
    List<Figure> collect(Path directory) throws IOException {
        Path file = directory.resolve(name());
        List<String> lines = Files.exists(file) ? Files.readAllLines(file) : List.of();
        Files.deleteIfExists(file);
        return lines.stream().map(Figure::parse).toList();
    }

    private static Run named(String name) {
        String[] parts = name.split("-", -1);
        Group group = Group.ALL.get(Integer.parseInt(parts[0]));
        return new Run(group, group.cases().get(Integer.parseInt(parts[1])), Library.valueOf(parts[2]));
    }

    private void measure(Path directory) {
        try {
            Database.takes(0);
            List<Figure> figures = measured.measure().run(library);
            Files.write(
                    directory.resolve(name()),
                    figures.stream().map(Figure::line).toList());
            System.err.printf(
                    "%4d s  %-24s %-10s %s%n",
                    ManagementFactory.getRuntimeMXBean().getUptime() / 1000,
                    measured.id(),
                    library,
                    figures.stream().map(Figure::text).toList());
        } catch (Exception | AssertionError e) {
            report(measured.id() + " for " + library, e);
        }
    }

    private static void report(String what, Throwable failure) {
        System.err.println("FAILED: " + what);
        failure.printStackTrace();
    }
}
