package dev.stampede.benchmarks;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/** What every cached method stands in front of. It counts the loads of all instances in this JVM. */
final class Database {

    private static final LongAdder LOADS = new LongAdder();
    private static final AtomicLong UNUSED = new AtomicLong(1L << 32);
    private static volatile Runnable work = () -> {};

    private Database() {}

    static <T> T load(T value) {
        LOADS.increment();
        work.run();
        return value;
    }

    /** Takes as long as a load, and is not counted as one. */
    static void write() {
        work.run();
    }

    static long loads() {
        return LOADS.sum();
    }

    /** Sets how long a load takes. */
    static void takes(int millis) {
        does(millis == 0 ? () -> {} : () -> Crowd.sleep(millis));
    }

    static void does(Runnable duringLoad) {
        work = duringLoad;
    }

    /** Returns the first of so many consecutive ids that no call has used. */
    static long newIds(long count) {
        return UNUSED.getAndAdd(count);
    }
}
