package dev.stampede.aop;

import dev.stampede.StampedeException;
import dev.stampede.aop.expression.Evaluator;
import dev.stampede.aop.expression.KeyExpression;
import dev.stampede.core.Entries;
import dev.stampede.core.Notices;
import dev.stampede.core.Result;
import dev.stampede.value.copy.Snapshot;
import dev.stampede.value.key.Keys;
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
        Entries entries,
        ReturnShape shape,
        @Nullable Batch batch,
        Rules rules,
        boolean enabled,
        boolean scoped,
        boolean immutableArguments,
        Surroundings surroundings,
        Portability portability) {

    /** A method's expressions. */
    record Rules(
            KeyExpression key,
            @Nullable Evaluator condition,
            @Nullable Evaluator unless,
            @Nullable Evaluator lifetime) {

        Rules withoutLifetime() {
            return new Rules(key, condition, unless, null);
        }
    }

    /** Returns a reader of the same entries for calls of another shape. */
    Reader shaped(ReturnShape newShape, @Nullable Batch newBatch, boolean immutable) {
        return new Reader(entries, newShape, newBatch, rules, enabled, scoped, immutable, surroundings, portability);
    }

    /** Returns the same for a method whose own transaction begins inside this reader. */
    Reader around(@Nullable OwnTransaction own) {
        return new Reader(
                entries,
                shape,
                batch,
                rules,
                enabled,
                scoped,
                immutableArguments,
                surroundings.around(own),
                portability);
    }

    @Nullable
    Object scope() {
        return scoped && enabled ? surroundings.scope().current() : null;
    }

    /** Returns null if the call bypasses Stampede. In a batch, the arguments hold one id. */
    @Nullable
    Object key(@Nullable Object scope, Object target, @Nullable Object[] args) {
        if (!enabled
                || (rules.condition != null && !Boolean.TRUE.equals(rules.condition.evaluate(target, args, null)))) {
            return null;
        }
        if (scoped && scope == null) {
            entries.notices().note(Notices.Kind.NO_SCOPE, "calls bypass Stampede while the KeyScope gives null");
            return null;
        }
        Object key = rules.key.key(target, args, null);
        return scope == null ? key : Keys.scoped(scope, key);
    }

    /** Returns what the method would if the call is a plain hit, and otherwise a request to {@link #proceed} with. */
    @Nullable
    Object find(Object target, @Nullable Object[] args) {
        Object scope = scope();
        if (batch != null) {
            return requestAll(batch, scope, target, args);
        }
        Object key = key(scope, target, args);
        Snapshot hit = key == null || !hitsAtOnce() || Reloads.isRequested() ? null : entries.hit(key, surroundings);
        if (hit == null) {
            return new Request(this, target, args, scope, Collections.singletonList(key));
        }
        return blocks() ? hit.get() : shape.wrap(hit.get());
    }

    /** Returns false if even a hit is a request: each key of a batch and each subscription is looked up later. */
    boolean hitsAtOnce() {
        return batch == null && (blocks() || !shape.startsOnSubscription());
    }

    /** Returns whether the method returns its value itself. Such a hit needs no call through the shapes' interface. */
    boolean blocks() {
        return shape == ValueShape.INSTANCE;
    }

    /** Takes a request to the engine, or its arguments straight to the method if it bypasses Stampede. */
    @Nullable
    Object proceed(Request request, @Nullable Object[] args, Joinpoint method) throws Throwable {
        if ((batch != null || request.isKeyed()) && portability.allowsCall(request)) {
            return shape.call(request.of(method));
        }
        entries.bypassed(request.size());
        return method.proceed(args);
    }

    private Request requestAll(Batch of, @Nullable Object scope, Object target, @Nullable Object[] args) {
        @Nullable Object[] distinct = of.distinct(args);
        List<?> ids = of.ids(distinct);
        List<@Nullable Object> keys = new ArrayList<>(ids.size());
        @Nullable Object[] one = args.clone();
        for (Object id : ids) {
            one[of.index()] = id;
            keys.add(key(scope, target, one));
        }
        return new Request(this, target, distinct, scope, keys);
    }

    /** Returns whether a key depends on more than the arguments. */
    boolean needsContext() {
        return scoped || rules.key.usesContext();
    }

    /** Applies {@code unless} and a computed {@code ttl} to one key's value. */
    Result result(Object target, @Nullable Object[] args, @Nullable Object value) {
        Object content = Types.content(value);
        boolean keep = rules.unless == null || !Boolean.TRUE.equals(rules.unless.evaluate(target, args, content));
        if (!keep
                || rules.lifetime == null
                || (content == null && entries.policy().emptyTtl() != null)) {
            return new Result(value, content == null, keep, null);
        }
        Object end;
        try {
            end = rules.lifetime.evaluate(target, args, content);
        } catch (StampedeException e) {
            if (content != null) {
                throw e;
            }
            end = null; // An empty result has no property to take a lifetime from, and is not stored.
        }
        Instant now = surroundings.engine().time().instant();
        Duration ttl = end instanceof Instant instant ? Duration.between(now, instant) : (Duration) end;
        return new Result(value, content == null, true, ttl);
    }
}
