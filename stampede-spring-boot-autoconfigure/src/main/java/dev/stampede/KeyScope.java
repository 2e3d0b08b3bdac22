package dev.stampede;

import org.jspecify.annotations.Nullable;

/** Declare a bean of this type to make its value, such as the tenant, part of every key. */
@FunctionalInterface
public interface KeyScope {

    /**
     * Returns the scope of the current call. With {@code null} a call bypasses Stampede, and an eviction covers the
     * whole name. If this throws, so does the call.
     */
    @Nullable
    Object current();
}
