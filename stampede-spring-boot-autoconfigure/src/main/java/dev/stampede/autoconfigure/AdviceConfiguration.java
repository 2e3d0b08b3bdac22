package dev.stampede.autoconfigure;

import dev.stampede.CacheHandle;
import dev.stampede.spring.proxy.Catalog;
import dev.stampede.spring.proxy.Marker;
import dev.stampede.spring.proxy.Weaver;
import org.springframework.aop.config.AopConfigUtils;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.LazyInitializationExcludeFilter;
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
@Import({AdviceConfiguration.ProxyCreator.class, HibernateConfiguration.class})
final class AdviceConfiguration {

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static Marker stampedeMarker(ObjectProvider<Catalog> catalog) {
        return new Marker(catalog::getObject);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static Weaver stampedeWeaver(ObjectProvider<Catalog> catalog) {
        return new Weaver(catalog::getObject);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static ExecutorBuilders stampedeExecutorBuilders() {
        return new ExecutorBuilders();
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
