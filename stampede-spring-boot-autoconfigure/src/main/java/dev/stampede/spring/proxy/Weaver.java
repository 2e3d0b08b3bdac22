package dev.stampede.spring.proxy;

import dev.stampede.spring.cache.SpringCaching;
import dev.stampede.spring.intercept.MethodAdvice;
import dev.stampede.spring.intercept.MethodAdvisor;
import dev.stampede.spring.operation.Annotated;
import dev.stampede.spring.transaction.Transactions;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopInfrastructureBean;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.SmartInstantiationAwareBeanPostProcessor;
import org.springframework.beans.factory.support.MergedBeanDefinitionPostProcessor;
import org.springframework.beans.factory.support.RootBeanDefinition;

/**
 * Swaps the {@link Marker} in a finished proxy for the advice of each annotated method. An order value could not place
 * that advice, since unordered aspects would tie with it. This has to run after every post-processor that adds an
 * advisor, and Spring runs a {@link MergedBeanDefinitionPostProcessor} after all ordinary ones.
 */
public final class Weaver
        implements SmartInstantiationAwareBeanPostProcessor,
                MergedBeanDefinitionPostProcessor,
                SmartInitializingSingleton {

    private final Supplier<AdviceRegistry> registry;

    /**
     * The weaving of beans that have only Spring's cache annotations. Those do nothing until all singletons exist, and
     * the registry may depend on such a bean. The monitor guards this, and it is null from then on.
     */
    private @Nullable List<Runnable> postponed = new ArrayList<>();

    /** Creates the post-processor, which fetches the registry only when it meets an annotation. */
    public Weaver(Supplier<AdviceRegistry> registry) {
        this.registry = registry;
    }

    @Override
    public void postProcessMergedBeanDefinition(RootBeanDefinition definition, Class<?> beanType, String beanName) {}

    @Override
    public Object postProcessBeforeInitialization(Object bean, String beanName) {
        // Checked now, so that a mistake is reported in our words rather than by the proxy that it breaks.
        if (!(bean instanceof AopInfrastructureBean)
                && !Annotated.in(bean.getClass()).isEmpty()) {
            registry.get().resolve(beanName, bean.getClass());
        }
        return bean;
    }

    @Override
    public Object getEarlyBeanReference(Object bean, String beanName) {
        return postProcessAfterInitialization(bean, beanName);
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String beanName) {
        ProxyChain chain = ProxyChain.of(bean);
        boolean onlySprings = !chain.springCaching().isEmpty()
                && Annotated.in(chain.targetClass()).isEmpty();
        Runnable weaving = () -> weave(bean, beanName, registry);
        if (!onlySprings || !postpone(weaving)) {
            weaving.run();
        }
        return bean;
    }

    @Override
    public void afterSingletonsInstantiated() {
        List<Runnable> due;
        synchronized (this) {
            due = Objects.requireNonNullElse(postponed, List.of());
            postponed = null;
        }
        due.forEach(Runnable::run);
    }

    private synchronized boolean postpone(Runnable weaving) {
        return postponed != null && postponed.add(weaving);
    }

    /** Gives a bean its advice exactly once, however many proxies it has and however often this is called. */
    static void weave(Object bean, String beanName, Supplier<AdviceRegistry> registry) {
        Transactions.watch(
                ultimateTarget(bean), () -> registry.get().names.services.transactions());
        ProxyChain chain = ProxyChain.of(bean);
        if (chain.proxies().isEmpty() || chain.proxies().stream().anyMatch(Advised::isFrozen)) {
            return;
        }
        if (!chain.has(MethodAdvisor.class)) {
            addAdvice(chain, beanName, registry);
        }
        for (ProxyChain.Link link : chain.links()) {
            if (link.advisor() instanceof Marker) {
                link.proxy().removeAdvisor(link.advisor());
            }
        }
    }

    private static void addAdvice(ProxyChain chain, String beanName, Supplier<AdviceRegistry> registry) {
        Class<?> targetClass = chain.targetClass();
        Map<Annotated, MethodAdvice> advice = new LinkedHashMap<>();
        if (!Annotated.in(targetClass).isEmpty()) {
            advice.putAll(registry.get().resolve(beanName, targetClass));
        }
        List<ProxyChain.Link> springs = chain.springCaching();
        if (!springs.isEmpty()) {
            SpringCaching caching = registry.get().springCaching;
            Set<Annotated> seen = new HashSet<>();
            for (ProxyChain.Link link : springs) {
                caching.advise(link.advisor(), targetClass).forEach((method, translation) -> {
                    if (seen.add(method)) {
                        advice.merge(sameAs(method, advice.keySet()), translation.advice(), MethodAdvice::and);
                        new Placement(chain, method).repeatAt(link, translation.afterwards());
                    }
                });
            }
            springs.forEach(link -> caching.narrow(link.proxy(), link.advisor(), targetClass));
        }
        advice.forEach((method, ofMethod) -> new Placement(chain, method).place(ofMethod));
    }

    /** A method may have annotations of both kinds. */
    private static Annotated sameAs(Annotated method, Set<Annotated> known) {
        return known.stream()
                .filter(other -> other.signature().equals(method.signature()))
                .findFirst()
                .orElse(method);
    }

    private static Object ultimateTarget(Object bean) {
        Object target = AopProxyUtils.getSingletonTarget(bean);
        return target == null ? bean : ultimateTarget(target);
    }
}
