package dev.stampede.autoconfigure;

import dev.stampede.Stampede;
import dev.stampede.core.Engine;
import dev.stampede.spring.proxy.Catalog;
import java.util.List;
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

/**
 * Gives a test slice a disabled {@link Stampede} bean and {@code CacheManager} in place of those that it lacks. A slice
 * is known by what all have in common: it turns auto-configuration off. Only Spring's test framework loads
 * this class.
 */
final class TestSlices implements ContextCustomizerFactory {

    @Override
    public ContextCustomizer createContextCustomizer(Class<?> test, List<ContextConfigurationAttributes> attributes) {
        return new Customizer();
    }

    static Stampede disabled(Environment environment, ConfigurableListableBeanFactory beans) {
        Engine engine =
                new Engine(System::nanoTime, WorkerThreads.scheduler(environment, beans.getBeanClassLoader()), null, 0);
        return new Catalog(engine, new SettingsReader(environment).read(false), beans).stampede();
    }

    static boolean isSlice(ConfigurableApplicationContext context) {
        return !context.getEnvironment()
                .getProperty(EnableAutoConfiguration.ENABLED_OVERRIDE_PROPERTY, Boolean.class, true);
    }

    /** All are equal, so that tests still share their cached contexts. */
    private record Customizer() implements ContextCustomizer {

        @Override
        public void customizeContext(ConfigurableApplicationContext context, MergedContextConfiguration merged) {
            // This runs after the configuration classes are read, and before @MockitoBean looks for a bean to replace.
            context.addBeanFactoryPostProcessor(beans -> {
                if (!isSlice(context) || !(beans instanceof BeanDefinitionRegistry registry)) {
                    return;
                }
                if (Enabled.forSpringCache(context.getEnvironment())
                        && beans.getBeanNamesForType(CacheManager.class, true, false).length == 0) {
                    registry.registerBeanDefinition("cacheManager", new RootBeanDefinition(NoOpCacheManager.class));
                }
                if (beans.getBeanNamesForType(Stampede.class, true, false).length == 0) {
                    RootBeanDefinition definition = new RootBeanDefinition(TestSlices.class);
                    definition.setFactoryMethodName("disabled");
                    definition.setAutowireMode(AbstractBeanDefinition.AUTOWIRE_CONSTRUCTOR);
                    registry.registerBeanDefinition("stampede", definition);
                }
            });
        }
    }
}
