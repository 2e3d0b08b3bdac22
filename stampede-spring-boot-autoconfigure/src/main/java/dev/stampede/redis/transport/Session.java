package dev.stampede.redis.transport;

import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/** What lasts from one {@link RedisTransport#start} to the next stop. The last four are that method's arguments. */
record Session(
        Endpoint endpoint,
        Duration timeout,
        IoThread io,
        Connector connector,
        Health health,
        String channel,
        Consumer<String> messages,
        List<Script> scripts,
        Runnable onConnected) {

    /** Returns the start of keys that never exist. */
    String probePrefix() {
        return channel + ":#probe:";
    }
}
