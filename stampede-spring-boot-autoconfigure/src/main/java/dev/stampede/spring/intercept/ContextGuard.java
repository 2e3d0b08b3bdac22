package dev.stampede.spring.intercept;

import dev.stampede.StampedeException;
import dev.stampede.core.LostContextException;
import dev.stampede.core.monitoring.Warnings;
import dev.stampede.spring.context.CallServices;
import dev.stampede.spring.operation.UncacheableException;
import dev.stampede.spring.settings.Classpath;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.scheduler.Schedulers;

/**
 * Keeps one method from running without its caller's context, where it would load one tenant's data for another. The
 * scope, the key and the condition stand for that context: a thread has it if they give there what they gave the caller.
 */
final class ContextGuard {

    private static final String FIX = "Carry the context with a TaskDecorator bean or a ThreadLocalAccessor.";
    private static final String EXPOSED = "only the call itself has the proxy in AopContext. Turn exposeProxy off, and"
            + " let a bean that calls itself inject itself.";
    private static final boolean REACTOR = Classpath.has("reactor.core.scheduler.Schedulers");

    private final Warnings warnings;

    /** The {@link CallKeys#context} that a worker was last seen to get; null if the last check failed. */
    private volatile @Nullable Object lastCarried;

    private volatile boolean background = true;
    private volatile boolean exposesProxy;

    ContextGuard(Warnings warnings) {
        this.warnings = warnings;
    }

    /** Returns whether this thread must not block. */
    static boolean isOnEventLoop() {
        return (REACTOR && Schedulers.isInNonBlockingThread())
                || Thread.currentThread().getClass().getName().startsWith("io.netty.");
    }

    void proxyIsExposed() {
        exposesProxy = true;
    }

    boolean allowsBackground() {
        if (exposesProxy && background) {
            refuseBackground(EXPOSED);
        }
        return background;
    }

    void refuseBackground(String reason) {
        background = false;
        warnings.warn(
                Warnings.Kind.NO_BACKGROUND, "stale entries are refreshed on a caller's thread, because " + reason);
    }

    /**
     * Prepares an asynchronous call, on its caller's thread, to go on without that thread. Returns false if workers do
     * not get its context, so that it has to bypass Stampede.
     */
    boolean admit(MethodCaller invocation) {
        if (exposesProxy) {
            warnings.warn(Warnings.Kind.NO_CONTEXT, "calls bypass Stampede, because " + EXPOSED);
            return false;
        } else if (!invocation.reader.operation().needsContext()) {
            return true;
        }
        // A hit will most likely need no worker. If it does after all, the worker checks then.
        boolean hit = !invocation.reader.hitsAtOnce() && invocation.isStored();
        CompletableFuture<Boolean> carried = hit ? CompletableFuture.completedFuture(false) : checkOnWorker(invocation);
        if (!hit && !await(carried)) {
            return false;
        }
        invocation.onWorker = onWorker(invocation, carried);
        return true;
    }

    /** Throws unless this thread gives the scope that the call had, and its keys at these positions. */
    void check(MethodCaller invocation, int[] positions) {
        if (invocation.keys.matchThread(positions, invocation::argumentsAt)) {
            return;
        }
        if (invocation.isDetached()) {
            refuseBackground("its key needs a context that workers do not get. " + FIX);
        }
        throw new LostContextException(invocation.reader.region().owner().label()
                + " was not run: the thread that was to start it gives another key than its caller did.");
    }

    /** Returns whether a failure of an asynchronous call is Stampede's own, and calls for {@link #runAlone}. */
    static boolean mustRunAlone(Throwable failure) {
        return failure instanceof LostContextException || failure instanceof UncacheableException;
    }

    /** Gives what the method returns for a call that the engine has failed, from a thread that has its context. */
    CompletableFuture<?> runAlone(MethodCaller invocation, Throwable failure) {
        if (failure instanceof UncacheableException uncacheable) {
            warnOfSecondRun(uncacheable);
        }
        Supplier<CompletableFuture<?>> onWorker = invocation.onWorker;
        return onWorker == null || matchesThread(invocation) ? invocation.invoke() : onWorker.get();
    }

    void warnOfSecondRun(UncacheableException reason) {
        warnings.warn(
                Warnings.Kind.UNCACHEABLE, "a call runs the method again for itself, because " + reason.getMessage());
    }

    /** Returns whether this thread has the call's context. Keys that read only the arguments say nothing about that. */
    private static boolean matchesThread(MethodCaller invocation) {
        CallKeys keys = invocation.keys;
        int[] positions = keys.operation().keysReadThread() ? keys.positions() : new int[0];
        return keys.matchThread(positions, invocation::argumentsAt);
    }

    /** Returns the failure of a call for which no thread with its context is left. */
    private static CompletableFuture<?> lost(MethodCaller invocation) {
        return CompletableFuture.failedFuture(
                new StampedeException(invocation.reader.region().owner().label()
                        + " was not run, because it has to start on a thread that lacks its caller's context. " + FIX));
    }

    /** Returns a way to call the method later, at most once, on a worker that has this thread's context. */
    private static Supplier<CompletableFuture<?>> onWorker(
            MethodCaller invocation, CompletableFuture<Boolean> verified) {
        CompletableFuture<CompletableFuture<?>> started = new CompletableFuture<>();
        Runnable start = invocation.services().contexts().carry(() -> {
            // Once a worker has given the call's key, another key means only that time has passed.
            boolean hasContext = verified.join()
                    ? invocation.keys.matchThread(new int[0], invocation::argumentsAt)
                    : matchesThread(invocation);
            started.complete(hasContext ? invocation.invoke() : lost(invocation));
        });
        return () -> {
            invocation.services().engine().scheduler().execute(start);
            return started.thenCompose(returned -> returned);
        };
    }

    /** Tries the call's context on a worker. One answer cannot serve all calls: the default tenant passes anywhere. */
    private CompletableFuture<Boolean> checkOnWorker(MethodCaller invocation) {
        Object context = invocation.keys.context();
        if (context == null || context.equals(lastCarried)) {
            return CompletableFuture.completedFuture(true);
        }
        CompletableFuture<Boolean> carried = new CompletableFuture<>();
        CallServices services = invocation.services();
        services.engine().scheduler().execute(services.contexts().carry(() -> {
            boolean answer = matchesThread(invocation);
            if (!answer) {
                warnings.warn(
                        Warnings.Kind.NO_CONTEXT,
                        "calls bypass Stampede, because its scope, key or condition is not the same on a worker. "
                                + FIX);
            }
            lastCarried = answer ? context : null;
            carried.complete(answer);
        }));
        return carried;
    }

    /** The wait is one hand-over between threads. An event loop must not wait, and goes by the last answer. */
    private boolean await(CompletableFuture<Boolean> carried) {
        if (isOnEventLoop()) {
            return carried.getNow(lastCarried != null);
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
