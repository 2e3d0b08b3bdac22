package dev.stampede.core.remote;

import dev.stampede.core.invalidation.Dependencies;
import dev.stampede.core.invalidation.DependencyIds;
import dev.stampede.core.invalidation.EvictionLog;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/**
 * The records that the remote log already held when this JVM began to follow it. They evict no local entry, and only
 * serve to judge older values of the remote tier. They are read in the background from the newest to the oldest, so the
 * reading ends when it meets the log's floor, however fast that rises. One thread at a time reads, and any may ask.
 */
final class LogHistory {

    /** Pages grow from this size, so that an instance's first calls do not queue behind a large reply. */
    private static final int FIRST_PAGE = 500;

    private final RemoteTier tier;
    private final EvictionLog log;
    private final LogCursor end;
    private final Consumer<LogPage> follower;

    /** The position of the last eviction of each dependency, wildcards included. */
    private final Map<Long, Long> latest = new ConcurrentHashMap<>();

    /** The oldest stamp of the values that were taken on trust, for each of their dependencies. */
    private final Map<Long, Long> trusted = new ConcurrentHashMap<>();

    /** Every record after this point has been read. */
    private volatile LogCursor start;

    private volatile boolean complete;
    private volatile CompletableFuture<?> nextPage = CompletableFuture.completedFuture(true);

    /** Creates the history up to the end of a view. The follower is shown each page. */
    LogHistory(RemoteTier tier, EvictionLog log, LogView view, Consumer<LogPage> follower) {
        this.tier = tier;
        this.log = log;
        this.follower = follower;
        end = view.end();
        start = end;
        complete = end.equals(view.floor());
    }

    /** Starts to read, or goes on after a failure. Once the local log has turned over, it frees the memory instead. */
    void resume() {
        if (!log.reachesBackTo(end.position())) {
            complete = true;
            latest.clear();
            trusted.clear();
        } else if (!complete && nextPage.isDone()) {
            readPage();
        }
    }

    /** Returns whether this and the local log together show that no dependency was evicted after a stamp. */
    boolean vouchesFor(long stamp, Dependencies dependencies) {
        // The start moves after its records have come in, and the local log's floor before its records go.
        return stamp >= start.position()
                && !showsEviction(stamp, dependencies)
                && log.reachesBackTo(Math.max(stamp, end.position()));
    }

    /**
     * Takes a value on trust, unless an eviction of it is known. If one turns up in a page that is yet to be read, it
     * goes into the local log, and so evicts the value's local copy.
     */
    boolean trusts(long stamp, Dependencies dependencies) {
        if (!complete && stamp < start.position()) {
            for (long id : dependencies.toArray()) {
                trusted.merge(id, stamp, Math::min);
            }
        }
        return !showsEviction(stamp, dependencies);
    }

    /** Returns a future that completes when the reading has got back to a stamp, has ended or has failed. */
    CompletableFuture<?> whenReadBackTo(long stamp) {
        CompletableFuture<?> page = nextPage;
        return stamp >= start.position() || page.isDone()
                ? CompletableFuture.completedFuture(true)
                : page.thenCompose(read -> whenReadBackTo(stamp));
    }

    private boolean showsEviction(long stamp, Dependencies dependencies) {
        if (stamp < end.position()) {
            for (long id : dependencies.toArray()) {
                if (latest.getOrDefault(id, 0L) > stamp) {
                    return true;
                }
            }
        }
        return log.lastRemoteEviction(dependencies, stamp) > stamp;
    }

    private void readPage() {
        CompletableFuture<Boolean> read = new CompletableFuture<>();
        nextPage = read;
        int size = (int) Math.min(LogFollower.LARGEST_PAGE, FIRST_PAGE + end.sequence() - start.sequence());
        var unused = tier.read(start.sequence() - size, size).thenAccept(view -> {
            if (view != null && accept(view)) {
                readPage();
            }
            read.complete(true);
        });
    }

    /** Returns whether there is more to read. A page that does not lead up to the start is gone, or of another log. */
    private boolean accept(LogView view) {
        LogPage page = view.page();
        if (page != null && page.end().equals(start) && log.reachesBackTo(end.position())) {
            follower.accept(page);
            page.items().forEach(this::add);
            start = page.after();
            if (!start.equals(view.floor())) {
                return true;
            }
        }
        complete = true;
        trusted.clear();
        return false;
    }

    private void add(LogPage.Item item) {
        long id = item.eviction().dependency();
        long position = item.cursor().position();
        latest.merge(id, position, Math::max);
        latest.merge(DependencyIds.wildcardOf(id), position, Math::max);
        if (trusted.getOrDefault(id, position) < position) {
            log.record(id, position, false);
        }
    }
}
