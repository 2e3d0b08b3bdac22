/** What the engine tells operators: counts, timings and warnings. None of it holds a key or a value. */
@NullMarked
package dev.stampede.core.monitoring;

import org.jspecify.annotations.NullMarked;
