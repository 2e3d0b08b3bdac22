package dev.stampede.spring.expression;

import java.lang.reflect.Method;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What an expression knows as {@code #root}. Its getters are read by reflection. */
final class Root {

    static final List<String> PROPERTIES =
            List.of("args", "authentication", "principal", "method", "methodName", "target", "targetClass");

    private final Parameters parameters;
    private final Object target;
    private final @Nullable Object[] args;

    Root(Parameters parameters, Object target, @Nullable Object[] args) {
        this.parameters = parameters;
        this.target = target;
        this.args = args;
    }

    public @Nullable Object[] getArgs() {
        return parameters.arguments(args);
    }

    public Method getMethod() {
        return parameters.method;
    }

    public String getMethodName() {
        return parameters.method.getName();
    }

    public Object getTarget() {
        return CurrentUser.unbind(target);
    }

    public @Nullable Object getAuthentication() {
        return parameters.user.authentication(target);
    }

    public @Nullable Object getPrincipal() {
        return parameters.user.principal(target);
    }

    public Class<?> getTargetClass() {
        return parameters.targetClass;
    }
}
