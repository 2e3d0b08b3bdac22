package dev.stampede.autoconfigure;

import dev.stampede.value.plan.SingletonBeans;
import java.util.Arrays;
import java.util.Objects;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** Tells the value layer which objects are singleton beans, so that a result which holds one does not get a clone. */
final class SingletonRegistrar implements BeanPostProcessor, SmartInitializingSingleton {

    private final ConfigurableListableBeanFactory beans;

    SingletonRegistrar(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
    }

    /** Sees each bean before anything can return it, also a lazy one and the product of a factory bean. */
    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (beans.containsBeanDefinition(name)
                && beans.getMergedBeanDefinition(name).isSingleton()
                && !isMadeAnewEachTime(name)) {
            SingletonBeans.register(bean);
        }
        return bean;
    }

    /** A bean that is still being made is not asked for, since that would hand out an early reference to it. */
    private boolean isMadeAnewEachTime(String name) {
        return beans.containsSingleton(name)
                && beans.getSingleton(name) instanceof FactoryBean<?> factory
                && !factory.isSingleton();
    }

    /** Adds the beans that were registered ready-made, or were made before this post-processor. */
    @Override
    public void afterSingletonsInstantiated() {
        Arrays.stream(beans.getSingletonNames())
                .map(beans::getSingleton)
                .filter(Objects::nonNull)
                .forEach(SingletonBeans::register);
    }
}
