package dev.stampede.simulation;

/** What goes wrong in one history. */
enum Weather {
    /** Nothing does, so the number of loads and the length of waits are checked too. */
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
    LOST_DELETIONS;

    /** Returns whether every request is answered and no write is lost, so that evictions arrive in a bounded time. */
    boolean keepsServerInReach() {
        return this != OUTAGES && this != ROLLBACKS && this != LOST_DELETIONS;
    }
}
