package dev.stampede.spring.intercept;

import dev.stampede.StampedeException;
import dev.stampede.core.LoadContext;
import dev.stampede.core.Region;
import dev.stampede.core.invalidation.OpenTransactions;
import dev.stampede.core.store.Entry;
import dev.stampede.core.time.Scheduler;
import dev.stampede.spring.context.CallServices;
import dev.stampede.spring.context.Coroutines;
import dev.stampede.spring.context.ReactiveUser;
import dev.stampede.spring.operation.AfterCall;
import dev.stampede.spring.operation.DeclaredTypes;
import dev.stampede.spring.operation.UncacheableException;
import dev.stampede.spring.transaction.RunningEvictor;
import dev.stampede.value.copy.CopyFailedException;
import dev.stampede.value.copy.Snapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.core.ResolvableType;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/** A method that returns a {@code Mono} or a {@code Flux}. To advice, a Kotlin suspend function returns a Mono too. */
enum ReactorShape implements ReturnShape {
    MONO,
    FLUX,
    SUSPEND;

    /** A statement that the database has received before its subscription was cancelled may land for this long. */
    private static final long LATE_WRITES = TimeUnit.SECONDS.toNanos(10);

    /** These return the interface, so that verifying a caller does not load Reactor. */
    static ReturnShape of(Class<?> returnType) {
        return returnType == Flux.class ? FLUX : MONO;
    }

    static ReturnShape suspending() {
        return SUSPEND;
    }

    @Override
    public boolean startsOnSubscription() {
        return this != SUSPEND;
    }

    @Override
    public boolean isReactive() {
        return true;
    }

    @Override
    public boolean keepsResult() {
        return this != FLUX;
    }

    /** A continuation holds its caller's context too, and Spring would restore a transaction from there. */
    @Override
    public boolean canDetach(MethodCaller invocation) {
        Context context = context(invocation);
        return this != SUSPEND || withoutTransaction(context).size() == context.size();
    }

    @Override
    public ResolvableType outcomeType(ResolvableType returnType) {
        return switch (this) {
            case MONO -> returnType.getGeneric(0);
            case FLUX ->
                ResolvableType.forClassWithGenerics(List.class, DeclaredTypes.concrete(returnType.getGeneric(0)));
            case SUSPEND -> returnType;
        };
    }

    @Override
    public Publisher<?> wrap(@Nullable Object value) {
        if (this != FLUX) {
            return Mono.justOrEmpty(value);
        }
        // In one of Spring's caches, a method of another shape may have stored the value.
        return value instanceof Iterable<?> elements ? Flux.fromIterable(elements) : Flux.from(Mono.justOrEmpty(value));
    }

    @Override
    public @Nullable Object[] carryLoad(@Nullable Object[] args) {
        return this == SUSPEND ? Coroutines.carryLoad(args) : args;
    }

    /** Each subscription is a call of its own, so that a publisher that is kept never gives an expired value. */
    @Override
    public Object call(MethodCaller invocation) {
        if (needsArguments(invocation)) {
            invocation.keepArguments();
        }
        if (!invocation.reader.operation().usesUser()) {
            return defer(context -> subscribe(invocation, context));
        }
        return withUser((user, context) -> subscribe(invocation.as(user), context));
    }

    /**
     * Returns whether the arguments are worth keeping, because a subscription will probably have to load. A key that
     * reads beans always needs them: only with them can another thread tell whether it has the caller's context.
     */
    private boolean needsArguments(MethodCaller invocation) {
        // A suspended caller cannot change its arguments.
        if (!startsOnSubscription() || invocation.reader.mutableArguments() == 0) {
            return false;
        }
        return invocation.reader.operation().rules().keyInputs().context()
                || (invocation.keys.isKeyed() && !invocation.isStored());
    }

    private Publisher<?> subscribe(MethodCaller invocation, ContextView context) {
        LoadContext parent = CallServices.enclosingLoad(context);
        Entry hit = invocation.hit(() -> invocation.services().hitTransaction(context));
        try {
            if (hit != null) {
                return wrap(invocation.reader.region().serve(hit, parent));
            }
        } catch (CopyFailedException e) {
            // The engine drops the entry, and loads the key again.
        }
        MethodCaller call =
                invocation.forSubscriber(context, invocation.services().loadTransaction(context), parent);
        Function<Throwable, Publisher<?>> alone = failure -> Mono.fromFuture(
                        invocation.reader.guard().runAlone(invocation, failure).thenApply(ReactorShape::publisher))
                .flatMapMany(Flux::from);
        return shaped(Mono.fromFuture(call.callAsync())
                .<Object>flatMapMany(this::wrap)
                .onErrorResume(ContextGuard::mustRunAlone, alone));
    }

