package dev.stampede.spring.proxy;

/** A bean that only a test's context has. It tells a name whose reader the test left out from a mistyped one. */
@FunctionalInterface
public interface PartialApplication {

    /** Returns whether some of the application's beans may be missing from the context, or replaced. */
    boolean lacksBeans();
}
