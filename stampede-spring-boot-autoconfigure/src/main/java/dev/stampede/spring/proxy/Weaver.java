package dev.stampede.spring.proxy;

import dev.stampede.spring.intercept.MethodAdvisor;
import dev.stampede.spring.operation.Annotated;
import dev.stampede.spring.proxy.Resolver.Resolved;
import dev.stampede.spring.transaction.Transactions;
import java.util.List;
import java.util.function.Supplier;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopInfrastructureBean;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.config.SmartInstantiationAwareBeanPostProcessor;
import org.springframework.beans.factory.support.MergedBeanDefinitionPostProcessor;
import org.springframework.beans.factory.support.RootBeanDefinition;

/**
 * Swaps the {@link Marker} in a finished proxy for the advice of each annotated method. An order value could not place
 * that advice, since unordered aspects would tie with it. This has to run after every post-processor that adds an
 * advisor, and Spring runs a {@link MergedBeanDefinitionPostProcessor} after all ordinary ones.
 */
public final class Weaver implements SmartInstantiationAwareBeanPostProcessor, MergedBeanDefinitionPostProcessor {

    private final Supplier<Catalog> catalog;

    /** Creates the post-processor, which fetches the catalog only when it meets an annotation. */
    public Weaver(Supplier<Catalog> catalog) {
        this.catalog = catalog;
    }

    @Override
    public void postProcessMergedBeanDefinition(RootBeanDefinition definition, Class<?> beanType, String beanName) {}

    @Override
    public Object postProcessBeforeInitialization(Object bean, String beanName) {
        // Checked now, so that a mistake is reported in our words rather than by the proxy that it breaks.
        if (!(bean instanceof AopInfrastructureBean)
                && !Annotated.in(bean.getClass()).isEmpty()) {
            catalog.get().resolve(beanName, bean.getClass());
        }
        return bean;
    }

    @Override
    public Object getEarlyBeanReference(Object bean, String beanName) {
        return postProcessAfterInitialization(bean, beanName);
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String beanName) {
        weave(bean, beanName, catalog);
        return bean;
    }

    /** Gives a bean its advice exactly once, however many proxies it has and however often this is called. */
    static void weave(Object bean, String beanName, Supplier<Catalog> catalog) {
        Transactions.watch(ultimateTarget(bean), () -> catalog.get().transactions());
        ProxyChain chain = ProxyChain.of(bean);
        if (chain.proxies().isEmpty() || chain.proxies().stream().anyMatch(Advised::isFrozen)) {
            return;
        }
        List<Annotated> methods = Annotated.in(chain.targetClass());
        if (!methods.isEmpty() && !chain.has(MethodAdvisor.class)) {
            List<Resolved> advice = catalog.get().resolve(beanName, chain.targetClass());
            for (int i = 0; i < methods.size(); i++) {
                new Placement(chain, methods.get(i)).place(advice.get(i));
            }
        }
        for (ProxyChain.Link link : chain.links()) {
            if (link.advisor() instanceof Marker) {
                link.proxy().removeAdvisor(link.advisor());
            }
        }
    }

    private static Object ultimateTarget(Object bean) {
        Object target = AopProxyUtils.getSingletonTarget(bean);
        return target == null ? bean : ultimateTarget(target);
    }
}
