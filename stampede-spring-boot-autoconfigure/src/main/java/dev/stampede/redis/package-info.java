/** The shared tier on Redis: scripts, channel, link health and codec. */
@NullMarked
package dev.stampede.redis;

import org.jspecify.annotations.NullMarked;
