/** The engine: local entries, flights and deadlines, and the interface of the shared tier. */
@NullMarked
package dev.stampede.core;

import org.jspecify.annotations.NullMarked;
