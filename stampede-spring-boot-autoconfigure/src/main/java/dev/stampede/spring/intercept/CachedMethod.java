package dev.stampede.spring.intercept;

import dev.stampede.core.LoadContext;
import dev.stampede.core.Region;
import dev.stampede.core.monitoring.MissReason;
import dev.stampede.core.store.Entry;
import dev.stampede.spring.context.CallServices;
import dev.stampede.spring.context.Reloads;
import dev.stampede.spring.operation.Batch;
import dev.stampede.spring.operation.ReadOperation;
import dev.stampede.spring.settings.SetupException;
import dev.stampede.spring.transaction.OwnTransaction;
import dev.stampede.value.copy.CopyFailedException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs the calls of one {@link ReadOperation}. A plain hit ends here, and any other call becomes a {@link MethodCaller}.
 *
 * @param mutableArguments how many of a call's arguments, from the first, its caller might change
 * @param inOwnTransaction whether its advice is inside the method's own transaction
 */
public record CachedMethod(
        ReadOperation operation,
        ReturnShape shape,
        @Nullable Batch batch,
        int mutableArguments,
        CallServices services,
        ContextGuard guard,
        boolean inOwnTransaction) {

    public CachedMethod {
        ReadOperation.Rules rules = operation.rules();
        if (shape.isReactive() && rules.user() != null && rules.keyInputs().context()) {
            throw new SetupException(
                    "It uses the current user, so its key and condition are evaluated on a subscriber's thread, where a"
                            + " bean, the target, a static member or a constructor may see another caller's context.",
                    "Use only arguments and the user there, and take a tenant from a KeyScope bean.");
        }
    }

    public CachedMethod(
            ReadOperation operation,
            ReturnShape shape,
            @Nullable Batch batch,
            int mutableArguments,
            CallServices services) {
        this(
                operation,
                shape,
                batch,
                mutableArguments,
                services,
                new ContextGuard(operation.region().warnings()),
                false);
    }

    /** Returns the same for a method whose own transaction begins inside this interceptor. */
    public CachedMethod around(@Nullable OwnTransaction own) {
        return new CachedMethod(
                operation, shape, batch, mutableArguments, services.around(own), guard, inOwnTransaction);
    }

    /** Returns the same for a method whose own transaction begins outside this interceptor. */
    public CachedMethod insideOwnTransaction() {
        return new CachedMethod(operation, shape, batch, mutableArguments, services, guard, true);
    }

    /** Notes that the method may ask {@code AopContext} for its proxy, which is there only during its call. */
    public void proxyIsExposed() {
        guard.proxyIsExposed();
    }

    public Region region() {
        return operation.region();
    }

    /** Returns the keys of a call. A batch's arguments hold its distinct ids. */
    List<@Nullable Object> keys(@Nullable Object scope, Object target, @Nullable Object[] args) {
        if (batch == null) {
            return Collections.singletonList(operation.key(scope, target, args));
        }
        List<?> ids = batch.ids(args);
        List<@Nullable Object> keys = new ArrayList<>(ids.size());
        @Nullable Object[] one = args.clone();
        for (Object id : ids) {
            one[batch.index()] = id;
            keys.add(operation.key(scope, target, one));
        }
        return Collections.unmodifiableList(keys);
    }

    /** Returns what the method would if the call is a plain hit, and otherwise an invocation to {@link #proceed} with. */
    public @Nullable Object find(Object target, @Nullable Object[] args) {
        Object scope = operation.scope();
        if (!hitsAtOnce()) {
            return request(scope, target, args);
        }
        Object key = operation.key(scope, target, args);
        Entry hit = key == null || Reloads.isRequested() ? null : region().plainHit(key, services);
        try {
            if (hit != null) {
                Object value = region().serve(hit, LoadContext.current());
                return shape == ValueShape.INSTANCE ? value : shape.wrap(value);
            }
        } catch (CopyFailedException e) {
            // The engine drops the entry, and loads the key again.
        }
        return new MethodCaller(
                this, new CallKeys(operation, scope, operation.bound(target), Collections.singletonList(key)), args);
    }

    /** Returns false if even a hit is an invocation: each key of a batch and each subscription is looked up later. */
    boolean hitsAtOnce() {
        return batch == null && (blocks() || !shape.isReactive());
    }

    /** Returns whether the method has its value when it returns. */
    boolean blocks() {
        return shape instanceof ValueShape;
    }

    /** Takes an invocation to the engine, or its arguments straight to the method if it bypasses Stampede. */
    public @Nullable Object proceed(MethodCaller invocation, @Nullable Object[] args, MethodBody method)
            throws Throwable {
        boolean shares = batch != null
                ? args[batch.index()] != null
                : invocation.keys.isKeyed()
                        || (takesSubscribersUser() && operation.enabled() && invocation.keys.hasScopeIfNeeded());
        invocation.of(method);
        if (inOwnTransaction
                && shape.startsOnSubscription()
                && !services.transactions().onThread().isEmpty()) {
            // The transaction is bound to this thread, and would be over before a subscription started the method.
            return bypass(invocation, MissReason.TRANSACTION, method, args);
        }
        if (shares && (blocks() || guard.admit(invocation))) {
            return shape.call(invocation);
        }
        return bypass(invocation, shares ? MissReason.NO_CONTEXT : invocation.whyNoKey(), method, args);
    }

    /** Runs the method outside the engine. It is still a part of the load that the call is in. */
    private @Nullable Object bypass(
            MethodCaller invocation, MissReason reason, MethodBody method, @Nullable Object[] args) throws Throwable {
        LoadContext parent = LoadContext.current();
        region().bypassed(invocation.keys.size(), reason, parent);
        try {
            return shape.asPart(method.proceed(args), invocation);
        } catch (Throwable failure) {
            if (parent != null) {
                parent.partFailed();
            }
            throw failure;
        }
    }

    private MethodCaller request(@Nullable Object scope, Object target, @Nullable Object[] args) {
        if (batch != null && args[batch.index()] == null) {
            return new MethodCaller(
                    this, new CallKeys(operation, scope, target, Collections.singletonList(null)), args);
        }
        @Nullable Object[] distinct = batch == null ? args : batch.distinct(args);
        Object bound = operation.bound(target);
        // Without a user on this thread, the keys have to wait for the subscriber's.
        List<@Nullable Object> keys = takesSubscribersUser() && operation.user(bound) == null
                ? Collections.nCopies(batch == null ? 1 : batch.ids(distinct).size(), null)
                : keys(scope, bound, distinct);
        return new MethodCaller(this, new CallKeys(operation, scope, bound, keys), distinct);
    }

    private boolean takesSubscribersUser() {
        return shape.isReactive() && operation.usesUser();
    }
}
