package dev.stampede.core;

import dev.stampede.value.copy.Snapshot;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;

/** Everything that one call runs in. A result is shared or stored only if each part allows it. */
@SuppressWarnings("UnsynchronizedOverridesSynchronized") // It is immutable, and each part has its own lock.
public final class CombinedTransaction extends Transaction {

    private final List<Transaction> parts;
    private final List<Transaction> runningEvictors;
    private final boolean holdsConnection;

    /**
     * Combines transactions for one call.
     *
     * @param runningEvictors these only keep the call from the keys that they are about to evict
     */
    public CombinedTransaction(List<Transaction> parts, List<Transaction> runningEvictors, boolean holdsConnection) {
        super(true, parts.stream().anyMatch(part -> part.threadBound), UNKNOWN_START);
        this.parts = parts;
        this.runningEvictors = runningEvictors;
        this.holdsConnection = holdsConnection;
    }

    /** Evicts as each part completes, since any of them may hold the write. */
    @Override
    public CompletableFuture<?> evict(Cache cache, Collection<Object> keys) {
        return inEach(part -> part.evict(cache, keys));
    }

    @Override
    public CompletableFuture<?> evictAll(Cache cache) {
        return inEach(part -> part.evictAll(cache));
    }

    @Override
    boolean isReadOnly() {
        return parts.stream().allMatch(Transaction::isReadOnly);
    }

    @Override
    boolean holdsConnection() {
        return holdsConnection;
    }

    @Override
    boolean accepts(Snapshot value) {
        return !value.holdsEntity() || parts.stream().allMatch(part -> part.accepts(value));
    }

    @Override
    boolean hasEvicted(Cache cache, Object key) {
        return parts.stream().anyMatch(part -> part.hasEvicted(cache, key))
                || runningEvictors.stream().anyMatch(evictor -> evictor.hasEvicted(cache, key));
    }

    @Override
    boolean predatesEviction(Cache cache) {
        return parts.stream().anyMatch(part -> part.predatesEviction(cache));
    }

    @Override
    void whenComplete(int results, Consumer<Boolean> store) {
        if (parts.isEmpty()) {
            store.accept(true);
            return;
        }
        AtomicInteger open = new AtomicInteger(parts.size());
        AtomicBoolean allCommitted = new AtomicBoolean(true);
        for (Transaction part : parts) {
            part.whenComplete(results, committed -> {
                if (!committed) {
                    allCommitted.set(false);
                }
                if (open.decrementAndGet() == 0) {
                    store.accept(allCommitted.get());
                }
            });
        }
    }

    private CompletableFuture<?> inEach(Function<Transaction, CompletableFuture<?>> eviction) {
        return CompletableFuture.allOf(parts.stream().map(eviction).toArray(CompletableFuture<?>[]::new));
    }
}
