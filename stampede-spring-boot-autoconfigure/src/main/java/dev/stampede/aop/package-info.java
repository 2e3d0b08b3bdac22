/** Turns a call of an annotated method or a handle into a call of the engine. */
@NullMarked
package dev.stampede.aop;

import org.jspecify.annotations.NullMarked;
