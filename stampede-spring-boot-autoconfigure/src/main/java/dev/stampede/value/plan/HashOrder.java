package dev.stampede.value.plan;

import java.math.MathContext;
import java.security.PublicKey;
import java.util.Collection;
import java.util.Currency;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Keeps the order of a {@code HashMap} or {@code HashSet}, which depends on its hidden table size. */
final class HashOrder {

    /** Of the JDK's values that are stored in Redis, only these may have another hash code in another JVM. */
    private static final Set<Class<?>> HASHED_BY_IDENTITY =
            Set.of(Currency.class, MathContext.class, Pattern.class, PublicKey.class);

    private HashOrder() {}

    /** A table size that gives these keys the same order in any JVM, or 0 if there is none. */
    static int tableSize(Object container) {
        Collection<?> keys = container instanceof Map<?, ?> map ? map.keySet() : (Collection<?>) container;
        if (keys.size() < 2) {
            return 2;
        }
        int[] hashes = new int[keys.size()];
        int count = 0;
        for (Object key : keys) {
            if (key != null && !(key instanceof String) && !hashesAlikeEverywhere(key)) {
                return 0;
            }
            hashes[count++] = key == null ? 0 : key.hashCode() ^ (key.hashCode() >>> 16);
        }
        for (int size = 4; size <= largest(hashes.length); size *= 2) {
            if (size - size / 4 >= hashes.length && ascend(hashes, size - 1)) {
                return size;
            }
        }
        return 0;
    }

    /** Guards the allocation, since a table size may have come from Redis. */
    static int checked(@Nullable Object tableSize, int keys) {
        if (tableSize instanceof Integer size && size > 0 && size <= largest(keys)) {
            return size;
        }
        throw new Refusal("has no valid table size");
    }

    private static long largest(int keys) {
        return Math.min(1 << 29, 64 + 8L * keys);
    }

    private static boolean hashesAlikeEverywhere(Object key) {
        Plan row = Scalars.of(key.getClass());
        return row != null && row.name != null && !HASHED_BY_IDENTITY.contains(row.type);
    }

    private static boolean ascend(int[] hashes, int mask) {
        for (int i = 1; i < hashes.length; i++) {
            if ((hashes[i - 1] & mask) > (hashes[i] & mask)) {
                return false;
            }
        }
        return true;
    }
}
