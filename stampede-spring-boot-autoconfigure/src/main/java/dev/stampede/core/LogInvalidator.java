package dev.stampede.core;

import dev.stampede.core.invalidation.Eviction;
import dev.stampede.core.invalidation.EvictionLog;
import dev.stampede.core.invalidation.Invalidator;
import dev.stampede.core.remote.RemoteEvictions;
import dev.stampede.core.store.Policy;
import dev.stampede.value.key.Keys;
import java.time.Duration;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Applies one application's evictions: to its {@link EvictionLog}, and through the remote tier to other instances'. */
public final class LogInvalidator implements Invalidator {

    private static final CompletableFuture<?> DONE = CompletableFuture.completedFuture(true);

    final EvictionLog log;

    /** Null without a remote tier. */
    final @Nullable RemoteEvictions remote;

    private final Consumer<Eviction> counter;
    private final AtomicInteger deferredEvictions = new AtomicInteger();
    private final AtomicLong longestReplicaLag = new AtomicLong();

    LogInvalidator(EvictionLog log, @Nullable RemoteEvictions remote, Consumer<Eviction> counter) {
        this.log = log;
        this.remote = remote;
        this.counter = counter;
    }

    @Override
    public CompletableFuture<?> evict(Collection<Eviction> evictions) {
        if (remote == null) {
            evictWithoutWaiting(evictions);
            return DONE;
        }
        evictions.forEach(counter);
        return remote.evict(evictions);
    }

    @Override
    public void evictWithoutWaiting(Collection<Eviction> evictions) {
        evictions.forEach(counter);
        if (remote == null) {
            evictions.forEach(eviction -> log.record(eviction.dependency()));
        } else {
            remote.evictInBackground(evictions);
        }
    }

    @Override
    public void countDeferred(Collection<Eviction> evictions, int change) {
        deferredEvictions.addAndGet(change * evictions.size());
        if (remote != null && !evictions.isEmpty()) {
            remote.countDeferred(evictions, change);
        }
    }

    /** Returns whether any open transaction has evictions that wait for its end. If not, a hit need not look for one. */
    public boolean hasDeferredEvictions() {
        return deferredEvictions.get() != 0;
    }

    /** Returns the eviction of a key from every region of a name. A tag is a key of {@link Eviction#TAGS}. */
    public Eviction evictionOf(String name, Object key) {
        return Eviction.ofKey(name, digest(key));
    }

    /** Returns what names a key in evictions. Within one JVM the commonest keys need no hashing for that. */
    String digest(Object key) {
        if (remote == null && key instanceof Long number) {
            return "#" + number;
        }
        return remote == null && key instanceof String text ? "'" + text : Keys.digest(key);
    }

    /** Returns the longest {@code replica-lag} of any name, since a result's parts may come from any. */
    long longestReplicaLag() {
        return longestReplicaLag.get();
    }

    void noteReplicaLag(Duration lag) {
        longestReplicaLag.accumulateAndGet(Policy.nanos(lag), Math::max);
    }
}
