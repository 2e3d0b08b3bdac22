package dev.stampede.redis.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.RedisURI;
import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.cluster.models.partitions.ClusterPartitionParser;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/** The masters, each with the slots that it owns. Outside Cluster there is one, which owns them all. */
record Layout(Map<Address, BitSet> slots) {

    static final int SLOTS = SlotHash.SLOT_COUNT;

    static Layout of(Address master) {
        BitSet all = new BitSet();
        all.set(0, SLOTS);
        return new Layout(Map.of(master, all));
    }

    /** Reads the answer to {@code CLUSTER NODES}. A node that has met no other does not know its own host. */
    static Layout ofCluster(String nodes, Address asked) {
        Map<Address, BitSet> slots = new HashMap<>();
        for (RedisClusterNode node : ClusterPartitionParser.parse(nodes)) {
            RedisURI uri = node.getUri();
            boolean asksItself = uri == null && node.is(RedisClusterNode.NodeFlag.MYSELF);
            if (!node.hasNoSlots() && (uri != null || asksItself)) {
                Address address = uri == null ? asked : new Address(uri.getHost(), uri.getPort());
                node.forEachSlot(slots.computeIfAbsent(address, owner -> new BitSet())::set);
            }
        }
        if (slots.isEmpty()) {
            throw new IllegalStateException("no node of the Cluster has a slot");
        }
        return new Layout(slots);
    }

    static int slot(String key) {
        return SlotHash.getSlot(key.getBytes(UTF_8));
    }

    /** Returns a key that the master owns, made of the prefix and a number. */
    static String keyIn(BitSet owned, String prefix) {
        int number = 0;
        while (!owned.get(slot(prefix + number))) {
            number++;
        }
        return prefix + number;
    }
}
