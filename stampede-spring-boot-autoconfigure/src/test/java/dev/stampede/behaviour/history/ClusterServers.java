package dev.stampede.behaviour.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.testing.App;
import dev.stampede.testing.FaultProxy;
import dev.stampede.testing.RedisCluster;
import dev.stampede.testing.RedisEndpoint;
import dev.stampede.testing.RedisServer;

/** A Cluster of three masters and their replicas. The other masters go on while one is down. */
final class ClusterServers extends ReplicatedServers {

    private final RedisCluster cluster = RedisCluster.start(
            "--cluster-node-timeout", FAILOVER_MILLIS,
            "--cluster-require-full-coverage", "no",
            "--cluster-replica-validity-factor", "0");

    ClusterServers() {
        cluster.nodes().forEach(master -> addPair(master, cluster.addReplica(master)));
        repair();
    }

    @Override
    RedisEndpoint endpointOf(int instance) {
        return cluster;
    }

    @Override
    void switchOver(RedisServer master) {
        partnerOf(master).command("CLUSTER", "FAILOVER", "TAKEOVER");
        master.awaitReply("role:slave", "INFO", "replication");
    }

    @Override
    void awaitFailover(RedisServer master) {
        partnerOf(master).awaitReply("role:master", "INFO", "replication");
    }

    @Override
    void repair() {
        allowReplication();
        nodes.forEach(node -> node.command("CONFIG", "SET", "cluster-announce-port", announcedPort(node)));
        App.eventually(() -> assertThat(masters()).hasSameSizeAs(cluster.nodes()));
        masters().forEach(master -> partnerOf(master).awaitReply("master_link_status:up", "INFO", "replication"));
        for (RedisServer node : nodes) {
            node.awaitReply("cluster_state:ok", "CLUSTER", "INFO");
            nodes.forEach(other -> node.awaitReply(":" + announcedPort(other) + "@", "CLUSTER", "NODES"));
            App.eventually(() ->
                    assertThat(node.command("CLUSTER", "NODES").toString()).doesNotContain(",fail"));
        }
    }

    @Override
    public void close() {
        proxies.forEach(FaultProxy::close);
        cluster.close();
    }
}
