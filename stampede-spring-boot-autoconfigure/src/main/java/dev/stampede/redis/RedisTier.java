package dev.stampede.redis;

import dev.stampede.TimeSource;
import dev.stampede.core.SharedTier;
import dev.stampede.redis.transport.RedisClient;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * The shared tier on Redis: standalone, behind Sentinel or as a Cluster.
 */
public final class RedisTier implements SharedTier {

    private final RedisSettings settings;
    private final TimeSource time;
    private final Namespace namespace;
    private final RedisClient client;
    private final List<RedisName> names = new CopyOnWriteArrayList<>();

    /** Creates a tier that is down until it is started. The time source is the one that deadlines are given in. */
    public RedisTier(RedisClient client, RedisSettings settings, TimeSource time) {
        this.settings = settings;
        this.time = time;
        this.namespace = new Namespace(settings.namespace());
        this.client = client;
        client.onEachTick(() -> names.forEach(RedisName::tick));
    }

    /**
     * Connects and subscribes in the background, and keeps trying for as long as it takes. Waits two seconds at most
     * for the first attempt, and never throws. May follow {@client #stop}.
     */
    @Override
    public void start() {
        client.start(namespace.channel(), namespace::receive, Scripts.ALL, () -> {});
    }

    /**
     * Frees the leases that are held and tries the evictions that are owed, for a second at most. Afterwards the tier
     * has no thread, and is down.
     */
    @Override
    public void stop() {
        client.stop(() -> names.forEach(RedisName::finish));
    }

    /** Returns the number of leases that have been given and not yet completed or released. */
    public int leases() {
        return names.stream().mapToInt(RedisName::leases).sum();
    }

    @Override
    public Duration recheck() {
        return settings.recheck();
    }

    @Override
    public boolean isUp() {
        return client.isUp();
    }

    @Override
    public long errors() {
        return client.errors();
    }

    @Override
    public SharedCache open(String name, Listener listener) {
        RedisName opened = new RedisName(client, namespace, name, settings, time);
        namespace.listen(name, listener);
        names.add(opened);
        return opened;
    }
}
