package dev.stampede.spring.proxy;

import dev.stampede.Stampede;
import dev.stampede.core.Engine;
import dev.stampede.spring.cache.SpringCaching;
import dev.stampede.spring.cache.StampedeCacheManager;
import dev.stampede.spring.context.Contexts;
import dev.stampede.spring.context.Scope;
import dev.stampede.spring.context.Surroundings;
import dev.stampede.spring.handle.DefaultStampede;
import dev.stampede.spring.intercept.EvictAdvice;
import dev.stampede.spring.intercept.MethodAdvice;
import dev.stampede.spring.intercept.MethodAdvisor;
import dev.stampede.spring.operation.Annotated;
import dev.stampede.spring.operation.Names;
import dev.stampede.spring.operation.Operator;
import dev.stampede.spring.operation.WriteOperation;
import dev.stampede.spring.settings.Settings;
import dev.stampede.spring.transaction.Transactions;
import java.lang.reflect.Method;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.BeansException;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.core.task.TaskDecorator;

/** Every annotated method of an application. By the end of start-up all are checked, those of lazy beans too. */
public final class Catalog implements SmartInitializingSingleton {

    private static final Log LOG = LogFactory.getLog(Catalog.class);

    /** A bean's declared type and its class may show the same method as two objects. */
    private record Place(
            String beanName, String signature, @Nullable Object coalesced, Object evictions) {

        /** An annotation hashes by reflection, and seldom tells two places apart. */
        @Override
        public int hashCode() {
            return 31 * beanName.hashCode() + signature.hashCode();
        }
    }

    private final ConfigurableListableBeanFactory beans;
    private final Names names;
    private final Stampede stampede;
    private final SpringCaching springCaching;
    private final Map<Place, MethodAdvice> resolved = new ConcurrentHashMap<>();
    private final Map<Method, EvictAdvice> evictors = new ConcurrentHashMap<>();
    private final Set<Class<?>> inspected = ConcurrentHashMap.newKeySet();
    private volatile boolean discovered;

    /** Creates an empty catalog. It fetches no bean until a call needs one. */
    public Catalog(Engine engine, Settings settings, ConfigurableListableBeanFactory beans) {
        this.beans = beans;
        Contexts contexts = new Contexts(
                () -> beans.getBeanProvider(TaskDecorator.class).orderedStream().toList());
        BeanFactory outer = beans.getParentBeanFactory();
        Catalog parent =
                outer == null ? null : outer.getBeanProvider(Catalog.class).getIfAvailable();
        // A child context's calls run in the transactions of its parent's managers.
        Transactions transactions = parent == null ? new Transactions(engine.scheduler()) : parent.transactions();
        Surroundings surroundings = new Surroundings(new Scope(beans), contexts, engine, transactions, null);
        names = new Names(surroundings, settings, new Beans(), parent == null ? null : parent.names);
        stampede = new DefaultStampede(names, beans);
        springCaching = new SpringCaching(names, beans, parent == null ? null : parent.springCaching);
    }

    Transactions transactions() {
        return names.surroundings.transactions();
    }

    SpringCaching springCaching() {
        return springCaching;
    }

    /** Returns the manager of the caches that Spring's annotations use. */
    public StampedeCacheManager cacheManager() {
        return springCaching.manager();
    }

    /** Returns the application's {@link Stampede} bean. */
    public Stampede stampede() {
        return stampede;
    }

    /** Returns what carries out the requests of the endpoint. */
    public Operator operator() {
        return new Operator(names);
    }

    @Override
    public void afterSingletonsInstantiated() {
        if (!names.settings.enabled()) {
            LOG.info("Stampede is disabled: every call runs its method");
            return;
        }
        discover();
        for (String beanName : beans.getSingletonNames()) {
            // A bean that a post-processor needed was created before ours was in place.
            Object bean = beans.getSingleton(beanName);
            if (bean != null) {
                Weaver.weave(bean, beanName, () -> this);
                warnIfUnadvised(bean, beanName);
            }
        }
        for (MethodAdvice method : resolved.values()) {
            method.evictors().forEach(evictor -> evictor.operations().forEach(WriteOperation::check));
        }
        names.allEvictorsAdded();
        springCaching.start();
        names.checkConfigured();
        springCaching.check();
        names.surroundings.scope().check();
        Engine engine = names.surroundings.engine();
        int methods = engine.caches().stream()
                .mapToInt(cache -> cache.regions().size())
                .sum();
        LOG.info("Stampede coalesces " + methods + (methods == 1 ? " method " : " methods ")
                + (engine.tier() == null ? "within this JVM" : "across instances, through Redis"));
    }

