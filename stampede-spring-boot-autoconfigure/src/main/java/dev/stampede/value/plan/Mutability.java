package dev.stampede.value.plan;

/** Whether an object needs copying for its own sake, whatever it holds. */
enum Mutability {
    /** Nobody can change the object, so it is shared if its parts are. */
    IMMUTABLE,
    /** The object is copied for each caller. So is an unmodifiable view, since its maker can still change it. */
    MUTABLE;

    static Mutability of(boolean immutable) {
        return immutable ? IMMUTABLE : MUTABLE;
    }
}
