package dev.stampede.core;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the plain key that a message's digest stands for, and the variants of a plain key, while a slot or an entry
 * holds them. Null digests are ignored.
 */
final class KeyIndex {

    private record Held(Object key, int holders) {}

    private final Map<String, Held> keys = new ConcurrentHashMap<>();

    /** The number of holders of each variant, by plain key. An inner map changes only under its key's lock. */
    private final Map<Object, Map<Variant, Integer>> variants = new ConcurrentHashMap<>();

    void hold(@Nullable String digest, Object key) {
        if (digest != null) {
            keys.merge(
                    Variant.plainDigest(digest),
                    new Held(Variant.plain(key), 1),
                    (held, one) -> new Held(held.key, held.holders + 1));
        }
        count(key, 1);
    }

    void release(@Nullable String digest, Object key) {
        if (digest != null) {
            keys.computeIfPresent(
                    Variant.plainDigest(digest),
                    (d, held) -> held.holders == 1 ? null : new Held(held.key, held.holders - 1));
        }
        count(key, -1);
    }

    @Nullable
    Object key(String digest) {
        Held held = keys.get(digest);
        return held == null ? null : held.key;
    }

    /** Returns a plain key and its variants. */
    List<Object> withVariants(Object key) {
        Map<Variant, Integer> held = variants.get(key);
        return held == null
                ? List.of(key)
                : Stream.concat(Stream.of(key), held.keySet().stream()).toList();
    }

    private void count(Object key, int change) {
        if (key instanceof Variant variant) {
            variants.compute(variant.key(), (plain, before) -> {
                Map<Variant, Integer> held = before == null ? new ConcurrentHashMap<>(2) : before;
                held.merge(variant, change, (holders, more) -> holders + more == 0 ? null : holders + more);
                return held.isEmpty() ? null : held;
            });
        }
    }
}
