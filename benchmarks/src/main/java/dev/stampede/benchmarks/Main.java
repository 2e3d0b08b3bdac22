package dev.stampede.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.openjdk.jmh.runner.CompilerHints;

/** Runs the chosen cases in JVMs of their own. The table goes to standard output, and all else to standard error. */
public final class Main {

    private static final String USAGE = """
            Usage: java -jar benchmarks.jar [option...] [regular expression for the ids of the cases]
              --list          print the cases
              --stampede      measure Stampede alone
              --scale=0.2     multiply the durations and the numbers of calls
              --prof=stack    add a JMH profiler that works without a fork
              -X..., -D...    pass an option to the measuring JVMs""";

    private final List<String> jvmOptions = new ArrayList<>();
    private final Table table = new Table();
    private Predicate<String> chosen = id -> !id.equals("soak");
    private boolean alone;
    private boolean list;

    private Main(String[] arguments) {
        CompilerHints.addCompilerHints(jvmOptions);
        for (String argument : arguments) {
            if (argument.equals("--list")) {
                list = true;
            } else if (argument.equals("--stampede")) {
                alone = true;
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
                    .map(each -> "%-24s %s".formatted(each.id(), each.title()))
                    .distinct()
                    .forEach(System.out::println);
            return;
        }
        for (Group group : Group.ALL) {
            main.run(group);
        }
        if (main.table.isEmpty()) {
            exit("No case matches. Try --list.");
        }
        main.table.print(arguments);
        if (main.table.hasFailures()) {
            exit("Some cases FAILED; the reasons are above the table.");
        }
    }

    private void run(Group group) throws IOException, InterruptedException {
        Map<String, List<Run>> jvms = new LinkedHashMap<>();
        for (Case each : group.cases()) {
            for (Library library : each.libraries()) {
                if (chosen.test(each.id()) && (!alone || library == Library.STAMPEDE)) {
                    jvms.computeIfAbsent(group.jvm().apply(each, library), name -> new ArrayList<>())
                            .add(new Run(group, each, library));
                }
            }
        }
        List<String> options = new ArrayList<>(
                List.of("-Xms" + group.heap(), "-Xmx" + group.heap(), "-XX:+UseG1GC", "-XX:+AlwaysPreTouch"));
        options.addAll(jvmOptions);
        for (List<Run> runs : jvms.values()) {
            Path results = Files.createTempDirectory("benchmarks");
            List<String> arguments = new ArrayList<>(List.of(results.toString()));
            runs.forEach(run -> arguments.add(run.name()));
            Jvm.run(options, Jvm.CLASS_PATH, Run.class, arguments);
            for (Run run : runs) {
                table.add(run.measured(), run.library(), run.collect(results));
            }
            Files.delete(results);
        }
    }

    private static void exit(String message) {
        System.err.println(message);
        System.exit(1);
    }
}
