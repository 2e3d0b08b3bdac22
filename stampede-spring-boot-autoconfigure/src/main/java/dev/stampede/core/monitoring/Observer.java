package dev.stampede.core.monitoring;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Watches the loads and waits of one name. Hits never reach it. */
public interface Observer {

    /** Starts a load on this thread and returns its very future, which may be complete. The supplier never throws. */
    default CompletableFuture<?> load(Supplier<CompletableFuture<?>> load) {
        return load.get();
    }

    /** Is told, once for each call that waited, for how long in all. */
    default void waited(long nanos) {}

    /** Is told when a call first runs the method for a reason. */
    default void firstMiss(MissReason reason) {}
}
