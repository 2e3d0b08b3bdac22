/** What one JVM keeps: entries, their deadlines, and the memory that they may take. */
@NullMarked
package dev.stampede.core.store;

import org.jspecify.annotations.NullMarked;
