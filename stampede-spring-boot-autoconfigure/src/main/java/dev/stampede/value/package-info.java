/** Keys and snapshots of values. */
@NullMarked
package dev.stampede.value;

import org.jspecify.annotations.NullMarked;
