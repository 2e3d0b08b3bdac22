package dev.stampede.spring.operation;

import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.BridgeMethodResolver;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotationPredicates;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.util.ClassUtils;
import org.springframework.util.ConcurrentReferenceHashMap;

/**
 * A method with Stampede's annotations: its own, composed ones, or those of the nearest method that it overrides.
 *
 * @param signature its name and parameter types, which tell it from its overloads
 * @param label its name in messages
 */
public record Annotated(
        Method method,
        String signature,
        String label,
        @Nullable Coalesced coalesced,
        List<CoalescedEvict> evictions) {

    private static final Map<Class<?>, List<Annotated>> BY_CLASS = new ConcurrentReferenceHashMap<>();

    /** Searching these would only slow start-up. Spring's sample applications are applications, though. */
    private static final Pattern FRAMEWORK = Pattern.compile("java\\.|org\\.springframework\\.(?!samples\\.)");

    public static List<Annotated> in(Class<?> type) {
        Class<?> own = ClassUtils.getUserClass(type);
        if (isFramework(own)) {
            return List.of();
        }
        List<Annotated> found = BY_CLASS.get(own);
        if (found == null) {
            found = select(own, method -> of(method, own));
            BY_CLASS.put(own, found);
        }
        return found;
    }

    public static boolean isFramework(Class<?> type) {
        return FRAMEWORK.matcher(type.getName()).lookingAt();
    }

    /** An annotation hashes by reflection, and seldom tells two methods apart. */
    @Override
    public int hashCode() {
        return method.hashCode();
    }

    /** Returns where a mistake in it is reported: at {@code @Coalesced}, if it has that. */
    public String place() {
        return (coalesced != null ? "@Coalesced on " : "@CoalescedEvict on ") + label;
    }

    /** Returns whether a call of a proxy's method arrives here. */
    public boolean receives(Method called, Class<?> targetClass) {
        return called.getName().equals(method.getName())
                && (hasParametersOf(BridgeMethodResolver.findBridgedMethod(called))
                        || hasParametersOf(AopUtils.getMostSpecificMethod(called, targetClass)));
    }

    private boolean hasParametersOf(Method other) {
        return Arrays.equals(other.getParameterTypes(), method.getParameterTypes());
    }

    /** Returns what a lookup finds on the methods of a class. */
    public static <T> List<T> select(Class<?> type, MethodIntrospector.MetadataLookup<T> lookup) {
        try {
            return List.copyOf(MethodIntrospector.selectMethods(type, lookup).values());
        } catch (IllegalStateException e) {
            if (e.getCause() instanceof LinkageError) {
                return List.of(); // Its methods mention an optional library that is absent, so it cannot be proxied.
            }
            throw e;
        }
    }

    /** Returns a class's method without Stampede's annotations, for advice that comes from Spring's. */
    public static Annotated bare(Method found, Class<?> type) {
        return with(mostSpecific(found, type), null, List.of());
    }

    private static Method mostSpecific(Method found, Class<?> type) {
        return BridgeMethodResolver.getMostSpecificMethod(
                found, type.isInterface() || Proxy.isProxyClass(type) ? null : type);
    }

    private static @Nullable Annotated of(Method found, Class<?> type) {
        Method method = mostSpecific(found, type);
        MergedAnnotations annotations = MergedAnnotations.from(method, SearchStrategy.TYPE_HIERARCHY);
        if (!annotations.isPresent(Coalesced.class) && !annotations.isPresent(CoalescedEvict.class)) {
            // A class can implement an interface's method with one that it inherits from elsewhere.
            annotations =
                    method.equals(found) ? annotations : MergedAnnotations.from(found, SearchStrategy.TYPE_HIERARCHY);
        }
        Coalesced coalesced = annotations
                .get(Coalesced.class)
                .synthesize(MergedAnnotation::isPresent)
                .orElse(null);
        List<CoalescedEvict> evictions = annotations.stream(CoalescedEvict.class)
                .filter(MergedAnnotationPredicates.firstRunOf(MergedAnnotation::getAggregateIndex))
                .map(MergedAnnotation::synthesize)
                .toList();
        return coalesced == null && evictions.isEmpty() ? null : with(method, coalesced, evictions);
    }

    private static Annotated with(Method method, @Nullable Coalesced coalesced, List<CoalescedEvict> evictions) {
        String label = ClassUtils.getShortName(method.getDeclaringClass()) + "."
                + describe(method, Class::getSimpleName, ", ");
        return new Annotated(method, describe(method, Class::getTypeName, ","), label, coalesced, evictions);
    }

    private static String describe(Method method, Function<Class<?>, String> naming, String separator) {
        StringJoiner text = new StringJoiner(separator, method.getName() + "(", ")");
        for (Class<?> type : method.getParameterTypes()) {
            text.add(naming.apply(type));
        }
        return text.toString();
    }
}
