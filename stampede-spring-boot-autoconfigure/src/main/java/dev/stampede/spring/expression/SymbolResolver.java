package dev.stampede.spring.expression;

import dev.stampede.spring.settings.SetupException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.ResolvableType;
import org.springframework.expression.EvaluationException;
import org.springframework.expression.spel.support.StandardTypeLocator;
import org.springframework.util.ClassUtils;

/** Resolves the variables, beans and types that one expression names, and refuses each unknown one. */
final class SymbolResolver {

    private static final Pattern SPEL_SYNTAX =
            Pattern.compile("[#@'\"]|\\bT\\(|^\\s*(" + String.join("|", Root.PROPERTIES) + ")\\s*($|[.\\[+?])");

    /** Text that is more likely a mistaken expression than a constant: a path, a call, a list, or the user. */
    private static final Pattern LIKE_CODE =
            Pattern.compile("(^|[{,+])\\s*[\\p{L}_]\\w*(\\(\\)|\\??\\.[\\p{L}_]\\w*)+\\s*($|[},+])"
                    + "|\\b(authentication|principal)\\??\\.|[{,+]\\s*(authentication|principal)\\b");

    private final Attribute attribute;
    private final Parameters parameters;
    private final BeanFactory beans;
    private final boolean mayUseResult;

    /** How to read each variable that the expression uses. Written only at start-up. */
    final Map<String, Evaluator> variables = new HashMap<>();

    SymbolResolver(Attribute attribute, Parameters parameters, BeanFactory beans, boolean mayUseResult) {
        this.attribute = attribute;
        this.parameters = parameters;
        this.beans = beans;
        this.mayUseResult = mayUseResult;
    }

    boolean usesResult() {
        return mayUseResult && variables.containsKey("result");
    }

    private boolean returnsNothing() {
        return ClassUtils.isVoidType(parameters.resultType.toClass());
    }

    ResolvableType variable(String name) {
        if (name.equals("result") && mayUseResult) {
            if (returnsNothing()) {
                throw attribute.invalid("uses #result, but the method returns nothing", useArguments());
            }
            variables.put(name, (target, args, result) -> result);
            return parameters.resultType;
        }
        int index = parameters.indexOf(name);
        if (index >= 0) {
            variables.put(name, new Argument(index));
            return parameters.types.get(index);
        }
        if (name.equals("result")) {
            throw attribute.invalid("uses #result, but is evaluated before the method runs", useArguments());
        }
        if (!parameters.hasNames() && !parameters.types.isEmpty() && !name.matches("[ap]\\d+")) {
            throw attribute.invalid(
                    "uses #" + name + ", but the class was compiled without parameter names",
                    "Compile with -parameters (Kotlin: -java-parameters), or write #p0 for the first argument.");
        }
        throw attribute.invalid(
                "uses #" + name + ", which is not a parameter",
                Root.PROPERTIES.contains(name) ? "Write #root." + name + "." : useArguments());
    }

    ResolvableType bean(String name) {
        if (!beans.containsBean(name)) {
            throw attribute.invalid(
                    "uses @" + name + ", but no bean has that name",
                    "Declare that bean, or use the name of one that exists.");
        }
        Class<?> type = beans.getType(name, false);
        return type == null ? ResolvableType.NONE : ResolvableType.forClass(type);
    }

    Class<?> type(String name) {
        try {
            Class<?> primitive = ClassUtils.resolvePrimitiveClassName(name);
            return primitive != null ? primitive : new StandardTypeLocator(parameters.classLoader()).findType(name);
        } catch (EvaluationException e) {
            throw attribute.invalid("uses T(" + name + "), which is not a class", "Write its fully qualified name.");
        }
    }

    /** The error for a name without {@code #} that is no property of the root. */
    SetupException bare(String name) {
        String fix;
        if (parameters.indexOf(name) >= 0 || (name.equals("result") && mayUseResult)) {
            fix = "Write #" + name + ".";
        } else if (isPlainText(attribute.source()) && attribute.name().equals("key")) {
            fix = quoteIt() + " " + useArguments();
        } else {
            fix = useArguments();
        }
        return attribute.invalid(
                "uses '" + name + "', which is neither a #variable nor one of " + Root.PROPERTIES, fix);
    }

    String quoteIt() {
        return "For a constant, quote it: \"'" + attribute.source() + "'\".";
    }

    /** Returns whether the key of a method without parameters is a constant rather than an expression. */
    static boolean isConstant(String source) {
        return isPlainText(source) && !LIKE_CODE.matcher(source).find();
    }

    static boolean isPlainText(String source) {
        return !SPEL_SYNTAX.matcher(source).find();
    }

    private String useArguments() {
        List<String> all = new ArrayList<>();
        IntStream.range(0, parameters.types.size()).forEach(i -> all.add("#" + parameters.nameOf(i)));
        if (mayUseResult && !returnsNothing()) {
            all.add("#result");
        }
        return all.isEmpty() ? "Use a constant or a @bean." : "The variables are " + String.join(", ", all) + ".";
    }
}
