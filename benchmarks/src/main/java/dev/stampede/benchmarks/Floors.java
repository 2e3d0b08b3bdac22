package dev.stampede.benchmarks;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Expiry;
import dev.stampede.Coalesced;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.LongStream;
import org.aopalliance.intercept.MethodInterceptor;
import org.aspectj.lang.ProceedingJoinPoint;
import org.aspectj.lang.annotation.Around;
import org.aspectj.lang.annotation.Aspect;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.aspectj.annotation.AspectJProxyFactory;
import org.springframework.aop.framework.ProxyFactory;

/** Proxies of a {@link Shop} that do the least that a hit could. None of them runs the method. */
final class Floors {

    private static final Product[] PRODUCTS =
            LongStream.range(0, Workload.KEYS).mapToObj(Product::of).toArray(Product[]::new);

    private record Entry(Product value, long deadline) {}

    @Aspect
    public static class Unbound {
        @Around("@annotation(dev.stampede.Coalesced)")
        public Object around(ProceedingJoinPoint call) {
            return product(call.getArgs()[0]);
        }
    }

    @Aspect
    public static class Bound {
        @Around("@annotation(coalesced)")
        public Object around(ProceedingJoinPoint call, Coalesced coalesced) {
            return product(call.getArgs()[0]);
        }
    }

    private Floors() {}

    static Shop empty() {
        return intercepted(call -> product(call.getArguments()[0]));
    }

    static Shop caffeine() {
        return cached(Caffeine.newBuilder().maximumSize(10_000).build());
    }

    static Shop variableExpiry() {
        return cached(Caffeine.newBuilder()
                .maximumSize(10_000)
                .expireAfter(Expiry.<Object, Entry>creating((key, entry) -> App.TTL))
                .build());
    }

    static Shop aspect() {
        return advised(new Unbound());
    }

    static Shop boundAspect() {
        return advised(new Bound());
    }

    private static Shop cached(Cache<Object, Entry> cache) {
        for (Product product : PRODUCTS) {
            cache.put(product.id(), new Entry(product, System.nanoTime() + App.TTL.toNanos()));
        }
        LongAdder hits = new LongAdder();
        return intercepted(call -> {
            Entry entry = cache.getIfPresent(Objects.requireNonNull(call.getArguments()[0]));
            if (entry == null || entry.deadline - System.nanoTime() < 0) {
                return call.proceed();
            }
            hits.increment();
            return entry.value;
        });
    }

    private static Shop intercepted(MethodInterceptor interceptor) {
        ProxyFactory factory = new ProxyFactory(new Shop());
        factory.addAdvice(interceptor);
        return (Shop) factory.getProxy();
    }

    private static Shop advised(Object aspect) {
        AspectJProxyFactory factory = new AspectJProxyFactory(new Shop());
        factory.addAspect(aspect);
        return factory.getProxy();
    }

    private static Product product(@Nullable Object id) {
        return PRODUCTS[((Long) Objects.requireNonNull(id)).intValue()];
    }
}
