/** Runs a method's operations around its calls, whether it blocks or returns a future or a publisher. */
@NullMarked
package dev.stampede.spring.intercept;

import org.jspecify.annotations.NullMarked;
