/** The experiment behind the page at {@code /}. An application needs none of it. */
@NullMarked
package dev.stampede.sample.herd;

import org.jspecify.annotations.NullMarked;
