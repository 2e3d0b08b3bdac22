package dev.stampede.spring.proxy;

import dev.stampede.core.Engine;
import dev.stampede.spring.intercept.MethodAdvisor;
import dev.stampede.spring.operation.Annotated;
import dev.stampede.spring.operation.NameRegistry;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.aop.framework.Advised;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** Once the singletons exist, checks every annotated method, those of lazy beans too, and the configured names. */
public record StartupCheck(AdviceRegistry registry, ConfigurableListableBeanFactory beans)
        implements SmartInitializingSingleton {

    private static final Log LOG = LogFactory.getLog(StartupCheck.class);

    @Override
    public void afterSingletonsInstantiated() {
        NameRegistry names = registry.names;
        if (!names.settings.enabled()) {
            LOG.info("Stampede is disabled: every call runs its method");
            return;
        }
        registry.addDeclared();
        for (String beanName : beans.getSingletonNames()) {
            // A bean that a post-processor needed was created before ours was in place.
            Object bean = beans.getSingleton(beanName);
            if (bean != null) {
                Weaver.weave(bean, beanName, () -> registry);
                warnIfUnadvised(bean, beanName);
            }
        }
        registry.checkEvictors();
        names.allEvictorsAdded();
        registry.springCaching.start();
        names.checkConfigured();
        registry.springCaching.check();
        names.services.scope().check();
        Engine engine = names.services.engine();
        int methods = engine.caches().stream()
                .mapToInt(cache -> cache.regions().size())
                .sum();
        if (methods > 0) {
            LOG.info("Stampede coalesces " + methods + (methods == 1 ? " method " : " methods ")
                    + (engine.tier() == null ? "within this JVM" : "across instances, through Redis"));
        }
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
}
