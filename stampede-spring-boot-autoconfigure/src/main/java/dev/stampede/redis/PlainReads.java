package dev.stampede.redis;

import dev.stampede.TimeSource;
import dev.stampede.core.remote.RemoteRegion.Ask;
import dev.stampede.core.remote.RemoteRegion.Stored;
import dev.stampede.core.store.Deadlines;
import dev.stampede.core.time.Scheduler;
import dev.stampede.redis.transport.Reply;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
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

    private static final Pattern STORED =
            Pattern.compile("(\\d{1,16}) (\\d{1,16}) (\\d{1,16}) (\\d{1,16}) (\\d{1,16}) (\\S+)");

    /**
     * A reading of Redis's clock.
     *
     * @param redisMicros Redis's clock when the script ran
     * @param sent the time source before the script was sent, and {@code sentRealTime} the scheduler's clock
     */
    record Reading(long redisMicros, long sent, long sentRealTime) {

        /** Turns a time on Redis's clock into a local one. It errs early, by the time that the script took to arrive. */
        long toLocal(long micros) {
            return sent + TimeUnit.MICROSECONDS.toNanos(micros - redisMicros);
        }
    }

    private final Values values;
    private final TimeSource time;
    private final Scheduler scheduler;

    /** Any thread writes these two. A lost update only makes an ask take the other way. */
    private volatile @Nullable Reading reading;

    private final AtomicInteger foundInARow = new AtomicInteger();

    PlainReads(Values values, TimeSource time, Scheduler scheduler) {
        this.values = values;
        this.time = time;
        this.scheduler = scheduler;
    }

    /** Notes how an ask through the script has ended. */
    void noteAnswer(Reading latest, boolean found) {
        reading = latest;
        foundInARow.updateAndGet(count -> found ? Math.min(count + 1, FOUND_IN_A_ROW) : 0);
    }

    /** Returns what a plain read may go by now, or null if the script should be used. */
    @Nullable
    Reading currentReading() {
        Reading last = reading;
        return last != null
                        && foundInARow.get() == FOUND_IN_A_ROW
                        && time.nanoTime() - last.sent < READING_LIFE
                        && scheduler.nanoTime() - last.sentRealTime < READING_LIFE
                ? last
                : null;
    }

    /** Returns the fresh value in the reply to {@link Steps#read}, or null if the script has to decide. */
    @Nullable
    Stored freshValue(Ask ask, Reply reply, String generation, Reading by) {
        Matcher stored = STORED.matcher(reply.text(1));
        if (!reply.text(0).startsWith(generation + " ")
                || !stored.matches()
                || reply.items().get(2) == null) {
            return null;
        }
        long version = Long.parseLong(stored.group(1));
        Deadlines deadlines = new Deadlines(
                by.toLocal(Long.parseLong(stored.group(2))),
                by.toLocal(Long.parseLong(stored.group(3))),
                by.toLocal(Long.parseLong(stored.group(4))),
                by.toLocal(Long.parseLong(stored.group(5))));
        return version == ask.knownVersion() || deadlines.freshUntil() - time.nanoTime() <= 0
                ? null
                : values.stored(version, stored.group(6), deadlines, reply.bytes(2));
    }
}
