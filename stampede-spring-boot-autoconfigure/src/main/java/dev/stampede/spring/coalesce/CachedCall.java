package dev.stampede.spring.coalesce;

import dev.stampede.core.Gate;
import dev.stampede.core.Turn;
import dev.stampede.core.monitoring.MissReason;
import dev.stampede.spring.context.CallServices;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.cache.interceptor.CacheOperationInvoker;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * One call of a method whose annotations a copy of Spring's interceptor runs. When that is about to run the method
 * after a miss, the call takes a {@link Turn}. If it then has to look again, the interceptor starts over, exactly as it
 * would for a caller that came later.
 */
final class CachedCall implements CacheOperationInvoker {

    /** The innermost call of each thread. Spring reads its caches on the caller's thread. */
    private static final ThreadLocal<@Nullable CachedCall> CURRENT = new ThreadLocal<>();

    private final Gate gate;
    private final CallServices services;
    private final CacheOperationInvoker method;
    private final long loadsBeforeLook;

    /** The entry that this pass has missed last, which of several caches is the one most likely to be shared. */
    private @Nullable CacheEntry missed;

    /** Whether the cache itself runs the method, on whatever thread, and stores the result. */
    private boolean sync;

    /** Whether the method has run without a miss, because a condition kept the call from the cache. */
    private boolean bypassed;

    private @Nullable Turn turn;
    private boolean stored;

    CachedCall(Gate gate, CallServices services, CacheOperationInvoker method) {
        this.gate = gate;
        this.services = services;
        this.method = method;
        loadsBeforeLook = gate.loads();
    }

    /** Runs the interceptor, which is given this call in place of the method. */
    @Nullable
    Object run(Function<CacheOperationInvoker, @Nullable Object> interceptor) {
        CachedCall outer = CURRENT.get();
        CURRENT.set(this);
        try {
            while (true) {
                try {
                    return interceptor.apply(this);
                } catch (LookAgain again) {
                    missed = null;
                }
            }
        } finally {
            CURRENT.set(outer);
            end();
        }
    }

    static void missed(Cache cache, Object key) {
        Objects.requireNonNull(CURRENT.get()).missed = new CacheEntry(cache, key);
    }

    /** Returns whether a put follows a miss. That of a future which is returned as an Object may come from any thread. */
    static boolean notePut(Cache cache, Object key) {
        CachedCall call = CURRENT.get();
        if (call == null || call.missed == null) {
            return false;
        }
        call.stored |= call.missed.cache() == cache && call.missed.key() == key;
        return true;
    }

    /** A second pass would repeat the eviction, and the caller asks for more than a running load can give. */
    static void noteEarlyEviction() {
        Objects.requireNonNull(CURRENT.get()).turn().admit(MissReason.EVICTED_KEY);
    }

    /** Returns the value for a read under {@code sync = true}, or null once the call may give the cache its loader. */
    static Cache.@Nullable ValueWrapper lookBeforeSync(Cache cache, Object key) {
        CachedCall call = Objects.requireNonNull(CURRENT.get());
        call.sync = true;
        if (!call.gate.enabled || CacheEntry.synchronizes(cache)) {
            return null;
        }
        try {
            Cache.ValueWrapper found = cache.get(key);
            if (found != null) {
                return found;
            }
        } catch (RuntimeException e) {
            return null; // Spring's own read takes this failure to the application's error handler.
        }
        call.missed = new CacheEntry(cache, key);
        call.awaitTurn(call.missed);
        return null;
    }

    @Override
    public @Nullable Object invoke() {
        if (!sync) {
            if (missed != null) {
                awaitTurn(missed);
            } else if (turn == null) {
                bypassed = true;
                return method.invoke();
            }
        }
        Object result = turn().load(method::invoke);
        stored = sync;
        return result;
    }

    private void awaitTurn(CacheEntry entry) {
        if (!turn().mayLoad(entry.gateKey())) {
            throw LookAgain.INSTANCE;
        }
    }

    private Turn turn() {
        if (turn == null) {
            turn = new Turn(gate, loadsBeforeLook, services.loadTransaction(null));
        }
        return turn;
    }

    private void end() {
        if (turn != null) {
            turn.finish();
            release(turn);
        } else if (bypassed) {
            gate.countBypass();
        } else {
            gate.countHit();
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

    /** Unwinds the interceptor, which has not run the method. It passes none of the application's code. */
    private static final class LookAgain extends RuntimeException {

        private static final long serialVersionUID = 1L;

        @SuppressWarnings("StaticAssignmentOfThrowable") // It has no stack trace and no state.
        static final LookAgain INSTANCE = new LookAgain();

        private LookAgain() {
            super(null, null, false, false);
        }
    }
}
