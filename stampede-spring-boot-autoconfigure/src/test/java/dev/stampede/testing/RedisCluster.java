package dev.stampede.testing;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.data.redis.connection.RedisClusterConfiguration;

/** A Redis Cluster of three masters that share the slots evenly. */
public final class RedisCluster implements RedisEndpoint {

    private static final int SLOTS = 16_384;

    private final List<String> arguments = new ArrayList<>(List.of("--cluster-enabled", "yes"));
    private final List<RedisServer> nodes;
    private final List<RedisEndpoint> additions = new ArrayList<>();
    private List<Integer> ports;

    private RedisCluster(String... more) {
        arguments.addAll(List.of(more));
        nodes = Stream.generate(this::startNode).limit(3).toList();
        ports = nodes.stream().map(RedisServer::port).toList();
    }

    /** Starts the nodes and waits until each serves its slots, which takes about two seconds. */
    public static RedisCluster start(String... arguments) {
        RedisCluster cluster = new RedisCluster(arguments);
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
        // A node that does not require full coverage says ok before it knows the slots of the others.
        nodes.forEach(node -> node.awaitReply("cluster_slots_assigned:" + SLOTS, "CLUSTER", "INFO"));
        nodes.forEach(node -> node.awaitReply("cluster_state:ok", "CLUSTER", "INFO"));
        return cluster;
    }

    public List<RedisServer> nodes() {
        return nodes;
    }

    /** Adds a master that has no slot, and waits until the first three know it and it knows their slots. */
    public RedisServer addNode() {
        RedisServer added = startNode();
        additions.add(added);
        nodes.forEach(node -> added.command("CLUSTER", "MEET", HOST, String.valueOf(node.port())));
        nodes.forEach(node -> node.awaitReply(id(added), "CLUSTER", "NODES"));
        added.awaitReply("cluster_state:ok", "CLUSTER", "INFO");
        return added;
    }

    /** Adds a replica, and waits until it has the master's data and the first three know its role. */
    public RedisServer addReplica(RedisServer master) {
        RedisServer replica = addNode();
        replica.command("CLUSTER", "REPLICATE", id(master));
        replica.awaitReply("master_link_status:up", "INFO", "replication");
        nodes.forEach(node -> node.awaitReply(id(replica), "CLUSTER", "REPLICAS", id(master)));
        return replica;
    }

    /** Puts a proxy before each of the three masters, and has clients find only those. */
    public List<FaultProxy> addProxies() {
        List<FaultProxy> proxies = nodes.stream().map(FaultProxy::to).toList();
        additions.addAll(proxies);
        ports = proxies.stream().map(FaultProxy::port).toList();
        for (int i = 0; i < nodes.size(); i++) {
            nodes.get(i).command("CONFIG", "SET", "cluster-announce-port", String.valueOf(ports.get(i)));
        }
        // Redis 6.2 goes on listing itself with its real port, so each node is asked about the others.
        for (int i = 0; i < nodes.size(); i++) {
            for (int other = 1; other < nodes.size(); other++) {
                nodes.get(i).awaitReply(":" + ports.get((i + other) % nodes.size()) + "@", "CLUSTER", "NODES");
            }
        }
        return proxies;
    }

    /** Moves the slot of a key with its keys, and runs a task while the source answers ASK for all of them. */
    public void migrate(String key, RedisServer from, RedisServer to, Runnable meanwhile) {
        String slot = String.valueOf(from.command("CLUSTER", "KEYSLOT", key));
        to.command("CLUSTER", "SETSLOT", slot, "IMPORTING", id(from));
        from.command("CLUSTER", "SETSLOT", slot, "MIGRATING", id(to));
        for (String moving : from.strings("CLUSTER", "GETKEYSINSLOT", slot, "1000")) {
            from.command("MIGRATE", HOST, String.valueOf(to.port()), moving, "0", "10000");
        }
        meanwhile.run();
        to.command("CLUSTER", "SETSLOT", slot, "NODE", id(to));
        from.command("CLUSTER", "SETSLOT", slot, "NODE", id(to));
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
        additions.forEach(RedisEndpoint::close);
        nodes.forEach(RedisServer::close);
    }

    private List<String> addresses() {
        return ports.stream().map(port -> HOST + ":" + port).toList();
    }

    private RedisServer startNode() {
        return RedisServer.start(arguments.toArray(String[]::new));
    }

    private static String id(RedisServer node) {
        return (String) node.command("CLUSTER", "MYID");
    }
}
