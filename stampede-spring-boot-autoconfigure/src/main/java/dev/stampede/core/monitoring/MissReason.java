package dev.stampede.core.monitoring;

import java.util.Locale;

/** Why a call ran the method. Each key that counts as a miss or a bypass has exactly one of these. */
public enum MissReason {
    /** The key has no entry: it was never loaded, its result was not stored, or the entry has been dropped. */
    ABSENT,
    /** The entry has expired. */
    EXPIRED,
    /** The entry is about to expire, or the caller asked for a reload. */
    REFRESH,
    /** The key, or a shorter key that it begins with, has been evicted. */
    EVICTED_KEY,
    /** The whole name has been evicted. */
    EVICTED_NAME,
    /** A tag of the result, or of one of its parts, has been evicted. */
    EVICTED_TAG,
    /** A coalesced call that the result was built from has been evicted. */
    EVICTED_PART,
    /** The eviction log was lost, or no longer reaches back to the entry. */
    LOG_LOST,
    /** The method has no ttl, so it shares running calls only. */
    NO_TTL,
    /** The caller's transaction or persistence context keeps it from sharing. */
    TRANSACTION,
    /** The result cannot be copied. */
    NOT_SHAREABLE,
    /** The load that the call would wait for is waiting for the call. */
    CYCLE,
    /** The method's condition is false. */
    CONDITION,
    /** The arguments give no key. */
    NO_KEY,
    /** The key scope gives null. */
    NO_SCOPE,
    /** The method needs a context that workers do not get. */
    NO_CONTEXT,
    /** The name is disabled in the configuration. */
    DISABLED;

    private final String tag = name().toLowerCase(Locale.ROOT).replace('_', '-');

    /** Returns its name in meters, in the endpoint and in the log. */
    public String tag() {
        return tag;
    }
}
