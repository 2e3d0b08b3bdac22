package dev.stampede.spring.coalesce;

import dev.stampede.core.Gate;
import dev.stampede.core.Turn;
import dev.stampede.core.monitoring.CallOutcome;
import dev.stampede.core.monitoring.MissReason;
import dev.stampede.spring.context.CallServices;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.cache.interceptor.CacheOperationInvoker;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * One call of a method whose annotations an {@link Interpreter} runs. When that is about to run the method after a
 * miss, the call takes a {@link Turn}. If it then has to look again, the interpreter starts over, exactly as it would
 * for a caller that came later.
 */
final class CachedCall {

    /**
     * What the calls of one method have in common.
     *
     * @param reads null if the method only writes
     * @param enabled whether the configuration lets its calls wait
     */
    record Site(@Nullable Gate reads, boolean enabled, List<Gate> writes, CallServices services) {}

    private static final ThreadLocal<@Nullable CachedCall> CURRENT = new ThreadLocal<>();

    private final Site site;
    private final long loadsBeforeLook;

    /** The entry that this pass has missed last, which of several caches is the one most likely to be shared. */
    private @Nullable CacheEntry missed;

    private @Nullable Turn turn;
    private boolean ran;
    private boolean stored;

    CachedCall(Site site) {
        this.site = site;
        loadsBeforeLook = site.reads == null ? 0 : site.reads.loads();
    }

    /** Returns the innermost call of this thread. Spring reads its caches on the caller's thread. */
    static CachedCall current() {
        return Objects.requireNonNull(CURRENT.get());
    }

    @Nullable
    Object run(Interpreter interpreter, MethodInvocation invocation) throws Throwable {
        CachedCall outer = CURRENT.get();
        CURRENT.set(this);
        try {
            while (true) {
                try {
                    return interpreter.invoke(invocation);
                } catch (LookAgain again) {
                    missed = null;
                }
            }
        } finally {
            CURRENT.set(outer);
            end();
        }
    }

    void missed(Cache cache, Object key) {
        missed = site.reads == null ? null : new CacheEntry(cache, key);
    }

    /** Runs the method for an interpreter. A cache may call its loader on a thread that has no call. */
    static @Nullable Object invoke(CacheOperationInvoker method) {
        CachedCall call = CURRENT.get();
        if (call == null || call.ran) {
            return method.invoke();
        } else if (call.missed == null) {
            call.ran = true;
            return method.invoke();
        } else if (!call.mayLoad(call.missed)) {
            throw LookAgain.INSTANCE;
        }
        return call.load(method::invoke);
    }

    /** Reads under {@code sync = true}. The call waits before it enters the cache, which may hold a lock for its loader. */
    @SuppressWarnings("unchecked") // Spring's interface leaves the types of the values to its callers.
    <T> @Nullable T getOrLoad(Cache cache, Object key, Callable<T> loader, Function<Callable<T>, @Nullable T> spring) {
        if (site.reads == null) {
            return spring.apply(loader); // The proxy's target has been swapped for one with other annotations.
        } else if (site.enabled && !CacheEntry.synchronizes(cache)) {
            do {
                try {
                    Cache.ValueWrapper found = cache.get(key);
                    if (found != null) {
                        return (T) found.get();
                    }
                } catch (RuntimeException e) {
                    break; // Spring's own read takes this failure to the application's error handler.
                }
                missed(cache, key);
            } while (!mayLoad(Objects.requireNonNull(missed)));
        }
        T value = spring.apply(() -> load(() -> call(loader)));
        stored = ran;
        return value;
    }

    /** Notes a put or an eviction. A null key stands for the whole cache. */
    static void wrote(Cache cache, @Nullable Object key, boolean put) {
        CachedCall call = CURRENT.get();
        if (call == null) {
            return; // The put of a future that a method returns as an Object.
        } else if (put && call.missed != null) {
            call.stored |= call.missed.cache() == cache && call.missed.key() == key;
            return;
        }
        if (!call.ran && call.site.reads != null) {
            // A second pass would repeat this eviction, and the caller asks for more than a running load can give.
            call.turn().admit(MissReason.EVICTED_KEY);
        }
        Gate.Key written = key == null ? null : new CacheEntry(cache, key).gateKey();
        if (key == null || written != null) {
            boolean shared = !CacheEntry.isLocal(cache);
            for (Gate gate : call.site.writes) {
                gate.outdate(written, shared, call.site.services.evictionTransaction(null));
            }
        }
    }

    private boolean mayLoad(CacheEntry entry) {
        Gate.Key key = entry.gateKey();
        if (key == null) {
            turn().admit(MissReason.NO_KEY);
            return true;
        }
        return turn().mayLoad(key);
    }

    private <T extends @Nullable Object> T load(Supplier<T> method) {
        ran = true;
        return turn().load(method);
    }

    private Turn turn() {
        if (turn == null) {
            turn = new Turn(Objects.requireNonNull(site.reads), loadsBeforeLook, site.services.loadTransaction(null));
            if (!site.enabled) {
                turn.admit(MissReason.DISABLED);
            }
        }
        return turn;
    }

    private void end() {
        if (turn != null) {
            turn.finish();
            release(turn);
        } else if (site.reads != null && ran) {
            site.reads.counts().counter(CallOutcome.BYPASS).increment();
            site.reads.counts().countMisses(MissReason.CONDITION, 1);
        } else if (site.reads != null) {
            site.reads.countHit();
        }
    }

    /** Releases the waiters once they can find what this call has put. */
    private void release(Turn ending) {
        CacheEntry entry = missed;
        if (entry == null || !stored || !ending.leads()) {
            ending.release();
        } else if (entry.putsAtCommit() && TransactionSynchronizationManager.isSynchronizationActive()) {
            ending.linger();
            TransactionSynchronizationManager.registerSynchronization(new AtCommit(entry, ending));
        } else {
            releaseAfterPut(entry, ending);
        }
    }

    private static void releaseAfterPut(CacheEntry entry, Turn turn) {
        try {
            entry.awaitPut();
        } finally {
            turn.release();
        }
    }

    /** Spring's loader wraps whatever the method throws in an unchecked exception. */
    private static <T> T call(Callable<T> loader) {
        try {
            return loader.call();
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new CacheOperationInvoker.ThrowableWrapper(e);
        }
    }

    /** Releases a turn after the put that a transaction-aware cache makes at the commit. */
    private record AtCommit(CacheEntry entry, Turn turn) implements TransactionSynchronization {

        @Override
        public void afterCompletion(int status) {
            if (status == STATUS_COMMITTED && turn.leads()) {
                releaseAfterPut(entry, turn);
            } else {
                turn.release();
            }
        }
    }

    /** Unwinds the interpreter, which has not run the method. It passes none of the application's code. */
    private static final class LookAgain extends RuntimeException {

        private static final long serialVersionUID = 1L;

        @SuppressWarnings("StaticAssignmentOfThrowable") // It has no stack trace and no state.
        static final LookAgain INSTANCE = new LookAgain();

        private LookAgain() {
            super(null, null, false, false);
        }
    }
}
