/** What a call finds around it, and how that is carried to other threads. */
@NullMarked
package dev.stampede.spring.context;

import org.jspecify.annotations.NullMarked;
