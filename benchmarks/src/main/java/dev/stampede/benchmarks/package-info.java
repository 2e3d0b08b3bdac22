/** Stampede beside its peers. {@link dev.stampede.benchmarks.Main} runs the cases and prints the table. */
@NullMarked
package dev.stampede.benchmarks;

import org.jspecify.annotations.NullMarked;