    /** Only the subscriber's context may know the load, since the call may have been made on any thread. */
    @Override
    public @Nullable Object asPart(@Nullable Object returned, MethodCaller invocation) {
        if (!(returned instanceof Publisher<?> publisher)) {
            return returned;
        }
        Region region = invocation.reader.region();
        return defer(context -> {
            LoadContext parent = CallServices.enclosingLoad(context);
            if (parent == null) {
                return publisher;
            }
            region.addPartWithoutKey(parent);
            return shaped(Flux.from(publisher).doOnError(failure -> parent.partFailed()));
        });
    }

    @Override
    public CompletableFuture<?> unwrap(@Nullable Object returned, MethodCaller invocation) {
        Publisher<?> publisher = publisher(returned);
        Mono<?> outcome =
                this == FLUX ? collect(Flux.from(publisher), invocation.reader.region()) : Mono.from(publisher);
        Context context = invocation.isDetached() ? withoutTransaction(context(invocation)) : context(invocation);
        return outcome.contextWrite(context.putNonNull(LoadContext.class, LoadContext.current()))
                .toFuture();
    }

    @Override
    public @Nullable Object around(MethodBody method, @Nullable Object[] args, CallServices services, AfterCall ending)
            throws Throwable {
        if (!(ReturnShape.start(method, args, services, ending) instanceof Publisher<?> source)) {
            return null;
        }
        return ending.usesUser()
                ? withUser(
                        (user, context) -> ending(source, context, services, user == null ? ending : ending.as(user)))
                : defer(context -> ending(source, context, services, ending));
    }

    private Publisher<?> ending(Publisher<?> source, ContextView context, CallServices services, AfterCall ending) {
        OpenTransactions transaction = services.evictionTransaction(context);
        RunningEvictor running =
                RunningEvictor.start(ending::noteEvictions, context.getOrDefault(RunningEvictor.class, null));
        Context inside = Context.of(RunningEvictor.class, running);
        List<Object> elements = new ArrayList<>();
        boolean collects = this == FLUX && ending.needsElements();
        AtomicReference<@Nullable Object> result = new AtomicReference<>(collects ? elements : null);
        Function<Boolean, Mono<?>> end = hasResult -> Mono.fromFuture(
                () -> {
                    running.end();
                    return services.resume(ending.ended(transaction, hasResult, result.get()));
                },
                true);
        Runnable repeat = () -> {
            var unused = ending.ended(transaction, false, null);
        };
        Function<Boolean, Mono<?>> cancel = no -> {
            boolean hasResult = this != FLUX && result.get() != null;
            if (!hasResult) {
                Scheduler scheduler = services.engine().scheduler();
                scheduler.schedule(LATE_WRITES, () -> scheduler.execute(repeat));
            }
            return end.apply(hasResult);
        };
        Consumer<Object> keep = this != FLUX ? result::set : collects ? elements::add : element -> {};
        return shaped(Flux.usingWhen(
                Mono.just(false),
                no -> Flux.from(source).contextWrite(inside).doOnNext(keep),
                no -> end.apply(true),
                (no, failure) -> end.apply(false),
                cancel));
    }

    /** Returns elements as the method would. A {@code Mono} holds its value back until they have ended. */
    private Publisher<?> shaped(Flux<?> elements) {
        return this == FLUX ? elements : elements.singleOrEmpty();
    }

    /** As {@link #defer}, with the subscriber's authentication or null. */
    private Publisher<?> withUser(BiFunction<@Nullable Object, ContextView, Publisher<?>> subscription) {
        Mono<Publisher<?>> chosen =
                ReactiveUser.current().map(user -> defer(context -> subscription.apply(user.orElse(null), context)));
        return this == FLUX ? chosen.flatMapMany(Flux::from) : chosen.flatMap(Mono::from);
    }

    private Publisher<?> defer(Function<ContextView, Publisher<?>> subscription) {
        return this == FLUX
                ? Flux.deferContextual(subscription::apply)
                : Mono.deferContextual(context -> (Mono<?>) subscription.apply(context));
    }

    private static Publisher<?> publisher(@Nullable Object returned) {
        return returned instanceof Publisher<?> publisher
                ? publisher
                : Mono.error(new StampedeException("The method returned null in place of a Mono or a Flux"));
    }

    private static Context context(MethodCaller invocation) {
        return invocation.subscriberContext() instanceof ContextView view ? Context.of(view) : Context.empty();
    }

    private static Context withoutTransaction(Context context) {
        // One of Spring's two keys is not public.
        return context.stream()
                .map(entry -> entry.getKey())
                .filter(key ->
                        key instanceof Class<?> type && type.getName().startsWith("org.springframework.transaction."))
                .reduce(context, Context::delete, (one, other) -> other);
    }

    private static Mono<?> collect(Flux<?> flux, Region region) {
        long maxMemory = region.maxMemory();
        AtomicLong weight = new AtomicLong();
        return flux.collect(ArrayList::new, (list, element) -> {
            if (weight.addAndGet(Long.BYTES + Snapshot.sharing(element).weight()) > maxMemory) {
                throw new UncacheableException("its Flux passed the max-memory of " + maxMemory
                        + " bytes. Return fewer elements, raise max-memory, or remove @Coalesced.");
            }
            list.add(element);
        });
    }
}
