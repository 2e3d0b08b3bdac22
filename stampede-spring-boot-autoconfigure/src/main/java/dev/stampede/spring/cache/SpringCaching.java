package dev.stampede.spring.cache;

import dev.stampede.spring.coalesce.Coalescing;
import dev.stampede.spring.intercept.MethodAdvice;
import dev.stampede.spring.operation.Annotated;
import dev.stampede.spring.operation.Names;
import dev.stampede.spring.settings.SetupException;
import java.lang.reflect.Method;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.aopalliance.aop.Advice;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.Pointcut;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.support.ComposablePointcut;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.StaticMethodMatcher;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.CachingConfigurer;
import org.springframework.cache.interceptor.CacheEvictOperation;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CacheOperationSource;
import org.springframework.util.ClassUtils;

/**
 * Stampede's part in an application's use of Spring's cache annotations. {@code @EnableCaching} still gives each bean
 * its proxy. If Stampede serves the annotations, it takes from Spring's advisor each method that it can run.
 */
public final class SpringCaching {

    private static final String CHOICES = "Remove it, and set the lifetimes under stampede.caches; or keep it, without"
            + " @Primary and under another bean name than cacheManager, for the annotations that name it in their"
            + " cacheManager attribute (or with @Bean(defaultCandidate = false), for code that asks for it by name);"
            + " or set stampede.spring-cache.enabled=false.";

    private final Names names;
    private final ConfigurableListableBeanFactory beans;
    private final boolean serving;
    private final StampedeCacheManager manager;

    /** The bean names of the managers that operations name. */
    private final Set<String> namedManagers = ConcurrentHashMap.newKeySet();

    /** Null unless the methods that stay with Spring are coalesced. */
    private final @Nullable Coalescing coalescing;

    /** The classes of the application's beans, for {@link #coalescing}. */
    private final Set<Class<?>> types = ConcurrentHashMap.newKeySet();

    private volatile boolean hasNamedResolver;

    /** Fetches no bean. It fails if the application has a manager that would take the place of Stampede's. */
    public SpringCaching(Names names, ConfigurableListableBeanFactory beans, @Nullable SpringCaching parent) {
        this.names = names;
        this.beans = beans;
        serving = names.settings.springCache().enabled();
        coalescing = names.settings.springCache().coalesce() ? new Coalescing(names, beans) : null;
        ClassLoader loader =
                Objects.requireNonNullElse(beans.getBeanClassLoader(), SpringCaching.class.getClassLoader());
        manager = new StampedeCacheManager(names, loader, parent != null && parent.serving ? parent.manager : null);
        if (serving) {
            refuseManagers(name -> name.equals(StampedeCacheManager.BEAN_NAME)
                    || beans.getMergedBeanDefinition(name).isPrimary());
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
    public Map<Annotated, MethodAdvice> advise(Advisor springs, Class<?> targetClass) {
        Map<Annotated, MethodAdvice> advice = new LinkedHashMap<>();
        for (SpringMethod method : methods(springs, targetClass)) {
            try {
                CacheInterceptor interceptor = (CacheInterceptor) springs.getAdvice();
                Translator translator =
                        new Translator(method, manager, names.surroundings, beans, interceptor::getKeyGenerator);
                MethodAdvice ofMethod = takes(method) ? translator.replacement() : translator.companion(serving);
                if (!ofMethod.readers().isEmpty() || !ofMethod.evictors().isEmpty()) {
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

    /** Fails at the end of start-up if a manager of the application's would go unused, or if nothing has a lifetime. */
    public void check() {
        if (!serving) {
            return;
        }
        if (!beans.containsBean(StampedeCacheManager.BEAN_NAME)) {
            throw new SetupException(
                    "stampede.spring-cache.enabled is true, but was not when the application was processed ahead of time.",
                    "Set it for the build too.");
        }
        refuseManagers(name -> !hasNamedResolver && !namedManagers.contains(name) && isDefaultCandidate(name));
        for (CachingConfigurer configurer :
                beans.getBeansOfType(CachingConfigurer.class).values()) {
            CacheManager configured = configurer.cacheManager();
            if (configurer.cacheResolver() != null
                    || (configured != null && !(configured instanceof StampedeCacheManager))) {
                throw new SetupException(
                        "stampede.spring-cache.enabled is true, but "
                                + ClassUtils.getUserClass(configurer).getSimpleName()
                                + " gives Spring's annotations another CacheManager or a CacheResolver.",
                        "Remove that method; or name the bean in the cacheManager or cacheResolver attribute of the"
                                + " annotations that need it; or set stampede.spring-cache.enabled=false.");
            }
        }
        if (!manager.hasLifetime("") && names.settings.names().stream().noneMatch(manager::hasLifetime)) {
            throw new SetupException(
                    "stampede.spring-cache.enabled is true, but no cache has a lifetime.",
                    StampedeCacheManager.lifetimeFix("<name>"));
        }
    }

    private boolean takes(SpringMethod method) {
        return serving && method.fitsStampede();
    }

    private static List<SpringMethod> methods(Advisor springs, Class<?> targetClass) {
        return springs.getAdvice() instanceof CacheInterceptor interceptor
                ? SpringMethod.in(targetClass, Objects.requireNonNull(interceptor.getCacheOperationSource()))
                : List.of();
    }

    private void declare(SpringMethod method) {
        try {
            for (CacheOperation operation : method.operations()) {
                namedManagers.add(operation.getCacheManager());
                if (!operation.getCacheResolver().isEmpty()) {
                    hasNamedResolver = true;
                } else if (SpringMethod.isForStampede(operation) && !(operation instanceof CacheEvictOperation)) {
                    operation.getCacheNames().forEach(manager::declared);
                }
            }
        } catch (SetupException e) {
            throw e.at(method.place());
        }
    }

    private boolean isDefaultCandidate(String beanName) {
        return !(beans.getMergedBeanDefinition(beanName) instanceof AbstractBeanDefinition definition)
                || definition.isDefaultCandidate();
    }

    private void refuseManagers(Predicate<String> refused) {
        for (String name : beans.getBeanNamesForType(CacheManager.class, true, false)) {
            if (beans.containsBeanDefinition(name) && !isStampedes(name) && refused.test(name)) {
                throw new SetupException(
                        "stampede.spring-cache.enabled makes Stampede the CacheManager, but the application declares"
                                + " its own, '" + name + "'.",
                        CHOICES);
            }
        }
    }

    private boolean isStampedes(String beanName) {
        return beans.getMergedBeanDefinition(beanName).getRole() == BeanDefinition.ROLE_INFRASTRUCTURE
                && beanName.equals(StampedeCacheManager.BEAN_NAME);
    }
}
