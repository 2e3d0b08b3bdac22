package dev.stampede.aop;

import dev.stampede.aop.Resolver.Resolved;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopInfrastructureBean;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.config.SmartInstantiationAwareBeanPostProcessor;

/**
 * Swaps the {@link Marker} in a finished proxy for the advice of each annotated method. An order value could not place
 * that advice, since unordered aspects would tie with it. Being unordered itself, this runs after the post-processors
 * that add advisors.
 */
public final class Weaver implements SmartInstantiationAwareBeanPostProcessor {

    private final Supplier<Catalog> catalog;

    /** Creates the post-processor, which fetches the catalog only when it meets an annotation. */
    public Weaver(Supplier<Catalog> catalog) {
        this.catalog = catalog;
    }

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

    static void weave(@Nullable Object bean, String beanName, Supplier<Catalog> catalog) {
        Object next = bean;
        for (; next instanceof Advised proxy; next = AopProxyUtils.getSingletonTarget(proxy)) {
            for (Advisor advisor : proxy.getAdvisors()) {
                if (advisor instanceof Marker) {
                    Class<?> type = Objects.requireNonNull(proxy.getTargetClass());
                    List<Annotated> methods = Annotated.in(type);
                    List<Resolved> advice = catalog.get().resolve(beanName, type);
                    List<Advisor> others = List.of(proxy.getAdvisors());
                    for (int i = 0; i < methods.size(); i++) {
                        new Placement(proxy, others, type, methods.get(i)).place(advice.get(i));
                    }
                    proxy.removeAdvisor(advisor);
                }
            }
        }
        Transactions.watch(next);
    }
}
