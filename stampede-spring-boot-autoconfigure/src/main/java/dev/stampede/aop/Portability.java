package dev.stampede.aop;

import dev.stampede.core.LostContextException;
import dev.stampede.core.Notices;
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
    private static final boolean REACTOR = Contexts.has("reactor.core.scheduler.Schedulers");
    private static final long LONGEST_PROBE = TimeUnit.SECONDS.toNanos(1);

    private final Notices notices;
    private final AtomicReference<@Nullable CompletableFuture<Boolean>> probe = new AtomicReference<>();
    private volatile boolean background = true;
    private volatile boolean lost;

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
        if (reader.shape().timing() == Shape.Timing.NOW || !reader.needsContext()) {
            return true;
        }
        return !lost && (!reader.entries().startsLate() || !request.isKeyed() || probe(request));
    }

    /** Throws unless this thread gives the scope and the keys that the call had. */
    void check(Request request, int[] positions) {
        boolean hasScope = false;
        boolean hasKeys = false;
        try {
            hasScope = request.hasScope();
            hasKeys = hasScope && hasKeys(request, positions);
        } catch (RuntimeException e) {
            hasScope = false; // A scope or an expression that worked for the caller fails here.
        }
        if (hasKeys) {
            return;
        }
        if (request.isDetached()) {
            refuseBackground("its key needs a context that workers do not get. " + FIX);
        } else if (!hasScope) {
            refuseCalls();
        }
        throw new LostContextException(request.reader.entries().owner().label()
                + " was not run: the thread that was to start it gives another key than its caller did. " + FIX);
    }

    private static boolean hasKeys(Request request, int[] positions) {
        for (int position : positions) {
            if (!request.hasKey(position)) {
                return false;
            }
        }
        return true;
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
        boolean carried = false;
        try {
            carried = request.hasScope() && request.hasKey(0);
        } catch (RuntimeException e) {
            // A scope or an expression that worked for the caller fails here.
        }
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
