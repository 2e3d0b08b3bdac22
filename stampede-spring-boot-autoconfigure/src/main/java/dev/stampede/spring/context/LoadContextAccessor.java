package dev.stampede.spring.context;

import dev.stampede.core.LoadContext;
import io.micrometer.context.ThreadLocalAccessor;
import org.jspecify.annotations.Nullable;

/** Lets Micrometer's context propagation carry a load to other threads, so that the calls there count as its parts. */
public final class LoadContextAccessor implements ThreadLocalAccessor<LoadContext> {

    @Override
    public Object key() {
        return LoadContext.class;
    }

    @Override
    public @Nullable LoadContext getValue() {
        return LoadContext.current();
    }

    @Override
    public void setValue(LoadContext load) {
        LoadContext.CURRENT.set(load);
    }

    @Override
    public void setValue() {
        LoadContext.CURRENT.remove();
    }
}
