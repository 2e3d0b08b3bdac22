package dev.stampede.manual;

import dev.stampede.TimeSource;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

public class TestClock implements TimeSource {

    private final AtomicLong nanos = new AtomicLong();

    public void advance(Duration time) {
        nanos.addAndGet(time.toNanos());
    }

    @Override
    public long nanoTime() {
        return nanos.get();
    }
}
