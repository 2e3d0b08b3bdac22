package dev.stampede.benchmarks;

import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** This JVM, and the starting of others like it. */
final class Jvm {

    static final String CLASS_PATH = System.getProperty("java.class.path");
    static final Path JAR = Path.of(CLASS_PATH.split(File.pathSeparator, -1)[0]).toAbsolutePath();
    private static final double SCALE = Double.parseDouble(System.getProperty("benchmarks.scale", "1"));

    private static final int QUIET_MILLIS = 20;

    private Jvm() {}

    /** Applies {@code --scale} to a duration or a number of calls. */
    static int scaled(int amount) {
        return (int) Math.ceil(amount * SCALE);
    }

    /** Runs a main class to its end, with its output on standard error. */
    static void run(List<String> options, String classPath, Class<?> main, List<String> arguments)
            throws IOException, InterruptedException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(options);
        command.addAll(List.of("-cp", classPath, main.getName()));
        command.addAll(arguments);
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroy));
        process.getInputStream().transferTo(System.err);
        process.waitFor();
    }

    /**
     * Repeats some work until the JIT has left it alone for a second, or for four seconds. A new path makes it compile
     * again, and with few cores that takes the time of the threads that are measured.
     */
    static void compile(Runnable work) {
        long end = System.nanoTime() + scaled(4000) * 1_000_000L;
        long before;
        do {
            before = compilingMillis();
            Crowd.repeat(1, scaled(1000), work);
        } while (compilingMillis() - before > QUIET_MILLIS && System.nanoTime() - end < 0);
    }

    /** Returns how long the JIT has worked so far. */
    private static long compilingMillis() {
        return ManagementFactory.getCompilationMXBean().getTotalCompilationTime();
    }

    /** Takes turns through some steps for so long. One that fails is left out, so that only its own case is lost. */
    static void warmUp(List<Runnable> steps, int millis) {
        List<Runnable> working = new ArrayList<>(steps);
        // The first turn starts the applications, and is not counted.
        working.removeIf(Jvm::fails);
        Crowd.repeat(1, scaled(millis), () -> working.removeIf(Jvm::fails));
    }

    private static boolean fails(Runnable step) {
        try {
            step.run();
            return false;
        } catch (RuntimeException | AssertionError e) {
            System.err.println("The warm-up leaves out a step that failed: " + e);
            return true;
        }
    }

    /** Returns the megabytes of heap in use after a full collection. */
    static double liveHeap() {
        ManagementFactory.getMemoryMXBean().gc();
        return megabytes((double)
                ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed());
    }

    static double megabytes(double bytes) {
        return bytes / (1 << 20);
    }
}
