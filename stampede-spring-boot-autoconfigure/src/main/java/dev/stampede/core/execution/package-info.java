/** Runs a call between its waits, on the caller's thread or on none, and limits how much runs at once. */
@NullMarked
package dev.stampede.core.execution;

import org.jspecify.annotations.NullMarked;
