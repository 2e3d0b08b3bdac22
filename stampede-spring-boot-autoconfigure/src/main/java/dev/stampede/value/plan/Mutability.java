package dev.stampede.value.plan;

/** How much copying an object needs for its own sake, whatever it holds. */
public enum Mutability {
    /** Nobody can change the object, so it is shared as it is. */
    IMMUTABLE,
    /** Only its maker can change the object, as with an unmodifiable view. It is copied once, and the copy is shared. */
    READ_ONLY,
    /** The object is copied for each caller. */
    MUTABLE;

    static Mutability of(boolean immutable) {
        return immutable ? IMMUTABLE : MUTABLE;
    }
}
