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
     * A write that began at {@code start}, and whose eviction had returned at {@code end}. Any load of an earlier version
     * began before that.
     *
     * @param heard how far its instance had followed the eviction log by then
     */
    record Eviction(int instance, long id, long version, long start, long end, long heard) {}

    /** A time for which a fault kept Redis, or one of its masters, out of these instances' reach. */
    record Outage(Set<Integer> instances, long start, long end) {}

    record Span(long start, long end) {}

    /** Where a load runs. */
    record Site(int instance, Reader reader) {}

    /** By id, the site of the load that began last. */
    final Map<Long, Site> latest = new ConcurrentHashMap<>();

    final Map<Integer, Load> loads = new ConcurrentHashMap<>();
    final Queue<Read> reads = new ConcurrentLinkedQueue<>();
    final Queue<Eviction> evictions = new ConcurrentLinkedQueue<>();
    final Queue<Outage> outages = new ConcurrentLinkedQueue<>();

    /** Round trips from an instance to Redis, counted from when they were due. They show a slow Redis and a busy host. */
    final Queue<Span> pings = new ConcurrentLinkedQueue<>();

    /** When some instance could not use Redis: a step failed, a master was skipped, or it had not read the log yet. */
    final Queue<Span> troubles = new ConcurrentLinkedQueue<>();

    /** When Redis lost data, or an instance was killed. Either has evictions made again, and drops entries. */
    final Queue<Span> losses = new ConcurrentLinkedQueue<>();

    /** The longest that any caller took from one operation to the next: how late the host was seen to be. */
    final AtomicLong longestTurn = new AtomicLong();

    /** How long one server's replies were held back. On a Cluster the pings may go to another, and so not show it. */
    final AtomicLong replyDelay = new AtomicLong();

    private final long origin = System.nanoTime();

    long now() {
        return System.nanoTime() - origin;
    }

    /** Returns the longest round trip between two times, without the part of it that these outages took. */
    long longestRoundTrip(List<Outage> excused, long start, long end) {
        return pings.stream()
                .filter(ping -> ping.end() >= start && ping.start() <= end)
                .mapToLong(ping -> timeOutside(excused, ping.start(), ping.end()))
                .max()
                .orElse(longestTurn.get());
    }

    static long timeOutside(List<Outage> outages, long start, long end) {
        long inside = outages.stream()
                .mapToLong(outage -> Math.max(0, Math.min(end, outage.end()) - Math.max(start, outage.start())))
                .sum();
        return end - start - inside;
    }
}
