package dev.stampede.behaviour.history;

import dev.stampede.testing.FaultProxy;
import dev.stampede.testing.RedisEndpoint;
import dev.stampede.testing.RedisServer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The Redis of a {@link Fleet}, which the instances reach only through proxies. */
abstract class Servers implements AutoCloseable {

    final List<RedisServer> nodes = new ArrayList<>();
    final List<FaultProxy> proxies = new ArrayList<>();

    static Servers start(String topology) {
        return switch (topology) {
            case "standalone" -> new Standalone();
            case "sentinel" -> new SentinelServers();
            case "cluster" -> new ClusterServers();
            default ->
                throw new IllegalArgumentException(
                        "history.topology is standalone, sentinel or cluster, and not " + topology);
        };
    }

    abstract RedisEndpoint endpointOf(int instance);

    /** Returns the instances that go through a proxy. */
    abstract Set<Integer> instancesBehind(FaultProxy proxy);

    /** Gives restarted servers their settings and roles again, and waits until all are ready for the next fault. */
    abstract void repair();

    List<RedisServer> masters() {
        return nodes.stream().filter(Servers::isMaster).toList();
    }

    static boolean isMaster(RedisServer node) {
        return node.command("INFO", "replication").toString().contains("role:master");
    }

    @Override
    public void close() {
        proxies.forEach(FaultProxy::close);
        nodes.forEach(RedisServer::close);
    }

    /** One server, and a proxy for each instance. */
    private static final class Standalone extends Servers {

        Standalone() {
            nodes.add(RedisServer.start());
            Fleet.INSTANCES.forEach(instance -> proxies.add(FaultProxy.to(nodes.get(0))));
        }

        @Override
        RedisEndpoint endpointOf(int instance) {
            return proxies.get(instance % proxies.size());
        }

        @Override
        Set<Integer> instancesBehind(FaultProxy proxy) {
            return Set.of(proxies.indexOf(proxy));
        }

        @Override
        void repair() {}
    }
}
