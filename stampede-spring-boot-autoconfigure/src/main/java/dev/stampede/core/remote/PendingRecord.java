package dev.stampede.core.remote;

import dev.stampede.core.invalidation.Eviction;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * This instance's record, in the remote tier, of the evictions that it has yet to make. A record that its instance has
 * not replaced for six {@linkplain #interval intervals} is abandoned. Any write may be lost. One thread at a time
 * writes.
 */
public interface PendingRecord {

    /** How many intervals a record may go without a replacement before it is abandoned. */
    int SILENT_INTERVALS = 6;

    /** Returns how often a running instance has to call {@link #replace}. */
    Duration interval();

    /** Adds to the record, and waits for nothing. */
    void add(Collection<Eviction> evictions);

    /** Replaces the whole record. The future gives one that another instance has abandoned, if there is any. */
    CompletableFuture<@Nullable Abandoned> replace(Collection<Eviction> evictions);

    /**
     * The record of an instance that has fallen silent.
     *
     * @param remove removes it from the tier, which otherwise offers it again after another silence
     */
    record Abandoned(List<Eviction> evictions, Runnable remove) {}
}
