package dev.stampede.spring.expression;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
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
 * Tells apart the calls whose operands a key joins into the same text. A text has at most one <em>plain</em> split, in
 * which each operand ends at the first occurrence of the separator that follows it. The evaluators that this class
 * makes give null for that split, and the operands for any other.
 */
record Joins(Map<SpelNode, ResolvableType> types, StepFactory steps) {

    /**
     * An operand that is no literal.
     *
     * @param separator the first character of the literal after it; empty if there is none, and null at the end
     */
    private record Operand(
            Evaluator value, Class<?> declared, @Nullable String separator) {

        /** Where the declared type is open, {@code 5} reads as {@code "5"} does. */
        boolean isPlain(@Nullable Object operand) {
            return operand != null
                    && operand.getClass() == declared
                    && StepFactory.hasPlainText(operand)
                    && (separator == null || !operand.toString().contains(separator));
        }
    }

    /** Returns null if the expression joins nothing. */
    @Nullable
    Evaluator compile(SpelNode node) {
        if (node instanceof Projection || node instanceof Selection) {
            return null; // Their operands belong to each element, and cannot be evaluated on their own.
        } else if (node instanceof Ternary || node instanceof Elvis) {
            return choice(node);
        }
        List<SpelNode> operands = isJoin(node) ? operands(node) : Checker.children(node);
        List<@Nullable Evaluator> splits = new ArrayList<>();
        splits.add(isJoin(node) ? join(operands) : null);
        operands.forEach(operand -> splits.add(compile(operand)));
        return all(splits.stream().filter(Objects::nonNull).toArray(Evaluator[]::new));
    }

    /** Follows the branch that SpEL takes, since the other may not be fit to evaluate. */
    private @Nullable Evaluator choice(SpelNode node) {
        Evaluator first = compile(node.getChild(node.getChildCount() - 2));
        Evaluator second = compile(node.getChild(node.getChildCount() - 1));
        if (first == null && second == null) {
            return null;
        }
        Evaluator test = steps.step(node.getChild(0));
        return (target, args, result) -> {
            Object answer = test.evaluate(target, args, result);
            boolean yes = node instanceof Ternary ? Boolean.TRUE.equals(answer) : answer != null && !"".equals(answer);
            Evaluator taken = yes ? first : second;
            return taken == null ? null : taken.evaluate(target, args, result);
        };
    }

    private boolean isJoin(SpelNode node) {
        return isSum(node) && !Number.class.isAssignableFrom(declared(node));
    }

    static boolean isSum(SpelNode node) {
        return node instanceof OpPlus && node.getChildCount() == 2;
    }

    /** Returns the operands of {@code a + b + c}. */
    static List<SpelNode> operands(SpelNode sum) {
        SpelNode left = sum.getChild(0);
        List<SpelNode> operands = isSum(left) ? operands(left) : new ArrayList<>(List.of(left));
        operands.add(sum.getChild(1));
        return operands;
    }

    private Evaluator join(List<SpelNode> nodes) {
        Operand[] operands = IntStream.range(0, nodes.size())
                .filter(i -> !(nodes.get(i) instanceof Literal))
                .mapToObj(i -> new Operand(
                        steps.step(nodes.get(i)),
                        declared(nodes.get(i)),
                        separator(nodes.subList(i + 1, nodes.size()))))
                .toArray(Operand[]::new);
        Evaluator split =
                StepFactory.list(Arrays.stream(operands).map(Operand::value).toArray(Evaluator[]::new));
        return (target, args, result) -> {
            for (Operand operand : operands) {
                if (!operand.isPlain(operand.value.evaluate(target, args, result))) {
                    return split.evaluate(target, args, result);
                }
            }
            return null;
        };
    }

    private static @Nullable String separator(List<SpelNode> following) {
        if (following.stream().allMatch(Literal.class::isInstance)) {
            return null;
        }
        String text = following.get(0) instanceof Literal literal
                ? String.valueOf(literal.getLiteralValue().getValue())
                : "";
        return text.substring(0, Math.min(1, text.length()));
    }

    private Class<?> declared(SpelNode node) {
        return Checker.boxed(types.getOrDefault(node, ResolvableType.NONE));
    }

    private static @Nullable Evaluator all(Evaluator[] joins) {
        if (joins.length <= 1) {
            return joins.length == 0 ? null : joins[0];
        }
        return (target, args, result) -> {
            @Nullable Object[] splits = new Object[joins.length];
            boolean plain = true;
            for (int i = 0; i < joins.length; i++) {
                splits[i] = joins[i].evaluate(target, args, result);
                plain &= splits[i] == null;
            }
            return plain ? null : splits;
        };
    }
}
