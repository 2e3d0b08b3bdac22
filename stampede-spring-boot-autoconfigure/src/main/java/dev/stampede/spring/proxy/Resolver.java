package dev.stampede.spring.proxy;

import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.core.Region;
import dev.stampede.spring.expression.Evaluator;
import dev.stampede.spring.expression.Expressions;
import dev.stampede.spring.expression.KeyExpression;
import dev.stampede.spring.expression.TagsExpression;
import dev.stampede.spring.intercept.CachedMethod;
import dev.stampede.spring.intercept.EvictInterceptor;
import dev.stampede.spring.intercept.MethodAdvice;
import dev.stampede.spring.operation.Annotated;
import dev.stampede.spring.operation.Batch;
import dev.stampede.spring.operation.DeclaredTypes;
import dev.stampede.spring.operation.EvictOperation;
import dev.stampede.spring.operation.EvictionTarget;
import dev.stampede.spring.operation.NameRegistry;
import dev.stampede.spring.operation.ReadOperation;
import dev.stampede.spring.settings.Declared;
import dev.stampede.spring.settings.SetupException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.ResolvableType;
import org.springframework.util.function.SingletonSupplier;

/** Checks the annotations of one bean's method, and turns them into advice. */
record Resolver(
        NameRegistry names,
        ConfigurableListableBeanFactory beans,
        String beanName,
        Class<?> targetClass,
        Annotated annotated) {

    /** The scopes in which a bean's name stands for one state. */
    private static final Set<String> ONE_INSTANCE = Set.of("", "singleton", "application", "refresh");

    MethodAdvice resolve() {
        Coalesced coalesced = annotated.coalesced();
        try {
            Signature signature = new Signature(annotated.method(), targetClass);
            List<EvictOperation> evictions = annotated.evictions().stream()
                    .flatMap(evict -> evictions(evict, signature).stream())
                    .toList();
            return new MethodAdvice(
                    coalesced == null ? List.of() : List.of(reader(coalesced, signature)),
                    evictions.isEmpty()
                            ? List.of()
                            : List.of(new EvictInterceptor(signature.shape, evictions, names.services)));
        } catch (SetupException e) {
            throw e.at(annotated.place());
        }
    }

    private CachedMethod reader(Coalesced coalesced, Signature signature) {
        String bean =
                ScopedProxyUtils.isScopedTarget(beanName) ? ScopedProxyUtils.getOriginalBeanName(beanName) : beanName;
        String name =
                coalesced.name().isEmpty() ? bean + "." + annotated.method().getName() : name(coalesced.name());
        Declared declared = Declared.of(coalesced, this::fill);
        ResolvableType value =
                signature.value(names.settings.policy(name, declared).copy());
        Batch batch = signature.batch();
        Expressions expressions = expressions(signature.each, value);
        String lifetime = declared.ttlExpression();
        KeyExpression key = expressions.readerKey(coalesced.key());
        ReadOperation.Rules rules = new ReadOperation.Rules(
                key,
                coalesced.condition().isEmpty()
                        ? null
                        : expressions.condition("condition", coalesced.condition(), false),
                coalesced.unless().isEmpty() ? null : expressions.condition("unless", coalesced.unless(), true),
                lifetime == null ? null : expressions.lifetime(lifetime),
                expressions.tags(coalesced.tags(), true));
        // The id holds all that gives a stored value its meaning, so a deploy that changes any of it starts afresh.
        String id = String.join(
                "\n",
                bean,
                annotated.signature(),
                coalesced.key(),
                value.toString(),
                String.valueOf(lifetime),
                Arrays.toString(coalesced.tags()));
        ClassLoader loader = Objects.requireNonNullElse(beans.getBeanClassLoader(), targetClass.getClassLoader());
        Region.Owner owner = new Region.Owner(id, annotated.label(), value.getType(), loader, rules.tags() != null);
        ReadOperation operation = names.add(name, owner, declared, rules, key.shape());
        int mutableArguments = DeclaredTypes.mutableArguments(annotated.method());
        return new CachedMethod(operation, signature.shape, batch, mutableArguments, names.services);
    }

    /** Returns an operation for the annotation's name, and one for its tags in each context that they may be in. */
    private List<EvictOperation> evictions(CoalescedEvict evict, Signature signature) {
        if (evict.name().isEmpty()
                && (evict.tags().length == 0
                        || evict.allEntries()
                        || !evict.key().isEmpty())) {
            throw new SetupException(
                    "It has no name.",
                    "Name the cache to evict, as in @CoalescedEvict(\"products\"), or give only tags.");
        }
        if (evict.allEntries() && !evict.key().isEmpty()) {
            throw new SetupException(
                    "It has both allEntries and key = \"" + evict.key() + "\".", "Remove one of them.");
        }
        int each = evict.allEntries() && evict.tags().length == 0 ? -1 : signature.each;
        Expressions expressions = expressions(each, signature.outcome);
        boolean hasResult = signature.shape.keepsResult() && signature.outcome.toClass() != void.class;
        Evaluator condition =
                evict.condition().isEmpty() ? null : expressions.condition("condition", evict.condition(), hasResult);
        String place = "@CoalescedEvict on " + annotated.label();

        List<EvictOperation> operations = new ArrayList<>();
        if (!evict.name().isEmpty()) {
            KeyExpression key = evict.allEntries() ? null : expressions.key(evict.key(), hasResult);
            String name = name(evict.name());
            Supplier<EvictionTarget> evicted =
                    SingletonSupplier.of(() -> names.evictedBy(place, name, key == null ? null : key.shape()));
            operations.add(new EvictOperation(place, evicted, key, condition, each, evict.scoped()));
        }
        TagsExpression tags = expressions.tags(evict.tags(), hasResult);
        if (tags != null) {
            for (EvictionTarget ofTags : names.tags()) {
                operations.add(new EvictOperation(place, () -> ofTags, tags, condition, each, evict.scoped()));
            }
        }
        return operations;
    }

    private Expressions expressions(int each, ResolvableType result) {
        return new Expressions(annotated.method(), targetClass, each, DeclaredTypes.content(result), beans);
    }

    /** Fails if the bean has many instances, and the default key would let them share their results. */
    void requireKeyForInstances() {
        Coalesced coalesced = annotated.coalesced();
        String why = coalesced != null && coalesced.key().isEmpty() ? manyInstances() : null;
        if (why != null) {
            throw new SetupException(
                            "Its bean " + why
                                    + ", and the default key would let one instance's result reach the others.",
                            "Set a key that holds all the state that the result depends on, such as"
                                    + " \"{#root.target.userId, #p0}\", or move the method to a singleton.")
                    .at(annotated.place());
        }
    }

    private @Nullable String manyInstances() {
        if (!beans.containsBeanDefinition(beanName)) {
            return beans.containsSingleton(beanName) ? null : "is created outside the context's own beans";
        }
        String scope = beans.getMergedBeanDefinition(beanName).getScope();
        if (scope != null && !ONE_INSTANCE.contains(scope)) {
            return "has the scope \"" + scope + "\"";
        }
        return beans.containsSingleton(beanName)
                        && beans.getSingleton(beanName) instanceof FactoryBean<?> factory
                        && !factory.isSingleton()
                ? "comes from a FactoryBean that makes many"
                : null;
    }

    private String name(String text) {
        String name = fill(text);
        if (name.contains("${")) {
            throw SetupException.unfilled("name", text);
        }
        return name;
    }

    /** Leaves a placeholder that has no value, for the reader of the attribute to report. */
    private String fill(String text) {
        try {
            return Objects.requireNonNullElse(beans.resolveEmbeddedValue(text), text);
        } catch (IllegalArgumentException e) {
            return text;
        }
    }
}
