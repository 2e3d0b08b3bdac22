package dev.stampede.testing;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.data.redis.connection.RedisClusterConfiguration;

/** A Redis Cluster of three masters that share the slots evenly. */
public final class RedisCluster implements RedisEndpoint {

    private static final int SLOTS = 16_384;

    private final List<RedisServer> nodes = Stream.generate(() -> RedisServer.start("--cluster-enabled", "yes"))
            .limit(3)
            .toList();

    private RedisCluster() {}

    /** Starts the nodes and waits until each serves its slots, which takes about two seconds. */
    public static RedisCluster start() {
        RedisCluster cluster = new RedisCluster();
        List<RedisServer> nodes = cluster.nodes;
        for (int i = 0; i < nodes.size(); i++) {
            Stream<String> slots = IntStream.range(SLOTS * i / nodes.size(), SLOTS * (i + 1) / nodes.size())
                    .mapToObj(String::valueOf);
            RedisServer node = nodes.get(i);
            node.command(Stream.concat(Stream.of("CLUSTER", "ADDSLOTS"), slots).toArray(String[]::new));
            node.command("CLUSTER", "SET-CONFIG-EPOCH", String.valueOf(i + 1));
            for (RedisServer earlier : nodes.subList(0, i)) {
                node.command("CLUSTER", "MEET", HOST, String.valueOf(earlier.port()));
            }
        }
        nodes.forEach(node -> node.awaitReply("cluster_state:ok", "CLUSTER", "INFO"));
        return cluster;
    }

    public List<RedisServer> nodes() {
        return nodes;
    }

    @Override
    public Map<String, String> properties() {
        return Map.of("spring.data.redis.cluster.nodes", String.join(",", addresses()));
    }

    @Override
    public RedisClusterConfiguration configuration() {
        return new RedisClusterConfiguration(addresses());
    }

    @Override
    public void close() {
        nodes.forEach(RedisServer::close);
    }

    private List<String> addresses() {
        return nodes.stream().map(node -> HOST + ":" + node.port()).toList();
    }
}
