/** What is known about each class: how its objects are taken apart, put together, weighed and named. */
@NullMarked
package dev.stampede.value.plan;

import org.jspecify.annotations.NullMarked;
