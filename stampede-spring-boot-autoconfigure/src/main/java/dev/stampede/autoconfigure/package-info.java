/** Properties, wiring and failure analyzers. */
@NullMarked
package dev.stampede.autoconfigure;

import org.jspecify.annotations.NullMarked;
