/** The shared tier on Redis: keys, scripts, leases and evictions. */
@NullMarked
package dev.stampede.redis;

import org.jspecify.annotations.NullMarked;
