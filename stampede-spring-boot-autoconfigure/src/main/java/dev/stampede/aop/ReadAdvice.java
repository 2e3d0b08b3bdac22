package dev.stampede.aop;

import dev.stampede.value.Snapshot;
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
record ReadAdvice(Reader reader, Advised proxy, boolean innermost) implements MethodInterceptor {

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        Object target = Objects.requireNonNull(invocation.getThis());
        @Nullable Object[] args = invocation.getArguments();
        boolean single = reader.batch() == null;
        Object scope = reader.scope();
        Object key = single ? reader.key(scope, target, args) : null;
        Snapshot hit =
                key == null || reader.shape().timing() == ReturnShape.Timing.ON_SUBSCRIPTION ? null : reader.hit(key);
        if (hit != null) {
            return reader.shape().wrap(hit.get());
        }
        // If even a miss does not keep the invocation, the JIT need not allocate it for a hit.
        Joinpoint below = isLast() ? Joinpoint.of(target, invocation.getMethod()) : Joinpoint.of(invocation);
        return single ? reader.call(scope, key, target, args, below) : reader.callBatch(scope, target, args, below);
    }

    /** Anybody may add an advisor to a proxy, at any time. */
    private boolean isLast() {
        Advisor[] chain = proxy.getAdvisors();
        return innermost && chain[chain.length - 1] instanceof Placement.Placed;
    }
}
