package dev.stampede.benchmarks;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/**
 * With {@code --awake}, keeps the processors from going idle, by a loop on each that runs only when nothing else wants
 * to. The host of a virtual machine may take milliseconds to give an idle processor back.
 */
final class Awake implements AutoCloseable {

    private final List<Process> loops = new ArrayList<>();

    Awake() {
        int processors =
                Boolean.getBoolean("benchmarks.awake") ? Runtime.getRuntime().availableProcessors() : 0;
        String whileThisJvmLives = "while kill -0 " + ProcessHandle.current().pid() + "; do :; done";
        try {
            while (loops.size() < processors) {
                loops.add(new ProcessBuilder("chrt", "--idle", "0", "sh", "-c", whileThisJvmLives).start());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        loops.forEach(Process::destroy);
    }
}
