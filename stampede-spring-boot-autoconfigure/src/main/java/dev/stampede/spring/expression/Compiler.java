package dev.stampede.spring.expression;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.convert.ConversionService;
import org.springframework.core.convert.support.DefaultConversionService;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.BeanReference;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.InlineList;
import org.springframework.expression.spel.ast.Literal;
import org.springframework.expression.spel.ast.MethodReference;
import org.springframework.expression.spel.ast.OpPlus;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.SpelNodeImpl;
import org.springframework.expression.spel.ast.TypeReference;
import org.springframework.expression.spel.ast.VariableReference;

/**
 * Turns the common kinds of expression into steps that need no SpEL context. A step covers only the plain case: for
 * anything else, errors included, it gives {@link #UNSURE} and SpEL evaluates the call, so the results are SpEL's.
 */
record Compiler(Attribute attribute, Parameters parameters, Vocabulary names, BeanFactory beans) {

    private static final Object UNSURE = Accessor.MISSING;

    /** SpEL refuses to concatenate more. */
    private static final int MAX_TEXT = 100_000;

    Step compile(SpelNode node, Step interpreter) {
        Step fast = step(node);
        if (fast == null) {
            return interpreter;
        }
        if (node instanceof VariableReference) {
            return fast;
        }
        return (target, args, result) -> {
            Object value = fast.get(target, args, result);
            return value == UNSURE ? interpreter.get(target, args, result) : value;
        };
    }

    private @Nullable Step step(SpelNode node) {
        Step root = (target, args, result) -> new Root(parameters, target, args);
        if (node instanceof Literal literal) {
            Object value = literal.getLiteralValue().getValue();
            return (target, args, result) -> value;
        }
        if (node instanceof VariableReference) {
            return names.variables.getOrDefault(Checker.variableName(node), root);
        }
        if (node instanceof BeanReference bean) {
            return (target, args, result) -> beans.getBean(bean.getName());
        }
        if (node instanceof CompoundExpression) {
            boolean isStatic = node.getChild(0) instanceof TypeReference;
            Step path = isStatic ? staticMember(node.getChild(0), node.getChild(1)) : step(node.getChild(0));
            for (int i = isStatic ? 2 : 1; path != null && i < node.getChildCount(); i++) {
                path = member(path, node.getChild(i));
            }
            return path;
        }
        if (node instanceof InlineList) {
            Step[] elements = steps(Checker.children(node));
            return elements == null ? null : list(elements);
        }
        if (node instanceof OpPlus && node.getChildCount() == 2) {
            List<SpelNode> operands = new ArrayList<>();
            SpelNode left = node;
            for (; left instanceof OpPlus && left.getChildCount() == 2; left = left.getChild(0)) {
                operands.add(0, left.getChild(1));
            }
            operands.add(0, left);
            Step[] steps = steps(operands);
            return steps == null ? null : concatenation(steps);
        }
        return member(root, node);
    }

    private Step @Nullable [] steps(List<SpelNode> nodes) {
        Step[] steps = nodes.stream().map(this::step).toArray(Step[]::new);
        return Arrays.asList(steps).contains(null) ? null : steps;
    }

    private @Nullable Step member(Step owner, SpelNode node) {
        Accessor accessor = accessor(node);
        return accessor == null ? null : read(owner, accessor, ((SpelNodeImpl) node).isNullSafe());
    }

    private @Nullable Step staticMember(SpelNode type, SpelNode node) {
        Accessor accessor = accessor(node);
        boolean isArray = type.toStringAST().contains("[");
        return accessor == null || isArray
                ? null
                : accessor.ofStatic(names.type(type.getChild(0).toStringAST()));
    }

    private @Nullable Accessor accessor(SpelNode node) {
        if (node instanceof PropertyOrFieldReference property) {
            return new Accessor(attribute, property.getName(), false);
        }
        return node instanceof MethodReference method && method.getChildCount() == 0
                ? new Accessor(attribute, method.getName(), true)
                : null;
    }

    private static Step read(Step owner, Accessor accessor, boolean nullSafe) {
        return (target, args, result) -> {
            Object receiver = owner.get(target, args, result);
            if (receiver == null) {
                return nullSafe ? null : UNSURE;
            }
            // SpEL looks for static members on a Class, and since Spring 7 "?." looks inside an Optional.
            boolean special = receiver instanceof Class || (nullSafe && receiver instanceof Optional);
            return special || receiver == UNSURE ? UNSURE : accessor.read(receiver);
        };
    }

    private static Step list(Step[] elements) {
        return (target, args, result) -> {
            @Nullable Object[] values = new Object[elements.length];
            for (int i = 0; i < values.length; i++) {
                values[i] = elements[i].get(target, args, result);
                if (values[i] == UNSURE) {
                    return UNSURE;
                }
            }
            return Arrays.asList(values);
        };
    }

    private static Step concatenation(Step[] operands) {
        return (target, args, result) -> {
            StringBuilder text = new StringBuilder(48);
            boolean textual = false;
            for (int i = 0; i < operands.length; i++) {
                Object value = operands[i].get(target, args, result);
                textual |= value instanceof String;
                // Unless one of the first two operands is a string, the first "+" is an addition.
                if (value == UNSURE || (i == 1 && !textual)) {
                    return UNSURE;
                }
                if (!append(text, value) || text.length() > MAX_TEXT) {
                    return UNSURE;
                }
            }
            return text.toString();
        };
    }

    private static boolean append(StringBuilder text, @Nullable Object value) {
        if (value instanceof Long || value instanceof Integer) {
            text.append(((Number) value).longValue());
        } else if (value instanceof String || value instanceof UUID || value instanceof Boolean || value == null) {
            text.append(value);
        } else if (value instanceof Enum || KeyChecker.hasExactText(value.getClass())) {
            text.append(text(value));
        } else {
            return false;
        }
        return true;
    }

    /** Returns the text that SpEL joins. For an enum that is its name or, if no converter applies, its own text. */
    static String text(Object value) {
        if (value instanceof Enum<?> constant && constant.name().equals(constant.toString())) {
            return constant.name();
        }
        ConversionService conversions = DefaultConversionService.getSharedInstance();
        return String.valueOf(
                conversions.canConvert(value.getClass(), String.class)
                        ? conversions.convert(value, String.class)
                        : value);
    }
}
