package dev.stampede.behaviour.history;

import dev.stampede.behaviour.history.Items.Item;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;

/** All that was observed in one episode. Times are nanoseconds since it began. */
final class History {

    /**
     * One run of a method, with the version that it read of each id.
     *
     * @param heard how far its instance had followed the eviction log at the start
     */
    record Load(
            int number,
            int instance,
            Reader reader,
            Map<Long, Long> versions,
            long start,
            long end,
            boolean failed,
            long heard) {

        boolean covers(Reader reader, long id) {
            return this.reader == reader && versions.containsKey(id);
        }
    }

    /** One call, which has either an item for each id or a failure. */
    record Read(
            int instance,
            Reader reader,
            List<Long> ids,
            boolean refresh,
            long start,
            long end,
            List<Item> items,
            Throwable failure) {}

    /**
     * A write whose eviction had returned at {@code end}. Any load of an earlier version began before it.
     *
     * @param heard how far its instance had followed the eviction log by then
     */
    record Eviction(int instance, long id, long version, long end, long heard) {}

    /** A time for which a fault kept Redis, or one of its masters, out of these instances' reach. */
    record Outage(Set<Integer> instances, long start, long end) {}

    /** A round trip from an instance to Redis, counted from when it was due. It shows a slow Redis and a busy host. */
    record Ping(long start, long end) {}

    /** Where a load runs. */
    record Site(int instance, Reader reader) {}

    /** By id, the site of the load that began last. */
    final Map<Long, Site> latest = new ConcurrentHashMap<>();

    final Map<Integer, Load> loads = new ConcurrentHashMap<>();
    final Queue<Read> reads = new ConcurrentLinkedQueue<>();
    final Queue<Eviction> evictions = new ConcurrentLinkedQueue<>();
    final Queue<Outage> outages = new ConcurrentLinkedQueue<>();
    final Queue<Ping> pings = new ConcurrentLinkedQueue<>();

    /** The longest that any caller took from one operation to the next: how late the host was seen to be. */
    final AtomicLong longestTurn = new AtomicLong();

    /** How long one server's replies were held back. On a Cluster the pings may go to another, and so not show it. */
    final AtomicLong replyDelay = new AtomicLong();

    private final long origin = System.nanoTime();

    long now() {
        return System.nanoTime() - origin;
    }
}
