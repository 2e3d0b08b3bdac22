package dev.stampede.spring.coalesce;

import dev.stampede.core.Gate;
import dev.stampede.core.store.Policy;
import dev.stampede.spring.intercept.ReturnShape;
import dev.stampede.spring.intercept.ValueShape;
import dev.stampede.spring.operation.Annotated;
import dev.stampede.spring.operation.NameRegistry;
import dev.stampede.spring.settings.Declared;
import dev.stampede.spring.settings.SetupException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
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
import org.springframework.core.MethodClassKey;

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
    private final Map<Advice, Advice> standIns = new ConcurrentHashMap<>();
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

    /** Returns the advice that stands in for Spring's. */
    public Advice around(Advice springs) {
        return standIns.computeIfAbsent(springs, this::standIn);
    }

    /**
     * Opens the names that the methods of these types read, and starts to coalesce. Until all singletons exist, calls go
     * to Spring's own interceptor, which is not ready before then either.
     */
    public void start(Set<Class<?>> types) {
        for (Advisor advisor : beans.getBeansOfType(AbstractBeanFactoryPointcutAdvisor.class, false, false)
                .values()) {
            if (isSprings(advisor) && around(advisor.getAdvice()) instanceof StandIn standIn) {
                types.forEach(type -> Annotated.select(type, method -> open(standIn.springs, method, type)));
            }
        }
        started = true;
        LOG.info("Stampede coalesces the misses of " + gates.size() + " of the application's own caches");
    }

    private Advice standIn(Advice springs) {
        if (springs.getClass() == CacheInterceptor.class
                || (springs.getClass().getName().equals(JCACHE_INTERCEPTOR) && CacheResultAdvice.canCopy(springs))) {
            return new StandIn((MethodInterceptor) springs);
        }
        LOG.warn("stampede.spring-cache.coalesce does not apply to the methods that "
                + springs.getClass().getName() + " intercepts, because it is not set up as Spring's own is.");
        return springs;
    }

    /** Opens the name that a method reads. Returns null if Spring's own interceptor is to run the method. */
    private @Nullable Usage open(Advice springs, Method method, Class<?> type) {
        Usage usage;
        try {
            usage = springs instanceof CacheInterceptor original
                    ? CacheableAdvice.usage(original, method, type, beans)
                    : CacheResultAdvice.usage(springs, method, type, beans);
        } catch (IllegalStateException | IllegalArgumentException mistake) {
            return null; // Spring reports a mistaken annotation itself, if it ever comes to use the method.
        }
        if (usage.reads() == null) {
            return !usage.writes().isEmpty() && blocks(method) ? usage : null;
        }
        gate(usage.reads());
        if (!blocks(method) && !usage.sync() && leftToSpring.add(AopUtils.getMostSpecificMethod(method, type))) {
            LOG.warn(Annotated.bare(method, type).label() + " is not coalesced, because it returns a future or a"
                    + " publisher, and could only look in its cache again on another thread. Use sync = true, or"
                    + " @Coalesced.");
        }
        return blocks(method) ? usage : null;
    }

    private MethodInterceptor copy(Usage usage) {
        Gate reads = usage.reads() == null ? null : gate(usage.reads());
        List<Gate> writes = usage.writes().stream().distinct().map(this::gate).toList();
        return usage.advice().apply(new Site(reads, writes, names.services));
    }

    private Gate gate(String name) {
        return gates.computeIfAbsent(name, absent -> {
            Policy policy = names.settings.policy(name, Declared.of(Map.of(), List.of()));
            return new Gate(names.cache(name), policy, names.settings.isEnabled(name));
        });
    }

    private static boolean blocks(Method method) {
        try {
            return ReturnShape.of(method, method.getReturnType()) instanceof ValueShape;
        } catch (SetupException endsLater) {
            return false;
        }
    }

    /** Passes each call to its method's copy of an interceptor, which spares Spring the look-up of the annotations. */
    private final class StandIn implements MethodInterceptor {

        private final MethodInterceptor springs;
        private final Map<MethodClassKey, MethodInterceptor> byMethod = new ConcurrentHashMap<>();

        StandIn(MethodInterceptor springs) {
            this.springs = springs;
        }

        @Override
        public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
            Object target = invocation.getThis();
            if (!started || target == null) {
                return springs.invoke(invocation);
            }
            Class<?> type = AopProxyUtils.ultimateTargetClass(target);
            MethodClassKey key = new MethodClassKey(invocation.getMethod(), type);
            MethodInterceptor advice = byMethod.get(key);
            if (advice == null) {
                Usage usage = open(springs, invocation.getMethod(), type);
                advice = usage == null ? springs : copy(usage);
                byMethod.put(key, advice);
            }
            return advice.invoke(invocation);
        }
    }
}
