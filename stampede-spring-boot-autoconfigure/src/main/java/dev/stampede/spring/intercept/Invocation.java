package dev.stampede.spring.intercept;

import dev.stampede.core.Caller;
import dev.stampede.core.LoadContext;
import dev.stampede.core.LostContextException;
import dev.stampede.core.Variant;
import dev.stampede.core.invalidation.TransactionScope;
import dev.stampede.core.monitoring.MissReason;
import dev.stampede.core.monitoring.Warnings;
import dev.stampede.core.store.Entry;
import dev.stampede.core.store.LoadResult;
import dev.stampede.spring.context.Reloads;
import dev.stampede.spring.context.Surroundings;
import dev.stampede.spring.expression.CurrentUser;
import dev.stampede.spring.operation.Batch;
import dev.stampede.spring.operation.UncacheableException;
import dev.stampede.spring.transaction.Transactions;
import dev.stampede.value.copy.CopyFailedException;
import dev.stampede.value.copy.Snapshot;
import dev.stampede.value.copy.UnshareableException;
import dev.stampede.value.key.Keys;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One call that is not a plain hit, as the engine sees it. Only one thread uses it at a time. */
public final class Invocation implements Caller {

    final ReadInterceptor reader;

    /** What expressions get as their target. It is bound to the call's user, if they mention one. */
    private Object target;

    private final @Nullable Object scope;
    private List<@Nullable Object> keys;

    /** The ids as the caller gave them, for the keys of its result. */
    private final List<?> ids;

    private @Nullable Object[] args;
    private @Nullable Joinpoint joinpoint;
    private boolean reloads;
    private @Nullable TransactionScope transaction;
    private @Nullable LoadContext parent;
    private @Nullable Object subscriberContext;

    /** Whether the method may start after the call has returned, or on another thread. */
    private boolean late;

    private boolean detached;
    private boolean inOwnTransaction;

    /** Whether the user is the subscriber's rather than a thread's. */
    private boolean subscribersUser;

    /** False if workers do not get the call's context. */
    private boolean mayWait = true;

    /** Gives what the method returns, for a thread that cannot call it. Null if any thread can. */
    private @Nullable Supplier<CompletableFuture<?>> fallback;

    Invocation(
            ReadInterceptor reader,
            Object target,
            @Nullable Object[] args,
            @Nullable Object scope,
            List<@Nullable Object> keys) {
        this.reader = reader;
        this.target = target;
        this.args = args;
        this.scope = scope;
        this.keys = keys;

        this.ids = reader.batch() == null ? List.of() : reader.batch().ids(args);
        this.reloads = Reloads.isRequested();
    }

    private Invocation(Invocation from) {
        reader = from.reader;
        target = from.target;
        args = from.args;
        scope = from.scope;
        keys = from.keys;
        joinpoint = from.joinpoint;
        ids = from.ids;
        subscriberContext = from.subscriberContext;
        subscribersUser = from.subscribersUser;
        mayWait = from.mayWait;
        fallback = from.fallback;
        late = true;
    }

    /** Sets the code that a load runs. */
    void of(Joinpoint method) {
        joinpoint = method;
    }

    /** Records what the {@link ContextGuard} has found out about a call that needs its caller's context. */
    void prepare(boolean carried, Supplier<CompletableFuture<?>> elsewhere) {
        mayWait = carried;
        fallback = elsewhere;
    }

    /** Returns the call as a subscriber with this authentication makes it. Without one, the caller's user stays. */
    Invocation as(@Nullable Object authentication) {
        if (authentication == null && reader.operation().user(target) != null) {
            return this;
        }
        Invocation invocation = new Invocation(this);
        invocation.reloads = reloads;
        invocation.inOwnTransaction = inOwnTransaction;
        invocation.subscribersUser = authentication != null;
        invocation.target = CurrentUser.bind(target, authentication);
        invocation.keys = reader.keys(scope, invocation.target, args);
        return invocation;
    }

    /** Notes that Stampede is called inside the method's own transaction. */
    void inOwnTransaction() {
        inOwnTransaction = true;
    }

