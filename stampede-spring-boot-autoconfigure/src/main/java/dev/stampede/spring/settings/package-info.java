/** Settings as people type them: how they are read, which layer wins, and what a mistake looks like. */
@NullMarked
package dev.stampede.spring.settings;

import org.jspecify.annotations.NullMarked;
