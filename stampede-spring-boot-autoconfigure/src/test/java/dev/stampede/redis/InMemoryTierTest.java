package dev.stampede.redis;

import dev.stampede.testing.InMemoryServer;

/** The tier that the simulation runs on keeps the same contract as Redis does. */
class InMemoryTierTest extends EvictionContract {

    private final InMemoryServer server = new InMemoryServer(Instance.SCHEDULER, Instance.LOG_SIZE);

    @Override
    Instance newInstance() {
        return new Instance(server);
    }

    @Override
    void flush() {
        server.flush();
    }
}
