package dev.stampede.testing;

import dev.stampede.TimeSource;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicLong;

/** A clock that moves only when it is told to. Its nanoseconds overflow after half a minute, as real ones may. */
public final class FakeTime implements TimeSource {

    private static final long ORIGIN = Long.MAX_VALUE - Duration.ofSeconds(30).toNanos();
    private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

    private final AtomicLong elapsed = new AtomicLong();

    public void advance(Duration time) {
        elapsed.addAndGet(time.toNanos());
    }

    public Duration elapsed() {
        return Duration.ofNanos(elapsed.get());
    }

    @Override
    public long nanoTime() {
        return ORIGIN + elapsed.get();
    }

    @Override
    public Instant instant() {
        return START.plus(elapsed());
    }
}
