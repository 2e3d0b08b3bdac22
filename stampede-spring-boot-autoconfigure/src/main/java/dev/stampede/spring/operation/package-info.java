/** What the annotations declare: reads and evictions, and the names that they refer to. */
@NullMarked
package dev.stampede.spring.operation;

import org.jspecify.annotations.NullMarked;
