package dev.stampede.spring.expression;

import dev.stampede.spring.settings.SetupException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.core.ResolvableType;
import org.springframework.expression.ExpressionException;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.expression.spel.support.StandardTypeLocator;
import org.springframework.util.ClassUtils;

/**
 * Checks and compiles the expressions of one annotated method. Every mistake that the declared types reveal is a
 * {@link SetupException}. An instance serves one thread at start-up; what it returns is thread-safe.
 */
public final class Expressions {

    private static final SpelExpressionParser PARSER = new SpelExpressionParser();

    private static final List<Class<?>> LIFETIMES =
            List.of(Duration.class, Instant.class, OffsetDateTime.class, ZonedDateTime.class, Date.class);

    private static final Pattern SPEL_SYNTAX =
            Pattern.compile("[#@'\"]|\\bT\\(|^\\s*(" + String.join("|", Root.PROPERTIES) + ")\\s*($|[.\\[+?])");

    /** Text that is more likely a mistaken expression than a constant: a path, a call, a list, or the user. */
    private static final Pattern LIKE_CODE =
            Pattern.compile("(^|[{,+])\\s*[\\p{L}_]\\w*(\\(\\)|\\??\\.[\\p{L}_]\\w*)+\\s*($|[},+])"
                    + "|\\b(authentication|principal)\\??\\.|[{,+]\\s*(authentication|principal)\\b");

    private final Parameters parameters;
    private final BeanFactory beans;
    private final StandardEvaluationContext shared = new StandardEvaluationContext();

    /**
     * Prepares for the expressions of {@code method}, the most specific one of {@code targetClass}.
     *
     * @param each the index of the {@code @Each} parameter, or -1; calls pass one element in its place
     * @param resultType the type of {@code #result}
     */
    public Expressions(Method method, Class<?> targetClass, int each, ResolvableType resultType, BeanFactory beans) {
        Class<?> owner =
                Proxy.isProxyClass(targetClass) ? method.getDeclaringClass() : ClassUtils.getUserClass(targetClass);
        this.parameters = new Parameters(method, owner, each, resultType, new CurrentUser(beans));
        this.beans = beans;
        shared.setBeanResolver(new BeanFactoryResolver(beans));
        shared.setTypeLocator(new StandardTypeLocator(parameters.classLoader()));
    }

    /** Returns the key of a handle, which is its only argument. */
    public static KeyExpression handleKey(String owner, Class<?> type) {
        KeyType shape = KeyType.ofType(ResolvableType.forClass(type));
        return new KeyExpression(new Attribute(owner, "key", ""), new Argument(0), null, shape, Inputs.NONE);
    }

    /** Compiles a key. An empty one is all arguments; on a method without parameters, plain text is a constant. */
    public KeyExpression key(String source, boolean mayUseResult) {
        Attribute attribute = parameters.attribute("key", source);
        if (source.isBlank()) {
            KeyType shape = new KeyChecker(attribute, parameters, node -> ResolvableType.NONE).checkArguments();
            return new KeyExpression(attribute, allArguments(), null, shape, Inputs.NONE);
        }
        if (parameters.types.isEmpty() && isConstant(source)) {
            return new KeyExpression(
                    attribute, (target, args, result) -> source, null, KeyType.ofValue(source), Inputs.NONE);
        }
        return asKey(attribute, compile(attribute, mayUseResult));
    }

    /** Compiles an expression that may give anything. */
    public Evaluator value(String attribute, String source, boolean mayUseResult) {
        return compile(parameters.attribute(attribute, source), mayUseResult).converted(value -> value);
    }

    /** Compiles the key of a method that loads. In a batch it must tell the ids apart. */
    public KeyExpression readerKey(String source) {
        if (parameters.each < 0 || source.isBlank()) {
            return key(source, false);
        }
        Attribute attribute = parameters.attribute("key", source);
        Compiled compiled = compile(attribute, false);
        KeyExpression key = asKey(attribute, compiled);
        if (!compiled.checker.reads(parameters.each)) {
            String ids = "#" + parameters.nameOf(parameters.each);
            throw attribute.invalid(
                    "leaves out " + ids + ", so all ids would share one entry",
                    "Put " + ids + " in the key, where it stands for one id.");
        }
        return key;
    }

    private KeyExpression asKey(Attribute attribute, Compiled key) {
        KeyType shape = new KeyChecker(attribute, parameters, key.checker::typeOf).check(key.node);
        Evaluator joins = Joins.in(key.node, key.checker, key.steps);
        return new KeyExpression(attribute, key.steps.step(key.node), joins, shape, key.checker.inputs(key.node));
    }

    private Evaluator allArguments() {
        if (parameters.types.isEmpty()) {
            return (target, args, result) -> KeyType.NO_ARGUMENTS;
        }
        return parameters.types.size() == 1 ? new Argument(0) : (target, args, result) -> parameters.arguments(args);
    }

