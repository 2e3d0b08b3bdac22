package dev.stampede.spring.context;

import dev.stampede.core.LoadContext;
import kotlin.coroutines.Continuation;
import kotlin.coroutines.CoroutineContext;
import kotlinx.coroutines.ThreadContextElementKt;
import org.jspecify.annotations.Nullable;

/** Makes a suspend function work for its load on every thread that it resumes on. Only Kotlin applications load this. */
public final class Coroutines {

    private Coroutines() {}

    /** Replaces the continuation, from which Spring takes the context of the coroutine that it starts. */
    public static @Nullable Object[] carryLoad(@Nullable Object[] args) {
        LoadContext load = LoadContext.current();
        if (load == null || !(args[args.length - 1] instanceof Continuation<?> continuation)) {
            return args;
        }
        CoroutineContext context =
                continuation.getContext().plus(ThreadContextElementKt.asContextElement(LoadContext.CURRENT, load));
        @Nullable Object[] changed = args.clone();
        changed[args.length - 1] = new Continuation<Object>() {
            @Override
            public CoroutineContext getContext() {
                return context;
            }

            @Override
            public void resumeWith(Object result) {
                continuation.resumeWith(result);
            }
        };
        return changed;
    }
}
