/** Tells the engine which transactions and persistence contexts a call runs in. */
@NullMarked
package dev.stampede.spring.transaction;

import org.jspecify.annotations.NullMarked;
