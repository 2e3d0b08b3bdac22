package dev.stampede.aop;

import dev.stampede.core.LostContextException;
import dev.stampede.core.Notices;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import reactor.core.scheduler.Schedulers;

/**
 * Knows whether one method can start away from its caller's thread. Where its key needs a context that is not carried
 * over, it would load one tenant's data under another's key, so it never runs there.
 */
final class Portability {

    private static final String FIX = "Carry the context with a TaskDecorator bean or a ThreadLocalAccessor.";
    private static final boolean REACTOR = Classpath.has("reactor.core.scheduler.Schedulers");
    private static final long LONGEST_PROBE = TimeUnit.SECONDS.toNanos(1);

    private final Notices notices;
    private final AtomicReference<@Nullable CompletableFuture<Boolean>> probe = new AtomicReference<>();
    private volatile boolean background = true;
    private volatile boolean lost;

    /** Whether a late start has found another key. That may be a lost context, or a key that changes with time. */
    private volatile boolean doubted;

    Portability(Notices notices) {
        this.notices = notices;
    }

    boolean allowsBackground() {
        return background;
    }

    void refuseBackground(String reason) {
        background = false;
        notices.warn(Notices.Kind.NO_BACKGROUND, "stale entries are refreshed on a caller's thread, because " + reason);
    }

    /** Returns false if an asynchronous method must start here and now, which leaves no time to coalesce it. */
    boolean allowsCall(Request request) {
        Reader reader = request.reader;
        if (reader.blocks()) {
            return true;
        }
        boolean atRisk = doubted
                || (reader.entries().startsLate()
                        && (reader.needsContext() || reader.rules().condition() != null));
        return !lost && (!atRisk || !request.isKeyed() || probe(request));
    }

    /** Throws unless this thread gives the scope and the keys that the call had. */
    void check(Request request, int[] positions) {
        if (gives(request, positions)) {
            return;
        }
        if (request.isDetached()) {
            refuseBackground("its key needs a context that workers do not get. " + FIX);
        } else if (gives(request)) {
            probe.set(null);
            doubted = true;
        } else {
            refuseCalls();
        }
        throw new LostContextException(request.reader.entries().owner().label()
                + " was not run: the thread that was to start it gives another key than its caller did. " + FIX);
    }

    /** Returns whether this thread gives the call's scope, and its keys at these positions. */
    private static boolean gives(Request request, int... positions) {
        try {
            return request.hasScope() && Arrays.stream(positions).allMatch(request::hasKey);
        } catch (RuntimeException e) {
            return false; // A scope or an expression that worked for the caller fails here.
        }
    }

    /** Tries the key on a worker, once for the method, so that no call has to fail to find out. */
    private boolean probe(Request request) {
        CompletableFuture<Boolean> answer = probe.get();
        if (answer == null) {
            CompletableFuture<Boolean> mine = new CompletableFuture<>();
            Runnable trial = request.surroundings().contexts().carry(() -> mine.complete(carries(request)));
            if (probe.compareAndSet(null, mine)) {
                request.surroundings().engine().workers().execute(trial);
            }
            return probe(request);
        }
        if (!answer.isDone()) {
            await(answer);
        }
        return answer.getNow(false);
    }

    private boolean carries(Request request) {
        boolean carried = gives(request, 0);
        if (!carried) {
            refuseCalls();
        }
        return carried;
    }

    private void refuseCalls() {
        lost = true;
        notices.warn(
                Notices.Kind.NO_CONTEXT,
                "calls bypass Stampede, because the method has to start on another thread, where its key is not the same. "
                        + FIX);
    }

    /** The wait is one hand-over between threads. An event loop must not park, so it spins. */
    private static void await(CompletableFuture<?> answer) {
        boolean spins = REACTOR && Schedulers.isInNonBlockingThread();
        for (long start = System.nanoTime(); !answer.isDone() && System.nanoTime() - start < LONGEST_PROBE; ) {
            if (spins) {
                Thread.onSpinWait();
            } else {
                LockSupport.parkNanos(100_000);
            }
        }
    }
}
