/** The public API. Every other package is internal and may change in any release. */
@NullMarked
package dev.stampede;

import org.jspecify.annotations.NullMarked;
