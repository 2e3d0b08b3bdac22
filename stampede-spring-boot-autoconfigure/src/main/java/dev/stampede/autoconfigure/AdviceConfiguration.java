package dev.stampede.autoconfigure;

import dev.stampede.CacheHandle;
import dev.stampede.adapter.PersistenceUnits;
import dev.stampede.spring.proxy.AdviceRegistry;
import dev.stampede.spring.proxy.Marker;
import dev.stampede.spring.proxy.Weaver;
import dev.stampede.value.plan.Allocators;
import org.apache.commons.logging.LogFactory;
import org.springframework.aop.config.AopConfigUtils;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.LazyInitializationExcludeFilter;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.context.annotation.Role;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.util.ReflectionUtils;

/** Gets annotated beans their proxies, with or without AspectJ. */
@Configuration(proxyBeanMethods = false)
@Conditional(Enabled.class)
@Import(AdviceConfiguration.ProxyCreator.class)
final class AdviceConfiguration {

    AdviceConfiguration() {
        if (!Allocators.AVAILABLE) {
            LogFactory.getLog(AdviceConfiguration.class)
                    .warn("The module jdk.unsupported is not resolved, so Stampede caches no result that holds a"
                            + " mutable object of your own classes. Add \"requires jdk.unsupported\" to the"
                            + " application's module, or start Java with --add-modules jdk.unsupported.");
        }
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static Marker stampedeMarker(ObjectProvider<AdviceRegistry> registry) {
        return new Marker(registry::getObject);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static Weaver stampedeWeaver(ObjectProvider<AdviceRegistry> registry) {
        return new Weaver(registry::getObject);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static ExecutorBuilders stampedeExecutorBuilders() {
        return new ExecutorBuilders();
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static SingletonRegistrar stampedeSingletonRegistrar(ConfigurableListableBeanFactory beans) {
        return new SingletonRegistrar(beans);
    }

    /** Tells the cache which classes are entities, and which persistence unit their lazy parts load from. */
    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(
            name = {"jakarta.persistence.EntityManagerFactory", "org.springframework.orm.jpa.EntityManagerHolder"})
    static final class Jpa {

        @Bean
        @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
        static PersistenceUnits stampedePersistenceUnits() {
            return new PersistenceUnits();
        }
    }

    /** A handle's name is known only once it is built, and configuration and evictions need it from the start. */
    @Bean
    static LazyInitializationExcludeFilter stampedeEagerHandles() {
        return (name, definition, type) -> type == CacheHandle.class || holdsHandle(type);
    }

    private static boolean holdsHandle(Class<?> owner) {
        try {
            return ReflectionUtils.findField(owner, null, CacheHandle.class) != null;
        } catch (IllegalStateException e) {
            return false; // Its fields mention an optional library that is absent.
        }
    }

    static final class ProxyCreator implements ImportBeanDefinitionRegistrar {

        @Override
        public void registerBeanDefinitions(AnnotationMetadata metadata, BeanDefinitionRegistry registry) {
            AopConfigUtils.registerAutoProxyCreatorIfNecessary(registry);
        }
    }
}
