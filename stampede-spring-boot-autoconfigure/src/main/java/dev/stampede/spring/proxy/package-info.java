/** Finds the annotated methods, checks them, and puts their advice into each bean's proxy. */
@NullMarked
package dev.stampede.spring.proxy;

import org.jspecify.annotations.NullMarked;
