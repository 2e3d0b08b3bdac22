package dev.stampede.redis.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.protocol.AsyncCommand;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import java.util.ArrayList;
import java.util.List;

/** A connection for commands. A transport is never repaired: it is closed, and another is opened. */
final class Transport {

    private final AbstractRedisClient client;
    private final StatefulConnection<byte[], byte[]> connection;

    /** Connects, which blocks. */
    Transport(AbstractRedisClient client) {
        this.client = client;
        if (client instanceof RedisClusterClient cluster) {
            cluster.refreshPartitions();
            connection = cluster.connect(ByteArrayCodec.INSTANCE);
        } else {
            connection = ((io.lettuce.core.RedisClient) client).connect(ByteArrayCodec.INSTANCE);
        }
    }

    /** Opens a second connection, which blocks. The caller closes it. */
    StatefulRedisPubSubConnection<String, String> connectPubSub() {
        return client instanceof RedisClusterClient cluster
                ? cluster.connectPubSub()
                : ((io.lettuce.core.RedisClient) client).connectPubSub();
    }

    /** Sends without blocking. A command that cannot be sent fails. */
    void send(List<AsyncCommand<byte[], byte[], List<Object>>> commands) {
        try {
            if (client instanceof RedisClusterClient) {
                // Given a collection, Lettuce would block to connect to a node.
                commands.forEach(connection::dispatch);
            } else {
                connection.dispatch(commands);
            }
        } catch (RuntimeException e) {
            commands.forEach(command -> command.completeExceptionally(e));
        }
    }

    /** Returns one key on each master, made of the prefix and a number. */
    List<String> keyOnEachMaster(String prefix) {
        if (!(client instanceof RedisClusterClient cluster)) {
            return List.of(prefix + 0);
        }
        List<RedisClusterNode> masters = new ArrayList<>(cluster.getPartitions());
        masters.removeIf(RedisClusterNode::hasNoSlots);
        List<String> keys = new ArrayList<>();
        for (int number = 0; keys.isEmpty() || !masters.isEmpty(); number++) {
            int slot = SlotHash.getSlot((prefix + number).getBytes(UTF_8));
            if (masters.isEmpty() || masters.removeIf(master -> master.hasSlot(slot))) {
                keys.add(prefix + number);
            }
        }
        return keys;
    }

    /** Has a Cluster client look for moved slots and new nodes, in the background. */
    void refreshTopology() {
        if (client instanceof RedisClusterClient cluster && !cluster.isTopologyRefreshInProgress()) {
            cluster.refreshPartitionsAsync();
        }
    }

    /** Fails the commands that are under way. */
    void close() {
        connection.close();
    }
}
