package dev.stampede.core;

import dev.stampede.core.SharedEntries.Stored;
import dev.stampede.core.SharedEntries.Version;
import dev.stampede.value.copy.Snapshot;
import dev.stampede.value.copy.UnshareableException;
import org.jspecify.annotations.Nullable;

/** Turns one method's values, from a load or from the shared tier, into entries; or says once why it cannot. */
record Admission(Entries entries) {

    /** The estimated bytes around a key and a value: the entry and Caffeine's node; the digest, index and version. */
    private static final int OVERHEAD = 200;

    private static final int SHARED_OVERHEAD = 220;

    /** Returns null, with a warning, for a value that cannot be shared. */
    @Nullable
    Snapshot snapshot(@Nullable Object value) {
        try {
            return entries.policy().copy() ? Snapshot.take(value) : Snapshot.sharing(value);
        } catch (UnshareableException e) {
            entries.notices()
                    .warn(
                            Notices.Kind.UNSHAREABLE,
                            "a result cannot be shared, so each caller runs the method: " + e.getMessage()
                                    + ". Return a DTO, load the association with a fetch join, or set copy = false.");
            return null;
        }
    }

    /** Returns false, with a warning, for a value that is too large to store. */
    boolean fits(Object key, Snapshot snapshot) {
        if (weight(key, snapshot) <= entries.maxMemory()) {
            return true;
        }
        entries.notices()
                .warn(
                        Notices.Kind.TOO_LARGE,
                        "a result is larger than the method's " + entries.maxMemory()
                                + " bytes of max-memory, and is not stored." + " Raise stampede.caches."
                                + entries.cache.name() + ".max-memory, or return less.");
        return false;
    }

    /** Makes an entry that the shared tier, if there is one, vouched for at {@code vouchedAt}. */
    Entry entry(Flight flight, Snapshot snapshot, Deadlines deadlines, @Nullable Version version, long vouchedAt) {
        int weight = (int) Math.min(Integer.MAX_VALUE, weight(flight.slot.key, snapshot));
        return new Entry(snapshot, deadlines, weight, flight.slot.digest, version, trustedUntil(vouchedAt));
    }

    /** Returns null for a value that this instance cannot read. */
    @Nullable
    Entry decode(Flight flight, Stored stored, long askedAt) {
        Snapshot decoded = stored.decoder().get();
        Snapshot snapshot = decoded == null || entries.policy().copy() ? decoded : decoded.shared();
        return snapshot == null ? null : entry(flight, snapshot, stored.deadlines(), stored.version(), askedAt);
    }

    /** Returns until when the shared tier's word at this time holds, even if an eviction's message is lost. */
    long trustedUntil(long vouchedAt) {
        Confirmations confirmations = entries.confirmations;
        return vouchedAt + (confirmations == null ? 4 * Policy.FOREVER_NANOS : confirmations.recheck);
    }

    private long weight(Object key, Snapshot snapshot) {
        return OVERHEAD
                + (entries.cache.shared == null ? 0 : SHARED_OVERHEAD)
                + Variant.weight(key)
                + snapshot.weight();
    }
}
