package dev.stampede.core;

import dev.stampede.TimeSource;
import dev.stampede.core.execution.BackgroundRefreshes;
import dev.stampede.core.remote.RemoteTier;
import dev.stampede.core.store.MemoryBudget;
import dev.stampede.core.time.Scheduler;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * What all the names of one application have in common.
 *
 * @param time the clock by which entries age
 * @param overflows counts the results that had too many tags and parts to follow one by one
 */
record Services(
        TimeSource time,
        Scheduler scheduler,
        @Nullable RemoteTier tier,
        LogInvalidator invalidator,
        MemoryBudget memory,
        BackgroundRefreshes refreshes,
        LongAdder overflows) {}
