package dev.stampede.autoconfigure;

import dev.stampede.spring.proxy.PartialApplication;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.mockito.Mockito;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.test.context.ContextConfigurationAttributes;
import org.springframework.test.context.ContextCustomizer;
import org.springframework.test.context.ContextCustomizerFactory;
import org.springframework.test.context.MergedContextConfiguration;
import org.springframework.test.context.bean.override.BeanOverride;
import org.springframework.util.ClassUtils;

/**
 * Tells Stampede when a test's context may lack some of the application's beans: it is a slice, overrides a bean or
 * holds a mock. Only Spring's test framework loads this class.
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
            PartialApplication partial = () -> overridesBeans || TestSlices.isSlice(context) || holdsMock(beans);
            beans.registerSingleton("stampedePartialApplication", partial);
        }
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
