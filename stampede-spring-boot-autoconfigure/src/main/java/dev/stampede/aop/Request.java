package dev.stampede.aop;

import dev.stampede.core.Caller;
import dev.stampede.core.Leader;
import dev.stampede.core.Result;
import dev.stampede.core.Transaction;
import dev.stampede.value.copy.Snapshot;
import dev.stampede.value.copy.UnshareableException;
import dev.stampede.value.key.Keys;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One call that is not a plain hit, as the engine sees it. Only one thread uses it at a time. */
final class Request implements Caller {

    final Reader reader;
    private final Object target;
    private final @Nullable Object scope;
    private final List<@Nullable Object> keys;

    /** The ids as the caller gave them, for the keys of its result. */
    private final List<?> ids;

    private @Nullable Object[] args;
    private @Nullable Joinpoint joinpoint;
    private boolean reloads;
    private @Nullable Transaction transaction;
    private @Nullable Leader parent;
    private @Nullable Object subscriberContext;

    /** Whether the method may start after the call has returned, or on another thread. */
    private boolean late;

    private boolean detached;
    private boolean inOwnTransaction;

    Request(
            Reader reader,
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

    private Request(Request from) {
        reader = from.reader;
        target = from.target;
        args = from.args;
        scope = from.scope;
        keys = from.keys;
        joinpoint = from.joinpoint;
        ids = from.ids;
        subscriberContext = from.subscriberContext;
        late = true;
    }

    /** Sets the code that a load runs. */
    Request of(Joinpoint method) {
        joinpoint = method;
        return this;
    }

    /** Notes that Stampede is called inside the method's own transaction. */
    void inOwnTransaction() {
        inOwnTransaction = true;
    }

    /** Takes the transaction and the enclosing load from this thread. */
    Request onThisThread() {
        transaction = surroundings().loadTransaction(null);
        parent = Leader.current();
        return this;
    }

    /** Returns the call that one subscription makes, with arguments of its own that the method may change. */
    Request forSubscriber(Object context, @Nullable Transaction in, @Nullable Leader inside) {
        Request request = new Request(this);
        request.keepArguments();
        request.subscriberContext = context;
        request.reloads = reloads;
        request.inOwnTransaction = inOwnTransaction;
        request.transaction = in;
        request.parent = inside;
        return request;
    }

    @Nullable
    Snapshot hit(Supplier<@Nullable Transaction> in) {
        Object key = reader.batch() != null || reloads ? null : keys.get(0);
        return key == null ? null : reader.entries().hit(key, in);
    }

    @Nullable
    Object call() throws Throwable {
        return assemble(reader.entries().call(keys, this));
    }

    CompletableFuture<?> callAsync() {
        return reader.entries().callAsync(keys, this, this::assemble);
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
            } catch (UnshareableException e) {
                all = false;
            }
        }
        return all;
    }

    @Override
    public CompletableFuture<?> load(int[] positions) {
        try {
            if (late) {
                reader.portability().check(this, positions);
            }
            Batch batch = reader.batch();
            Object returned =
                    Objects.requireNonNull(joinpoint).proceed(batch == null ? args : batch.only(args, positions));
            return reader.shape().unwrap(returned, this);
        } catch (Throwable failure) {
            return CompletableFuture.failedFuture(failure);
        }
    }

    @Override
    public List<Result> results(int[] positions, @Nullable Object loaded) {
        Batch batch = reader.batch();
        if (batch == null) {
            return List.of(reader.result(target, args, loaded));
        }
        List<@Nullable Object> values = batch.split(args, positions, loaded);
        List<Result> results = new ArrayList<>(positions.length);
        for (int i = 0; i < positions.length; i++) {
            results.add(reader.result(target, argumentsAt(positions[i]), values.get(i)));
        }
        return results;
    }

    @Override
    public @Nullable Transaction transaction() {
        return transaction;
    }

    @Override
    public boolean mayHaveCaused(Throwable failure) {
        return transaction != null && Transactions.mayHaveCaused(failure);
    }

    @Override
    public @Nullable Leader parent() {
        return parent;
    }

    @Override
    public boolean reloads() {
        return reloads;
    }

    @Override
    public boolean refreshesAlone() {
        return inOwnTransaction;
    }

    /** A background refresh would run without the method's own transaction, and what the advice in it has set up. */
    @Override
    public boolean canDetach() {
        return !inOwnTransaction
                && reader.portability().allowsBackground()
                && reader.shape().canDetach(this);
    }

    @Override
    public @Nullable Caller detach() {
        Request copy = new Request(this);
        copy.detached = true;
        if (copy.keepArguments()) {
            return copy;
        }
        reader.portability().refuseBackground("an argument cannot be kept beyond its call.");
        return null;
    }

    @Override
    public Runnable carry(Runnable task) {
        if (!late) {
            keepArguments();
        }
        return surroundings().contexts().carry(task);
    }

    /** Returns whether this thread has the scope that the call had. */
    boolean hasScope() {
        Object here = reader.scope();
        return (here == null || scope == null) ? here == scope : Keys.of(here).equals(Keys.of(scope));
    }

    /** Returns whether this thread gives the key that the call had. */
    boolean hasKey(int position) {
        return keys.get(position) == null
                || Objects.equals(keys.get(position), reader.key(scope, target, argumentsAt(position)));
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

    private @Nullable Object[] argumentsAt(int position) {
        Batch batch = reader.batch();
        return batch == null ? args : batch.with(args, batch.ids(args).get(position));
    }

    private @Nullable Object assemble(@Nullable Object[] values) {
        return reader.batch() == null ? values[0] : reader.batch().assemble(ids, values);
    }
}