    private static void warnIfUnadvised(Object bean, String beanName) {
        ProxyChain chain = ProxyChain.of(bean);
        // The target of a scoped or lazy proxy is a bean of its own, and has the advice.
        boolean standsIn = bean instanceof Advised && chain.proxies().isEmpty();
        boolean advised = chain.has(MethodAdvisor.class) || chain.has(Marker.class);
        if (!standsIn && !advised && !Annotated.in(chain.targetClass()).isEmpty()) {
            LOG.warn("The bean '" + beanName + "' has no proxy that Stampede can use, so the annotations on it do"
                    + " nothing. Unless it is a mock, declare it with @Bean, and let a BeanPostProcessor that needs it"
                    + " inject it lazily.");
        }
    }

    /** Returns the advice that applies a method's evictions, if it has any. */
    @Nullable
    EvictAdvice evictor(Annotated method) {
        discover();
        return evictors.get(method.method());
    }

    /** Returns the advice of each annotated method of a bean. */
    Map<Annotated, MethodAdvice> resolve(String beanName, Class<?> type) {
        List<Annotated> methods = Annotated.in(type);
        Map<Annotated, MethodAdvice> all = new LinkedHashMap<>();
        for (Annotated method : methods) {
            Place place = new Place(beanName, method.signature(), method.coalesced(), method.evictions());
            Resolver resolver = new Resolver(names, beans, beanName, type, method);
            resolver.requireKeyForInstances();
            MethodAdvice advice = resolved.computeIfAbsent(place, p -> resolver.resolve());
            advice.evictors().forEach(evictor -> evictors.putIfAbsent(method.method(), evictor));
            all.put(method, advice);
        }
        if (!methods.isEmpty() && inspected.add(type)) {
            SelfInvocations.find(type, methods.stream().map(Annotated::method).toList())
                    .forEach(call ->
                            LOG.warn(call + " Call it from another bean, or use a handle from the Stampede bean."));
        }
        return all;
    }

    private void discover() {
        if (discovered || !names.settings.enabled()) {
            return;
        }
        for (String beanName : beans.getBeanDefinitionNames()) {
            boolean standsIn = beans.containsBeanDefinition(ScopedProxyUtils.getTargetBeanName(beanName));
            Class<?> type = standsIn || beans.getBeanDefinition(beanName).isAbstract() ? null : typeOf(beanName);
            if (type != null) {
                resolve(beanName, type);
                springCaching.discover(type);
            }
        }
        names.settings.springCache().cacheNames().forEach(cacheManager()::getCache);
        discovered = true;
    }

    private @Nullable Class<?> typeOf(String beanName) {
        // A JDK proxy's class shows only its interfaces, whose annotations the target's class may override.
        Object bean = beans.isCurrentlyInCreation(beanName) ? null : beans.getSingleton(beanName);
        return bean instanceof Advised ? ProxyChain.of(bean).targetClass() : beans.getType(beanName, false);
    }

    /** Returns whether a bean is a singleton of the application's whose {@code @Bean} method has not run yet. */
    private boolean awaitsFactoryMethod(String beanName) {
        if (beans.containsSingleton(beanName)
                || !(beans.getMergedBeanDefinition(beanName) instanceof RootBeanDefinition definition)) {
            return false;
        }
        Method factory = definition.getResolvedFactoryMethod();
        return definition.isSingleton() && factory != null && !Annotated.isFramework(factory.getDeclaringClass());
    }

    /** Finds readers among the context's beans. */
    private final class Beans implements Names.Readers {

        @Override
        public void addDeclared() {
            discover();
        }

        @Override
        public void addHidden() {
            for (String beanName : beans.getBeanDefinitionNames()) {
                try {
                    if (awaitsFactoryMethod(beanName)) {
                        beans.getBean(beanName);
                    }
                } catch (BeansException e) {
                    // The application meets this failure itself if it ever uses the bean.
                    LOG.debug("Could not search the lazy bean '" + beanName + "' for annotations", e);
                }
            }
        }

        @Override
        public void addSpringCache(String name) {
            cacheManager().getCache(name);
        }

        @Override
        public boolean mayBeMissing() {
            return names.settings.springCache().switchedOff()
                    || beans.getBeanProvider(PartialApplication.class).stream()
                            .anyMatch(PartialApplication::lacksBeans);
        }
    }
}
