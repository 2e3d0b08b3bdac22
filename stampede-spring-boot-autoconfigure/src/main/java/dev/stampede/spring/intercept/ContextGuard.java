package dev.stampede.spring.intercept;

import dev.stampede.StampedeException;
import dev.stampede.core.LostContextException;
import dev.stampede.core.monitoring.Warnings;
import dev.stampede.spring.settings.Classpath;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.scheduler.Schedulers;

/**
 * Keeps one method from running without its caller's context, where it would load one tenant's data for another. The
 * scope, the key and the condition stand for that context: a thread has it if they give there what they gave the caller.
 */
final class ContextGuard {

    private static final String FIX = "Carry the context with a TaskDecorator bean or a ThreadLocalAccessor.";
    private static final boolean REACTOR = Classpath.has("reactor.core.scheduler.Schedulers");

    /** A test of whether workers get one context. Calls that have the same {@link CallKeys#context} share it. */
    private record Probe(Object context, CompletableFuture<Boolean> carried) {}

    /**
     * How an asynchronous call goes on without its caller's thread.
     *
     * @param carried whether workers get the call's context
     * @param fallback gives what the method returns, for a thread that cannot call it
     */
    record Admission(boolean carried, Supplier<CompletableFuture<?>> fallback) {}

    private final Warnings warnings;
    private volatile @Nullable Probe lastProbe;
    private volatile boolean lastAnswer;
    private volatile boolean background = true;

    ContextGuard(Warnings warnings) {
        this.warnings = warnings;
    }

    boolean allowsBackground() {
        return background;
    }

    void refuseBackground(String reason) {
        background = false;
        warnings.warn(
                Warnings.Kind.NO_BACKGROUND, "stale entries are refreshed on a caller's thread, because " + reason);
    }

    /**
     * Prepares an asynchronous call, on its caller's thread, so that it can give the method's own result wherever it
     * continues. Returns false if the only way to do that is to bypass Stampede.
     */
    boolean admit(Invocation invocation) {
        ReadInterceptor reader = invocation.reader;
        if (!reader.operation().needsContext()) {
            return true;
        }
        Supplier<@Nullable Object> stored = reader.hitsAtOnce() ? null : invocation.stored();
        // A hit needs no probe, unless the last answer would make it bypass Stampede.
        boolean probes = stored == null || (!lastAnswer && reader.region().startsLate());
        CompletableFuture<Boolean> verified = probes ? probe(invocation) : CompletableFuture.completedFuture(false);
        boolean carried = probes ? await(verified) : lastAnswer;
        if (!carried && reader.region().startsLate()) {
            return false;
        }
        Supplier<CompletableFuture<?>> fallback = carried ? onWorker(invocation, verified) : () -> lost(invocation);
        if (reader.shape().startsOnSubscription() && stored != null) {
            AtomicBoolean first = new AtomicBoolean(true);
            invocation.admission = new Admission(
                    carried,
                    () -> first.getAndSet(false)
                            ? CompletableFuture.completedFuture(reader.shape().wrap(stored.get()))
                            : fallback.get());
        } else if (reader.shape().startsOnSubscription() && !carried) {
            // The subscriber may lack the context, and no worker can stand in, so this is the last chance to call.
            CompletableFuture<?> publisher = invocation.invoke();
            invocation.admission = new Admission(false, () -> publisher);
        } else {
            invocation.admission = new Admission(carried, fallback);
        }
        return true;
    }

    /** Throws unless this thread gives the scope that the call had, and its keys at these positions. */
    void check(Invocation invocation, int[] positions) {
        if (invocation.keys.matchThread(positions, invocation::argumentsAt)) {
            return;
        }
        if (invocation.isDetached()) {
            refuseBackground("its key needs a context that workers do not get. " + FIX);
        }
        throw new LostContextException(invocation.reader.region().owner().label()
                + " was not run: the thread that was to start it gives another key than its caller did.");
    }

    /** Gives what the method returns for a call that the engine has failed, from a thread that has its context. */
    CompletableFuture<?> runAlone(Invocation invocation, Throwable failure) {
        Admission admission = invocation.admission;
        if (admission == null || matchesThread(invocation)) {
            return invocation.invoke();
        }
        // A publisher that was made on the caller's thread may still need that context when it is subscribed.
        return admission.carried || failure instanceof LostContextException
                ? admission.fallback.get()
                : lost(invocation);
    }

    private static boolean matchesThread(Invocation invocation) {
        return invocation.keys.matchContext(invocation::argumentsAt);
    }

    /** Returns the failure of a call for which no thread with its context is left. */
    private static CompletableFuture<?> lost(Invocation invocation) {
        return CompletableFuture.failedFuture(
                new StampedeException(invocation.reader.region().owner().label()
                        + " was not run, because it has to start on a thread that lacks its caller's context. " + FIX));
    }

    /** Returns a way to call the method later, at most once, on a worker that has this thread's context. */
    private static Supplier<CompletableFuture<?>> onWorker(Invocation invocation, CompletableFuture<Boolean> verified) {
        CompletableFuture<CompletableFuture<?>> started = new CompletableFuture<>();
        Runnable start = invocation.surroundings().contexts().carry(() -> {
            // Once a worker has given the call's key, another key means only that time has passed.
            boolean hasContext = verified.join()
                    ? invocation.keys.matchThread(new int[0], invocation::argumentsAt)
                    : matchesThread(invocation);
            started.complete(hasContext ? invocation.invoke() : lost(invocation));
        });
        return () -> {
            invocation.surroundings().engine().scheduler().execute(start);
            return started.thenCompose(returned -> returned);
        };
    }

    /** Tries the call's context on a worker. One answer cannot serve all calls: the default tenant passes anywhere. */
    private CompletableFuture<Boolean> probe(Invocation invocation) {
        Object context = invocation.keys.context();
        if (context == null) {
            return CompletableFuture.completedFuture(true);
        }
        Probe last = lastProbe;
        if (last != null && last.context.equals(context) && last.carried.getNow(true)) {
            return last.carried;
        }
        CompletableFuture<Boolean> carried = new CompletableFuture<>();
        lastProbe = new Probe(context, carried);
        invocation
                .surroundings()
                .engine()
                .scheduler()
                .execute(invocation.surroundings().contexts().carry(() -> {
                    boolean answer = matchesThread(invocation);
                    if (!answer) {
                        warnings.warn(
                                Warnings.Kind.NO_CONTEXT,
                                "calls that would have to wait run the method for themselves, because its key or condition"
                                        + " is not the same on a worker. " + FIX);
                    }
                    lastAnswer = answer;
                    carried.complete(answer);
                }));
        return carried;
    }

    /** The wait is one hand-over between threads. An event loop must not wait, and goes by the last answer. */
    private boolean await(CompletableFuture<Boolean> carried) {
        if (REACTOR && Schedulers.isInNonBlockingThread()) {
            return carried.getNow(lastAnswer);
        }
        try {
            return carried.get(1, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        } catch (ExecutionException | TimeoutException e) {
            return false;
        }
    }
}
