package dev.stampede.core.remote;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Wakes the leaders that wait for another instance when its lease ends or its key is evicted. Keys go by their ids. */
public final class LeaseAlarms {

    private final Map<Long, CompletableFuture<Boolean>> alarms = new ConcurrentHashMap<>();

    /** Returns a future that the next {@link #wake} of a key completes. Whoever sets an alarm must see that one follows. */
    public CompletableFuture<?> set(long key) {
        return alarms.computeIfAbsent(key, id -> new CompletableFuture<>());
    }

    /** Completes the alarm of a key, if one is set. */
    public void wake(long key) {
        CompletableFuture<Boolean> alarm = alarms.remove(key);
        if (alarm != null) {
            alarm.complete(true);
        }
    }
}
