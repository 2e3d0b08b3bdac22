package dev.stampede.benchmarks;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/**
 * A case for one library. It is measured in another JVM, which creates the run's file as it begins, and puts the
 * figures into it if the checks pass. An empty file therefore means a failure.
 */
record Run(Group group, Case measured, Library library, int repetition) {

    static final Path DIRECTORY = Jvm.JAR.resolveSibling("results");

    /** Takes the names of runs of one group. */
    public static void main(String[] names) {
        try {
            List<Run> runs = Group.ALL.stream()
                    .flatMap(group -> group.runs().stream())
                    .filter(run -> List.of(names).contains(run.name()))
                    .toList();
            List<Library> libraries = runs.stream().map(Run::library).distinct().toList();
            Future<?> watchdog = exitAfter(Duration.ofMinutes(3), "the warm-up");
            runs.get(0).group.warmUp().accept(libraries);
            watchdog.cancel(false);
            runs.forEach(Run::measure);
        } catch (RuntimeException | Error e) {
            report("this JVM", e);
        } finally {
            System.exit(0);
        }
    }

    String name() {
        return measured.id() + "-" + library + "-" + repetition;
    }

    Path file() {
        return DIRECTORY.resolve(name());
    }

    boolean hasBegun() {
        return Files.exists(file());
    }

    List<Figure> figures() throws IOException {
        return Files.readAllLines(file()).stream().map(Figure::parse).toList();
    }

    private void measure() {
        Future<?> watchdog =
                exitAfter(measured.id().equals("soak") ? Duration.ofDays(1) : Duration.ofMinutes(2), name());
        try {
            Files.createFile(file());
            Database.takes(0);
            List<Figure> figures = measured.measure().run(library);
            Files.write(file(), figures.stream().map(Figure::line).toList());
            System.err.printf(
                    "%4d s  %-24s %-18s %s%n",
                    ManagementFactory.getRuntimeMXBean().getUptime() / 1000,
                    measured.id(),
                    library,
                    figures.stream()
                            .map(figure -> figure.metric().title + ": " + figure.text())
                            .collect(joining("; ")));
        } catch (Exception | AssertionError e) {
            report(name(), e);
        } finally {
            watchdog.cancel(false);
        }
    }

    /** Ends this JVM unless it is cancelled in time. {@link Main} then starts another for the remaining runs. */
    private static Future<?> exitAfter(Duration limit, String what) {
        Runnable exit = () -> {
            System.err.println("FAILED: " + what + " did not end within " + limit);
            System.exit(1);
        };
        return CompletableFuture.runAsync(exit, CompletableFuture.delayedExecutor(limit.toSeconds(), TimeUnit.SECONDS));
    }

    private static void report(String what, Throwable failure) {
        System.err.println("FAILED: " + what);
        failure.printStackTrace();
    }
}
