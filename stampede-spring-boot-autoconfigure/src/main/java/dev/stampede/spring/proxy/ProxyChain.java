package dev.stampede.spring.proxy;

import dev.stampede.spring.coalesce.Coalescing;
import dev.stampede.spring.intercept.MethodAdvisor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;

/**
 * The proxies that a call passes on its way to a bean's own code. A bean has several when a second auto-proxy creator
 * or its {@code @Bean} method wraps it too. A proxy that implements methods itself, as a Spring Data repository does,
 * counts as the bean's own code.
 *
 * @param proxies the outermost first
 * @param targetClass the class behind the innermost proxy, whose annotations count
 */
record ProxyChain(List<Advised> proxies, Class<?> targetClass) {

    /** An advisor, and the proxy that holds it. */
    record Link(Advised proxy, Advisor advisor) {}

    /** Returns the chain of a bean. It is empty if the bean has no proxy that could hold Stampede's advice. */
    static ProxyChain of(Object bean) {
        List<Advised> all = new ArrayList<>();
        ProxyChain chain = new ProxyChain(List.of(), bean.getClass());
        for (Object next = bean; next instanceof Advised proxy; next = AopProxyUtils.getSingletonTarget(proxy)) {
            all.add(proxy);
            if (Arrays.stream(proxy.getAdvisors()).anyMatch(each -> isStampedes(each) || Coalescing.isSprings(each))
                    || delegatesEverything(proxy)) {
                chain = new ProxyChain(List.copyOf(all), Objects.requireNonNull(proxy.getTargetClass()));
            }
        }
        return chain;
    }

    /** Returns the advisors of all proxies, in the order in which a call passes them. */
    List<Link> links() {
        return proxies.stream()
                .flatMap(proxy -> Arrays.stream(proxy.getAdvisors()).map(advisor -> new Link(proxy, advisor)))
                .toList();
    }

    /** Returns the advisors with which Spring applies cache annotations. */
    List<Link> springCaching() {
        return links().stream()
                .filter(link -> Coalescing.isSprings(link.advisor))
                .toList();
    }

    boolean has(Class<? extends Advisor> type) {
        return links().stream().anyMatch(link -> type.isInstance(link.advisor));
    }

    Advised innermost() {
        return proxies.get(proxies.size() - 1);
    }

    static boolean isStampedes(Advisor advisor) {
        return advisor instanceof Marker || advisor instanceof MethodAdvisor;
    }

    private static boolean delegatesEverything(Advised proxy) {
        Object target = AopProxyUtils.getSingletonTarget(proxy);
        return target != null && Arrays.stream(proxy.getProxiedInterfaces()).allMatch(type -> type.isInstance(target));
    }
}
