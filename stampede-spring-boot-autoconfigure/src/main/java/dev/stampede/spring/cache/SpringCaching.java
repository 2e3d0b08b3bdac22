package dev.stampede.spring.cache;

import static org.springframework.beans.factory.annotation.BeanFactoryAnnotationUtils.isQualifierMatch;

import dev.stampede.spring.coalesce.Coalescing;
import dev.stampede.spring.operation.Annotated;
import dev.stampede.spring.operation.DeclaredTypes;
import dev.stampede.spring.operation.NameRegistry;
import dev.stampede.spring.settings.SetupException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.aopalliance.aop.Advice;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.Pointcut;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.support.ComposablePointcut;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.StaticMethodMatcher;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.cache.interceptor.CacheEvictOperation;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CacheOperationSource;
import org.springframework.cache.interceptor.KeyGenerator;
import org.springframework.util.ClassUtils;

/**
 * Stampede's part in an application's use of Spring's cache annotations. {@code @EnableCaching} still gives each bean
 * its proxy. If Stampede serves the annotations, it takes from Spring's advisor each method that it can run.
 */
public final class SpringCaching {

    private final NameRegistry names;
    private final ConfigurableListableBeanFactory beans;
    private final boolean serving;
    private final StampedeCacheManager manager;
    private final ExistingSetUp existing;

    /** Null unless the methods that stay with Spring are coalesced. */
    private final @Nullable Coalescing coalescing;

    /** The classes of the application's beans, for {@link #coalescing}. */
    private final Set<Class<?>> types = ConcurrentHashMap.newKeySet();

    /** Fetches no bean. It fails if the application has a manager that would take the place of Stampede's. */
    public SpringCaching(NameRegistry names, ConfigurableListableBeanFactory beans, @Nullable SpringCaching parent) {
        this.names = names;
        this.beans = beans;
        serving = names.settings.springCache().enabled();
        coalescing = names.settings.springCache().coalesce() ? new Coalescing(names, beans) : null;
        ClassLoader loader =
                Objects.requireNonNullElse(beans.getBeanClassLoader(), SpringCaching.class.getClassLoader());
        manager = new StampedeCacheManager(names, loader, parent != null && parent.serving ? parent.manager : null);
        existing = new ExistingSetUp(beans);
        if (serving) {
            existing.refuseRivals();
        }
    }

    public StampedeCacheManager manager() {
        return manager;
    }

    /** Opens the caches that the annotations of a bean's type store in, so that even a lazy bean's are known. */
    public void discover(Class<?> type) {
        if (Annotated.isFramework(type)) {
            return;
        }
        types.add(ClassUtils.getUserClass(type));
        CacheOperationSource source =
                serving ? beans.getBeanProvider(CacheOperationSource.class).getIfUnique() : null;
        if (source != null) {
            SpringMethod.in(type, source).forEach(this::declare);
        }
    }

    /** Returns Stampede's advice for each method that Spring's advisor applies to. */
    public Map<Annotated, Translation> advise(Advisor springs, Class<?> targetClass) {
        Map<Annotated, Translation> advice = new LinkedHashMap<>();
        for (SpringMethod method : methods(springs, targetClass)) {
            declare(method);
            try {
                CacheInterceptor interceptor = (CacheInterceptor) springs.getAdvice();
                Translator translator =
                        new Translator(method, manager, names.services, beans, interceptor::getKeyGenerator);
                Translation ofMethod =
                        takes(method) ? translator.replacement() : translator.companion(this::isForStampede);
                if (!ofMethod.advice().readers().isEmpty()
                        || !ofMethod.advice().evictors().isEmpty()) {
                    advice.put(method.annotated(), ofMethod);
                }
            } catch (SetupException e) {
                throw e.at(method.place());
            }
        }
        return advice;
    }

