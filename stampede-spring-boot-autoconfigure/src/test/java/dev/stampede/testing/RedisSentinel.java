package dev.stampede.testing;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;

/** A master, its replica and one sentinel, which promotes the replica a second after the master falls silent. */
public final class RedisSentinel implements RedisEndpoint {

    private static final String NAME = "main";

    private final RedisServer first = RedisServer.start();
    private final RedisServer second = RedisServer.start("--replicaof", HOST, String.valueOf(first.port()));
    private final RedisServer sentinel;

    private RedisSentinel() {
        // A sentinel asks a master for its replicas at once, and then only every ten seconds.
        second.awaitReply("master_link_status:up", "INFO", "replication");
        sentinel = new RedisServer(
                "sentinel monitor %1$s %2$s %3$d 1\nsentinel down-after-milliseconds %1$s 1000"
                        .formatted(NAME, HOST, first.port()),
                "--sentinel");
        sentinel.awaitReply("master-link-status, ok", "SENTINEL", "REPLICAS", NAME);
    }

    /** Starts the three and waits until a failover is possible. */
    public static RedisSentinel start() {
        return new RedisSentinel();
    }

    /** Returns the server that the sentinel names as the master. */
    public RedisServer master() {
        String port =
                sentinel.strings("SENTINEL", "GET-MASTER-ADDR-BY-NAME", NAME).get(1);
        return Integer.parseInt(port) == first.port() ? first : second;
    }

    public RedisServer replica() {
        return master().port() == first.port() ? second : first;
    }

    /** Kills the master and waits until the replica has taken its place. */
    public void failOver() {
        promoteReplicaAfter(master()::kill);
    }

    /** Has the sentinel promote the replica while the old master runs on, and waits until it has. */
    public void switchOver() {
        promoteReplicaAfter(() -> sentinel.command("SENTINEL", "FAILOVER", NAME));
    }

    @Override
    public Map<String, String> properties() {
        return Map.of("spring.data.redis.sentinel.master", NAME, "spring.data.redis.sentinel.nodes", address());
    }

    @Override
    public RedisSentinelConfiguration configuration() {
        return new RedisSentinelConfiguration(NAME, Set.of(address()));
    }

    @Override
    public void close() {
        List.of(sentinel, second, first).forEach(RedisServer::close);
    }

    private void promoteReplicaAfter(Runnable cause) {
        String port = String.valueOf(replica().port());
        cause.run();
        sentinel.awaitReply(port, "SENTINEL", "GET-MASTER-ADDR-BY-NAME", NAME);
    }

    private String address() {
        return HOST + ":" + sentinel.port();
    }
}
