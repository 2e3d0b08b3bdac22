/** The shop: the part to copy. Start at {@link dev.stampede.sample.shop.Shop}. */
@NullMarked
package dev.stampede.sample.shop;

import org.jspecify.annotations.NullMarked;
