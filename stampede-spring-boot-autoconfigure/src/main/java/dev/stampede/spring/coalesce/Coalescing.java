package dev.stampede.spring.coalesce;

import dev.stampede.core.Gate;
import dev.stampede.spring.intercept.ReturnShape;
import dev.stampede.spring.intercept.ValueShape;
import dev.stampede.spring.operation.Annotated;
import dev.stampede.spring.operation.NameRegistry;
import dev.stampede.spring.settings.Declared;
import dev.stampede.spring.settings.SetupException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.aopalliance.aop.Advice;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AbstractBeanFactoryPointcutAdvisor;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.cache.interceptor.BeanFactoryCacheOperationSourceAdvisor;
import org.springframework.cache.interceptor.CacheInterceptor;

/**
 * Gives beans the advice for {@code stampede.spring-cache.coalesce}. It takes the place of Spring's cache interceptor in
 * each proxy, and runs a copy of that interceptor on the application's own caches.
 */
public final class Coalescing {

    private static final Log LOG = LogFactory.getLog(Coalescing.class);
    private static final String JCACHE_INTERCEPTOR = "org.springframework.cache.jcache.interceptor.JCacheInterceptor";
    private static final String JCACHE_ADVISOR =
            "org.springframework.cache.jcache.interceptor.BeanFactoryJCacheOperationSourceAdvisor";

    private final NameRegistry names;
    private final ListableBeanFactory beans;
    private final Map<Advice, Optional<Interpreter>> interpreters = new ConcurrentHashMap<>();
    private final Map<String, Gate> gates = new ConcurrentHashMap<>();
    private final Set<Method> leftToSpring = ConcurrentHashMap.newKeySet();
    private volatile boolean started;

    public Coalescing(NameRegistry names, ListableBeanFactory beans) {
        this.names = names;
        this.beans = beans;
    }

    /** Returns whether an advisor is one with which Spring applies its own cache annotations or those of JCache. */
    public static boolean isSprings(Advisor advisor) {
        return advisor instanceof BeanFactoryCacheOperationSourceAdvisor
                || advisor.getClass().getName().equals(JCACHE_ADVISOR);
    }

    /** Returns the advice that stands in for Spring's in the proxy of one bean. */
    public Advice around(Advice springs) {
        return interpreter(springs)
                .<Advice>map(copy -> new BeanAdvice((MethodInterceptor) springs, copy))
                .orElse(springs);
    }

    /**
     * Opens the names that the methods of these types read, and starts to coalesce. Until all singletons exist, calls go
     * to Spring's own interceptor, which is not ready before then either.
     */
    public void start(Set<Class<?>> types) {
        for (Advisor advisor : beans.getBeansOfType(AbstractBeanFactoryPointcutAdvisor.class, false, false)
                .values()) {
            if (isSprings(advisor)) {
                interpreter(advisor.getAdvice());
            }
        }
        interpreters.values().stream().flatMap(Optional::stream).forEach(interpreter -> {
            interpreter.start();
            types.forEach(type -> Annotated.select(type, method -> open(interpreter, method, type)));
        });
        started = true;
        LOG.info("Stampede coalesces the misses of " + gates.size() + " of the application's own caches");
    }

    private @Nullable Gate open(Interpreter interpreter, Method method, Class<?> type) {
        Interpreter.Usage usage;
        try {
            usage = interpreter.usage(method, type);
        } catch (IllegalStateException | IllegalArgumentException mistake) {
            return null; // Spring reports a mistaken annotation itself, if it ever comes to use the method.
        }
        return reads(usage, method, type);
    }

    private Optional<Interpreter> interpreter(Advice springs) {
        return interpreters.computeIfAbsent(springs, first -> {
            Interpreter copy = copyOf(springs);
            if (copy == null) {
                LOG.warn("stampede.spring-cache.coalesce does not apply to the methods that "
                        + springs.getClass().getName() + " intercepts, because it is not set up as Spring's own is.");
            } else if (started) {
                copy.start();
            }
            return Optional.ofNullable(copy);
        });
    }

    private @Nullable Interpreter copyOf(Advice springs) {
        if (springs.getClass() == CacheInterceptor.class) {
            return new SpringInterpreter((CacheInterceptor) springs, beans);
        }
        return springs.getClass().getName().equals(JCACHE_INTERCEPTOR)
                ? JCacheInterpreter.copyOf(springs, beans)
                : null;
    }

    /** Returns the gate of a method's reads, and names a method that cannot use it. */
    private @Nullable Gate reads(Interpreter.Usage usage, Method method, Class<?> type) {
        if (usage.reads() == null) {
            return null;
        }
        if (!blocks(method) && !usage.sync() && leftToSpring.add(AopUtils.getMostSpecificMethod(method, type))) {
            LOG.warn(Annotated.bare(method, type).label() + " is not coalesced, because it returns a future or a"
                    + " publisher, and could only look in its cache again on another thread. Use sync = true, or"
                    + " @Coalesced.");
        }
        return gate(usage.reads());
    }

    private Gate gate(String name) {
        Declared nothing = Declared.of(Map.of(), List.of());
        return gates.computeIfAbsent(name, absent -> new Gate(names.cache(name), names.settings.policy(name, nothing)));
    }

    private static boolean blocks(Method method) {
        try {
            return ReturnShape.of(method, method.getReturnType()) instanceof ValueShape;
        } catch (SetupException endsLater) {
            return false;
        }
    }

    /** The advice of one bean. */
    private final class BeanAdvice implements MethodInterceptor {

        private final MethodInterceptor springs;
        private final Interpreter interpreter;

        /** The site is empty for a method that is left to Spring. */
        private final Map<Method, Optional<CachedCall.Site>> sites = new ConcurrentHashMap<>();

        BeanAdvice(MethodInterceptor springs, Interpreter interpreter) {
            this.springs = springs;
            this.interpreter = interpreter;
        }

        @Override
        public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
            Optional<CachedCall.Site> site = sites.get(invocation.getMethod());
            if (site == null && started) {
                Class<?> targetClass = AopProxyUtils.ultimateTargetClass(Objects.requireNonNull(invocation.getThis()));
                site = sites.computeIfAbsent(invocation.getMethod(), method -> site(method, targetClass));
            }
            return site == null || site.isEmpty()
                    ? springs.invoke(invocation)
                    : new CachedCall(site.get()).run(interpreter, invocation);
        }

        private Optional<CachedCall.Site> site(Method method, Class<?> targetClass) {
            Interpreter.Usage usage = interpreter.usage(method, targetClass);
            Gate reads = reads(usage, method, targetClass);
            boolean enabled = usage.reads() != null && names.settings.isEnabled(usage.reads());
            List<Gate> writes = usage.writes().stream()
                    .distinct()
                    .map(Coalescing.this::gate)
                    .toList();
            return blocks(method)
                    ? Optional.of(new CachedCall.Site(reads, enabled, writes, names.services))
                    : Optional.empty();
        }
    }
}
