package dev.stampede.spring.intercept;

import dev.stampede.core.Caller;
import dev.stampede.core.LoadContext;
import dev.stampede.core.Reads;
import dev.stampede.core.Trait;
import dev.stampede.core.invalidation.OpenTransactions;
import dev.stampede.core.monitoring.MissReason;
import dev.stampede.core.store.Entry;
import dev.stampede.core.store.LoadResult;
import dev.stampede.spring.context.CallServices;
import dev.stampede.spring.context.Reloads;
import dev.stampede.spring.expression.CurrentUser;
import dev.stampede.spring.operation.Batch;
import dev.stampede.spring.operation.UncacheableException;
import dev.stampede.spring.transaction.Transactions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One call that is not a plain hit, as the engine sees it. Only one thread uses it at a time. */
public final class MethodCaller implements Caller {

    final CachedMethod reader;

    CallKeys keys;

    /** The ids as the caller gave them, for the keys of its result. */
    private final List<?> ids;

    private Arguments arguments;
    private @Nullable MethodBody joinpoint;
    private boolean reloads;
    private @Nullable OpenTransactions transaction;
    private @Nullable LoadContext parent;
    private @Nullable Object subscriberContext;

    private boolean detached;

    /** For each key of the running load, the tags that were computed before its method began; null if they are unknown. */
    private List<@Nullable List<Object>> earlyTags = List.of();

    /** Gives what the method returns on a worker that has the caller's context. It is null if the call needs none. */
    @Nullable
    Supplier<CompletableFuture<?>> onWorker;

    MethodCaller(CachedMethod reader, CallKeys keys, @Nullable Object[] args) {
        this.reader = reader;
        this.keys = keys;
        arguments = new Arguments(args);
        ids = reader.batch() == null ? List.of() : reader.batch().ids(args);
        reloads = Reloads.isRequested();
    }

    /** Creates the same call for a later start, outside any transaction. Kept arguments are copied anew for it. */
    private MethodCaller(MethodCaller from) {
        reader = from.reader;
        keys = from.keys;
        arguments = from.arguments.again();
        joinpoint = from.joinpoint;
        ids = from.ids;
        subscriberContext = from.subscriberContext;
        onWorker = from.onWorker;
        reloads = from.reloads;
    }

    /** Sets the code that a load runs. */
    void of(MethodBody method) {
        joinpoint = method;
    }

    /** Returns the call as a subscriber with this authentication makes it. Without one, the caller's user stays. */
    MethodCaller as(@Nullable Object authentication) {
        MethodCaller invocation = new MethodCaller(this);
        Object scope = keys.scope();
        boolean callersUser = authentication == null && reader.operation().user(keys.target()) != null;
        Object target = callersUser ? keys.target() : CurrentUser.bind(keys.target(), authentication);
        List<@Nullable Object> own = reader.keys(scope, target, invocation.arguments.get());
        invocation.keys = new CallKeys(reader.operation(), scope, target, own, authentication != null);
        return invocation;
    }

    /** Takes the transaction and the enclosing load from this thread. */
    MethodCaller onThisThread() {
        transaction = services().loadTransaction(null);
        parent = LoadContext.current();
        return this;
    }

    /** Returns the call that one subscription makes. */
    MethodCaller forSubscriber(Object context, @Nullable OpenTransactions in, @Nullable LoadContext inside) {
        MethodCaller invocation = new MethodCaller(this);
        invocation.subscriberContext = context;
        invocation.transaction = in;
        invocation.parent = inside;
        return invocation;
    }

    @Nullable
    Entry hit(Supplier<@Nullable OpenTransactions> in) {
        Object key = reader.batch() != null || reloads ? null : keys.list().get(0);
        return key == null ? null : reader.region().plainHit(key, in);
    }

    /** Returns whether all its keys are plain hits now. */
    boolean isStored() {
        for (Object key : keys.list()) {
            if (key == null || reloads || !reader.region().isStored(key)) {
                return false;
            }
        }
        return true;
    }

    @Nullable
    Object call() throws Throwable {
        try {
            return assemble(Reads.call(reader.region(), keys.list(), this));
        } catch (UncacheableException e) {
            reader.guard().warnOfSecondRun(e);
            return proceed(keys.positions());
        }
    }

    /** Calls the method on this thread, for all the keys. The future holds what it returned or threw. */
    CompletableFuture<?> invoke() {
        try {
            MethodCaller alone = new MethodCaller(this);
            alone.keepArguments();
            return CompletableFuture.completedFuture(alone.proceed(keys.positions()));
        } catch (Throwable failure) {
            return CompletableFuture.failedFuture(failure);
        }
    }

