package dev.stampede.core;

/** What a call does about one key. This is the only place where that is decided, and it has no other effect. */
enum Decision {

    /** Take the stored value. */
    SERVE,

    /** Take the stored value, and have a worker load a newer one. */
    SERVE_AND_REFRESH,

    /** Wait for the running flight. */
    JOIN,

    /** Start a flight, which other calls may join. */
    LEAD,

    /** Get the value without a flight, so that nobody else waits for it. Such a call counts as a bypass. */
    LOAD_WITHOUT_FLIGHT;

    /** What the local store has for the caller. */
    enum Stored {
        /** Nothing that may be served. */
        NOTHING,
        /** A value that needs no refresh. */
        CURRENT,
        /** A value that may be served, although a newer one is due. */
        DUE
    }

    /** Which flight the key has. */
    enum Running {
        /** None, or only one that hangs or has been evicted. */
        NOTHING,
        /** One that the caller may wait for. */
        JOINABLE,
        /** One that the caller must neither wait for nor displace. */
        CLOSED
    }

    /** Who would load a newer value in place of one that is due. */
    enum Refresher {
        /** A worker, outside the caller's transaction. */
        WORKER,
        /** The caller. */
        CALLER,
        /** Another caller, whose load others can share. */
        SOMEBODY_ELSE
    }

    /** Decides. {@code mayShare} tells whether other calls may have what this caller would load. */
    static Decision of(Stored stored, Running running, boolean mayShare, Refresher refresher) {
        Decision load = mayShare ? LEAD : LOAD_WITHOUT_FLIGHT;
        if (stored == Stored.NOTHING) {
            return switch (running) {
                case NOTHING -> load;
                case JOINABLE -> JOIN;
                case CLOSED -> LOAD_WITHOUT_FLIGHT;
            };
        }
        if (stored == Stored.CURRENT || running != Running.NOTHING) {
            return SERVE;
        }
        return switch (refresher) {
            case WORKER -> SERVE_AND_REFRESH;
            case CALLER -> load;
            case SOMEBODY_ELSE -> SERVE;
        };
    }
}
