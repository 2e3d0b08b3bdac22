package dev.stampede;

import org.jspecify.annotations.Nullable;

/**
 * Declare a bean of this type to keep tenants apart: its value, the current tenant, becomes part of every key and tag.
 *
 * <p>Do not return the user. An eviction by key or tag stays within its scope, so an administrator's eviction would
 * reach only the administrator's own entry. Put the user in the key instead, as in
 * <code>key = "{#id, authentication.name}"</code>.
 */
@FunctionalInterface
public interface KeyScope {

    /**
     * Returns the scope of the current call. With {@code null} a call bypasses Stampede, the eviction of a key
     * covers the whole name, and that of a tag covers every scope. If this throws, so does the call.
     */
    @Nullable
    Object current();
}
