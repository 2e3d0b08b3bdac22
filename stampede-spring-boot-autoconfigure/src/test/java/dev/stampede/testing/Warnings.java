package dev.stampede.testing;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Collects the engine's warnings until it is closed. They go to the JDK's logging, which output capture can miss. */
public final class Warnings extends Handler implements AutoCloseable {

    private final Logger logger = Logger.getLogger("dev.stampede.core");
    private final List<String> messages = new CopyOnWriteArrayList<>();

    public Warnings() {
        logger.addHandler(this);
    }

    /**
     * Also keeps the engine's warnings out of the captured output. Whether they would reach it depends on which tests
     * have run before in this JVM.
     */
    public static Warnings diverted() {
        Warnings warnings = new Warnings();
        warnings.logger.setUseParentHandlers(false);
        return warnings;
    }

    /** Returns the warnings so far that contain a text. */
    public List<String> about(String text) {
        return messages.stream().filter(message -> message.contains(text)).toList();
    }

    @Override
    public void publish(LogRecord record) {
        if (record.getLevel().equals(Level.WARNING)) {
            messages.add(record.getMessage());
        }
    }

    @Override
    public void flush() {}

    @Override
    public void close() {
        logger.removeHandler(this);
        logger.setUseParentHandlers(true);
    }
}
