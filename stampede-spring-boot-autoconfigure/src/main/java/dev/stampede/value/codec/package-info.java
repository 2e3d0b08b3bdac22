/** Values as bytes, for Redis. */
@NullMarked
package dev.stampede.value.codec;

import org.jspecify.annotations.NullMarked;
