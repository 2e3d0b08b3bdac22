package dev.stampede.adapter;

import dev.stampede.ValueAdapter;
import dev.stampede.value.plan.Refusal;
import dev.stampede.value.plan.Types;
import java.beans.PropertyDescriptor;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.data.projection.ProjectionFactory;
import org.springframework.data.projection.SpelAwareProxyProjectionFactory;
import org.springframework.data.projection.TargetAware;

/** Adapts Spring Data's interface projections. A copy is a new projection of a copy of what is behind it. */
final class Projections {

    record ProjectionSurrogate(Class<?> type, Object target) {}

    /** The factory of each interface. One with an expression has none, since that may need a bean or the query. */
    private static final ClassValue<ProjectionFactory> FACTORIES = new ClassValue<>() {
        @Override
        protected ProjectionFactory computeValue(Class<?> type) {
            if (hasExpression(type, new HashSet<>())) {
                throw new Refusal("is a projection with @Value. Use a default method, or return a DTO");
            }
            SpelAwareProxyProjectionFactory factory = new SpelAwareProxyProjectionFactory();
            factory.setBeanClassLoader(type.getClassLoader());
            return factory;
        }
    };

    private Projections() {}

    static ValueAdapter<?, ?> adapter() {
        return new SimpleAdapter<>(TargetAware.class, true, Projections::toSurrogate, Projections::fromSurrogate);
    }

    private static ProjectionSurrogate toSurrogate(Object proxy) {
        Class<?> type = Arrays.stream(AopProxyUtils.proxiedUserInterfaces(proxy))
                .filter(each -> each != TargetAware.class)
                .findFirst()
                .orElseThrow();
        var unused = FACTORIES.get(type); // This refuses a projection that has no factory.
        Object target = ((TargetAware) proxy).getTarget();
        boolean isRow = target instanceof Map && target.getClass().getName().startsWith("org.springframework.data.");
        return new ProjectionSurrogate(type, isRow ? plainRow((Map<?, ?>) target, type) : target);
    }

    private static Object fromSurrogate(ProjectionSurrogate surrogate) {
        return FACTORIES.get(surrogate.type).createProjection(surrogate.type, surrogate.target);
    }

    /** A query's row is read-only. It also answers to names in another case, so it is asked for each property. */
    private static Map<?, ?> plainRow(Map<?, ?> row, Class<?> type) {
        Map<Object, Object> plain = new HashMap<>(row);
        plain.values().removeIf(value -> value == null);
        for (PropertyDescriptor property : BeanUtils.getPropertyDescriptors(type)) {
            plain.computeIfAbsent(property.getName(), row::get);
        }
        return Map.copyOf(plain);
    }

    /** Returns whether this projection, or one that it returns, has a method with {@code @Value}. */
    private static boolean hasExpression(Type type, Set<Type> seen) {
        if (type instanceof ParameterizedType generic) {
            return Arrays.stream(generic.getActualTypeArguments()).anyMatch(argument -> hasExpression(argument, seen));
        } else if (!(type instanceof Class<?> named) || !named.isInterface() || Types.isJdk(named) || !seen.add(type)) {
            return false;
        }
        return Arrays.stream(((Class<?>) type).getMethods())
                .anyMatch(method ->
                        method.isAnnotationPresent(Value.class) || hasExpression(method.getGenericReturnType(), seen));
    }
}
