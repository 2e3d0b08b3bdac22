package dev.stampede.spring.expression;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NativeDetector;
import org.springframework.expression.Expression;
import org.springframework.expression.spel.SpelCompilerMode;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.SpelParserConfiguration;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.InlineList;
import org.springframework.expression.spel.ast.Literal;
import org.springframework.expression.spel.ast.OpPlus;
import org.springframework.expression.spel.ast.SpelNodeImpl;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.support.StandardEvaluationContext;

/**
 * Makes the evaluators of one checked expression and its operands. SpEL evaluates all but variables, literals, lists and
 * the joining of strings and whole numbers, which its compiler does not take.
 */
record StepFactory(
        Attribute attribute,
        Parameters parameters,
        Map<String, Evaluator> variables,
        StandardEvaluationContext shared) {

    /** SpEL refuses to join more. */
    private static final int MAX_TEXT = 100_000;

    Evaluator step(SpelNode node) {
        Evaluator variable = variable(node);
        if (variable != null) {
            return variable;
        } else if (node instanceof Literal literal) {
            Object value = literal.getLiteralValue().getValue();
            return (target, args, result) -> value;
        } else if (node instanceof InlineList) {
            return list(steps(Checker.children(node)));
        }
        Evaluator start = node instanceof CompoundExpression ? variable(node.getChild(0)) : null;
        if (start != null && Checker.children(node).stream().allMatch(link -> link.getChildCount() == 0)) {
            return path(start, node);
        }
        return isSum(node) ? text(steps(operands(node)), interpreted(node)) : interpreted(node);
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

    private @Nullable Evaluator variable(SpelNode node) {
        return node instanceof VariableReference ? variables.get(Checker.variableName(node)) : null;
    }

    /** The links of a path such as {@code #user.id} read only the variable, so all calls can share one context. */
    private Evaluator path(Evaluator variable, SpelNode node) {
        SpelNodeImpl[] links = Checker.children(node).stream().skip(1).toArray(SpelNodeImpl[]::new);
        SpelNodeImpl rest = links.length == 1
                ? links[0]
                : new CompoundExpression(links[0].getStartPosition(), node.getEndPosition(), links);
        Expression path = new SpelExpression(attribute.source(), rest, configuration(true, parameters.classLoader()));
        return (target, args, result) -> attribute.evaluate(path, shared, variable.evaluate(target, args, result));
    }

    /** SpEL compiles only paths. A compiled operator keeps the types that it first saw, and cuts a long to an int. */
    private Evaluator interpreted(SpelNode node) {
        Expression expression = new SpelExpression(attribute.source(), (SpelNodeImpl) node, configuration(false, null));
        return (target, args, result) -> {
            StandardEvaluationContext call = new StandardEvaluationContext() {
                @Override
                public @Nullable Object lookupVariable(String name) {
                    Evaluator variable = variables.get(name);
                    return variable == null ? null : variable.evaluate(target, args, result);
                }
            };
            // The resolvers hold SpEL's caches. Spring's applyDelegatesTo would copy their lists for each call.
            call.setPropertyAccessors(shared.getPropertyAccessors());
            call.setMethodResolvers(shared.getMethodResolvers());
            call.setConstructorResolvers(shared.getConstructorResolvers());
            call.setBeanResolver(Objects.requireNonNull(shared.getBeanResolver()));
            call.setTypeLocator(shared.getTypeLocator());
            return attribute.evaluate(expression, call, new Root(parameters, target, args));
        };
    }

    /** If it compiles, SpEL does so once an expression is often used, and interprets it when the compiled code fails. */
    @SuppressWarnings("deprecation") // Spring 6 has no other way to make one.
    static SpelParserConfiguration configuration(boolean compiles, @Nullable ClassLoader loader) {
        return new SpelParserConfiguration(
                compiles && !NativeDetector.inNativeImage() ? SpelCompilerMode.MIXED : SpelCompilerMode.OFF, loader);
    }

    private Evaluator[] steps(List<SpelNode> nodes) {
        return nodes.stream().map(this::step).toArray(Evaluator[]::new);
    }

    private static Evaluator list(Evaluator[] elements) {
        return (target, args, result) -> {
            @Nullable Object[] values = new Object[elements.length];
            for (int i = 0; i < values.length; i++) {
                values[i] = elements[i].evaluate(target, args, result);
            }
            return Arrays.asList(values);
        };
    }

    /** Joins operands whose text needs no converter, and leaves any other sum to SpEL. */
    private static Evaluator text(Evaluator[] operands, Evaluator spel) {
        return (target, args, result) -> {
            StringBuilder text = new StringBuilder(48);
            boolean hasString = false;
            for (int i = 0; i < operands.length; i++) {
                Object value = operands[i].evaluate(target, args, result);
                hasString |= value instanceof String;
                // Unless one of the first two operands is a string, the first "+" is an addition.
                if (!hasPlainText(value) || (i == 1 && !hasString)) {
                    return spel.evaluate(target, args, result);
                }
                text.append(value);
            }
            return text.length() > MAX_TEXT ? spel.evaluate(target, args, result) : text.toString();
        };
    }

    static boolean hasPlainText(@Nullable Object value) {
        return value instanceof String || value instanceof Long || value instanceof Integer || value instanceof UUID;
    }
}
