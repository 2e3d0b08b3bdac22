package dev.stampede.redis;

import dev.stampede.testing.FaultProxy;
import dev.stampede.testing.RedisEndpoint;
import dev.stampede.testing.RedisServer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.UUID;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Starts the servers and instances of one test, in a namespace of its own, and ends them after it. */
final class Fleet implements AfterEachCallback {

    final String namespace = "app-" + UUID.randomUUID();

    /** Generous, so that a busy machine is not taken for an outage. */
    Duration timeout = Duration.ofSeconds(10);

    Duration lease = Duration.ofMinutes(1);

    private final Deque<AutoCloseable> started = new ArrayDeque<>();

    RedisServer server(String... arguments) {
        return own(RedisServer.start(arguments));
    }

    FaultProxy proxy(RedisServer server) {
        return own(FaultProxy.to(server));
    }

    Instance join(RedisEndpoint redis) {
        return join(redis.connectionFactory());
    }

    Instance join(LettuceConnectionFactory factory) {
        return start(factory).awaitUp();
    }

    Instance start(LettuceConnectionFactory factory) {
        return start(factory, namespace, "products");
    }

    Instance start(LettuceConnectionFactory factory, String inNamespace, String name) {
        return own(new Instance(factory, inNamespace, name, timeout, lease));
    }

    String generationKey() {
        return "stampede:" + namespace + ":products";
    }

    String key(String digest) {
        return generationKey() + ":" + digest;
    }

    <T extends AutoCloseable> T own(T resource) {
        started.push(resource);
        return resource;
    }

    @Override
    public void afterEach(ExtensionContext context) throws Exception {
        for (AutoCloseable resource : started) {
            resource.close();
        }
    }
}
