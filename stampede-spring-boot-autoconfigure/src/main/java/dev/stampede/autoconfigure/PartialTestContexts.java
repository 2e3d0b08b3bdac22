package dev.stampede.autoconfigure;

import dev.stampede.Stampede;
import dev.stampede.core.Engine;
import dev.stampede.spring.handle.DefaultStampede;
import dev.stampede.spring.proxy.AdviceRegistry;
import dev.stampede.spring.proxy.PartialApplication;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.mockito.Mockito;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.cache.CacheManager;
import org.springframework.cache.support.NoOpCacheManager;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.Environment;
import org.springframework.test.context.ContextConfigurationAttributes;
import org.springframework.test.context.ContextCustomizer;
import org.springframework.test.context.ContextCustomizerFactory;
import org.springframework.test.context.MergedContextConfiguration;
import org.springframework.test.context.bean.override.BeanOverride;
import org.springframework.util.ClassUtils;

/**
 * Tells Stampede when a test's context may lack some of the application's beans: it is a slice, overrides a bean or
 * holds a mock. A slice also gets a disabled {@link Stampede} bean and {@code CacheManager} in place of those that it
 * lacks. Only Spring's test framework loads this class.
 */
final class PartialTestContexts implements ContextCustomizerFactory {

    @Override
    public ContextCustomizer createContextCustomizer(Class<?> test, List<ContextConfigurationAttributes> attributes) {
        return new Customizer();
    }

    /** All are equal, so that tests still share their cached contexts. */
    private record Customizer() implements ContextCustomizer {

        @Override
        public void customizeContext(ConfigurableApplicationContext context, MergedContextConfiguration merged) {
            // Spring adds its own customizer only to a test with an annotation such as @MockitoBean or @TestBean.
            boolean overridesBeans = merged.getContextCustomizers().stream()
                    .anyMatch(other -> other.getClass().getPackageName().equals(BeanOverride.class.getPackageName()));
            ConfigurableListableBeanFactory beans = context.getBeanFactory();
            PartialApplication partial = () -> overridesBeans || isSlice(context) || holdsMock(beans);
            beans.registerSingleton("stampedePartialApplication", partial);
            // This runs after the configuration classes are read, and before @MockitoBean looks for a bean to replace.
            context.addBeanFactoryPostProcessor(factory -> completeSlice(context, factory));
        }
    }

    /** A slice is known by what all have in common: it turns auto-configuration off. */
    private static boolean isSlice(ConfigurableApplicationContext context) {
        return !context.getEnvironment()
                .getProperty(EnableAutoConfiguration.ENABLED_OVERRIDE_PROPERTY, Boolean.class, true);
    }

    private static void completeSlice(ConfigurableApplicationContext context, ConfigurableListableBeanFactory beans) {
        if (!isSlice(context) || !(beans instanceof BeanDefinitionRegistry registry)) {
            return;
        }
        if (Enabled.forSpringCache(context.getEnvironment())
                && beans.getBeanNamesForType(CacheManager.class, true, false).length == 0) {
            registry.registerBeanDefinition("cacheManager", new RootBeanDefinition(NoOpCacheManager.class));
        }
        if (beans.getBeanNamesForType(Stampede.class, true, false).length == 0) {
            RootBeanDefinition definition = new RootBeanDefinition(PartialTestContexts.class);
            definition.setFactoryMethodName("disabled");
            definition.setAutowireMode(AbstractBeanDefinition.AUTOWIRE_CONSTRUCTOR);
            registry.registerBeanDefinition("stampede", definition);
        }
    }

    static Stampede disabled(Environment environment, ConfigurableListableBeanFactory beans) {
        Engine engine =
                new Engine(System::nanoTime, WorkerThreads.scheduler(environment, beans.getBeanClassLoader()), null, 0);
        return new DefaultStampede(
                new AdviceRegistry(engine, new SettingsReader(environment).read(false), beans).names, beans);
    }

    /** Finds the mocks of a {@code @Bean} method, and those of Boot 3's {@code @MockBean}. */
    private static boolean holdsMock(ConfigurableListableBeanFactory beans) {
        return ClassUtils.isPresent("org.mockito.Mockito", PartialTestContexts.class.getClassLoader())
                && Arrays.stream(beans.getSingletonNames())
                        .map(beans::getSingleton)
                        .filter(Objects::nonNull)
                        .anyMatch(bean -> Mockito.mockingDetails(bean).isMock());
    }
}
