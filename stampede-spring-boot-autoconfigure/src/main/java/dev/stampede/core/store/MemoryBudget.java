package dev.stampede.core.store;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Keeps the entries of all names within one limit. When they pass it, room is taken from the store that has lately had
 * the fewest calls for each byte that it holds. Busy names therefore grow at the cost of idle ones.
 */
public final class MemoryBudget {

    /** Room is freed in slices of this fraction of the limit, so that most insertions have nothing to do. */
    private static final int SLICES = 64;

    /** Each time that room is freed, the calls until then count for this much of what they did. */
    private static final double DECAY = 15.0 / 16;

    /** A store that takes its room from the budget. */
    public interface Member {

        /** Returns the estimated bytes of its entries. */
        long bytes();

        /** Returns the number of calls that it has ever had. */
        long calls();

        /** Drops its least useful entries, which weigh at least this much or are all that it has. */
        void shrinkBy(long bytes);
    }

    /** The recent calls of one member. The budget's monitor guards it. */
    private static final class Demand {

        final Member member;
        long counted;
        double recentCalls;
        double callsPerByte;

        Demand(Member member) {
            this.member = member;
        }

        void update() {
            long calls = member.calls();
            recentCalls = recentCalls * DECAY + (double) (calls - counted);
            counted = calls;
            callsPerByte = recentCalls / (double) Math.max(1, member.bytes());
        }
    }

    private final long limit;
    private final AtomicLong used = new AtomicLong();
    private final List<Demand> demands = new ArrayList<>();

    /** Creates a budget of so many bytes. */
    public MemoryBudget(long limit) {
        this.limit = limit;
    }

    /** Returns the most bytes that all entries may take. */
    public long limit() {
        return limit;
    }

    /** Returns the estimated bytes of all entries. */
    public long used() {
        return used.get();
    }

    /** Adds a store. */
    public synchronized void add(Member member) {
        demands.add(new Demand(member));
    }

    /** Counts bytes that a member has taken or, if they are negative, given back. */
    public void count(long bytes) {
        used.addAndGet(bytes);
    }

    /** Frees room if the limit has been passed. A member calls this after an insertion, while it holds no lock. */
    public void enforce() {
        if (used.get() > limit) {
            freeRoom();
        }
    }

    private synchronized void freeRoom() {
        if (used.get() <= limit) {
            return;
        }
        demands.forEach(Demand::update);
        demands.sort(Comparator.comparingDouble(demand -> demand.callsPerByte));
        long target = limit - limit / SLICES;
        for (Demand demand : demands) {
            long excess = used.get() - target;
            if (excess <= 0) {
                return;
            }
            demand.member.shrinkBy(excess);
        }
    }
}
