package dev.stampede.redis.transport;

import java.util.List;
import java.util.function.Consumer;

/** What {@link RedisClient#start} was given. */
record Session(String channel, Consumer<String> messages, List<Script> scripts, Runnable onConnected) {

    /** Returns the start of keys that never exist. */
    String probePrefix() {
        return channel + ":#probe:";
    }
}
