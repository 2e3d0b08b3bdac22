/** Keys, made from the content of arguments. */
@NullMarked
package dev.stampede.value.key;

import org.jspecify.annotations.NullMarked;
