package dev.stampede.redis;

import dev.stampede.TimeSource;
import dev.stampede.core.SharedEntries;
import dev.stampede.core.SharedTier.SharedCache;
import dev.stampede.core.SharedTier.Source;
import dev.stampede.redis.transport.RedisClient;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

/** One name in Redis: its generation, its evictions and the leases of its methods. */
final class RedisName implements SharedCache {

    private final RedisClient client;
    private final Namespace namespace;
    private final RedisSettings settings;
    private final TimeSource time;
    private final String generationKey;
    private final Generation generation;
    private final Evictions evictions;
    private final List<Leases> methods = new CopyOnWriteArrayList<>();

    RedisName(RedisClient client, Namespace namespace, String name, RedisSettings settings, TimeSource time) {
        this.client = client;
        this.namespace = namespace;
        this.settings = settings;
        this.time = time;
        this.generationKey = namespace.generationKey(name);
        this.generation = new Generation(namespace, generationKey);
        this.evictions = new Evictions(client, namespace, name, generation);
    }

    @Override
    public SharedEntries entries(Source source) {
        Values values = new Values(source, settings);
        Steps steps = new Steps(generationKey, values.id(), source, settings.lease());
        Leases leases = new Leases(client, generation, steps, source.timeout());
        methods.add(leases);
        Acquirer acquirer = new Acquirer(client, namespace, generation, steps, leases, values, time);
        return new RedisEntries(client, generation, evictions, steps, leases, acquirer, values, time);
    }

    @Override
    public CompletableFuture<?> evict(List<String> digests) {
        return evictions.evict(List.copyOf(digests));
    }

    @Override
    public CompletableFuture<?> evictAll() {
        return evictions.evictAll();
    }

    void tick() {
        evictions.replayIfDue();
        methods.forEach(Leases::renewIfDue);
    }

    void finish() {
        var unused = evictions.replay();
        methods.forEach(Leases::abandonAll);
    }

    int leases() {
        return methods.stream().mapToInt(Leases::size).sum();
    }
}
