package dev.stampede.aop;

import dev.stampede.aop.expression.KeyShape;
import dev.stampede.core.NamedCache;
import dev.stampede.core.invalidation.TransactionScope;
import dev.stampede.value.key.Keys;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A cache with what is known of its readers' keys, which is what an eviction needs to reach them all. */
final class Name {

    private record Keyed(String label, KeyShape shape) {}

    final NamedCache cache;
    private final Scope scope;

    /** Whether another application reads it, with keys that may be of any shape, scoped or not. */
    private final boolean external;

    private final List<Keyed> readers = new CopyOnWriteArrayList<>();
    private volatile boolean hasScoped;
    private volatile boolean hasUnscoped;

    Name(NamedCache cache, Scope scope, boolean external) {
        this.cache = cache;
        this.scope = scope;
        this.external = external;
        hasScoped = external && scope.exists;
        hasUnscoped = external;
    }

    synchronized void addReader(String label, KeyShape shape, boolean scoped) {
        readers.add(new Keyed(label, shape));
        hasScoped |= scoped;
        hasUnscoped |= !scoped;
    }

    /** Returns why no reader has keys of this shape, or null if one may. */
    @Nullable
    String misfit(KeyShape shape) {
        if (external || readers.stream().anyMatch(reader -> reader.shape.fits(shape))) {
            return null;
        }
        return "A key of " + shape + " fits no reader of '" + cache.name() + "': "
                + readers.stream()
                        .map(reader -> reader.label + " has " + reader.shape)
                        .collect(Collectors.joining("; "))
                + ".";
    }

    /** Returns the current scope as a key, or null if there is none or no reader needs it. */
    @Nullable
    Object scope() {
        Object current = hasScoped ? scope.current() : null;
        return current == null ? null : Keys.of(current);
    }

    /** Evicts keys in a scope. Without a scope that a reader needs, it evicts everything. */
    CompletableFuture<?> evict(Collection<Object> keys, @Nullable Object in, @Nullable TransactionScope transaction) {
        if (hasScoped && in == null) {
            return evictAll(transaction);
        }
        List<Object> all = new ArrayList<>(hasUnscoped ? keys : List.of());
        if (in != null) {
            keys.forEach(key -> all.add(Keys.scoped(in, key)));
        }
        return apply(all.stream().map(cache::evictionOf).toList(), transaction);
    }

    CompletableFuture<?> evictAll(@Nullable TransactionScope transaction) {
        return apply(List.of(dev.stampede.core.invalidation.Eviction.ofName(cache.name())), transaction);
    }

    private CompletableFuture<?> apply(
            List<dev.stampede.core.invalidation.Eviction> due, @Nullable TransactionScope transaction) {
        return transaction == null ? cache.engine().evict(due) : transaction.evict(cache.engine(), due);
    }

    /** Evicts the key that a text means to each reader, in all scopes. */
    CompletableFuture<?> evictText(String text) {
        if (external) {
            return evictAll(null);
        }
        List<Object> keys = readers.stream()
                .map(reader -> reader.shape.parse(text))
                .filter(Objects::nonNull)
                .distinct()
                .toList();
        if (keys.isEmpty()) {
            throw new IllegalArgumentException(
                    "The key cannot be read as one of '" + cache.name() + "', whose keys are "
                            + readers.stream().map(Keyed::shape).toList() + ". Leave it out to evict the whole name.");
        }
        return evict(keys, null, null);
    }
}
