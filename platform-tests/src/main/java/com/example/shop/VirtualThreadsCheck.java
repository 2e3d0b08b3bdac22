package com.example.shop;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.springframework.core.task.VirtualThreadTaskExecutor;
import org.springframework.stereotype.Component;

/** 10,000 virtual threads on 100 keys make 100 loads, and the flight recorder sees no pinned carrier. */
@Component("virtual")
record VirtualThreadsCheck(Products products) implements Check {

    @Override
    public void run() throws Exception {
        ThreadFactory virtual = new VirtualThreadTaskExecutor().getVirtualThreadFactory();
        List<RecordedEvent> control = pinsDuring(() -> Herd.call(1, virtual, caller -> new Pinner()));
        Check.equal("a deliberate pin is seen", false, control.isEmpty());

        // Waiting for a class to be loaded pins any thread, so a first herd loads them.
        Herd.call(1_000, virtual, caller -> products.product(1_000 + caller % 100));
        ProductRepository.takeLoads();

        List<RecordedEvent> pins =
                pinsDuring(() -> Herd.call(10_000, virtual, caller -> products.product(2_000 + caller % 100)));
        Check.equal("loads", 100, ProductRepository.takeLoads());
        Check.equal("pins", List.of(), pins);
    }

    private static List<RecordedEvent> pinsDuring(Callable<?> work) throws Exception {
        Path file = Files.createTempFile("pins", ".jfr");
        try (Recording recording = new Recording()) {
            recording
                    .enable("jdk.VirtualThreadPinned")
                    .withThreshold(Duration.ZERO)
                    .withStackTrace();
            recording.start();
            work.call();
            recording.dump(file);
            return RecordingFile.readAllEvents(file);
        } finally {
            Files.delete(file);
        }
    }

    /** Parks in a class initialiser. */
    private static final class Pinner {
        static {
            LockSupport.parkNanos(1_000_000);
        }
    }
}
