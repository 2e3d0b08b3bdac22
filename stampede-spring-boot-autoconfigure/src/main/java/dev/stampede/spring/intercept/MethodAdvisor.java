package dev.stampede.spring.intercept;

import dev.stampede.spring.operation.Annotated;
import java.lang.reflect.Method;
import org.aopalliance.aop.Advice;
import org.springframework.aop.support.StaticMethodMatcherPointcutAdvisor;

/** Puts a piece of Stampede's advice on one annotated method only. */
public final class MethodAdvisor extends StaticMethodMatcherPointcutAdvisor {

    private static final long serialVersionUID = 1L;

    private final transient Annotated annotated;
    private final Class<?> targetClass;

    public MethodAdvisor(Annotated annotated, Class<?> targetClass, Advice advice) {
        super(advice);
        this.annotated = annotated;
        this.targetClass = targetClass;
    }

    /** In an outer proxy, the class that Spring passes is only that of the next proxy. */
    @Override
    public boolean matches(Method method, Class<?> nextClass) {
        return annotated.receives(method, targetClass);
    }
}
