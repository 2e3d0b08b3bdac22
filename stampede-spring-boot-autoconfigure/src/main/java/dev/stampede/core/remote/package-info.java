/** What the instances of an application share: the interface of that tier, and how evictions cross it. */
@NullMarked
package dev.stampede.core.remote;

import org.jspecify.annotations.NullMarked;
