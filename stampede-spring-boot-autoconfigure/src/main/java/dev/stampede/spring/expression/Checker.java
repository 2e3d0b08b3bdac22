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
import java.util.Optional;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.ResolvableType;
import org.springframework.expression.EvaluationException;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.Assign;
import org.springframework.expression.spel.ast.BeanReference;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.ConstructorReference;
import org.springframework.expression.spel.ast.Indexer;
import org.springframework.expression.spel.ast.InlineMap;
import org.springframework.expression.spel.ast.IntLiteral;
import org.springframework.expression.spel.ast.Literal;
import org.springframework.expression.spel.ast.MethodReference;
import org.springframework.expression.spel.ast.OpDec;
import org.springframework.expression.spel.ast.OpInc;
import org.springframework.expression.spel.ast.OpPlus;
import org.springframework.expression.spel.ast.Projection;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.Selection;
import org.springframework.expression.spel.ast.TypeReference;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.support.StandardTypeLocator;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.StringUtils;

/**
 * Walks one expression at start-up, and throws {@link SetupException} for a variable, a bean, a class or a member that
 * does not exist. On the way it notes what the expression reads, and the declared type of each path. The type of
 * anything else is {@code NONE}, since only a call can tell it.
 */
final class Checker {

    private static final ResolvableType ROOT = forClass(Root.class);

    /** How to read each variable that the expression uses. Written only at start-up. */
    final Map<String, Evaluator> variables = new HashMap<>();

    private final Attribute attribute;
    private final Parameters parameters;
    private final BeanFactory beans;
    private final boolean mayUseResult;
    private final Map<SpelNode, ResolvableType> types = new HashMap<>();

    /** Whether the expression reaches a bean, the target, a static member or a constructor. */
    private boolean usesContext;

    private boolean usesUser;

    /** The uses of {@code #root.args} that may reach any argument. */
    private int usesOfAllArguments;

    Checker(Attribute attribute, Parameters parameters, BeanFactory beans, boolean mayUseResult) {
        this.attribute = attribute;
        this.parameters = parameters;
        this.beans = beans;
        this.mayUseResult = mayUseResult;
    }

    void check(SpelNode expression) {
        check(expression, ROOT);
    }

    /** Returns the declared type of the checked expression, or of one of its operands. */
    ResolvableType typeOf(SpelNode node) {
        return types.getOrDefault(node, NONE);
    }

    /** Returns what the checked expression reads beside the arguments. */
    Inputs inputs(SpelNode expression) {
        boolean usesResult = mayUseResult && variables.containsKey("result");
        return new Inputs(usesResult, usesContext, usesUser ? parameters.user.readBy(expression) : null);
    }

    /** Whether the checked expression may read an argument. */
    boolean reads(int argument) {
        return usesOfAllArguments > 0 || variables.containsValue(new Argument(argument));
    }

    /** {@code scope} is what a bare name refers to: the root, or the element in a selection or projection. */
    private ResolvableType check(SpelNode node, ResolvableType scope) {
        ResolvableType type = scope;
        if (node instanceof CompoundExpression) {
            for (SpelNode link : children(node)) {
                type = link instanceof CompoundExpression ? check(link, scope) : link(link, type, scope);
            }
            usesContext |= node.getChild(0) instanceof TypeReference && !isConstant(node);
        } else {
            type = link(node, scope, scope);
        }
        types.put(node, type);
        return type;
    }

    /** {@code T(Status).OPEN} is a constant. A getter, a field that can change, and a member of a constant are not. */
    private boolean isConstant(SpelNode path) {
        Field field = ReflectionUtils.findField(
                namedClass(path.getChild(0)), path.getChild(1).toStringAST());
        return path.getChildCount() == 2
                && field != null
                && ReflectionUtils.isPublicStaticFinal(field)
                && (field.isEnumConstant() || field.getType().isPrimitive() || field.getType() == String.class);
    }

    private ResolvableType link(SpelNode node, ResolvableType owner, ResolvableType scope) {
        if (node instanceof Literal literal) {
            Object value = literal.getLiteralValue().getValue();
            return value == null ? NONE : forClass(value.getClass());
        } else if (node instanceof VariableReference) {
            String name = variableName(node);
            return name.equals("root") ? ROOT : name.equals("this") ? owner : variable(name);
        } else if (node instanceof BeanReference bean) {
            return bean(bean.getName());
        } else if (node instanceof TypeReference) {
            namedClass(node);
            return NONE;
        } else if (node instanceof PropertyOrFieldReference property) {
            return property(property.getName(), owner);
        } else if (node instanceof Assign || node instanceof OpInc || node instanceof OpDec) {
            throw attribute.invalid("changes a value", "Remove the assignment; to compare, write ==.");
        } else if (parameters.isArguments(owner) && node instanceof Indexer && node.getChild(0) instanceof IntLiteral) {
            usesOfAllArguments--;
            return variable("p" + node.getChild(0).toStringAST());
        }
        usesContext |= node instanceof ConstructorReference;
        ResolvableType inner = scope;
        if (node instanceof Selection || node instanceof Projection) {
            inner = KeyType.element(owner);
        } else if (node instanceof Indexer && scope.toClass() != Root.class) {
            inner = NONE; // SpEL does not evaluate an index against the element.
        }
        boolean hasText = false;
        for (int i = 0; i < node.getChildCount(); i++) {
            // In #map[name] and {name: #id}, the bare name is the key itself.
            boolean isKey = node instanceof Indexer || (node instanceof InlineMap && i % 2 == 0);
            if (!isKey || !(node.getChild(i) instanceof PropertyOrFieldReference)) {
                hasText |= check(node.getChild(i), inner).toClass() == String.class;
            }
        }
        if (node instanceof MethodReference method) {
            return call(method, owner);
        }
        return node instanceof OpPlus && hasText ? forClass(String.class) : NONE;
    }