    CompletableFuture<?> callAsync() {
        return Reads.callAsync(reader.region(), keys.list(), this, this::assemble);
    }

    /** Keeps the arguments as they are, before the caller can change them, unless they are kept already. */
    void keepArguments() {
        arguments = arguments.keep(reader.mutableArguments());
    }

    @Override
    public CompletableFuture<?> load(int[] positions) {
        try {
            if (subscriberContext != null) {
                // The method may change its arguments, which a later subscription needs again.
                keepArguments();
            }
            if (arguments.areKept()) {
                reader.guard().check(this, positions);
            }
            earlyTags = earlyTags(positions);
            return reader.shape().unwrap(proceed(positions), this);
        } catch (Throwable failure) {
            return CompletableFuture.failedFuture(failure);
        }
    }

    @Override
    public List<LoadResult> results(int[] positions, @Nullable Object loaded) {
        Batch batch = reader.batch();
        if (batch == null) {
            return List.of(result(0, earlyTags.get(0), loaded));
        }
        List<@Nullable Object> values = batch.split(arguments.get(), positions, loaded);
        List<LoadResult> results = new ArrayList<>(positions.length);
        for (int i = 0; i < positions.length; i++) {
            results.add(result(positions[i], earlyTags.get(i), values.get(i)));
        }
        return results;
    }

    @Override
    public @Nullable OpenTransactions transaction() {
        return transaction;
    }

    @Override
    public boolean mayHaveCaused(Throwable failure) {
        return transaction != null && Transactions.mayHaveCaused(failure);
    }

    @Override
    public boolean keysCover(Map<Trait, String> traits) {
        return reader.operation().separation().covers(keys.list(), traits);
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
        return reader.operation().whyNoKey(keys.scope());
    }

    @Override
    public boolean takesOnlyStored() {
        return reader.operation().rules().key().isSprings();
    }

    /** On Spring's own caches a method starts on its caller's thread, where it may read any thread-local. */
    @Override
    public boolean staysOnThread() {
        return Caller.super.staysOnThread()
                || (reader.operation().rules().key().isSprings() && !ContextGuard.isOnEventLoop());
    }

    @Override
    public boolean refreshesAlone() {
        return reader.inOwnTransaction();
    }

    /** A background refresh would run without the method's own transaction, and what the advice in it has set up. */
    @Override
    public boolean canDetach() {
        return !reader.inOwnTransaction()
                && reader.guard().allowsBackground()
                && reader.shape().canDetach(this);
    }

    @Override
    public @Nullable Caller detach() {
        MethodCaller copy = new MethodCaller(this);
        copy.keepArguments();
        copy.reloads = false;
        copy.detached = true;
        if (copy.arguments.arePrivate()) {
            return copy;
        }
        reader.guard().refuseBackground("an argument cannot be kept beyond its call.");
        return null;
    }

    @Override
    public Runnable carry(Runnable task) {
        keepArguments();
        return services().contexts().carry(task);
    }

    boolean isDetached() {
        return detached;
    }

    @Nullable
    Object subscriberContext() {
        return subscriberContext;
    }

    CallServices services() {
        return reader.services();
    }

    private @Nullable Object proceed(int[] positions) throws Throwable {
        Batch batch = reader.batch();
        @Nullable Object[] given = batch == null ? arguments.get() : batch.only(arguments.get(), positions);
        return Objects.requireNonNull(joinpoint).proceed(reader.shape().carryLoad(given));
    }

    /** The method may change its arguments, and may end on a worker that lacks this thread's context. */
    private List<@Nullable List<Object>> earlyTags(int[] positions) {
        if (reader.operation().rules().tags() == null) {
            return Collections.nCopies(positions.length, List.of());
        }
        List<@Nullable List<Object>> early = new ArrayList<>(positions.length);
        for (int position : positions) {
            early.add(reader.operation().earlyTags(keys.target(), argumentsAt(position)));
        }
        return early;
    }

    private LoadResult result(int position, @Nullable List<Object> tags, @Nullable Object value) {
        return reader.operation().result(keys.scope(), keys.target(), argumentsAt(position), tags, value);
    }

    /** Returns the arguments from which the key at a position comes. In a batch, they hold one id. */
    @Nullable
    Object[] argumentsAt(int position) {
        Batch batch = reader.batch();
        @Nullable Object[] args = arguments.get();
        return batch == null ? args : batch.with(args, batch.ids(args).get(position));
    }

    private @Nullable Object assemble(@Nullable Object[] values) {
        return reader.batch() == null ? values[0] : reader.batch().assemble(ids, values);
    }
}
