package dev.stampede.behaviour.history;

import static dev.stampede.testing.RedisEndpoint.HOST;

import dev.stampede.testing.RedisEndpoint;
import dev.stampede.testing.RedisServer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;

/** A master, its replica and a sentinel that knows them by their proxies. */
final class SentinelServers extends ReplicatedServers {

    private static final String NAME = "main";

    private final RedisServer sentinel = RedisServer.start("--sentinel");

    SentinelServers() {
        addPair(RedisServer.start(), RedisServer.start());
        assignRoles(nodes.get(0));
        sentinel.command("SENTINEL", "MONITOR", NAME, HOST, announcedPort(nodes.get(0)), "1");
        sentinel.command("SENTINEL", "SET", NAME, "down-after-milliseconds", FAILOVER_MILLIS);
        sentinel.command("SENTINEL", "SET", NAME, "failover-timeout", "5000");
        repair();
    }

    @Override
    RedisEndpoint endpointOf(int instance) {
        String address = HOST + ":" + sentinel.port();
        return new RedisEndpoint() {
            @Override
            public Map<String, String> properties() {
                return Map.of("spring.data.redis.sentinel.master", NAME, "spring.data.redis.sentinel.nodes", address);
            }

            @Override
            public RedisSentinelConfiguration configuration() {
                return new RedisSentinelConfiguration(NAME, Set.of(address));
            }

            @Override
            public void close() {}
        };
    }

    @Override
    void switchOver(RedisServer master) {
        sentinel.awaitReply("OK", "SENTINEL", "FAILOVER", NAME);
        awaitFailover(master);
    }

    @Override
    void awaitFailover(RedisServer master) {
        sentinel.awaitReply(announcedPort(partnerOf(master)), "SENTINEL", "GET-MASTER-ADDR-BY-NAME", NAME);
    }

    @Override
    void repair() {
        allowReplication();
        sentinel.awaitReply("flags, master, link", "SENTINEL", "MASTER", NAME);
        List<String> address = sentinel.strings("SENTINEL", "GET-MASTER-ADDR-BY-NAME", NAME);
        assignRoles(nodes.get(address.contains(announcedPort(nodes.get(0))) ? 0 : 1));
        sentinel.awaitReply("flags, slave, link", "SENTINEL", "REPLICAS", NAME);
    }

    private void assignRoles(RedisServer master) {
        nodes.forEach(node -> node.command("CONFIG", "SET", "replica-announce-port", announcedPort(node)));
        master.command("REPLICAOF", "NO", "ONE");
        partnerOf(master).command("REPLICAOF", HOST, announcedPort(master));
        partnerOf(master).awaitReply("master_link_status:up", "INFO", "replication");
    }

    @Override
    public void close() {
        sentinel.close();
        super.close();
    }
}
