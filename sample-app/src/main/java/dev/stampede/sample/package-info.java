/** A small shop that shows Stampede at work. */
@NullMarked
package dev.stampede.sample;

import org.jspecify.annotations.NullMarked;
