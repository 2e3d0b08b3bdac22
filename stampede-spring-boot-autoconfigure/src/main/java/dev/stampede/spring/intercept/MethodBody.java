package dev.stampede.spring.intercept;

import java.lang.reflect.Method;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;
import org.springframework.aop.support.AopUtils;

/** The code below Stampede: the rest of a proxy's chain, or a handle's loader. */
@FunctionalInterface
public interface MethodBody {

    /** Runs it. With the call's own array of arguments it can run once; with any other, at any time on any thread. */
    @Nullable
    Object proceed(@Nullable Object[] args) throws Throwable;

    static MethodBody of(Object target, Method method) {
        return args -> AopUtils.invokeJoinpointUsingReflection(target, method, args);
    }

    static MethodBody of(MethodInvocation invocation) {
        // AspectJ advice further down looks the invocation up in a thread-local, so a clone has to be put there.
        return args -> args == invocation.getArguments()
                ? invocation.proceed()
                : ExposeInvocationInterceptor.INSTANCE.invoke(
                        ((ProxyMethodInvocation) invocation).invocableClone(args));
    }
}
