package dev.stampede.core;

import java.util.List;

/**
 * Something that a key takes from its caller rather than from the arguments, such as the tenant or the user's name. A
 * result that was built from such a key is right only for callers who are alike in that trait.
 */
public interface Trait {

    /** Returns what identifies the trait in messages and in keys, alike on every instance. */
    String name();

    /** Returns whether one of these traits has the same name. */
    default boolean isAmong(List<Trait> traits) {
        return traits.stream().anyMatch(other -> other.name().equals(name()));
    }
}
