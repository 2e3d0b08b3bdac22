package dev.stampede.aop.expression;

import java.lang.reflect.Method;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What an expression knows as {@code #root}. Its getters are read by reflection. */
final class Root {

    static final List<String> PROPERTIES = List.of("args", "method", "methodName", "target", "targetClass");

    private final Signature signature;
    private final Object target;
    private final @Nullable Object[] args;

    Root(Signature signature, Object target, @Nullable Object[] args) {
        this.signature = signature;
        this.target = target;
        this.args = args;
    }

    public @Nullable Object[] getArgs() {
        return signature.arguments(args);
    }

    public Method getMethod() {
        return signature.method;
    }

    public String getMethodName() {
        return signature.method.getName();
    }

    public Object getTarget() {
        return target;
    }

    public Class<?> getTargetClass() {
        return signature.targetClass;
    }
}
