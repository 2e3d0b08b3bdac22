package dev.stampede.benchmarks;

import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;
import java.util.function.ToDoubleFunction;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * Measures a {@link Workload} with JMH. JMH does not fork: {@link Main} has started this JVM with JMH's compiler hints,
 * and decides what else runs in it.
 */
@State(Scope.Thread)
public class Timed {

    private static volatile Workload current = Workload.hits(Product::of);
    private static volatile long calls;

    private final LongFunction<?> call = current.call();
    private final long mask = current.mask();
    private final long first = current.first();
    private long next = first;

    @Benchmark
    public Object call() {
        return call.apply(next++ & mask);
    }

    @TearDown
    public void count() {
        calls = next - first;
    }

    static List<Figure> measure(Workload workload, int warmUpMillis) throws RunnerException {
        workload.verify();
        long before = Database.loads();
        current = workload;
        RunResult result = new Runner(options(warmUpMillis).build()).runSingle();
        Case.expect("Loads", workload.loading() ? calls : 0, Database.loads() - before);
        workload.verify();
        return List.of(
                Metric.NANOS.of(
                        each(result, iteration -> iteration.getPrimaryResult().getScore())),
                Metric.ALLOCATED.of(each(result, Timed::allocated)));
    }

    private static ChainedOptionsBuilder options(int warmUpMillis) {
        ChainedOptionsBuilder options = new OptionsBuilder()
                .forks(0)
                .mode(Mode.AverageTime)
                .timeUnit(TimeUnit.NANOSECONDS)
                .warmupIterations(4)
                .warmupTime(TimeValue.milliseconds(Jvm.scaled(warmUpMillis / 4)))
                .measurementIterations(5)
                .measurementTime(TimeValue.milliseconds(Jvm.scaled(300)))
                .shouldFailOnError(true)
                .addProfiler("gc");
        String profiler = System.getProperty("benchmarks.prof");
        if (profiler == null) {
            return options.verbosity(VerboseMode.SILENT);
        }
        String[] nameAndOptions = (profiler.contains(":") ? profiler : profiler + ":").split(":", 2);
        return options.addProfiler(nameAndOptions[0], nameAndOptions[1]);
    }

    private static double allocated(IterationResult iteration) {
        return Math.rint(Objects.requireNonNull(iteration.getSecondaryResults().get("gc.alloc.rate.norm"))
                .getScore());
    }

    private static double[] each(RunResult result, ToDoubleFunction<IterationResult> score) {
        return result.getAggregatedResult().getIterationResults().stream()
                .mapToDouble(score)
                .toArray();
    }
}
