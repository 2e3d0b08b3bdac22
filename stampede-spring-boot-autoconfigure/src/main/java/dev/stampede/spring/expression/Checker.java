package dev.stampede.spring.expression;

import static org.springframework.core.ResolvableType.NONE;
import static org.springframework.core.ResolvableType.forClass;

import dev.stampede.spring.settings.SetupException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.springframework.core.ResolvableType;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.Assign;
import org.springframework.expression.spel.ast.BeanReference;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.ConstructorReference;
import org.springframework.expression.spel.ast.Elvis;
import org.springframework.expression.spel.ast.FunctionReference;
import org.springframework.expression.spel.ast.Indexer;
import org.springframework.expression.spel.ast.InlineList;
import org.springframework.expression.spel.ast.InlineMap;
import org.springframework.expression.spel.ast.IntLiteral;
import org.springframework.expression.spel.ast.Literal;
import org.springframework.expression.spel.ast.MethodReference;
import org.springframework.expression.spel.ast.OpDec;
import org.springframework.expression.spel.ast.OpInc;
import org.springframework.expression.spel.ast.OpPlus;
import org.springframework.expression.spel.ast.Operator;
import org.springframework.expression.spel.ast.OperatorNot;
import org.springframework.expression.spel.ast.Projection;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.Selection;
import org.springframework.expression.spel.ast.Ternary;
import org.springframework.expression.spel.ast.TypeReference;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/**
 * Walks one expression at start-up, works out the declared type of each node ({@code NONE} where only a call can
 * tell), and throws {@link SetupException} for what no call could evaluate.
 */
final class Checker {

    private static final ResolvableType ROOT = forClass(Root.class);

    private final Attribute attribute;
    private final Parameters parameters;
    private final SymbolResolver names;

    /** The type of each operand, and of the whole expression. */
    final Map<SpelNode, ResolvableType> types = new HashMap<>();

    /** Whether the expression reaches a bean, the target, a static member or a constructor. */
    private boolean usesContext;

    private boolean usesUser;

    /** The uses of {@code #root.args} that may reach any argument. */
    private int usesOfAllArguments;

    Checker(Attribute attribute, Parameters parameters, SymbolResolver names) {
        this.attribute = attribute;
        this.parameters = parameters;
        this.names = names;
    }

    ResolvableType check(SpelNode expression) {
        return type(expression, ROOT);
    }

    /** Returns what the checked expression reads beside the arguments. */
    Inputs inputs(SpelNode expression) {
        return new Inputs(names.usesResult(), usesContext, usesUser ? parameters.user.readBy(expression) : null);
    }

    /** Whether the checked expression may read an argument. */
    boolean reads(int argument) {
        return usesOfAllArguments > 0
                || names.variables.keySet().stream().anyMatch(name -> parameters.indexOf(name) == argument);
    }

    /** {@code scope} is what a bare name refers to: the root, or the element in a selection or projection. */
    private ResolvableType type(SpelNode node, ResolvableType scope) {
        ResolvableType type = node instanceof CompoundExpression ? path(node, scope) : link(node, scope, scope);
        types.put(node, type);
        return type;
    }

    private ResolvableType path(SpelNode node, ResolvableType scope) {
        ResolvableType type = scope;
        for (SpelNode link : children(node)) {
            type = link instanceof CompoundExpression ? type(link, scope) : link(link, type, scope);
        }
        usesContext |= node.getChild(0) instanceof TypeReference && !isConstant(node);
        return type;
    }

    /** {@code T(Math).PI} is a constant. A getter, a field that can change, and a member of a constant are not. */
    private boolean isConstant(SpelNode path) {
        return path.getChildCount() == 2
                && path.getChild(1) instanceof PropertyOrFieldReference member
                && DeclaredProperties.property(
                                names.type(path.getChild(0).getChild(0).toStringAST()), member.getName())
                        instanceof Field field
                && Modifier.isFinal(field.getModifiers())
                && (field.isEnumConstant() || field.getType().isPrimitive() || field.getType() == String.class);
    }

    private ResolvableType link(SpelNode node, ResolvableType owner, ResolvableType scope) {
        if (node instanceof Literal literal) {
            Object value = literal.getLiteralValue().getValue();
            return value == null ? NONE : forClass(value.getClass());
        } else if (node instanceof VariableReference) {
            String name = variableName(node);
            return name.equals("root") ? ROOT : name.equals("this") ? owner : names.variable(name);
        } else if (node instanceof BeanReference bean) {
            usesContext = true;
            return names.bean(bean.getName());
        } else if (node instanceof TypeReference) {
            names.type(node.getChild(0).toStringAST());
            return forClass(Class.class);
        } else if (node instanceof PropertyOrFieldReference property) {
            return property(property, owner);
        } else if (node instanceof Indexer) {
            return index(node.getChild(0), owner, scope);
        } else if (node instanceof Selection || node instanceof Projection) {
            type(node.getChild(0), element(owner));
            return NONE;
        } else if (node instanceof Assign || node instanceof OpInc || node instanceof OpDec) {
            throw attribute.invalid("changes a value", "Remove the assignment; to compare, write ==.");
        } else if (node instanceof FunctionReference) {
            throw attribute.invalid(
                    "calls a function, and none is defined", "Call @bean.method() or T(Type).method().");
        } else if (node instanceof InlineMap) {
            for (int i = 0; i < node.getChildCount(); i++) {
                if (i % 2 == 1 || !(node.getChild(i) instanceof PropertyOrFieldReference)) {
                    type(node.getChild(i), scope);
                }
            }
            return forClass(Map.class);
        }
        List<ResolvableType> operands =
                children(node).stream().map(child -> type(child, scope)).toList();
        usesContext |= node instanceof ConstructorReference;
        return node instanceof MethodReference method ? call(method, owner) : operation(node, operands);
    }

