/** The value adapters for common libraries, each of which is used only if its library is present. */
@NullMarked
package dev.stampede.adapter;

import org.jspecify.annotations.NullMarked;
