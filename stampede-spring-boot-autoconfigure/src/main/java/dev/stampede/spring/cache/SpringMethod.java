package dev.stampede.spring.cache;

import dev.stampede.spring.intercept.ReturnShape;
import dev.stampede.spring.intercept.ValueShape;
import dev.stampede.spring.operation.Annotated;
import dev.stampede.spring.settings.SetupException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CacheOperationSource;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** A method with the operations that Spring has parsed from its cache annotations. */
record SpringMethod(Annotated annotated, Class<?> targetClass, List<CacheOperation> operations) {

    /** Returns those of a class that a proxy could intercept. Spring passes over the others in silence. */
    static List<SpringMethod> in(Class<?> type, CacheOperationSource source) {
        Class<?> own = ClassUtils.getUserClass(type);
        if (!source.isCandidateClass(own)) {
            return List.of();
        }
        Map<String, SpringMethod> bySignature = new LinkedHashMap<>();
        for (SpringMethod method : Annotated.select(own, found -> of(found, own, source))) {
            bySignature.putIfAbsent(method.annotated.signature(), method);
        }
        return List.copyOf(bySignature.values());
    }

    private static @Nullable SpringMethod of(Method found, Class<?> type, CacheOperationSource source) {
        if ((found.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC)) != 0
                || !source.hasCacheOperations(found, type)) {
            return null;
        }
        Collection<CacheOperation> operations = Objects.requireNonNull(source.getCacheOperations(found, type));
        return new SpringMethod(Annotated.bare(found, type), type, List.copyOf(operations));
    }

    <T extends CacheOperation> List<T> operations(Class<T> kind) {
        return operations.stream().filter(kind::isInstance).map(kind::cast).toList();
    }

    /** Returns the type of what it gives, without a future or a publisher around it. */
    ResolvableType outcomeType() {
        return Objects.requireNonNullElse(shape(), ValueShape.INSTANCE).outcomeType(returnType());
    }

    private ResolvableType returnType() {
        return ResolvableType.forMethodReturnType(annotated.method(), targetClass);
    }

    /** Returns null if Stampede cannot tell when the method ends. */
    @Nullable
    ReturnShape shape() {
        Class<?> type = returnType().toClass();
        try {
            ReturnShape shape = ReturnShape.of(annotated.method(), type);
            return shape == ValueShape.INSTANCE && type == Optional.class ? ValueShape.OPTIONAL : shape;
        } catch (SetupException unsupported) {
            return null;
        }
    }

    String place() {
        return "The cache annotation on " + annotated.label();
    }
}
