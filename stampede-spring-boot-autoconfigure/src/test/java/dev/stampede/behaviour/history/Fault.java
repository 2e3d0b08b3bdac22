package dev.stampede.behaviour.history;

import java.util.Arrays;
import java.util.List;

/** What goes wrong during an episode. {@link Nemesis} brings it about. */
enum Fault {
    NONE,
    LOST_MESSAGES,
    SLOW_REPLIES,
    LATENCY_AROUND_THE_TIMEOUT,
    RESETS,
    CUT,
    PAUSE,
    FLUSH,
    MEMORY_PRESSURE,
    ROLLBACK,
    CRASH_AND_FAILOVER,
    FREEZE_AND_FAILOVER,
    MANUAL_FAILOVER,
    /** An instance joins, writes, and is killed between a write and its eviction. */
    KILL;

    /** Returns the faults that can happen to these servers. */
    static List<Fault> of(Servers servers) {
        return Arrays.stream(values())
                .filter(fault -> servers instanceof ReplicatedServers || !fault.isFailover())
                .toList();
    }

    /** Returns whether Redis may lose what it has acknowledged. */
    boolean losesData() {
        return this == FLUSH || this == MEMORY_PRESSURE || this == ROLLBACK || isFailover();
    }

    private boolean isFailover() {
        return name().endsWith("FAILOVER");
    }
}
