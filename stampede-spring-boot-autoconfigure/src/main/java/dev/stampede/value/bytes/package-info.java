/** Numbers, text and arrays of primitives as bytes. */
@NullMarked
package dev.stampede.value.bytes;

import org.jspecify.annotations.NullMarked;
