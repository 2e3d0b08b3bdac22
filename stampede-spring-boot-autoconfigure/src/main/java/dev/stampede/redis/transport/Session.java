package dev.stampede.redis.transport;

import java.time.Duration;
import java.util.List;

/** What lasts from one {@link RedisClient#start} to the next stop. The last three are that method's arguments. */
record Session(
        Endpoint endpoint,
        Duration timeout,
        IoThread io,
        Connector connector,
        Health health,
        String channel,
        List<Script> scripts,
        RedisClient.Listener listener) {

    /** Returns the start of keys that never exist. */
    String probePrefix() {
        return channel + ":#probe:";
    }
}
