package dev.stampede.spring.expression;

import dev.stampede.StampedeException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;
import org.springframework.util.CollectionUtils;

/** Computes the tags of a call. Thread-safe. */
public final class TagsExpression implements Evaluator {

    /** The types whose text is the same on every instance and in every release. */
    private static final List<Class<?>> TEXTUAL = List.of(
            CharSequence.class, Number.class, UUID.class, Enum.class, Boolean.class, Character.class, LocalDate.class);

    static final String FIX =
            "Give text, a number, a UUID or an enum, or a collection of them, as in \"'product:' + #id\".";

    private final List<Evaluator> ofArguments = new ArrayList<>();
    private final List<Evaluator> ofResult = new ArrayList<>();
    private final Inputs inputs;

    /** Combines sources, each of which gives null, one tag, or a collection or an array of them. */
    public TagsExpression(List<Evaluator> sources) {
        Inputs all = Inputs.NONE;
        for (Evaluator source : sources) {
            (source.inputs().result() ? ofResult : ofArguments).add(source);
            all = all.and(source);
        }
        inputs = all;
    }

    /** Returns whether a value of a declared type may be a tag or hold tags. */
    static boolean mayFit(ResolvableType type) {
        ResolvableType element = type;
        for (int depth = 0; depth < KeyType.MAX_NESTING && holdsMany(element.toClass()); depth++) {
            element = KeyType.element(element);
        }
        Class<?> declared = ClassUtils.resolvePrimitiveIfNecessary(ValueClasses.unboxed(element.toClass()));
        return TEXTUAL.stream().anyMatch(each -> each.isAssignableFrom(declared) || declared.isAssignableFrom(each));
    }

    /** Returns the text of each tag. */
    @Override
    public List<Object> evaluate(Object target, @Nullable Object[] args, @Nullable Object result) {
        List<Object> tags = ofArguments(target, args);
        tags.addAll(evaluate(ofResult, target, args, result));
        return tags;
    }

    /** Returns the tags that are known before the method runs. */
    public List<Object> ofArguments(Object target, @Nullable Object[] args) {
        return evaluate(ofArguments, target, args, null);
    }

    /** Returns the other tags of a result. An empty one lacks each tag that reads a property of it. */
    public List<Object> ofResult(Object target, @Nullable Object[] args, @Nullable Object result) {
        List<Object> tags = new ArrayList<>();
        for (Evaluator source : ofResult) {
            try {
                collect(source.evaluate(target, args, result), tags, 0);
            } catch (RuntimeException e) {
                if (result != null) {
                    throw e;
                }
            }
        }
        return tags;
    }

    @Override
    public Inputs inputs() {
        return inputs;
    }

    private static List<Object> evaluate(
            List<Evaluator> sources, Object target, @Nullable Object[] args, @Nullable Object result) {
        List<Object> tags = new ArrayList<>();
        sources.forEach(source -> collect(source.evaluate(target, args, result), tags, 0));
        return tags;
    }

    private static void collect(@Nullable Object value, List<Object> tags, int depth) {
        if (value == null) {
            return;
        }
        if (holdsMany(value.getClass()) && depth < KeyType.MAX_NESTING) {
            Iterable<?> many = value instanceof Iterable<?> each ? each : CollectionUtils.arrayToList(value);
            many.forEach(element -> collect(element, tags, depth + 1));
            return;
        }
        Object plain = Objects.requireNonNullElse(ValueClasses.unboxParts(value), value);
        if (TEXTUAL.stream().noneMatch(type -> type.isInstance(plain))) {
            throw new StampedeException("A tag is a " + value.getClass().getName() + ", which is not text. " + FIX);
        }
        tags.add(plain instanceof Enum<?> constant ? constant.name() : plain.toString());
    }

    private static boolean holdsMany(Class<?> type) {
        return type.isArray() || Iterable.class.isAssignableFrom(type);
    }
}