    private ResolvableType property(PropertyOrFieldReference node, ResolvableType owner) {
        String name = node.getName();
        Class<?> type = boxed(owner);
        if (type == Root.class) {
            return rootProperty(name);
        }
        if (type == Class.class || (type == Optional.class && node.isNullSafe())) {
            return NONE;
        }
        if (type.isArray() && name.equals("length")) {
            return forClass(int.class);
        }
        ResolvableType found =
                DeclaredProperties.propertyType(owner.toClass().isPrimitive() ? forClass(type) : owner, name);
        if (found == null && Map.class.isAssignableFrom(type) && type.getName().startsWith("java.")) {
            throw attribute.invalid("reads '" + name + "' as a property of a Map", "Write ['" + name + "'].");
        }
        if (found == null && DeclaredProperties.isClosed(type)) {
            throw DeclaredProperties.missing(attribute, type, name);
        }
        return found == null ? NONE : found;
    }

    private ResolvableType rootProperty(String name) {
        if (!Root.PROPERTIES.contains(name)) {
            throw names.bare(name);
        }
        return switch (name) {
            case "target" -> {
                usesContext = true;
                yield forClass(parameters.targetClass);
            }
            case "args" -> {
                usesOfAllArguments++;
                yield parameters.argumentsType;
            }
            case "authentication", "principal" -> user(name);
            default -> Objects.requireNonNull(DeclaredProperties.propertyType(ROOT, name));
        };
    }

    private ResolvableType user(String name) {
        if (!CurrentUser.AVAILABLE) {
            throw attribute.invalid(
                    "uses '" + name + "', but the application does not have Spring Security",
                    "Add spring-boot-starter-security. " + names.quoteIt());
        }
        usesUser = true;
        return name.equals("authentication") ? forClass(CurrentUser.authenticationType()) : NONE;
    }

    private ResolvableType call(MethodReference node, ResolvableType owner) {
        Class<?> type = boxed(owner);
        if (type == Class.class || (type == Optional.class && node.isNullSafe())) {
            return NONE;
        }
        if (type == Root.class && node.getName().matches("get(Target|Authentication|Principal)")) {
            return rootProperty(StringUtils.uncapitalize(node.getName().substring(3)));
        }
        List<Method> named = Arrays.stream(type.getMethods())
                .filter(method -> method.getName().equals(node.getName()))
                .toList();
        if (named.isEmpty() && DeclaredProperties.isClosed(type)) {
            throw attribute.invalid(
                    "calls " + node.getName() + "(), which " + type.getSimpleName() + " does not have",
                    type == Root.class
                            ? "For a method of this bean, write target." + node.getName() + "()."
                            : "Call one of its public methods.");
        }
        return common(named.stream()
                .filter(method -> !method.isBridge())
                .filter(method -> method.isVarArgs() || method.getParameterCount() == node.getChildCount())
                .map(method -> DeclaredProperties.returnType(owner, method))
                .toList());
    }

    private ResolvableType index(SpelNode index, ResolvableType owner, ResolvableType scope) {
        // In #map[name], the bare name is the key itself.
        if (!(index instanceof PropertyOrFieldReference)
                || owner.isArray()
                || owner.asCollection().resolve() != null) {
            type(index, scope.toClass() == Root.class ? ROOT : NONE);
        }
        if (parameters.isArguments(owner) && index instanceof IntLiteral) {
            usesOfAllArguments--;
            return names.variable("p" + index.toStringAST());
        }
        return Map.class.isAssignableFrom(owner.toClass()) ? owner.asMap().getGeneric(1) : element(owner);
    }

    private static ResolvableType operation(SpelNode node, List<ResolvableType> operands) {
        if (node instanceof InlineList) {
            return forClass(List.class);
        }
        if (node instanceof Ternary || node instanceof Elvis) {
            return common(operands.subList(operands.size() - 2, operands.size()));
        }
        if (node instanceof Operator operator && "+-*/%^".contains(operator.getOperatorName())) {
            if (node instanceof OpPlus && operands.stream().anyMatch(type -> type.toClass() == String.class)) {
                return forClass(String.class);
            }
            if (operands.stream().allMatch(type -> boxed(type) == Long.class || boxed(type) == Integer.class)) {
                return forClass(Long.class);
            }
            boolean numeric = operands.stream().allMatch(type -> Number.class.isAssignableFrom(boxed(type)));
            return numeric ? forClass(Number.class) : NONE;
        }
        return node instanceof Operator || node instanceof OperatorNot ? forClass(Boolean.class) : NONE;
    }

    private static ResolvableType common(List<ResolvableType> types) {
        return types.stream().map(Checker::boxed).distinct().count() == 1 ? types.get(0) : NONE;
    }

    private ResolvableType element(ResolvableType owner) {
        if (parameters.isArguments(owner)) {
            return NONE;
        }
        return KeyType.element(owner);
    }

    static Class<?> boxed(ResolvableType type) {
        return ClassUtils.resolvePrimitiveIfNecessary(type.toClass());
    }

    static String variableName(SpelNode variable) {
        return variable.toStringAST().substring(1);
    }

    static List<SpelNode> children(SpelNode node) {
        return IntStream.range(0, node.getChildCount()).mapToObj(node::getChild).toList();
    }
}
