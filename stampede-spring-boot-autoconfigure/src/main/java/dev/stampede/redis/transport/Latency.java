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

    /** The last probe: when it was sent, how long it may take, and when it next counts as late. */
    private long sentAt;

    private long allowance;
    private long lateAt = Long.MAX_VALUE;

    void probeSent(long now, long allowed) {
        sentAt = now;
        allowance = allowed;
        lateAt = now + allowed;
    }

    /** Counts the open probe as late once for each allowance that passes, and returns whether it has just done so. */
    boolean overruns(long now) {
        if (now < lateAt) {
            return false;
        }
        lateAt += allowance;
        slow |= credit < QUICK;
        credit = 0;
        return true;
    }

    void probeAnswered(long now) {
        boolean neverLate = lateAt == sentAt + allowance;
        if (neverLate) {
            credit = Math.min(FULL_CREDIT, credit + (now - sentAt < allowance / 2 ? QUICK : 1));
            slow &= isInDoubt();
        }
        forgetProbe();
    }

    void forgetProbe() {
        lateAt = Long.MAX_VALUE;
    }

    long allowance() {
        return allowance;
    }

    boolean isSlow() {
        return slow;
    }

    /** Returns whether probes should follow each other closely. */
    boolean isInDoubt() {
        return credit < FULL_CREDIT;
    }
}
