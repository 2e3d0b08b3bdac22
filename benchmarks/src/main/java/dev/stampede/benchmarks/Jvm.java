package dev.stampede.benchmarks;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** This JVM, and the starting of others like it. */
final class Jvm {

    static final String CLASS_PATH = System.getProperty("java.class.path");
    private static final double SCALE = Double.parseDouble(System.getProperty("benchmarks.scale", "1"));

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