    private ResolvableType variable(String name) {
        int index = parameters.indexOf(name);
        if (name.equals("result") && mayUseResult && !ClassUtils.isVoidType(parameters.resultType.toClass())) {
            variables.put(name, (target, args, result) -> result);
            return parameters.resultType;
        } else if (name.equals("result") && (mayUseResult || index < 0)) {
            throw attribute.invalid(
                    "uses #result, but is evaluated before the method runs, or the method returns nothing",
                    parameters.advice());
        } else if (index < 0) {
            throw attribute.invalid("uses #" + name + ", which is not a parameter", parameters.advice());
        }
        variables.put(name, new Argument(index));
        return parameters.types.get(index);
    }

    private ResolvableType bean(String name) {
        if (!beans.containsBean(name)) {
            throw attribute.invalid(
                    "uses @" + name + ", but no bean has that name",
                    "Declare that bean, or use the name of one that exists.");
        }
        usesContext = true;
        Class<?> type = beans.getType(name, false);
        return type == null ? NONE : forClass(type);
    }

    private Class<?> namedClass(SpelNode reference) {
        String name = reference.getChild(0).toStringAST();
        try {
            Class<?> primitive = ClassUtils.resolvePrimitiveClassName(name);
            return primitive != null ? primitive : new StandardTypeLocator(parameters.classLoader()).findType(name);
        } catch (EvaluationException e) {
            throw attribute.invalid("uses T(" + name + "), which is not a class", "Write its fully qualified name.");
        }
    }

    private ResolvableType property(String name, ResolvableType owner) {
        Class<?> type = boxed(owner);
        if (type == Root.class) {
            return rootProperty(name);
        }
        ResolvableType found =
                DeclaredProperties.propertyType(owner.toClass().isPrimitive() ? forClass(type) : owner, name);
        if (found == null && (isClosed(type) || type == Map.class)) {
            throw DeclaredProperties.missing(attribute, type, name);
        }
        return found == null || type == Optional.class ? NONE : found;
    }

    private ResolvableType rootProperty(String name) {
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
            case "methodName" -> forClass(String.class);
            case "method" -> forClass(Method.class);
            case "targetClass" -> forClass(Class.class);
            default ->
                throw attribute.invalid(
                        "uses '" + name + "', which is neither a #variable nor one of " + Root.PROPERTIES,
                        Attribute.SYNTAX);
        };
    }

    private ResolvableType user(String name) {
        if (!CurrentUser.AVAILABLE) {
            throw attribute.invalid(
                    "uses '" + name + "', but the application does not have Spring Security",
                    "Add spring-boot-starter-security. For a constant, quote it.");
        }
        usesUser = true;
        return name.equals("authentication") ? forClass(CurrentUser.authenticationType()) : NONE;
    }

    private ResolvableType call(MethodReference node, ResolvableType owner) {
        Class<?> type = boxed(owner);
        String name = node.getName();
        if (type == Root.class && name.matches("get(Target|Authentication|Principal)")) {
            return rootProperty(StringUtils.uncapitalize(name.substring(3)));
        }
        List<Method> named = Arrays.stream(type.getMethods())
                .filter(method -> method.getName().equals(name))
                .toList();
        if (named.isEmpty() && isClosed(type)) {
            throw attribute.invalid(
                    "calls " + name + "(), which " + type.getSimpleName() + " does not have",
                    "Call one of its public methods. For a method of this bean, write target." + name + "().");
        }
        List<ResolvableType> overloads = named.stream()
                .filter(method -> !method.isBridge())
                .map(method -> DeclaredProperties.returnType(owner, method))
                .toList();
        boolean agree = overloads.stream().map(Checker::boxed).distinct().count() == 1;
        return agree && type != Optional.class ? overloads.get(0) : NONE;
    }

    /**
     * Whether every value of a declared type has just the members that the type shows. SpEL also finds the members of an
     * {@code Optional}'s content, a class's static ones, an array's length, and those whose names Kotlin has mangled.
     */
    private static boolean isClosed(Class<?> type) {
        return Modifier.isFinal(type.getModifiers())
                && type != Optional.class
                && type != Class.class
                && !type.isArray()
                && Arrays.stream(type.getMethods())
                        .noneMatch(method -> method.getName().contains("-"));
    }

    static Class<?> boxed(ResolvableType type) {
        return ClassUtils.resolvePrimitiveIfNecessary(type.toClass());
    }

    static String variableName(SpelNode variable) {
        return variable.toStringAST().substring(1);
    }

    static List<SpelNode> children(SpelNode node) {
        SpelNode[] children = new SpelNode[node.getChildCount()];
        Arrays.setAll(children, node::getChild);
        return List.of(children);
    }
}
