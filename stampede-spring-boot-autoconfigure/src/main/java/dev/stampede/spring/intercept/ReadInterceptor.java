package dev.stampede.spring.intercept;

import java.util.Objects;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;

/**
 * The advice of one coalesced method in one proxy. A hit ends here.
 *
 * @param innermost whether it was placed with no other advice below it
 */
public record ReadInterceptor(CachedMethod reader, Advised proxy, boolean innermost) implements MethodInterceptor {

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        Object target = Objects.requireNonNull(invocation.getThis());
        @Nullable Object[] args = invocation.getArguments();
        Object found = reader.find(target, args);
        if (!(found instanceof MethodCaller request)) {
            return found;
        }
        // If even a miss does not keep the invocation, the JIT need not allocate it for a hit.
        boolean direct = innermost && reader.hitsAtOnce() && isLast();
        MethodBody method = direct ? MethodBody.of(target, invocation.getMethod()) : MethodBody.of(invocation);
        return reader.proceed(request, args, method);
    }

    /** Anybody may add an advisor to a proxy, at any time. */
    private boolean isLast() {
        Advisor[] chain = proxy.getAdvisors();
        return chain[chain.length - 1] instanceof MethodAdvisor;
    }
}
