package dev.stampede.redis.transport;

/** Who may use a {@link Master}. */
enum MasterState {
    /** The first connection is being opened. Requests wait for it. */
    CONNECTING,
    UP,
    /** Calls skip the master, and background work waits for it. */
    SLOW,
    DOWN
}
