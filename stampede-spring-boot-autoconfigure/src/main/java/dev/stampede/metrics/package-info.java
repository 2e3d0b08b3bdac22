/** Meters, observations and the Actuator endpoint. */
@NullMarked
package dev.stampede.metrics;

import org.jspecify.annotations.NullMarked;
