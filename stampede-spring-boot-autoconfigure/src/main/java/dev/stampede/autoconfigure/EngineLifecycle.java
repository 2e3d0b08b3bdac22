package dev.stampede.autoconfigure;

import dev.stampede.core.Engine;
import org.springframework.context.SmartLifecycle;

/** Stops the engine after the web server has finished its requests, and while Redis and the database are still there. */
final class EngineLifecycle implements SmartLifecycle {

    /** Just above that of Spring Data's connection factories. */
    private static final int PHASE = 1;

    private final Engine engine;
    private volatile boolean running;

    EngineLifecycle(Engine engine) {
        this.engine = engine;
    }

    @Override
    public void start() {
        engine.start();
        running = true;
    }

    @Override
    public void stop() {
        running = false;
        engine.stop();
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
