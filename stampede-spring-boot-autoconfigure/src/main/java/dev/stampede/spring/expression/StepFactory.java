package dev.stampede.spring.expression;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NativeDetector;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.spel.SpelCompilerMode;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.SpelParserConfiguration;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.InlineList;
import org.springframework.expression.spel.ast.Literal;
import org.springframework.expression.spel.ast.SpelNodeImpl;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.standard.SpelExpression;

/**
 * Makes the steps of one checked expression. SpEL evaluates all but variables, literals, lists and the joining of
 * strings and whole numbers, which its compiler does not take.
 */
record StepFactory(Attribute attribute, Parameters parameters, Map<String, Step> variables, EvaluationContext shared) {

    /** SpEL refuses to join more. */
    private static final int MAX_TEXT = 100_000;

    Step step(SpelNode node) {
        Step variable = node instanceof VariableReference ? variables.get(Checker.variableName(node)) : null;
        if (variable != null) {
            return variable;
        } else if (node instanceof Literal literal) {
            Object value = literal.getLiteralValue().getValue();
            return (target, args, result) -> value;
        } else if (node instanceof InlineList) {
            return list(steps(Checker.children(node)));
        }
        Step spel = new SpelStep(attribute, parameters, variables, expression(node), shared);
        return Joins.isSum(node) ? text(steps(Joins.operands(node)), spel) : spel;
    }

    /** SpEL compiles only paths. A compiled operator keeps the types that it first saw, and cuts a long to an int. */
    private SpelExpression expression(SpelNode node) {
        boolean isPath = node instanceof CompoundExpression
                && Checker.children(node).stream().allMatch(link -> link.getChildCount() == 0);
        return new SpelExpression(
                attribute.source(), (SpelNodeImpl) node, configuration(isPath, parameters.classLoader()));
    }

    /** If it compiles, SpEL does so once an expression is often used, and interprets it when the compiled code fails. */
    @SuppressWarnings("deprecation") // Spring 6 has no other way to make one.
    static SpelParserConfiguration configuration(boolean compiles, @Nullable ClassLoader loader) {
        return new SpelParserConfiguration(
                compiles && !NativeDetector.inNativeImage() ? SpelCompilerMode.MIXED : SpelCompilerMode.OFF, loader);
    }

    private Step[] steps(List<SpelNode> nodes) {
        return nodes.stream().map(this::step).toArray(Step[]::new);
    }

    static Step list(Step[] elements) {
        return (target, args, result) -> {
            @Nullable Object[] values = new Object[elements.length];
            for (int i = 0; i < values.length; i++) {
                values[i] = elements[i].get(target, args, result);
            }
            return Arrays.asList(values);
        };
    }

    /** Joins operands whose text needs no converter, and leaves any other sum to SpEL. */
    private static Step text(Step[] operands, Step spel) {
        return (target, args, result) -> {
            StringBuilder text = new StringBuilder(48);
            boolean hasString = false;
            for (int i = 0; i < operands.length; i++) {
                Object value = operands[i].get(target, args, result);
                hasString |= value instanceof String;
                // Unless one of the first two operands is a string, the first "+" is an addition.
                if (!hasPlainText(value) || (i == 1 && !hasString)) {
                    return spel.get(target, args, result);
                }
                text.append(value);
            }
            return text.length() > MAX_TEXT ? spel.get(target, args, result) : text.toString();
        };
    }

    static boolean hasPlainText(@Nullable Object value) {
        return value instanceof String || value instanceof Long || value instanceof Integer || value instanceof UUID;
    }
}
