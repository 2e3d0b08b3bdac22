package dev.stampede.core.invalidation;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The results that one {@link Transaction} has loaded or put. Its own calls may have them at once, and they are stored
 * for all others when it commits. Its monitor guards them.
 */
final class PendingResults {

    /** The most results that are kept, so that a bulk job does not hoard all that it reads. */
    private static final int MOST = 1000;

    /** A result for the transaction's own calls, which was read after it had made so many evictions. */
    record Own(Object result, Dependencies dependencies, long evictions) {}

    /** The result that was used longest ago comes first. */
    private final Map<Object, Own> own = new LinkedHashMap<>(4, 0.75f, true);

    private final List<Consumer<Boolean>> stores = new ArrayList<>(0);
    private int deferred;

    void remember(Object key, Own result) {
        own.put(key, result);
        if (own.size() > MOST) {
            own.remove(own.keySet().iterator().next());
        }
    }

    @Nullable
    Own recall(Object key) {
        return own.get(key);
    }

    /** Keeps a store of so many results for the commit, or returns false if too many wait already. */
    boolean defer(int results, Consumer<Boolean> store) {
        if (deferred >= MOST) {
            return false;
        }
        deferred += results;
        stores.add(store);
        return true;
    }

    /** Tells each store whether it may go ahead. */
    void settle(boolean committed) {
        stores.forEach(store -> store.accept(committed));
    }
}
