/** The one clock and the one scheduler that Stampede runs on. A simulation can replace both. */
@NullMarked
package dev.stampede.core.time;

import org.jspecify.annotations.NullMarked;
