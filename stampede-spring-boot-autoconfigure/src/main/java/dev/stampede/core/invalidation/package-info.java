/**
 * The one rule for invalidation. Every load has a {@link dev.stampede.core.invalidation.Stamp}, and every result has
 * {@link dev.stampede.core.invalidation.Dependencies}. A result is valid if the
 * {@link dev.stampede.core.invalidation.EvictionLog} holds no eviction of a dependency after its stamp.
 */
@NullMarked
package dev.stampede.core.invalidation;

import org.jspecify.annotations.NullMarked;
