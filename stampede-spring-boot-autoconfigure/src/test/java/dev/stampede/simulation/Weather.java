package dev.stampede.simulation;

/** What goes wrong in one history. */
enum Weather {
    /** Nothing does, so the bounds are at their tightest. */
    CALM,
    /** Messages are lost, late and out of order, and timers fire late. */
    BAD_MESSAGES,
    /** Messages are bad, loads fail, and the server drops keys for lack of memory. */
    FAILING_LOADS,
    /** Messages are bad, and the logs hold so few evictions that instances and entries fall behind them. */
    SHORT_LOG,
    /** Messages are bad, instances are cut off, and single requests fail before or after the server has run them. */
    OUTAGES,
    /** Messages are bad, and the server goes back to an earlier state or is flushed. */
    ROLLBACKS,
    /** Messages are bad, the logs are short, and deleted values come back although the log has not gone back. */
    LOST_DELETIONS,
    /** Messages are bad, and instances join, stop and die. */
    TURNOVER,
    /** Instances come and go, the server is far away, and its log is full from the start and at times very long. */
    SLOW_LINKS,
    /** Instances come and go, the server is far away, and one instance evicts so fast that a small log turns over. */
    BUSY_LOG;

    boolean losesMessages() {
        return this != CALM && !hasSlowLinks();
    }

    boolean hasSlowLinks() {
        return this == SLOW_LINKS || this == BUSY_LOG;
    }

    /** Returns whether the server keeps every value that it is sent, so that only evictions and time cause loads. */
    boolean keepsValues() {
        return keepsServerInReach() && this != FAILING_LOADS;
    }

    /** Returns whether every request is answered and no write is lost, so that evictions arrive in a bounded time. */
    boolean keepsServerInReach() {
        return this != OUTAGES && this != ROLLBACKS && this != LOST_DELETIONS;
    }
}
