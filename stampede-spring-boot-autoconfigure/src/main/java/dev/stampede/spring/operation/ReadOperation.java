package dev.stampede.spring.operation;

import dev.stampede.StampedeException;
import dev.stampede.core.Region;
import dev.stampede.core.monitoring.MissReason;
import dev.stampede.core.monitoring.Warnings;
import dev.stampede.core.store.LoadResult;
import dev.stampede.spring.context.KeyScopeSource;
import dev.stampede.spring.expression.CurrentUser;
import dev.stampede.spring.expression.Evaluator;
import dev.stampede.spring.expression.Inputs;
import dev.stampede.spring.expression.KeyEvaluator;
import dev.stampede.spring.expression.TagsExpression;
import dev.stampede.value.key.Keys;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a coalesced method or a handle declares: how a call gives a key, and what becomes of a result. Its entries live
 * in a {@link Region}.
 *
 * @param keyScope null unless the scope is part of the key
 * @param keyArgument the position of the argument that alone decides a call's key, or -1
 */
public record ReadOperation(
        Region region,
        Rules rules,
        boolean enabled,
        @Nullable KeyScopeSource keyScope,
        int keyArgument,
        Separation separation) {

    public ReadOperation(Region region, Rules rules, boolean enabled, @Nullable KeyScopeSource keyScope) {
        this(
                region,
                rules,
                enabled,
                keyScope,
                enabled && keyScope == null ? rules.keyArgument() : -1,
                new Separation(region, rules.key, rules.condition, keyScope));
    }

    /**
     * A method's expressions.
     *
     * @param user null unless one of them mentions the current user
     */
    public record Rules(
            KeyEvaluator key,
            @Nullable Evaluator condition,
            @Nullable Evaluator unless,
            @Nullable Evaluator lifetime,
            @Nullable TagsExpression tags,
            @Nullable CurrentUser user) {

        public Rules(
                KeyEvaluator key,
                @Nullable Evaluator condition,
                @Nullable Evaluator unless,
                @Nullable Evaluator lifetime,
                @Nullable TagsExpression tags) {
            this(
                    key,
                    condition,
                    unless,
                    lifetime,
                    tags,
                    key.inputs()
                            .and(condition)
                            .and(unless)
                            .and(lifetime)
                            .and(tags)
                            .user());
        }

        /** Returns what the key and the condition read beside the arguments. */
        public Inputs keyInputs() {
            return key.inputs().and(condition);
        }

        private int keyArgument() {
            return condition == null ? key.argument() : -1;
        }

        Rules withoutLifetime() {
            return new Rules(key, condition, unless, null, tags);
        }
    }

    /** Returns whether the scope is part of the key. */
    public boolean scoped() {
        return keyScope != null;
    }

    /** Returns the scope of the current call, or null if there is none or it is not part of the key. */
    public @Nullable Object scope() {
        if (keyScope == null) {
            return separation.isInForce() ? separation.scope() : null;
        }
        return enabled ? keyScope.current() : null;
    }

    /** Returns null if the call bypasses Stampede. In a batch, the arguments hold one id. */
    public @Nullable Object key(@Nullable Object scope, Object target, @Nullable Object[] args) {
        try {
            Object id = keyArgument < 0 || separation.isInForce() ? null : args[keyArgument];
            // The commonest key is a plain id, which needs no expression.
            return id instanceof Long || id instanceof String ? Keys.of(id) : evaluateKey(scope, target, args);
        } catch (RuntimeException e) {
            region.warnings().warn(Warnings.Kind.NO_KEY, "a call that gives no key bypasses Stampede: " + describe(e));
            return null;
        }
    }

    /** As {@link #key}, but throws what an expression throws. */
    public @Nullable Object evaluateKey(@Nullable Object scope, Object target, @Nullable Object[] args) {
        if (!enabled || (rules.condition != null && !rules.condition.holds(target, args, null))) {
            return null;
        }
        if (scoped() && scope == null) {
            region.warnings().note(Warnings.Kind.NO_SCOPE, "calls bypass Stampede while the KeyScope gives null");
            return null;
        }
        Object key = rules.key.entryKey(scoped() ? scope : null, target, args);
        return separation.isInForce() ? separation.keyFor(key, scope, target) : key;
    }

    /** Returns the authentication that the expressions see with this target; null also if they mention none. */
    public @Nullable Object user(Object target) {
        CurrentUser user = rules.user == null ? separation.user() : rules.user;
        return user == null ? null : user.authentication(target);
    }

    /** Returns whether an expression mentions the user, or the keys have inherited it. */
    public boolean usesUser() {
        return rules.user != null || (separation.isInForce() && separation.user() != null);
    }

    /** Fixes the user that the call's expressions see, on whatever thread they are evaluated. */
    public Object bound(Object target) {
        return usesUser() ? CurrentUser.bind(target, user(target)) : target;
    }

    /** Returns whether the keys of a call depend on more than its arguments. */
    public boolean needsContext() {
        return scoped() || keysReadThread();
    }

    /** Returns whether another thread may give other keys, even in the same scope. */
    public boolean keysReadThread() {
        Inputs inputs = rules.keyInputs();
        return inputs.context() || inputs.user() != null || separation.isInForce();
    }

    /** Describes the failure of an expression without its data: only Stampede's own messages are known to hold none. */
    public static String describe(RuntimeException failure) {
        return failure instanceof StampedeException
                ? String.valueOf(failure.getMessage())
                : "an expression called code that threw " + failure.getClass().getName();
    }

    /** Returns the tags that need no result, or null if they cannot be computed. Call this before the method runs. */
    public @Nullable List<Object> earlyTags(Object target, @Nullable Object[] args) {
        try {
            return rules.tags == null ? List.of() : rules.tags.ofArguments(target, args);
        } catch (RuntimeException e) {
            warnOfTags(e);
            return null;
        }
    }

    /** Adds the remaining tags to the {@link #earlyTags}, and applies {@code unless} and a computed {@code ttl}. */
    public LoadResult result(
            @Nullable Object scope,
            Object target,
            @Nullable Object[] args,
            @Nullable List<Object> earlyTags,
            @Nullable Object value) {
        List<Object> tags = earlyTags == null
                ? null
                : tags(scoped() ? scope : null, target, args, earlyTags, DeclaredTypes.content(value));
        try {
            return evaluateResult(target, args, value, tags);
        } catch (RuntimeException e) {
            boolean empty = DeclaredTypes.content(value) == null;
            // It is usual for an expression to read a property, which an empty result does not have.
            if (!empty) {
                region.warnings().warn(Warnings.Kind.FAILING_EXPRESSION, "a result is not stored: " + describe(e));
            }
            return new LoadResult(value, empty, false, null, tags);
        }
    }

    /** Returns the keys of a result's tags, or null if they cannot be computed. */
    private @Nullable List<Object> tags(
            @Nullable Object scope,
            Object target,
            @Nullable Object[] args,
            List<Object> early,
            @Nullable Object content) {
        if (rules.tags == null) {
            return early;
        }
        try {
            return Stream.concat(early.stream(), rules.tags.ofResult(target, args, content).stream())
                    .flatMap(tag -> scope == null
                            ? Stream.of(tag)
                            : Stream.of(Keys.scoped(scope, tag), EvictionTarget.inEveryScope(tag)))
                    .toList();
        } catch (RuntimeException e) {
            warnOfTags(e);
            return null;
        }
    }

    private void warnOfTags(RuntimeException failure) {
        region.warnings()
                .warn(Warnings.Kind.FAILING_TAGS, "a result is evicted with any tag at all: " + describe(failure));
    }

    private LoadResult evaluateResult(
            Object target, @Nullable Object[] args, @Nullable Object value, @Nullable List<Object> tags) {
        Object content = DeclaredTypes.content(value);
        boolean keep = rules.unless == null || !rules.unless.holds(target, args, content);
        if (!keep
                || rules.lifetime == null
                || (content == null && region.policy().emptyTtl() != null)) {
            return new LoadResult(value, content == null, keep, null, tags);
        }
        Object end = rules.lifetime.evaluate(target, args, content);
        Instant now = region.time().instant();
        Duration ttl = end instanceof Instant instant ? Duration.between(now, instant) : (Duration) end;
        return new LoadResult(value, content == null, true, ttl, tags);
    }

    /** Returns why a call in this scope had no {@link #key}. Once a key has failed, a false condition counts as that too. */
    public MissReason whyNoKey(@Nullable Object scope) {
        if (!enabled) {
            return MissReason.DISABLED;
        } else if (scoped() && scope == null) {
            return MissReason.NO_SCOPE;
        }
        return rules.condition == null || region.warnings().has(Warnings.Kind.NO_KEY)
                ? MissReason.NO_KEY
                : MissReason.CONDITION;
    }
}
