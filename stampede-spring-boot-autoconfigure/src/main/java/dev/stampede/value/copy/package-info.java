/** Snapshots of values. */
@NullMarked
package dev.stampede.value.copy;

import org.jspecify.annotations.NullMarked;
