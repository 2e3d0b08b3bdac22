package dev.stampede.benchmarks;

/**
 * The same code in an application that keeps its own cache manager. Stampede is in front of it, with {@code
 * stampede.spring-cache.coalesce}.
 */
public class Coalescing extends Unchanged {}
