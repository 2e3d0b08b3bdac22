package dev.stampede.behaviour.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.testing.App;
import dev.stampede.testing.FaultProxy;
import dev.stampede.testing.RedisServer;
import java.util.Set;

/** Masters with a replica each. Every server has a proxy, and announces that proxy's port as its own. */
abstract class ReplicatedServers extends Servers {

    /** How long a master may be silent before its replica replaces it. */
    static final String FAILOVER_MILLIS = "2000";

    /** Makes the replica the master while the old one runs on, and returns once clients are sent there. */
    abstract void switchOver(RedisServer master);

    /** Waits until clients are sent to the replica of a master that has fallen silent. */
    abstract void awaitFailover(RedisServer master);

    /** Waits until every instance has turned to a new master, where a probe is the least that it sends. */
    void awaitClients(RedisServer master, int instances) {
        App.eventually(
                () -> assertThat(master.command("CLIENT", "LIST").toString().lines())
                        .as("connections of instances to the new master")
                        .filteredOn(client -> client.matches(".* cmd=(del|eval|evalsha|hmget|mget) .*"))
                        .hasSizeGreaterThanOrEqualTo(instances));
    }

    /** Adds a master and its replica. */
    void addPair(RedisServer master, RedisServer replica) {
        nodes.add(master);
        nodes.add(replica);
        proxies.add(FaultProxy.to(master));
        proxies.add(FaultProxy.to(replica));
    }

    /** Returns a master's replica, or a replica's master. */
    RedisServer partnerOf(RedisServer node) {
        return nodes.get(nodes.indexOf(node) ^ 1);
    }

    String announcedPort(RedisServer node) {
        return String.valueOf(proxies.get(nodes.indexOf(node)).port());
    }

    /** Keeps a master's writes from its replica until the next {@link #repair}, so that a failover loses them. */
    void stopReplication(RedisServer master) {
        partnerOf(master).command("CONFIG", "SET", "masterauth", "refused");
        partnerOf(master).command("CLIENT", "KILL", "TYPE", "master");
    }

    void allowReplication() {
        nodes.forEach(node -> node.command("CONFIG", "SET", "masterauth", ""));
    }

    @Override
    Set<Integer> instancesBehind(FaultProxy proxy) {
        return Fleet.INSTANCES;
    }
}
