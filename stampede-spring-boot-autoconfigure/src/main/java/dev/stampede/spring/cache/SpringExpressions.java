package dev.stampede.spring.cache;

import dev.stampede.StampedeException;
import dev.stampede.spring.expression.Evaluator;
import dev.stampede.spring.expression.Expressions;
import dev.stampede.spring.expression.Inputs;
import dev.stampede.spring.operation.DeclaredTypes;
import dev.stampede.spring.settings.SetupException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.annotation.BeanFactoryAnnotationUtils;
import org.springframework.cache.Cache;
import org.springframework.cache.interceptor.CacheAspectSupport;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CacheOperationInvocationContext;
import org.springframework.cache.interceptor.CacheResolver;
import org.springframework.cache.interceptor.KeyGenerator;
import org.springframework.cache.interceptor.SimpleKeyGenerator;
import org.springframework.core.KotlinDetector;
import org.springframework.expression.EvaluationException;
import org.springframework.expression.ParseException;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.util.ObjectUtils;
import org.springframework.util.StringUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * The expressions and key generators of one method with Spring's annotations. Stampede's compiler takes what it can.
 * Its checks are stricter than Spring's, so whatever it refuses is left to Spring.
 */
final class SpringExpressions {

    private static final SpelExpressionParser PARSER = new SpelExpressionParser();
    private static final Inputs CONTEXT = new Inputs(false, true, null);

    private final Method method;
    private final Class<?> targetClass;
    private final BeanFactory beans;
    private final Expressions compiler;
    private final Supplier<KeyGenerator> defaultGenerator;
    private final Function<String, @Nullable Cache> caches;

    SpringExpressions(
            SpringMethod cached,
            BeanFactory beans,
            Supplier<KeyGenerator> defaultGenerator,
            Function<String, @Nullable Cache> caches) {
        this.method = cached.annotated().method();
        this.targetClass = cached.targetClass();
        this.beans = beans;
        this.defaultGenerator = defaultGenerator;
        this.caches = caches;
        compiler = new Expressions(method, targetClass, -1, DeclaredTypes.content(cached.outcomeType()), beans);
    }

    SpringKey key(CacheOperation operation, boolean mayUseResult) {
        String source = operation.getKey();
        if (StringUtils.hasText(source)) {
            return new SpringKey(compile(() -> compiler.value("key", source, mayUseResult), operation, "key", source));
        }
        String name = operation.getKeyGenerator();
        return new SpringKey(new Generated(SingletonSupplier.of(
                name.isEmpty()
                        ? defaultGenerator
                        : () -> BeanFactoryAnnotationUtils.qualifiedBeanOfType(beans, KeyGenerator.class, name))));
    }

    /** Returns null if the attribute is not set. */
    @Nullable
    Evaluator condition(CacheOperation operation, String attribute, @Nullable String source, boolean mayUseResult) {
        return source == null || source.isBlank()
                ? null
                : compile(() -> compiler.condition(attribute, source, mayUseResult), operation, attribute, source);
    }

    private Evaluator compile(Supplier<Evaluator> compiled, CacheOperation operation, String attribute, String source) {
        try {
            PARSER.parseExpression(source);
            return method.isVarArgs() ? new Interpreted(new Springs(), operation, attribute, source) : compiled.get();
        } catch (SetupException refused) {
            return new Interpreted(new Springs(), operation, attribute, source);
        } catch (ParseException e) {
            throw new SetupException(
                    "\"" + source + "\" is not valid SpEL: " + e.getSimpleMessage() + ".", "Correct the syntax.");
        }
    }

    /** Spring shows variable arguments as if each were a parameter. */
    private @Nullable Object[] spread(@Nullable Object[] args) {
        if (!method.isVarArgs()) {
            return args;
        }
        Object[] rest = ObjectUtils.toObjectArray(args[args.length - 1]);
        @Nullable Object[] all = Arrays.copyOf(args, args.length - 1 + rest.length);
        System.arraycopy(rest, 0, all, args.length - 1, rest.length);
        return all;
    }

    /** A key from a generator. It is fetched at the first call, since it may depend on the bean that it serves. */
    private final class Generated implements Evaluator {

        private final SingletonSupplier<KeyGenerator> generator;
        private final boolean suspends = KotlinDetector.isSuspendingFunction(method);

        Generated(SingletonSupplier<KeyGenerator> generator) {
            this.generator = generator;
        }

        @Override
        public @Nullable Object evaluate(Object target, @Nullable Object[] args, @Nullable Object result) {
            // This spares a hit the generator's own look at the method.
            return isSimple() && !suspends
                    ? SimpleKeyGenerator.generateKey(spread(args))
                    : generator.obtain().generate(target, method, spread(args));
        }

        @Override
        public Inputs inputs() {
            return isSimple() ? Inputs.NONE : CONTEXT;
        }

        private boolean isSimple() {
            return generator.obtain().getClass() == SimpleKeyGenerator.class;
        }
    }

    /** An expression that Spring evaluates, in the context that it would have on Spring's interceptor. */
    private record Interpreted(Springs springs, CacheOperation operation, String attribute, String source)
            implements Evaluator {

        @Override
        public @Nullable Object evaluate(Object target, @Nullable Object[] args, @Nullable Object result) {
            try {
                return springs.new Call(operation, args, target).evaluate(attribute, result);
            } catch (EvaluationException e) {
                // SpEL's messages quote values.
                throw new StampedeException("Cannot evaluate \"" + source + "\".");
            }
        }

        @Override
        public Inputs inputs() {
            return new Inputs(source.contains("#result"), true, null);
        }
    }

    /** Spring offers its evaluation only to subclasses of its advice. This one never intercepts a call. */
    private final class Springs extends CacheAspectSupport {

        Springs() {
            setBeanFactory(beans);
            setCacheResolver(call -> List.of());
        }

        @Override
        protected Collection<? extends Cache> getCaches(
                CacheOperationInvocationContext<CacheOperation> call, CacheResolver resolver) {
            return call.getOperation().getCacheNames().stream()
                    .map(caches)
                    .filter(Objects::nonNull)
                    .toList();
        }

        final class Call extends CacheOperationContext {

            Call(CacheOperation operation, @Nullable Object[] args, Object target) {
                super(getCacheOperationMetadata(operation, method, targetClass), args, target);
            }

            @Nullable
            Object evaluate(String attribute, @Nullable Object result) {
                return switch (attribute) {
                    case "condition" -> isConditionPassing(result);
                    case "unless" -> !canPutToCache(result);
                    default -> generateKey(result);
                };
            }
        }
    }
}
