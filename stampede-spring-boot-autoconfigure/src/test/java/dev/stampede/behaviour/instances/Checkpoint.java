package dev.stampede.behaviour.instances;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.testing.App;
import java.util.concurrent.atomic.AtomicBoolean;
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
        AtomicBoolean reached = new AtomicBoolean();
        SmartInitializingSingleton checkpoint = () -> {
            SpringProperties.setProperty(PROPERTY, null);
            reached.set(true);
            atCheckpoint.run();
        };
        // Spring calls back only the singletons that have a bean definition.
        application.customize(context -> context.registerBean(SmartInitializingSingleton.class, () -> checkpoint));
        SpringProperties.setProperty(PROPERTY, "onRefresh");
        try {
            App app = application.start();
            assertThat(reached).as("the checkpoint was reached").isTrue();
            return app;
        } finally {
            SpringProperties.setProperty(PROPERTY, null);
        }
    }
}