    /** Takes the transaction and the enclosing load from this thread. */
    Invocation onThisThread() {
        transaction = surroundings().loadTransaction(null);
        parent = LoadContext.current();
        return this;
    }

    /** Returns the call that one subscription makes, with arguments of its own that the method may change. */
    Invocation forSubscriber(Object context, @Nullable TransactionScope in, @Nullable LoadContext inside) {
        Invocation invocation = new Invocation(this);
        invocation.keepArguments();
        invocation.subscriberContext = context;
        invocation.reloads = reloads;
        invocation.inOwnTransaction = inOwnTransaction;
        invocation.transaction = in;
        invocation.parent = inside;
        return invocation;
    }

    @Nullable
    Entry hit(Supplier<@Nullable TransactionScope> in) {
        Object key = reader.batch() != null || reloads ? null : keys.get(0);
        return key == null ? null : reader.region().plainHit(key, in);
    }

    /** Returns what gives the call's result if all its keys are plain hits now, and otherwise null. */
    @Nullable
    Supplier<@Nullable Object> stored() {
        List<Snapshot> values = new ArrayList<>(keys.size());
        for (Object key : keys) {
            Entry value = key == null || reloads ? null : reader.region().peek(key);
            if (value == null) {
                return null;
            }
            values.add(value.snapshot);
        }
        return () -> assemble(values.stream().map(Snapshot::get).toArray());
    }

    @Nullable
    Object call() throws Throwable {
        try {
            return assemble(reader.region().call(keys, this));
        } catch (UncacheableException e) {
            warn(e);
            return proceed(all());
        }
    }

    /** Returns whether a failure of {@link #callAsync} is Stampede's own, and calls for {@link #runAlone}. */
    static boolean mustRunAlone(Throwable failure) {
        return failure instanceof LostContextException || failure instanceof UncacheableException;
    }

    /** Gives what the method returns for this call alone, from a thread that has the call's context. */
    CompletableFuture<?> runAlone(Throwable failure) {
        if (failure instanceof UncacheableException uncacheable) {
            warn(uncacheable);
        }
        if (fallback == null || matchesThread()) {
            return invoke();
        }
        // A publisher that was made on the caller's thread may still need that context when it is subscribed.
        return mayWait || failure instanceof LostContextException ? fallback.get() : ContextGuard.lost(this);
    }

    /** Calls the method on this thread, for all the keys. The future holds what it returned or threw. */
    CompletableFuture<?> invoke() {
        try {
            Invocation own = new Invocation(this);
            own.keepArguments();
            return CompletableFuture.completedFuture(own.proceed(all()));
        } catch (Throwable failure) {
            return CompletableFuture.failedFuture(failure);
        }
    }

    CompletableFuture<?> callAsync() {
        return reader.region().callAsync(keys, this, this::assemble);
    }

    /** Takes a snapshot of each argument, before the caller can change it. Returns false if one is live instead. */
    boolean keepArguments() {
        args = args.clone();
        late = true;
        boolean all = true;
        int count = reader.immutableArguments() ? 0 : reader.shape().declaredParameters(args.length);
        for (int i = 0; i < count; i++) {
            try {
                args[i] = Snapshot.take(args[i]).get();
            } catch (UnshareableException | CopyFailedException e) {
                all = false;
            }
        }
        return all;
    }

    @Override
    public CompletableFuture<?> load(int[] positions) {
        try {
            if (late) {
                reader.guard().check(this, positions);
            }
            return reader.shape().unwrap(proceed(positions), this);
        } catch (Throwable failure) {
            return CompletableFuture.failedFuture(failure);
        }
    }

    @Override
    public List<LoadResult> results(int[] positions, @Nullable Object loaded) {
        Batch batch = reader.batch();
        if (batch == null) {
            return List.of(reader.operation().result(scope, target, args, loaded));
        }
        List<@Nullable Object> values = batch.split(args, positions, loaded);
        List<LoadResult> results = new ArrayList<>(positions.length);
        for (int i = 0; i < positions.length; i++) {
            results.add(reader.operation().result(scope, target, argumentsAt(positions[i]), values.get(i)));
        }
        return results;
    }

