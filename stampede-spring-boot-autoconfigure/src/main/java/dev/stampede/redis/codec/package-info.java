/** Values as bytes, for Redis. */
@NullMarked
package dev.stampede.redis.codec;

import org.jspecify.annotations.NullMarked;
