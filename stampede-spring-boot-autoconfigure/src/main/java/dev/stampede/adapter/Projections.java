package dev.stampede.adapter;

import dev.stampede.ValueAdapter;
import dev.stampede.value.plan.Refusal;
import dev.stampede.value.plan.Types;
import java.beans.PropertyDescriptor;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.data.projection.ProjectionFactory;
import org.springframework.data.projection.SpelAwareProxyProjectionFactory;
import org.springframework.data.projection.TargetAware;

/** Adapts Spring Data's interface projections. A copy is a new projection of a copy of the row or entity behind it. */
final class Projections {

    record ProjectionSurrogate(Class<?> type, Object target) {}

    /** What is the same for all projections with one interface. */
    private record Projection(
            ProjectionFactory factory,
            List<String> properties,
            boolean isWritable,
            boolean isOpen,
            boolean usesBeans) {}

    private static final ClassValue<Projection> BY_INTERFACE = new ClassValue<>() {
        @Override
        protected Projection computeValue(Class<?> type) {
            SpelAwareProxyProjectionFactory factory = new SpelAwareProxyProjectionFactory();
            factory.setBeanClassLoader(type.getClassLoader());
            List<PropertyDescriptor> properties = List.of(BeanUtils.getPropertyDescriptors(type));
            return new Projection(
                    factory,
                    properties.stream().map(PropertyDescriptor::getName).toList(),
                    properties.stream().anyMatch(property -> property.getWriteMethod() != null),
                    Arrays.stream(type.getMethods()).anyMatch(method -> method.isAnnotationPresent(Value.class)),
                    usesBeans(type, new HashSet<>()));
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
        Projection projection = BY_INTERFACE.get(type);
        if (projection.usesBeans) {
            throw new Refusal("is a projection whose @Value calls a bean. Use a default method, or return a DTO");
        }
        Object target = ((TargetAware) proxy).getTarget();
        // A query's row answers to more names than it lists, and only the expression knows which it will ask for.
        if (projection.isOpen && target instanceof Map && !Types.isJdk(target.getClass())) {
            throw new Refusal("is a projection with @Value over a query's row. Use a default method, or return a DTO");
        }
        return new ProjectionSurrogate(type, target instanceof Map<?, ?> row ? plainRow(row, projection) : target);
    }

    private static Object fromSurrogate(ProjectionSurrogate surrogate) {
        return BY_INTERFACE.get(surrogate.type).factory.createProjection(surrogate.type, surrogate.target);
    }

    /** A query's row also answers to names in another case, so it is asked for each property by that name. */
    private static Map<?, ?> plainRow(Map<?, ?> row, Projection projection) {
        Map<Object, @Nullable Object> plain = new LinkedHashMap<>(row);
        for (String property : projection.properties) {
            plain.computeIfAbsent(property, row::get);
        }
        return projection.isWritable ? plain : Collections.unmodifiableMap(plain);
    }

    /** Returns whether an expression in this projection, or in one that it returns, may refer to a bean. */
    private static boolean usesBeans(Type type, Set<Type> seen) {
        if (type instanceof ParameterizedType generic) {
            return Arrays.stream(generic.getActualTypeArguments()).anyMatch(argument -> usesBeans(argument, seen));
        } else if (!(type instanceof Class<?> named) || !named.isInterface() || Types.isJdk(named) || !seen.add(type)) {
            return false;
        }
        return Arrays.stream(((Class<?>) type).getMethods()).anyMatch(method -> {
            Value expression = method.getAnnotation(Value.class);
            return (expression != null
                            && expression.value().replaceAll("'[^']*'", "").contains("@"))
                    || usesBeans(method.getGenericReturnType(), seen);
        });
    }
}
