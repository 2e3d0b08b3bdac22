package dev.stampede.spring.expression;

import java.net.URI;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalAmount;
import java.util.Currency;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.springframework.core.ResolvableType;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.InlineList;
import org.springframework.expression.spel.ast.OpPlus;

/** The start-up checks that only a key needs: each part has content, and loses none of it on the way into a string. */
record KeyChecker(Attribute attribute, Parameters parameters, Function<SpelNode, ResolvableType> types) {

    private static final List<Class<?>> EXACT_TEXT = List.of(
            UUID.class,
            Number.class,
            CharSequence.class,
            Boolean.class,
            Character.class,
            Enum.class,
            TemporalAccessor.class,
            TemporalAmount.class,
            ZoneId.class,
            Locale.class,
            Currency.class,
            Charset.class,
            URI.class,
            Path.class,
            Class.class);

    /** Whether the text of this type's values tells them all apart. */
    private static boolean hasExactText(Class<?> type) {
        return EXACT_TEXT.stream().anyMatch(exact -> exact.isAssignableFrom(type));
    }

    KeyType check(SpelNode expression) {
        checkConcatenations(expression);
        return shape(expression);
    }

    KeyType checkArguments() {
        List<KeyType> parts = argumentShapes();
        return parts.size() == 1 ? parts.get(0) : KeyType.ofParts(parts);
    }

    private List<KeyType> argumentShapes() {
        return IntStream.range(0, parameters.types.size())
                .mapToObj(i -> part(() -> "#" + parameters.nameOf(i), parameters.types.get(i)))
                .toList();
    }

    private KeyType shape(SpelNode node) {
        if (node instanceof InlineList) {
            return KeyType.ofParts(
                    Checker.children(node).stream().map(this::shape).toList());
        }
        ResolvableType type = types.apply(node);
        if (type.toClass() == Root.class) {
            throw attribute.invalid("uses #root itself", "Use one of its properties: " + Root.PROPERTIES + ".");
        }
        return parameters.isArguments(type) ? KeyType.ofParts(argumentShapes()) : part(node::toStringAST, type);
    }

    private KeyType part(Supplier<String> label, ResolvableType type) {
        String objection = KeyType.objection(type);
        if (objection != null) {
            throw attribute.invalid(
                    "includes " + label.get() + ", which cannot be part of a key: " + objection,
                    "Set key to the values that identify the call, such as \"#id\" or \"{#id, #filter.name}\".");
        }
        return KeyType.ofType(type);
    }

    private void checkConcatenations(SpelNode node) {
        for (SpelNode operand : Checker.children(node)) {
            ResolvableType type = types.apply(operand);
            if (node instanceof OpPlus
                    && types.apply(node).toClass() == String.class
                    && !type.equals(ResolvableType.NONE)
                    && !hasExactText(Checker.boxed(type))) {
                throw attribute.invalid(
                        "joins " + operand.toStringAST() + " into a string, but different values of "
                                + type.toClass().getSimpleName() + " may have the same text",
                        "List the parts instead, as in \"{'prefix', " + operand.toStringAST()
                                + "}\", or join a property such as its id.");
            }
            checkConcatenations(operand);
        }
    }
}
