package dev.stampede.spring.expression;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.Elvis;
import org.springframework.expression.spel.ast.Literal;
import org.springframework.expression.spel.ast.OpPlus;
import org.springframework.expression.spel.ast.Projection;
import org.springframework.expression.spel.ast.Selection;
import org.springframework.expression.spel.ast.Ternary;

/**
 * Tells apart the calls whose parts a key joins into the same text. A text has at most one <em>plain</em> split: no
 * part is null, and each ends at the first occurrence of the separator that follows it. The steps that this class
 * compiles give null for that split, and the parts for any other.
 *
 * @param compiler compiles a part of the expression on its own
 */
record Joins(Map<SpelNode, ResolvableType> types, Function<SpelNode, Step> compiler) {

    /** The separator of a part that nothing follows. */
    private static final int END = -1;

    /** The separator of a part that another follows directly. */
    private static final int NONE = -2;

    /** An operand that is no literal, with its declared type and the first character of the literal after it. */
    private record Part(Step value, Class<?> declared, int separator) {

        boolean isPlain(@Nullable Object part) {
            if (part instanceof String text) {
                return endsAtSeparator(text);
            } else if (part == null || !hasOwnText(part)) {
                return false;
            }
            boolean number = part instanceof Long || part instanceof Integer;
            return separator == END
                    || part instanceof UUID
                    || (number && separator != NONE && separator != '-' && !Character.isDigit(separator))
                    || endsAtSeparator(Compiler.text(part));
        }

        /** Where the type is open, {@code 5} reads as {@code "5"} does. Two constants of an enum may read alike. */
        private boolean hasOwnText(Object part) {
            return part instanceof Enum<?> constant
                    ? constant.getDeclaringClass() == declared
                            && constant.name().equals(Compiler.text(part))
                    : part.getClass() == declared;
        }

        private boolean endsAtSeparator(String text) {
            return separator == END || (separator == NONE ? text.isEmpty() : text.indexOf(separator) < 0);
        }
    }

    /** Returns null if the expression joins nothing. */
    @Nullable
    Step compile(SpelNode node) {
        if (node instanceof Projection || node instanceof Selection) {
            return null; // Their operands belong to each element, and cannot be evaluated on their own.
        } else if (node instanceof Ternary || node instanceof Elvis) {
            return choice(node);
        }
        List<SpelNode> operands = isJoin(node) ? operands(node) : Checker.children(node);
        List<@Nullable Step> steps = new ArrayList<>();
        steps.add(isJoin(node) ? join(operands) : null);
        operands.forEach(operand -> steps.add(compile(operand)));
        return all(steps.stream().filter(Objects::nonNull).toArray(Step[]::new));
    }

    /** Follows the branch that SpEL takes, since the other may not be fit to evaluate. */
    private @Nullable Step choice(SpelNode node) {
        Step first = compile(node.getChild(node.getChildCount() - 2));
        Step second = compile(node.getChild(node.getChildCount() - 1));
        if (first == null && second == null) {
            return null;
        }
        Step test = compiler.apply(node.getChild(0));
        return (target, args, result) -> {
            Object answer = test.get(target, args, result);
            boolean yes = node instanceof Ternary ? Boolean.TRUE.equals(answer) : answer != null && !"".equals(answer);
            Step taken = yes ? first : second;
            return taken == null ? null : taken.get(target, args, result);
        };
    }

    private boolean isJoin(SpelNode node) {
        return node instanceof OpPlus && node.getChildCount() == 2 && !Number.class.isAssignableFrom(declared(node));
    }

    private List<SpelNode> operands(SpelNode node) {
        List<SpelNode> operands =
                isJoin(node.getChild(0)) ? operands(node.getChild(0)) : new ArrayList<>(List.of(node.getChild(0)));
        operands.add(node.getChild(1));
        return operands;
    }

    private Step join(List<SpelNode> operands) {
        List<Part> variables = new ArrayList<>();
        for (int i = 0; i < operands.size(); i++) {
            SpelNode operand = operands.get(i);
            if (!(operand instanceof Literal)) {
                int separator = separator(operands.subList(i + 1, operands.size()));
                variables.add(new Part(compiler.apply(operand), declared(operand), separator));
            }
        }
        Part[] parts = variables.toArray(Part[]::new);
        return (target, args, result) -> {
            for (Part part : parts) {
                if (!part.isPlain(part.value.get(target, args, result))) {
                    return Arrays.stream(parts)
                            .map(each -> each.value.get(target, args, result))
                            .toList();
                }
            }
            return null;
        };
    }

    private static int separator(List<SpelNode> following) {
        if (following.stream().allMatch(Literal.class::isInstance)) {
            return END;
        }
        String text = following.get(0) instanceof Literal literal
                ? String.valueOf(literal.getLiteralValue().getValue())
                : "";
        return text.isEmpty() ? NONE : text.charAt(0);
    }

    private Class<?> declared(SpelNode node) {
        return Checker.boxed(types.getOrDefault(node, ResolvableType.NONE));
    }

    private static @Nullable Step all(Step[] steps) {
        if (steps.length <= 1) {
            return steps.length == 0 ? null : steps[0];
        }
        return (target, args, result) -> {
            @Nullable Object[] splits = new Object[steps.length];
            boolean plain = true;
            for (int i = 0; i < steps.length; i++) {
                splits[i] = steps[i].get(target, args, result);
                plain &= splits[i] == null;
            }
            return plain ? null : splits;
        };
    }
}
