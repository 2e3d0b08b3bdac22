package dev.stampede.spring.handle;

import dev.stampede.Evictions;
import dev.stampede.core.invalidation.OpenTransactions;
import dev.stampede.spring.expression.KeyType;
import dev.stampede.spring.expression.ValueClasses;
import dev.stampede.spring.operation.EvictionTarget;
import dev.stampede.spring.operation.NameRegistry;
import dev.stampede.spring.operation.UncacheableException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The evictions that code makes, in the current scope or in a given one. While Stampede is disabled they know no
 * annotation's name, and so accept any.
 */
class ScopedEvictions implements Evictions {

    final NameRegistry names;

    /** The key of the scope to evict in; null for the current one. */
    private final @Nullable Object scope;

    ScopedEvictions(NameRegistry names, @Nullable Object scope) {
        this.names = names;
        this.scope = scope;
    }

    @Override
    public void evict(String name, @Nullable Object... key) {
        if (!names.settings.enabled()) {
            return;
        }
        // A lone null arrives as a null array.
        @Nullable Object[] parts = key == null ? new Object[] {null} : key;
        EvictionTarget found = names.require(name);
        String misfit = names.misfit(found, KeyType.ofValues(parts));
        if (misfit != null) {
            throw new IllegalArgumentException(misfit);
        }
        Object exact;
        try {
            exact = EvictionTarget.evictionKey(ValueClasses.unboxParts(parts.length == 1 ? parts[0] : parts));
        } catch (UncacheableException e) {
            found.evictAllInstead(EvictionTarget.ONE_KEY, String.valueOf(e.getMessage()), transaction())
                    .join();
            return;
        }
        evict(found, List.of(exact));
    }

    @Override
    public void evictAll(String name) {
        if (names.settings.enabled()) {
            names.require(name).evictAll(transaction()).join();
        }
    }

    @Override
    public void evictTags(String... tags) {
        List<Object> keys =
                Stream.<Object>of((Object[]) tags).filter(Objects::nonNull).toList();
        if (names.settings.enabled()) {
            names.tags().forEach(name -> evict(name, keys));
        }
    }

    private void evict(EvictionTarget name, List<Object> keys) {
        Object in = scope;
        try {
            in = in == null ? name.scope() : in;
        } finally {
            // A scope that throws fails the call, but the write before it has happened: the whole name goes.
            name.evict(keys, in, transaction()).join();
        }
    }

    @Nullable
    OpenTransactions transaction() {
        return names.services.evictionTransaction(null);
    }
}
