package dev.stampede.autoconfigure;

import dev.stampede.spring.cache.ExistingSetUp;
import dev.stampede.spring.cache.StampedeCacheManager;
import dev.stampede.spring.proxy.AdviceRegistry;
import dev.stampede.spring.settings.Settings;
import dev.stampede.spring.settings.SetupException;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnResource;
import org.springframework.boot.autoconfigure.condition.SearchStrategy;
import org.springframework.cache.CacheManager;
import org.springframework.cache.support.NoOpCacheManager;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Fallback;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Primary;
import org.springframework.context.annotation.Role;

/** Makes Stampede the {@link CacheManager} under {@code stampede.spring-cache.enabled=true}, in place of Boot's. */
@Configuration(proxyBeanMethods = false)
@Conditional(Enabled.ForSpringCache.class)
final class CacheManagerConfiguration {

    /** A manager that has this name already is reported by the registry, which can say what the choices are. */
    @Bean(StampedeCacheManager.BEAN_NAME)
    @Primary
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    @ConditionalOnMissingBean(name = StampedeCacheManager.BEAN_NAME, search = SearchStrategy.CURRENT)
    CacheManager cacheManager(Settings settings, AdviceRegistry registry) {
        return settings.springCache().enabled() ? registry.springCaching.manager() : new NoOpCacheManager();
    }

    /** Tells a bean that asks for Boot's JCache manager, as Hibernate's second-level cache may, why there is none. */
    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "javax.cache.CacheManager")
    @ConditionalOnResource(resources = "classpath:META-INF/services/javax.cache.spi.CachingProvider")
    static final class JCache {

        @Bean
        @Lazy
        @Fallback
        @ConditionalOnMissingBean
        @SuppressWarnings("DoNotCallSuggester") // Only the container calls it.
        javax.cache.CacheManager stampedeMissingJCacheManager() {
            throw new SetupException(
                    "A bean needs the javax.cache.CacheManager that Spring Boot makes for its own CacheManager, and"
                            + " stampede.spring-cache.enabled puts Stampede in the place of that.",
                    ExistingSetUp.COALESCE + " Or declare a javax.cache.CacheManager bean.");
        }
    }
}
