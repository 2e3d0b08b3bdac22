package dev.stampede.spring.proxy;

import dev.stampede.core.Engine;
import dev.stampede.spring.cache.SpringCaching;
import dev.stampede.spring.context.CallServices;
import dev.stampede.spring.intercept.EvictInterceptor;
import dev.stampede.spring.intercept.MethodAdvice;
import dev.stampede.spring.operation.Annotated;
import dev.stampede.spring.operation.NameRegistry;
import dev.stampede.spring.operation.WriteOperation;
import dev.stampede.spring.settings.Settings;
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
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;

/** Finds the annotated methods of a context's beans, and keeps their advice and the names that they declare. */
public final class AdviceRegistry implements NameRegistry.Readers {

    private static final Log LOG = LogFactory.getLog(AdviceRegistry.class);

    /** A bean's declared type and its class may show the same method as two objects. */
    private record Place(
            String beanName, String signature, @Nullable Object coalesced, Object evictions) {

        /** An annotation hashes by reflection, and seldom tells two places apart. */
        @Override
        public int hashCode() {
            return 31 * beanName.hashCode() + signature.hashCode();
        }
    }

    public final NameRegistry names;
    public final SpringCaching springCaching;

    private final ConfigurableListableBeanFactory beans;
    private final Map<Place, MethodAdvice> resolved = new ConcurrentHashMap<>();
    private final Map<Method, EvictInterceptor> evictors = new ConcurrentHashMap<>();
    private final Set<Class<?>> inspected = ConcurrentHashMap.newKeySet();
    private volatile boolean discovered;

    /** Creates an empty registry. It fetches no bean until a call needs one. */
    public AdviceRegistry(Engine engine, Settings settings, ConfigurableListableBeanFactory beans) {
        BeanFactory outer = beans.getParentBeanFactory();
        AdviceRegistry parent = outer == null
                ? null
                : outer.getBeanProvider(AdviceRegistry.class).getIfAvailable();
        CallServices services = CallServices.of(engine, beans, parent == null ? null : parent.names.services);
        this.beans = beans;
        this.names = new NameRegistry(services, settings, this, parent == null ? null : parent.names);
        this.springCaching = new SpringCaching(names, beans, parent == null ? null : parent.springCaching);
    }

    /** Fails if an evictor does not fit the readers of its name. */
    void checkEvictors() {
        for (MethodAdvice method : resolved.values()) {
            method.evictors().forEach(evictor -> evictor.operations().forEach(WriteOperation::check));
        }
    }

    /** Returns the advice that applies a method's evictions, if it has any. */
    @Nullable
    EvictInterceptor evictor(Annotated method) {
        addDeclared();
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

    @Override
    public void addDeclared() {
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
        names.settings.springCache().cacheNames().forEach(this::addSpringCache);
        discovered = true;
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
        springCaching.manager().getCache(name);
    }

    @Override
    public boolean mayBeMissing() {
        return names.settings.springCache().switchedOff()
                || beans.getBeanProvider(PartialApplication.class).stream().anyMatch(PartialApplication::lacksBeans);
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
}
