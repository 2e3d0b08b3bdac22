/** Coalescing in front of the application's own caches, while Spring runs its annotations on them. */
@NullMarked
package dev.stampede.spring.coalesce;

import org.jspecify.annotations.NullMarked;
