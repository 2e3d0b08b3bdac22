package dev.stampede.spring.expression;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.Literal;
import org.springframework.expression.spel.ast.Projection;
import org.springframework.expression.spel.ast.Selection;

/**
 * Tells apart the calls whose operands a key joins into the same text, by giving the operands of all its joins. It gives
 * null where the texts already show them: each operand is of its declared type, and ends at the first occurrence of the
 * separator that follows it.
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared, and each hit goes through it.
record Joins(Operand[] operands) implements Evaluator {

    /**
     * An operand that is no literal.
     *
     * @param separator the first character of the literal after it; empty if there is none, and null at the end
     */
    private record Operand(
            Evaluator step, Class<?> declared, @Nullable String separator) {

        @Nullable
        Object value(Object target, @Nullable Object[] args) {
            try {
                return step.evaluate(target, args, null);
            } catch (RuntimeException e) {
                return null; // The key itself has not failed, so this is in a branch that it does not take.
            }
        }

        /** Where the declared type is open, {@code 5} reads as {@code "5"} does. */
        boolean isPlain(@Nullable Object value) {
            return value != null
                    && value.getClass() == declared
                    && StepFactory.hasPlainText(value)
                    && (separator == null || !value.toString().contains(separator));
        }
    }

    /** Returns null if a key joins nothing but literals. */
    static @Nullable Joins in(SpelNode key, Checker checker, StepFactory steps) {
        List<Operand> operands = new ArrayList<>();
        collect(key, checker, steps, operands);
        return operands.isEmpty() ? null : new Joins(operands.toArray(Operand[]::new));
    }

    private static void collect(SpelNode node, Checker checker, StepFactory steps, List<Operand> found) {
        if (node instanceof Projection || node instanceof Selection) {
            return; // Their operands belong to each element, and cannot be evaluated on their own.
        }
        boolean joins = StepFactory.isSum(node);
        List<SpelNode> children = joins ? StepFactory.operands(node) : Checker.children(node);
        for (int i = 0; i < children.size(); i++) {
            SpelNode child = children.get(i);
            if (joins && !(child instanceof Literal)) {
                String separator = separator(children.subList(i + 1, children.size()));
                found.add(new Operand(steps.step(child), Checker.boxed(checker.typeOf(child)), separator));
            }
            collect(child, checker, steps, found);
        }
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

    @Override
    public @Nullable Object evaluate(Object target, @Nullable Object[] args, @Nullable Object result) {
        for (Operand operand : operands) {
            if (!operand.isPlain(operand.value(target, args))) {
                return Arrays.stream(operands)
                        .map(each -> each.value(target, args))
                        .toList();
            }
        }
        return null;
    }
}
