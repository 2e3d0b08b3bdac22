package dev.stampede.autoconfigure;

import dev.stampede.core.Engine;
import java.util.concurrent.Executor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ApplicationListener;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.core.env.Environment;

/**
 * Stops the engine after the web server has finished its requests, and while Redis and the database are still there.
 *
 * <p>When the context closes, executors finish their tasks and beans flush their writes after that, as they are
 * destroyed. The engine then stays connected until its own bean is destroyed, so that their evictions get out.
 */
final class EngineLifecycle implements SmartLifecycle, ApplicationListener<ContextClosedEvent> {

    static final String ENGINE = "stampedeEngine";

    /** Just above that of Spring Data's connection factories. */
    private static final int PHASE = 1;

    private final Engine engine;
    private final ConfigurableListableBeanFactory beans;
    private volatile boolean running;
    private volatile boolean closing;

    EngineLifecycle(Engine engine, ConfigurableListableBeanFactory beans) {
        this.engine = engine;
        this.beans = beans;
    }

    @Override
    public void start() {
        engine.start();
        if (Enabled.forSpringCache(beans.getBean(Environment.class))) {
            // A put whose write began before the log was first read could not rule out a rival, and would only evict.
            engine.catchUp().join();
        }
        running = true;
    }

    /** Has the executors destroyed before the engine. The closing of a child context is heard here too. */
    @Override
    public void onApplicationEvent(ContextClosedEvent event) {
        if (beans.equals(event.getApplicationContext().getAutowireCapableBeanFactory())) {
            closing = true;
            for (String executor : beans.getBeanNamesForType(Executor.class, false, false)) {
                beans.registerDependentBean(ENGINE, executor);
            }
        }
    }

    @Override
    public void stop() {
        running = false;
        engine.stop();
        if (!closing) {
            // A checkpoint may follow, which allows no open socket.
            engine.disconnect();
        }
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public int getPhase() {
        return PHASE;
    }
}
