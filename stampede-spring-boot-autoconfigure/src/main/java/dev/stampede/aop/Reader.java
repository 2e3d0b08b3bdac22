package dev.stampede.aop;

import dev.stampede.StampedeException;
import dev.stampede.aop.expression.CurrentUser;
import dev.stampede.aop.expression.Evaluator;
import dev.stampede.aop.expression.Inputs;
import dev.stampede.aop.expression.KeyExpression;
import dev.stampede.core.LoadContext;
import dev.stampede.core.Region;
import dev.stampede.core.monitoring.Warnings;
import dev.stampede.core.store.Entry;
import dev.stampede.core.store.LoadResult;
import dev.stampede.value.copy.CopyFailedException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One coalesced method or handle, resolved once. A call that is no hit becomes a {@link Request} here.
 *
 * @param scoped whether the scope is part of the key
 * @param immutableArguments whether the declared types show that no argument can change
 */
record Reader(
        Region region,
        ReturnShape shape,
        @Nullable Batch batch,
        Rules rules,
        boolean enabled,
        boolean scoped,
        boolean immutableArguments,
        Surroundings surroundings,
        ContextGuard guard) {

    /**
     * A method's expressions.
     *
     * @param user null unless one of them mentions the current user
     */
    record Rules(
            KeyExpression key,
            @Nullable Evaluator condition,
            @Nullable Evaluator unless,
            @Nullable Evaluator lifetime,
            @Nullable CurrentUser user) {

        Rules(
                KeyExpression key,
                @Nullable Evaluator condition,
                @Nullable Evaluator unless,
                @Nullable Evaluator lifetime) {
            this(
                    key,
                    condition,
                    unless,
                    lifetime,
                    key.inputs().and(condition).and(unless).and(lifetime).user());
        }

        /** Returns whether the key or the condition may give another value on another thread. */
        boolean readThread() {
            Inputs inputs = key.inputs().and(condition);
            return inputs.context() || inputs.user() != null;
        }

        Rules withoutLifetime() {
            return new Rules(key, condition, unless, null);
        }
    }

    /** Returns a reader of the same entries for calls of another shape. */
    Reader shaped(ReturnShape newShape, @Nullable Batch newBatch, boolean immutable) {
        return new Reader(region, newShape, newBatch, rules, enabled, scoped, immutable, surroundings, guard);
    }

    /** Returns the same for a method whose own transaction begins inside this reader. */
    Reader around(@Nullable OwnTransaction own) {
        return new Reader(
                region, shape, batch, rules, enabled, scoped, immutableArguments, surroundings.around(own), guard);
    }

    @Nullable
    Object scope() {
        return scoped && enabled ? surroundings.scope().current() : null;
    }

    /** Returns null if the call bypasses Stampede. In a batch, the arguments hold one id. */
    @Nullable
    Object key(@Nullable Object scope, Object target, @Nullable Object[] args) {
        try {
            return evaluateKey(scope, target, args);
        } catch (RuntimeException e) {
            region.warnings().warn(Warnings.Kind.NO_KEY, "a call that gives no key bypasses Stampede: " + describe(e));
            return null;
        }
    }

    /** As {@link #key}, but throws what an expression throws. */
    @Nullable
    Object evaluateKey(@Nullable Object scope, Object target, @Nullable Object[] args) {
        if (!enabled
                || (rules.condition != null && !Boolean.TRUE.equals(rules.condition.evaluate(target, args, null)))) {
            return null;
        }
        if (scoped && scope == null) {
            region.warnings().note(Warnings.Kind.NO_SCOPE, "calls bypass Stampede while the KeyScope gives null");
            return null;
        }
        return rules.key.entryKey(scope, target, args);
    }

    /** Returns the keys of a call. A batch's arguments hold its distinct ids. */
    List<@Nullable Object> keys(@Nullable Object scope, Object target, @Nullable Object[] args) {
        if (batch == null) {
            return Collections.singletonList(key(scope, target, args));
        }
        List<?> ids = batch.ids(args);
        List<@Nullable Object> keys = new ArrayList<>(ids.size());
        @Nullable Object[] one = args.clone();
        for (Object id : ids) {
            one[batch.index()] = id;
            keys.add(key(scope, target, one));
        }
        return Collections.unmodifiableList(keys);
    }

    /** Returns what the method would if the call is a plain hit, and otherwise a request to {@link #proceed} with. */
    @Nullable
    Object find(Object target, @Nullable Object[] args) {
        Object scope = scope();
        if (!hitsAtOnce()) {
            return request(scope, target, args);
        }
        Object key = key(scope, target, args);
        Entry hit = key == null || Reloads.isRequested() ? null : region.plainHit(key, surroundings);
        try {
            if (hit != null) {
                Object value = region.serve(hit, LoadContext.current());
                return blocks() ? value : shape.wrap(value);
            }
        } catch (CopyFailedException e) {
            // The engine drops the entry, and loads the key again.
        }
        return new Request(this, bound(target), args, scope, Collections.singletonList(key));
    }

    /** Returns false if even a hit is a request: each key of a batch and each subscription is looked up later. */
    boolean hitsAtOnce() {
        return batch == null && (blocks() || !(shape.startsOnSubscription() || takesSubscribersUser()));
    }

    /** Returns whether the method returns its value itself. Such a hit needs no call through the shapes' interface. */
    boolean blocks() {
        return shape == ValueShape.INSTANCE;
    }

    /** Takes a request to the engine, or its arguments straight to the method if it bypasses Stampede. */
    @Nullable
    Object proceed(Request request, @Nullable Object[] args, Joinpoint method) throws Throwable {
        boolean shares = batch != null
                ? args[batch.index()] != null
                : request.isKeyed() || (takesSubscribersUser() && enabled && request.hasScopeIfNeeded());
        request.of(method);
        if (shares && (blocks() || guard.admit(request))) {
            return shape.call(request);
        }
        region.bypassed(request.size(), LoadContext.current());
        return method.proceed(args);
    }

    private Request request(@Nullable Object scope, Object target, @Nullable Object[] args) {
        if (batch != null && args[batch.index()] == null) {
            return new Request(this, target, args, scope, Collections.singletonList(null));
        }
        @Nullable Object[] distinct = batch == null ? args : batch.distinct(args);
        Object bound = bound(target);
        // Without a user on this thread, the keys have to wait for the subscriber's.
        List<@Nullable Object> keys = takesSubscribersUser() && user(bound) == null
                ? Collections.nCopies(batch == null ? 1 : batch.ids(distinct).size(), null)
                : keys(scope, bound, distinct);
        return new Request(this, bound, distinct, scope, keys);
    }

    /** Returns the authentication that the expressions see with this target; null also if they mention none. */
    @Nullable
    Object user(Object target) {
        return rules.user == null ? null : rules.user.authentication(target);
    }

    /** Fixes the user that the call's expressions see, on whatever thread they are evaluated. */
    private Object bound(Object target) {
        return rules.user == null ? target : CurrentUser.bind(target, user(target));
    }

    private boolean takesSubscribersUser() {
        return rules.user != null && shape.isReactive();
    }

    /** Returns whether the keys of a call depend on more than its arguments. */
    boolean needsContext() {
        return scoped || rules.readThread();
    }

    /** Describes the failure of an expression without its data: only Stampede's own messages are known to hold none. */
    static String describe(RuntimeException failure) {
        return failure instanceof StampedeException
                ? String.valueOf(failure.getMessage())
                : "an expression called code that threw " + failure.getClass().getName();
    }

    /** Applies {@code unless} and a computed {@code ttl} to one key's value. */
    LoadResult result(Object target, @Nullable Object[] args, @Nullable Object value) {
        try {
            return evaluateResult(target, args, value);
        } catch (RuntimeException e) {
            boolean empty = Types.content(value) == null;
            // It is usual for an expression to read a property, which an empty result does not have.
            if (!empty) {
                region.warnings().warn(Warnings.Kind.FAILING_EXPRESSION, "a result is not stored: " + describe(e));
            }
            return new LoadResult(value, empty, false, null, List.of());
        }
    }

    private LoadResult evaluateResult(Object target, @Nullable Object[] args, @Nullable Object value) {
        Object content = Types.content(value);
        boolean keep = rules.unless == null || !Boolean.TRUE.equals(rules.unless.evaluate(target, args, content));
        if (!keep
                || rules.lifetime == null
                || (content == null && region.policy().emptyTtl() != null)) {
            return new LoadResult(value, content == null, keep, null, List.of());
        }
        Object end = rules.lifetime.evaluate(target, args, content);
        Instant now = surroundings.engine().time().instant();
        Duration ttl = end instanceof Instant instant ? Duration.between(now, instant) : (Duration) end;
        return new LoadResult(value, content == null, true, ttl, List.of());
    }
}
