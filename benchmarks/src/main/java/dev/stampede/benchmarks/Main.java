package dev.stampede.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.runner.CompilerHints;
import org.springframework.util.FileSystemUtils;

/** Runs the chosen cases in JVMs of their own. The report goes to standard output, and all else to standard error. */
public final class Main {

    private static final String USAGE = """
            Usage: java -jar benchmarks.jar [option...] [regular expression for the ids of the cases]
              --list          print the cases
              --stampede      measure Stampede alone
              --keep          keep the earlier figures of whatever does not run again
              --write=FILE    replace the results in this Markdown file, and put the chart beside it
              --scale=0.2     multiply the durations and the numbers of calls
              --prof=stack    add a JMH profiler that works without a fork
              -X..., -D...    pass an option to the measuring JVMs""";

    private final List<String> jvmOptions = new ArrayList<>();
    private Predicate<String> chosen = id -> !id.equals("soak");
    private @Nullable Path page;
    private boolean alone;
    private boolean keep;
    private boolean list;

    private Main(String[] arguments) {
        CompilerHints.addCompilerHints(jvmOptions);
        for (String argument : arguments) {
            if (argument.equals("--list")) {
                list = true;
            } else if (argument.equals("--stampede")) {
                alone = true;
            } else if (argument.equals("--keep")) {
                keep = true;
            } else if (argument.startsWith("--write=")) {
                page = Path.of(argument.substring("--write=".length()));
            } else if (argument.matches("--(scale|prof)=.+")) {
                jvmOptions.add("-Dbenchmarks." + argument.substring(2));
            } else if (argument.matches("-[XD].+")) {
                jvmOptions.add(argument);
            } else if (argument.startsWith("-")) {
                exit(USAGE);
            } else {
                Predicate<String> matches = Pattern.compile(argument).asPredicate();
                chosen = argument.contains("soak") ? matches : matches.and(chosen);
            }
        }
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Main main = new Main(arguments);
        if (main.list) {
            Group.ALL.stream()
                    .flatMap(group -> group.cases().stream())
                    .forEach(each -> System.out.printf("%-24s %s%n", each.id(), each.title()));
            return;
        }
        main.runAll(String.join(" ", arguments));
        Report report = new Report();
        new PrintStream(System.out, true, UTF_8).print(report.markdown() + "\n" + report.targets());
        if (main.page != null) {
            report.writeInto(main.page);
        }
        if (report.hasFailures()) {
            exit("Some cases FAILED; the reasons are above the report.");
        }
    }

    private void runAll(String arguments) throws IOException, InterruptedException {
        Map<List<String>, List<Run>> jvms = Group.ALL.stream()
                .flatMap(group -> group.runs().stream())
                .filter(run -> chosen.test(run.measured().id()) && (!alone || run.library() == Library.STAMPEDE))
                .collect(groupingBy(Main::jvmOf, LinkedHashMap::new, toList()));
        if (!keep) {
            if (jvms.isEmpty()) {
                exit("No case matches. Try --list.");
            }
            FileSystemUtils.deleteRecursively(Run.DIRECTORY);
        }
        Files.createDirectories(Run.DIRECTORY);
        long start = System.nanoTime();
        for (List<Run> runs : jvms.values()) {
            for (Run run : runs) {
                Files.deleteIfExists(run.file());
            }
            runInNewJvm(runs);
        }
        String command = ("benchmarks.jar " + arguments).strip();
        String note = "`%s` took %d s.%n".formatted(command, (System.nanoTime() - start) / 1_000_000_000);
        Files.writeString(Report.COMMANDS, note, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }

    private static List<String> jvmOf(Run run) {
        return List.of(run.group().title(), run.group().jvm().apply(run.measured(), run.library()) + run.repetition());
    }

    /** If a run ends the JVM, the runs after it get another. If none begins, the warm-up failed, and so have all. */
    private void runInNewJvm(List<Run> runs) throws IOException, InterruptedException {
        String heap = runs.get(0).group().heap();
        List<String> options =
                new ArrayList<>(List.of("-Xms" + heap, "-Xmx" + heap, "-XX:+UseG1GC", "-XX:+AlwaysPreTouch"));
        options.addAll(jvmOptions);
        Jvm.run(options, Jvm.CLASS_PATH, Run.class, runs.stream().map(Run::name).toList());
        List<Run> left = runs.stream().filter(run -> !run.hasBegun()).toList();
        if (left.size() == runs.size()) {
            for (Run run : left) {
                Files.createFile(run.file());
            }
        } else if (!left.isEmpty()) {
            runInNewJvm(left);
        }
    }

    private static void exit(String message) {
        System.err.println(message);
        System.exit(1);
    }
}
