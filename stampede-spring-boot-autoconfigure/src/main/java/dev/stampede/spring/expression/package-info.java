/** The SpEL attributes of an annotated method: checked once at start-up, then evaluated for each call. */
@NullMarked
package dev.stampede.spring.expression;

import org.jspecify.annotations.NullMarked;
