package dev.stampede.behaviour.instances;

import dev.stampede.testing.App;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.support.DefaultLifecycleProcessor;
import org.springframework.core.SpringProperties;

/** Starts an application as {@code spring.context.checkpoint=onRefresh} does, on a JVM that cannot take a checkpoint. */
final class Checkpoint {

    private static final String PROPERTY = DefaultLifecycleProcessor.CHECKPOINT_PROPERTY_NAME;

    private Checkpoint() {}

    /** Runs a task in place of the checkpoint: once every bean exists, and before any lifecycle starts. */
    static App start(App.Builder application, Runnable atCheckpoint) {
        // Spring reads the property once, when this class is initialised, and would then attempt a real checkpoint.
        var unused = new DefaultLifecycleProcessor();
        application.bean("checkpoint", (SmartInitializingSingleton) () -> {
            SpringProperties.setProperty(PROPERTY, null);
            atCheckpoint.run();
        });
        SpringProperties.setProperty(PROPERTY, "onRefresh");
        try {
            return application.start();
        } finally {
            SpringProperties.setProperty(PROPERTY, null);
        }
    }
}
