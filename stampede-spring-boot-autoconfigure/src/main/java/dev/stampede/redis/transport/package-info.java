/** The connection to Redis: pipelining, deadlines and health. It is the only code that imports a client library. */
@NullMarked
package dev.stampede.redis.transport;

import org.jspecify.annotations.NullMarked;
