package dev.stampede.spring.proxy;

import dev.stampede.Each;
import dev.stampede.spring.expression.KeyType;
import dev.stampede.spring.expression.ResultKey;
import dev.stampede.spring.intercept.ReturnShape;
import dev.stampede.spring.operation.Batch;
import dev.stampede.spring.operation.DeclaredTypes;
import dev.stampede.spring.settings.SetupException;
import dev.stampede.value.copy.Snapshot;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedMethod;
import org.springframework.util.ClassUtils;

/** What an annotated method's declaration says about its calls, checked: its shape, its batch and its values. */
final class Signature {

    private static final Set<Class<?>> COLLECTIONS = Set.of(List.class, Set.class, Collection.class, Iterable.class);

    final ReturnShape shape;

    /** The type of what it returns, without a future or a publisher. */
    final ResolvableType outcome;

    /** The position of the {@code @Each} parameter, or -1. */
    final int each;

    private final Method method;
    private final Class<?> targetClass;
    private final String resultKey;

    Signature(Method method, Class<?> targetClass) {
        requireProxyable(method, targetClass);
        this.method = method;
        this.targetClass = targetClass;
        ResolvableType returned = ResolvableType.forMethodReturnType(method, targetClass);
        shape = ReturnShape.of(method, returned.toClass());
        outcome = shape.outcomeType(returned);
        List<MethodParameter> marked = Arrays.stream(new AnnotatedMethod(method).getMethodParameters())
                .filter(parameter -> parameter.hasParameterAnnotation(Each.class))
                .toList();
        if (marked.size() > 1) {
            throw new SetupException("It has " + marked.size() + " @Each parameters.", "Keep @Each on one.");
        }
        each = marked.isEmpty() ? -1 : marked.get(0).getParameterIndex();
        Each annotation = marked.isEmpty() ? null : marked.get(0).getParameterAnnotation(Each.class);
        resultKey = annotation == null ? "" : annotation.resultKey();
        if (each >= 0 && !container().isArray() && !COLLECTIONS.contains(container())) {
            throw new SetupException(
                    "Its @Each parameter is a " + container().getSimpleName() + ".",
                    "Declare it as a List, a Set, a Collection, an Iterable or an array.");
        }
    }

    /** Returns the type of what is stored for one key. */
    ResolvableType value(boolean copied) {
        ResolvableType value = each < 0 ? outcome : resultKey.isEmpty() ? mapValue() : listElement();
        String name = value.toClass().getName();
        if (Set.of("void", "java.lang.Void", "kotlin.Unit").contains(name)) {
            throw new SetupException(
                    "It returns " + name + ", so there is no value to share.", "Return a value, or remove @Coalesced.");
        }
        ResolvableType concrete = DeclaredTypes.concrete(value);
        String objection = Snapshot.objection(concrete.getType());
        if (objection != null && copied) {
            throw new SetupException(
                    "It returns " + value + ", which cannot be shared: " + objection + ".",
                    "Return the data itself, such as a List or a byte[].");
        }
        return concrete;
    }

    @Nullable
    Batch batch() {
        if (each < 0) {
            return null;
        }
        return new Batch(
                each, container(), resultKey.isEmpty() ? null : ResultKey.reader(listElement(), resultKey, id()));
    }

    private ResolvableType mapValue() {
        if (!returns(Map.class, LinkedHashMap.class)) {
            throw new SetupException(
                    "It has an @Each parameter, and returns " + outcome + ".",
                    "Return a Map by id; or return a List, and name the id's property: @Each(resultKey = \"id\").");
        }
        Class<?> key = outcome.asMap().getGeneric(0).toClass();
        if (id().resolve() != null && !ClassUtils.isAssignable(key, id().toClass())) {
            throw new SetupException(
                    "It takes ids of " + id().toClass().getName() + ", and returns a Map by " + key.getName() + ".",
                    "Return a Map whose keys are the ids that it was given.");
        }
        return outcome.asMap().getGeneric(1);
    }

    /** Returns the type of the {@code @Each} parameter's elements. */
    private ResolvableType id() {
        return KeyType.element(ResolvableType.forMethodParameter(method, each, targetClass));
    }

    /** Returns the class of the {@code @Each} parameter. */
    private Class<?> container() {
        return ResolvableType.forMethodParameter(method, each, targetClass).toClass();
    }

    private ResolvableType listElement() {
        if (!returns(Collection.class, ArrayList.class)) {
            throw new SetupException(
                    "It has @Each(resultKey = \"" + resultKey + "\"), and returns " + outcome + ".",
                    "Return a List; or return a Map by id, and remove resultKey.");
        }
        return outcome.asCollection().getGeneric(0);
    }

    private boolean returns(Class<?> kind, Class<?> assembled) {
        return kind.isAssignableFrom(outcome.toClass()) && outcome.toClass().isAssignableFrom(assembled);
    }

    private static void requireProxyable(Method method, Class<?> targetClass) {
        int forbidden = method.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC | Modifier.FINAL);
        if (forbidden != 0) {
            throw new SetupException(
                    "It is " + Modifier.toString(forbidden) + ", so no proxy can intercept it.",
                    "Make it a public method that is neither static nor final (in Kotlin: open, and without"
                            + " @JvmOverloads), or use a handle from the Stampede bean.");
        }
        if (Modifier.isFinal(targetClass.getModifiers()) && targetClass.getInterfaces().length == 0) {
            throw new SetupException(
                    "Its class is final, so no proxy can extend it.",
                    "Remove final (in Kotlin: add open), or use a handle from the Stampede bean.");
        }
    }
}
