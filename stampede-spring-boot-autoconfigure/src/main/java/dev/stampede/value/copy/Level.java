package dev.stampede.value.copy;

/** How much copying an object needs, from least to most. */
enum Level {
    /** Nobody can change it: shared as it is. */
    IMMUTABLE,
    /** Only its maker can change it, like an unmodifiable view: copied once, and that copy is shared. */
    READ_ONLY,
    /** Copied for each caller. */
    MUTABLE;

    Level max(Level other) {
        return compareTo(other) >= 0 ? this : other;
    }
}
