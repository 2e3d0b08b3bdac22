package dev.stampede.core;

/** Shows the tests of other packages what an engine keeps to itself. */
public final class EngineProbe {

    private EngineProbe() {}

    /** Returns the position in the remote log up to which the engine has heard of every eviction. */
    public static long heardUpTo(Engine engine) {
        return engine.invalidator().log.stamp().remote();
    }
}
