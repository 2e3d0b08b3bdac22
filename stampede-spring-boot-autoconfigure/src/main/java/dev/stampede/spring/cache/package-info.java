/** Spring's own cache annotations and {@code CacheManager}, as operations on the engine. */
@NullMarked
package dev.stampede.spring.cache;

import org.jspecify.annotations.NullMarked;