    @Override
    public @Nullable TransactionScope transaction() {
        return transaction;
    }

    @Override
    public boolean mayHaveCaused(Throwable failure) {
        return transaction != null && Transactions.mayHaveCaused(failure);
    }

    @Override
    public @Nullable LoadContext parent() {
        return parent;
    }

    @Override
    public boolean reloads() {
        return reloads;
    }

    @Override
    public MissReason whyNoKey() {
        return reader.operation().whyNoKey(scope);
    }

    @Override
    public boolean mayWait() {
        return mayWait;
    }

    @Override
    public boolean refreshesAlone() {
        return inOwnTransaction;
    }

    /** A background refresh would run without the method's own transaction, and what the advice in it has set up. */
    @Override
    public boolean canDetach() {
        return !inOwnTransaction
                && reader.guard().allowsBackground()
                && reader.shape().canDetach(this);
    }

    @Override
    public @Nullable Caller detach() {
        Invocation copy = new Invocation(this);
        copy.detached = true;
        if (copy.keepArguments()) {
            return copy;
        }
        reader.guard().refuseBackground("an argument cannot be kept beyond its call.");
        return null;
    }

    @Override
    public Runnable carry(Runnable task) {
        if (!late) {
            keepArguments();
        }
        return surroundings().contexts().carry(task);
    }

    /** Returns what tells the call's context from others, or null if it has nothing that a thread could lack. */
    @Nullable
    Object context() {
        boolean hasKeys =
                reader.operation().rules().readThread() && keys.stream().anyMatch(Objects::nonNull);
        return scope == null && !hasKeys ? null : Arrays.asList(Keys.of(scope), hasKeys ? keys : null);
    }

    /** Returns whether this thread gives the scope and the keys that the call had. */
    boolean matchesThread() {
        return matchesThread(all());
    }

    /** As {@link #matchesThread()}, for the keys at these positions. */
    boolean matchesThread(int[] positions) {
        try {
            return hasScope() && Arrays.stream(positions).allMatch(this::hasKey);
        } catch (RuntimeException e) {
            return false; // A scope or an expression that worked for the caller fails here.
        }
    }

    private boolean hasScope() {
        Object here = reader.operation().scope();
        return (here == null || scope == null) ? here == scope : Keys.of(here).equals(Keys.of(scope));
    }

    private boolean hasKey(int position) {
        Object here = subscribersUser ? target : CurrentUser.unbind(target);
        // The copy of a HashSet may have an order, and so give a variant of the caller's key.
        Object key = Variant.plain(keys.get(position));
        return key == null
                || key.equals(Variant.plain(reader.operation().evaluateKey(scope, here, argumentsAt(position))));
    }

    /** Returns false if the method's keys need a scope, and the call has none. */
    boolean hasScopeIfNeeded() {
        return scope != null || !reader.operation().scoped();
    }

    int size() {
        return keys.size();
    }

    /** Returns whether the call has anything to share. */
    boolean isKeyed() {
        return !keys.isEmpty() && keys.get(0) != null;
    }

    boolean isDetached() {
        return detached;
    }

    @Nullable
    Object subscriberContext() {
        return subscriberContext;
    }

    Surroundings surroundings() {
        return reader.surroundings();
    }

    private @Nullable Object proceed(int[] positions) throws Throwable {
        Batch batch = reader.batch();
        @Nullable Object[] given = batch == null ? args : batch.only(args, positions);
        return Objects.requireNonNull(joinpoint).proceed(reader.shape().carryLoad(given));
    }

    private int[] all() {
        return IntStream.range(0, keys.size()).toArray();
    }

    private void warn(UncacheableException reason) {
        reader.region()
                .warnings()
                .warn(
                        Warnings.Kind.UNCACHEABLE,
                        "a call runs the method again for itself, because " + reason.getMessage());
    }

    private @Nullable Object[] argumentsAt(int position) {
        Batch batch = reader.batch();
        return batch == null ? args : batch.with(args, batch.ids(args).get(position));
    }

    private @Nullable Object assemble(@Nullable Object[] values) {
        return reader.batch() == null ? values[0] : reader.batch().assemble(ids, values);
    }
}
