package dev.stampede.aop;

import dev.stampede.aop.settings.SetupException;
import java.lang.reflect.Method;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.support.StaticMethodMatcherPointcutAdvisor;

/** The advisor that gets each bean with an annotated method a proxy. The {@link Weaver} then replaces it. */
public final class Marker extends StaticMethodMatcherPointcutAdvisor {

    private static final long serialVersionUID = 1L;

    /** Creates the advisor. */
    public Marker() {
        super((MethodInterceptor) invocation -> {
            throw new SetupException(
                    invocation.getMethod() + " was called before Stampede could place its advice on the bean.",
                    "Do not call it from a BeanPostProcessor, and do not hide its proxy in another wrapper.");
        });
        setClassFilter(type -> !Annotated.in(type).isEmpty());
    }

    @Override
    public boolean matches(Method method, Class<?> targetClass) {
        return Annotated.in(targetClass).stream().anyMatch(annotated -> annotated.receives(method, targetClass));
    }
}
