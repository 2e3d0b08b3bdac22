package dev.stampede.spring.expression;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ParameterNameDiscoverer;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.util.ClassUtils;

/** The arguments of a method as its expressions see them: their names and declared types. */
final class Parameters {

    private static final ParameterNameDiscoverer DISCOVERER = new DefaultParameterNameDiscoverer();

    final Method method;
    final Class<?> targetClass;
    final ResolvableType resultType;
    final CurrentUser user;

    /** The index of the {@code @Each} parameter, or -1. */
    final int each;

    /** One for each argument: without a Kotlin continuation, and the element type for an {@code @Each} parameter. */
    final List<ResolvableType> types = new ArrayList<>();

    /** The type of {@code #root.args}: an instance of its own, so that it is recognised by identity. */
    final ResolvableType argumentsType = ResolvableType.forClass(Object[].class);

    private final Map<String, Integer> names = new LinkedHashMap<>();

    Parameters(Method method, Class<?> targetClass, int each, ResolvableType resultType, CurrentUser user) {
        this.user = user;
        this.method = method;
        this.targetClass = targetClass;
        this.resultType = resultType;
        this.each = each;
        int count = method.getParameterCount() - (KotlinDetector.isSuspendingFunction(method) ? 1 : 0);
        for (int i = 0; i < count; i++) {
            ResolvableType type = ResolvableType.forMethodParameter(method, i, targetClass);
            types.add(i == each ? KeyType.element(type) : type);
        }
        addNames(method);
    }

    /** The index of the argument that a variable stands for, or -1. For start-up only: not thread-safe. */
    int indexOf(String variable) {
        if (!names.containsKey(variable)) {
            if (variable.matches("[ap](0|[1-9]\\d{0,2})")) {
                int index = Integer.parseInt(variable.substring(1));
                return index < types.size() ? index : -1;
            }
            // The annotation may be on an overridden method, which has other names.
            for (MergedAnnotation<?> annotation : MergedAnnotations.from(method, SearchStrategy.TYPE_HIERARCHY)) {
                if (annotation.getSource() instanceof Method overridden) {
                    addNames(overridden);
                }
            }
        }
        return names.getOrDefault(variable, -1);
    }

    /** Whether this is the type of {@code #root.args}, rather than of some other array. */
    @SuppressWarnings("ReferenceEquality")
    boolean isArguments(ResolvableType type) {
        return type == argumentsType;
    }

    /** A variable that stands for an argument. */
    String nameOf(int index) {
        return names.keySet().stream()
                .filter(name -> indexOf(name) == index)
                .findFirst()
                .orElse("p" + index);
    }

    /** Tells a user who has named an unknown variable which ones there are. */
    String advice() {
        if (names.isEmpty() && !types.isEmpty()) {
            return "Compile with -parameters (Kotlin: -java-parameters), or write #p0 for the first argument.";
        }
        return names.isEmpty()
                ? "Use a constant or a @bean."
                : "The variables are #" + String.join(", #", names.keySet()) + ".";
    }

    /** The call's arguments without a Kotlin continuation. */
    @Nullable
    Object[] arguments(@Nullable Object[] args) {
        return args.length == types.size() ? args : Arrays.copyOf(args, types.size());
    }

    /** Finds the classes in {@code T(...)}. */
    @Nullable
    ClassLoader classLoader() {
        return targetClass.getClassLoader();
    }

    Attribute attribute(String name, String source) {
        return new Attribute(ClassUtils.getQualifiedMethodName(method, targetClass), name, source);
    }

    private void addNames(Method source) {
        @Nullable String[] found = DISCOVERER.getParameterNames(source);
        for (int i = 0; found != null && i < Math.min(found.length, types.size()); i++) {
            if (found[i] != null) {
                names.putIfAbsent(found[i], i);
            }
        }
    }
}
