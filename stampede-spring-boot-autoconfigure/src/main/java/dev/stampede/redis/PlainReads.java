package dev.stampede.redis;

import dev.stampede.TimeSource;
import dev.stampede.core.remote.RemoteRegion.Accepts;
import dev.stampede.core.remote.RemoteRegion.Stored;
import dev.stampede.core.time.Scheduler;
import dev.stampede.redis.transport.Reply;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Finds one method's values without a script, which spares Redis most of the work of a hit. That takes a reading of
 * Redis's clock, which comes from a recent script. It is tried only while recent asks have all
 * found their values, because a read that finds nothing costs one more round trip.
 */
final class PlainReads {

    private static final int FOUND_IN_A_ROW = 16;

    /** After this long, the next ask goes through the script again. */
    private static final long READING_LIFE = TimeUnit.SECONDS.toNanos(1);

    private static final int HEAD_BYTES = 3 * Double.BYTES;

    private final ValueFields values;
    private final TimeSource time;
    private final Scheduler scheduler;

    /** Any thread writes these two. A lost update only makes an ask take the other way. */
    private volatile @Nullable ClockReading reading;

    private final AtomicInteger foundInARow = new AtomicInteger();

    PlainReads(ValueFields values, TimeSource time, Scheduler scheduler) {
        this.values = values;
        this.time = time;
        this.scheduler = scheduler;
    }

    /** Notes how an ask through the script has ended. */
    void noteAnswer(ClockReading latest, boolean found) {
        reading = latest;
        foundInARow.updateAndGet(count -> found ? Math.min(count + 1, FOUND_IN_A_ROW) : 0);
    }

    /** Returns what a plain read may go by now, or null if the script should be used. */
    @Nullable
    ClockReading currentReading() {
        ClockReading last = reading;
        return last != null
                        && foundInARow.get() == FOUND_IN_A_ROW
                        && time.nanoTime() - last.sent() < READING_LIFE
                        && scheduler.nanoTime() - last.sentRealTime() < READING_LIFE
                ? last
                : null;
    }

    /** Returns the fresh value in the reply to {@link HashCommands#read}, or null if the script has to decide. */
    @Nullable
    Stored freshValue(Reply reply, long generation, ClockReading clock) {
        if (reply.items().contains(null)) {
            return null;
        }
        ByteBuffer head = ByteBuffer.wrap(reply.bytes(0));
        if (head.remaining() != HEAD_BYTES || (long) head.getDouble() != generation) {
            return null;
        }
        Stored value = values.read(reply.bytes(1), reply.bytes(2), clock);
        return value != null && Accepts.FRESH.takes(value.deadlines(), time.nanoTime()) ? value : null;
    }
}
