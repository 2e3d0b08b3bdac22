package dev.stampede.redis.transport;

/**
 * Judges from its probes whether a master is too slow for calls. A master is slow after two late probes with little
 * credit earned between them, and it takes a good deal of credit to recover. So one late reply changes nothing, and a
 * latency that hovers around the timeout changes the verdict once.
 */
final class Latency {

    /** The credit for a probe that took less than half of its allowance. Any other that is in time earns 1. */
    private static final int QUICK = 10;

    private static final int FULL_CREDIT = 3 * QUICK;

    private int credit = FULL_CREDIT;
    private boolean slow;

    void late() {
        slow |= credit < QUICK;
        credit = 0;
    }

    void inTime(long elapsed, long allowance) {
        credit = Math.min(FULL_CREDIT, credit + (elapsed < allowance / 2 ? QUICK : 1));
        slow &= isInDoubt();
    }

    boolean isSlow() {
        return slow;
    }

    /** Returns whether probes should follow each other closely. */
    boolean isInDoubt() {
        return credit < FULL_CREDIT;
    }
}
