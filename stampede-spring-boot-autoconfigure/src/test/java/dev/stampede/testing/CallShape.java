package dev.stampede.testing;

/** The ways to make a cached call from Java. */
public enum CallShape {
    BLOCKING,
    FUTURE,
    MONO,
    FLUX,
    BATCH,
    HANDLE
}
