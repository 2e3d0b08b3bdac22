/** The {@link dev.stampede.Stampede} bean and its handles: the way in for code that has no proxy. */
@NullMarked
package dev.stampede.spring.handle;

import org.jspecify.annotations.NullMarked;
