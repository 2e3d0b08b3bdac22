package dev.stampede.core.monitoring;

import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;

/** What verifying the hits of one name has found. */
public final class Mismatches {

    private static final System.Logger LOG = System.getLogger(Mismatches.class.getName());
    private static final int KEPT = 10;

    /**
     * A hit that was not what its method returns. It holds no key and no value.
     *
     * @param path where the two first differ
     * @param age how old the entry was
     */
    public record Mismatch(String method, String path, Duration age, Instant time) {}

    private final String name;
    private final LongAdder matches = new LongAdder();
    private final LongAdder mismatches = new LongAdder();

    /** The newest comes first. The monitor guards it. */
    private final Deque<Mismatch> latest = new ArrayDeque<>(0);

    Mismatches(String name) {
        this.name = name;
    }

    /** Counts a hit that was what its method returns. */
    public void countMatch() {
        matches.increment();
    }

    /** Counts a mismatch and returns its message, which is logged unless one of the latest had the same place. */
    public synchronized String add(Mismatch found) {
        String message = found.method + ": a hit differs from what the method returns now, at " + found.path
                + ". The entry was " + found.age.toMillis() / 1000.0 + " s old, and no eviction has reached it. The"
                + " likely causes are a write that has no evictor, or whose evictor has another key or tag; a bulk"
                + " update, plain SQL or another program; and a key that leaves out an argument, the user or the"
                + " tenant. If the result holds the time of its load, or may be old until its ttl ends, set"
                + " stampede.caches." + name + ".verify=0%.";
        if (latest.stream().noneMatch(known -> known.method.equals(found.method) && known.path.equals(found.path))) {
            LOG.log(Level.WARNING, message);
        }
        latest.addFirst(found);
        if (latest.size() > KEPT) {
            latest.removeLast();
        }
        mismatches.increment();
        return message;
    }

    /** Returns the number of hits that were what their method returns. */
    public long matches() {
        return matches.sum();
    }

    /** Returns the number of hits that were not. */
    public long count() {
        return mismatches.sum();
    }

    /** Returns the latest mismatches, the newest first. */
    public synchronized List<Mismatch> latest() {
        return List.copyOf(latest);
    }
}