    /** Compiles tags, or returns null if there are none. Plain text is a constant, unless it is a parameter's name. */
    public @Nullable TagsExpression tags(String[] sources, boolean mayUseResult) {
        List<Evaluator> compiled = new ArrayList<>();
        for (String source : sources) {
            Attribute attribute = parameters.attribute("tags", source);
            if (source.isBlank()) {
                throw new SetupException("One of its tags is blank.", "Remove it, or write a tag such as \"catalog\".");
            }
            if (isConstant(source) && parameters.indexOf(source.strip()) < 0) {
                compiled.add((target, args, result) -> source.strip());
                continue;
            }
            Compiled tag = compile(attribute, mayUseResult);
            if (!TagsExpression.mayFit(tag.type)) {
                throw attribute.invalid("gives " + tag.type + ", which is not text", TagsExpression.FIX);
            }
            compiled.add(tag.converted(value -> value));
        }
        return compiled.isEmpty() ? null : new TagsExpression(compiled);
    }

    /** Compiles an expression that gives a {@code Boolean}. As with {@code @Cacheable}, null counts as false. */
    public Evaluator condition(String attribute, String source, boolean mayUseResult) {
        Attribute condition = parameters.attribute(attribute, source);
        Compiled compiled = compile(condition, mayUseResult);
        compiled.require(
                condition, List.of(Boolean.class), "a boolean", "Write a comparison, such as \"#p0 != null\".");
        return compiled.converted(value -> {
            if (value != null && !(value instanceof Boolean)) {
                throw condition.failure("it gave a " + value.getClass().getName() + ", not a boolean");
            }
            return value != null && (Boolean) value;
        });
    }

    /** Compiles a {@code ttl} that gives a {@code Duration}, an {@code Instant} or null. */
    @SuppressWarnings("JavaUtilDate")
    public Evaluator lifetime(String source) {
        Attribute ttl = parameters.attribute("ttl", source);
        Compiled compiled = compile(ttl, true);
        compiled.require(
                ttl,
                LIFETIMES,
                "a Duration or a point in time",
                "Give a Duration, Instant, OffsetDateTime, ZonedDateTime or Date; for a number of seconds, write"
                        + " T(java.time.Duration).ofSeconds(...).");
        return compiled.converted(value -> {
            if (value == null || value instanceof Duration || value instanceof Instant) {
                return value;
            } else if (value instanceof OffsetDateTime || value instanceof ZonedDateTime) {
                return Instant.from((Temporal) value);
            } else if (value instanceof Date date) {
                return Instant.ofEpochMilli(date.getTime()); // java.sql.Date refuses toInstant()
            }
            throw ttl.failure("it gave a " + value.getClass().getName() + ", not a Duration or a point in time");
        });
    }

    private Compiled compile(Attribute attribute, boolean mayUseResult) {
        SpelExpression expression;
        try {
            expression = PARSER.parseRaw(attribute.source());
        } catch (ExpressionException | IllegalArgumentException | IllegalStateException e) {
            throw attribute.invalid(
                    "is not valid SpEL: "
                            + (e instanceof ExpressionException spel ? spel.getSimpleMessage() : e.getMessage()),
                    Attribute.SYNTAX);
        }
        SpelNode node = expression.getAST();
        Checker checker = new Checker(attribute, parameters, beans, mayUseResult);
        checker.check(node);
        StepFactory steps = new StepFactory(attribute, parameters, checker.variables, shared);
        return new Compiled(node, checker.typeOf(node), checker, steps);
    }

    /** Returns whether a tag, or the key of a method without parameters, is plain text rather than an expression. */
    private static boolean isConstant(String source) {
        return !SPEL_SYNTAX.matcher(source).find() && !LIKE_CODE.matcher(source).find();
    }

    /** A checked expression, with what makes the evaluator of the whole or of any operand. */
    private record Compiled(SpelNode node, ResolvableType type, Checker checker, StepFactory steps) {

        /** Returns the whole expression, whose values pass through a conversion. */
        Evaluator converted(Function<@Nullable Object, @Nullable Object> conversion) {
            Evaluator whole = steps.step(node);
            return Evaluator.reading(
                    checker.inputs(node),
                    (target, args, result) -> conversion.apply(whole.evaluate(target, args, result)));
        }

        void require(Attribute attribute, List<Class<?>> allowed, String expected, String fix) {
            Class<?> actual = Checker.boxed(type);
            if (allowed.stream().noneMatch(one -> one.isAssignableFrom(actual) || actual.isAssignableFrom(one))) {
                throw attribute.invalid("gives " + type.toClass().getSimpleName() + ", not " + expected, fix);
            }
        }
    }
}