    /** Replaces Spring's advisor in a proxy with one for the methods that Stampede does not take, if there are any. */
    public void narrow(Advised proxy, Advisor springs, Class<?> targetClass) {
        List<SpringMethod> methods = methods(springs, targetClass);
        List<SpringMethod> taken = methods.stream().filter(this::takes).toList();
        types.add(ClassUtils.getUserClass(targetClass));
        if (taken.isEmpty() && coalescing == null) {
            return;
        } else if (!taken.isEmpty() && taken.size() == methods.size()) {
            proxy.removeAdvisor(springs);
            return;
        }
        Pointcut rest = new ComposablePointcut(((PointcutAdvisor) springs).getPointcut())
                .intersection(new StaticMethodMatcher() {
                    @Override
                    public boolean matches(Method called, Class<?> nextClass) {
                        return taken.stream()
                                .noneMatch(method -> method.annotated().receives(called, targetClass));
                    }
                });
        Advice advice = coalescing == null ? springs.getAdvice() : coalescing.around(springs.getAdvice());
        proxy.replaceAdvisor(springs, new DefaultPointcutAdvisor(rest, advice));
    }

    /** Starts to coalesce the methods that stay with Spring, if that is asked for. All singletons exist by now. */
    public void start() {
        if (coalescing != null) {
            coalescing.start(types);
        }
    }

    /** Fails at the end of start-up if the application's own set-up would go unused, or if nothing has a lifetime. */
    public void check() {
        if (!serving) {
            return;
        }
        if (!beans.containsBean(StampedeCacheManager.BEAN_NAME)) {
            throw new SetupException(
                    "stampede.spring-cache.enabled is true, but was not when the application was processed ahead of time.",
                    "Set it for the build too.");
        }
        existing.check(names.services.engine().tier() != null);
        if (!manager.hasLifetime("") && names.settings.names().stream().noneMatch(manager::hasLifetime)) {
            throw new SetupException(
                    "stampede.spring-cache.enabled is true, but no cache has a lifetime.",
                    StampedeCacheManager.lifetimeFix("<name>"));
        }
    }

    /** Returns whether Stampede runs all of a method's operations. If not, Spring runs them all, in its own order. */
    private boolean takes(SpringMethod method) {
        return method.shape() != null && method.operations().stream().allMatch(this::fits);
    }

    /** Spring runs an operation that has no cache or no such key generator, and so reports the mistake in its own way. */
    private boolean fits(CacheOperation operation) {
        String generator = operation.getKeyGenerator();
        return isForStampede(operation)
                && !operation.getCacheNames().isEmpty()
                && (generator.isEmpty()
                        || beans.containsBean(generator)
                        || Arrays.stream(beans.getBeanNamesForType(KeyGenerator.class, true, false))
                                .anyMatch(bean -> isQualifierMatch(generator::equals, bean, beans)));
    }

    /** Returns whether an operation goes to Stampede's manager, rather than to another manager or a resolver. */
    private boolean isForStampede(CacheOperation operation) {
        String named = operation.getCacheManager();
        return serving
                && operation.getCacheResolver().isEmpty()
                && (named.isEmpty() ? !existing.hasDefaultResolver() : named.equals(StampedeCacheManager.BEAN_NAME));
    }

    private static List<SpringMethod> methods(Advisor springs, Class<?> targetClass) {
        return springs.getAdvice() instanceof CacheInterceptor interceptor
                ? SpringMethod.in(targetClass, Objects.requireNonNull(interceptor.getCacheOperationSource()))
                : List.of();
    }

    private void declare(SpringMethod method) {
        try {
            for (CacheOperation operation : method.operations()) {
                existing.note(operation);
                if (isForStampede(operation) && !(operation instanceof CacheEvictOperation)) {
                    for (String name : operation.getCacheNames()) {
                        manager.returnTypes(name)
                                .add(DeclaredTypes.concrete(method.outcomeType())
                                        .getType());
                        manager.declared(name);
                    }
                }
            }
        } catch (SetupException e) {
            throw e.at(method.place());
        }
    }
}
