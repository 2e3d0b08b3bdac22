package dev.stampede.core;

import dev.stampede.value.key.Keys;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The key of a call that differs from others whose key has the same value, as {@code ("a:b", "c")} differs from {@code
 * ("a", "b:c")} when both are joined with a colon. It has an entry of its own, and is evicted with the plain key.
 *
 * @param key the plain key, as an eviction names it
 * @param parts a key that tells this variant from the others
 * @param loose whether other keys may mean the same, so that the eviction of any key in its name evicts it
 * @param audience null unless the entry is only for some of the callers who give that key
 */
public record Variant(
        Object key, Object parts, boolean loose, @Nullable Audience audience) {

    /**
     * The callers who are alike in some traits.
     *
     * @param values a key of the traits' names and values
     */
    public record Audience(List<Trait> traits, Object values) {}

    /** Creates a variant that is for every caller who gives its key. */
    public Variant(Object key, Object parts, boolean loose) {
        this(key, parts, loose, null);
    }

    /** Returns the variant of an entry's key that is for one audience. */
    public static Variant of(Object key, Audience audience) {
        return key instanceof Variant variant
                ? new Variant(variant.key, Keys.ofAll(audience.values, variant.parts), variant.loose, audience)
                : new Variant(key, audience.values, false, audience);
    }

    /** Returns the audience of any key of an entry. */
    public static @Nullable Audience audienceOf(Object key) {
        return key instanceof Variant variant ? variant.audience : null;
    }

    /** Returns the key that an eviction names, for any key of an entry. */
    public static @Nullable Object plain(@Nullable Object key) {
        return key instanceof Variant variant ? variant.key : key;
    }

    @Override
    public String toString() {
        return "Key";
    }
}
