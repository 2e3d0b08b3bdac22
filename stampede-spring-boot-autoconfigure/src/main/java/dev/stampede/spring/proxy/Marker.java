package dev.stampede.spring.proxy;

import dev.stampede.spring.intercept.EvictInterceptor;
import dev.stampede.spring.operation.Annotated;
import java.lang.reflect.Method;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.StaticMethodMatcherPointcutAdvisor;

/**
 * The advisor that gets each bean with an annotated method a proxy. The {@link Weaver} then replaces it. Where that is
 * not possible, it evicts but shares no result, since it cannot know what advice a hit would skip.
 */
public final class Marker extends StaticMethodMatcherPointcutAdvisor {

    private static final long serialVersionUID = 1L;
    private static final Log LOG = LogFactory.getLog(Marker.class);

    private final transient Supplier<AdviceRegistry> registry;
    private final transient Set<Method> reported = ConcurrentHashMap.newKeySet();

    /** Creates the advisor, which fetches the registry only if it is ever called. */
    public Marker(Supplier<AdviceRegistry> registry) {
        this.registry = registry;
        setAdvice((MethodInterceptor) this::runUncached);
        setClassFilter(type -> !Annotated.in(type).isEmpty());
    }

    @Override
    public boolean matches(Method method, Class<?> targetClass) {
        return find(method, targetClass).isPresent();
    }

    private @Nullable Object runUncached(MethodInvocation invocation) throws Throwable {
        Class<?> targetClass = Objects.requireNonNull(invocation.getThis()).getClass();
        Annotated annotated = find(invocation.getMethod(), targetClass).orElseThrow();
        if (annotated.coalesced() != null && reported.add(annotated.method())) {
            LOG.warn(annotated.label() + " runs for every caller while Stampede cannot add its advice to the bean's"
                    + " proxy. Do not call it from a BeanPostProcessor, freeze its proxy, or hide that in a wrapper"
                    + " that is not a Spring proxy.");
        }
        EvictInterceptor evictor = registry.get().evictor(annotated);
        return evictor == null ? invocation.proceed() : evictor.invoke(invocation);
    }

    private static Optional<Annotated> find(Method method, Class<?> targetClass) {
        return Annotated.in(targetClass).stream()
                .filter(annotated -> annotated.receives(method, targetClass))
                .findFirst();
    }
}
