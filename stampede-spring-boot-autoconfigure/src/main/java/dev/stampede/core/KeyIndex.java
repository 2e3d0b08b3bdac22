package dev.stampede.core;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Finds the key that a message's digest stands for, while a slot or an entry holds it. Null digests are ignored. */
final class KeyIndex {

    private record Held(Object key, int holders) {}

    private final Map<String, Held> keys = new ConcurrentHashMap<>();

    void hold(@Nullable String digest, Object key) {
        if (digest != null) {
            keys.merge(digest, new Held(key, 1), (held, one) -> new Held(held.key, held.holders + 1));
        }
    }

    void release(@Nullable String digest) {
        if (digest != null) {
            keys.computeIfPresent(digest, (d, held) -> held.holders == 1 ? null : new Held(held.key, held.holders - 1));
        }
    }

    @Nullable
    Object key(String digest) {
        Held held = keys.get(digest);
        return held == null ? null : held.key;
    }
}
