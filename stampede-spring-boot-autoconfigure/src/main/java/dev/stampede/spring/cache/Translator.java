package dev.stampede.spring.cache;

import dev.stampede.core.invalidation.OpenTransactions;
import dev.stampede.spring.context.CallServices;
import dev.stampede.spring.expression.Evaluator;
import dev.stampede.spring.expression.Inputs;
import dev.stampede.spring.intercept.CachedMethod;
import dev.stampede.spring.intercept.EvictInterceptor;
import dev.stampede.spring.intercept.MethodAdvice;
import dev.stampede.spring.intercept.ReturnShape;
import dev.stampede.spring.intercept.ValueShape;
import dev.stampede.spring.operation.AfterCall;
import dev.stampede.spring.operation.DeclaredTypes;
import dev.stampede.spring.operation.EvictOperation;
import dev.stampede.spring.operation.EvictionTarget;
import dev.stampede.spring.operation.ReadOperation;
import dev.stampede.spring.operation.WriteOperation;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.cache.interceptor.CacheEvictOperation;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CachePutOperation;
import org.springframework.cache.interceptor.CacheableOperation;
import org.springframework.cache.interceptor.KeyGenerator;
import org.springframework.util.function.SingletonSupplier;

/** Turns the operations that Spring has parsed from one method into Stampede's advice. */
final class Translator {

    private final SpringMethod method;
    private final StampedeCacheManager manager;
    private final CallServices services;
    private final ReturnShape shape;
    private final SpringExpressions expressions;

    Translator(
            SpringMethod method,
            StampedeCacheManager manager,
            CallServices services,
            BeanFactory beans,
            Supplier<KeyGenerator> defaultGenerator) {
        this.method = method;
        this.manager = manager;
        this.services = services;
        shape = Objects.requireNonNullElse(method.shape(), ValueShape.INSTANCE);
        expressions = new SpringExpressions(method, beans, defaultGenerator, manager::existing);
    }

    /** Returns advice that takes the place of Spring's. It keeps Spring's order: early evictions, reads, puts, evictions. */
    Translation replacement() {
        List<PutOperation> puts = puts();
        List<WriteOperation> early = new ArrayList<>();
        List<WriteOperation> late = new ArrayList<>();
        for (CacheEvictOperation evict : method.operations(CacheEvictOperation.class)) {
            for (String name : evict.getCacheNames()) {
                (evict.isBeforeInvocation() ? early : late).add(eviction(evict, () -> manager.evicted(name)));
            }
        }
        List<WriteOperation> all = Stream.of(early, puts, late)
                .<WriteOperation>flatMap(List::stream)
                .toList();
        return new Translation(new MethodAdvice(readers(puts), advice(all)), advice(late));
    }

    /**
     * Returns advice that goes beside Spring's: what Spring evicts or replaces in another manager is also evicted from
     * the coalesced methods of that name. A handle may join a name at any time, so each call looks the name up.
     */
    Translation companion(Predicate<CacheOperation> forStampede) {
        List<WriteOperation> writes = new ArrayList<>();
        for (CacheOperation operation : method.operations()) {
            if (operation instanceof CacheableOperation || forStampede.test(operation)) {
                continue;
            }
            for (String name : operation.getCacheNames()) {
                SingletonSupplier<WriteOperation> eviction = SingletonSupplier.of(
                        () -> eviction(operation, () -> Objects.requireNonNull(manager.coalesced(name))));
                writes.add((target, args, inCall) -> manager.coalesced(name) == null
                        ? null
                        : eviction.obtain().prepare(target, args, inCall));
            }
        }
        return new Translation(new MethodAdvice(List.of(), advice(writes)), advice(writes));
    }

    private List<EvictInterceptor> advice(List<WriteOperation> writes) {
        return writes.isEmpty() ? List.of() : List.of(new EvictInterceptor(shape, writes, services));
    }

    private List<CachedMethod> readers(List<PutOperation> puts) {
        int mutableArguments = DeclaredTypes.mutableArguments(method.annotated().method());
        List<CachedMethod> readers = new ArrayList<>();
        for (CacheableOperation read : method.operations(CacheableOperation.class)) {
            Evaluator condition = expressions.condition(read, "condition", read.getCondition(), false);
            ReadOperation.Rules rules = StampedeCache.rules(
                    expressions.key(read, false),
                    puts.isEmpty() ? condition : new UnlessPutting(condition, puts),
                    expressions.condition(read, "unless", read.getUnless(), true));
            for (String name : read.getCacheNames()) {
                ReadOperation operation = manager.declared(name).readBy(rules);
                readers.add(new CachedMethod(operation, shape, null, mutableArguments, services));
            }
        }
        return readers;
    }

    private List<PutOperation> puts() {
        List<PutOperation> puts = new ArrayList<>();
        for (CachePutOperation put : method.operations(CachePutOperation.class)) {
            for (String name : put.getCacheNames()) {
                puts.add(new PutOperation(
                        "@CachePut on " + method.annotated().label(),
                        manager.declared(name),
                        expressions.key(put, true),
                        expressions.condition(put, "condition", put.getCondition(), true),
                        expressions.condition(put, "unless", put.getUnless(), true),
                        shape instanceof ValueShape));
            }
        }
        return puts;
    }

    /** The monitor guards the expressions, since a companion compiles its own at a call. */
    private synchronized WriteOperation eviction(CacheOperation operation, Supplier<EvictionTarget> name) {
        boolean allEntries = operation instanceof CacheEvictOperation evict && evict.isCacheWide();
        boolean early = operation instanceof CacheEvictOperation evict && evict.isBeforeInvocation();
        EvictOperation eviction = new EvictOperation(
                method.place(),
                SingletonSupplier.of(name),
                allEntries ? null : expressions.key(operation, !early),
                expressions.condition(operation, "condition", operation.getCondition(), !early),
                -1,
                true);
        return (target, args, inCall) -> {
            AfterCall pending = eviction.prepare(target, args, inCall);
            return early
                    ? evictNow(pending)
                    : (SpringEnding) (transaction, succeeded, result) -> succeeded
                            ? pending.ended(transaction, true, result)
                            : CompletableFuture.completedFuture(null);
        };
    }

    /** Returns what repeats the eviction at the end of a transaction, until which a load would read the old data. */
    private AfterCall evictNow(AfterCall pending) {
        pending.ended(shape instanceof ValueShape ? null : OpenTransactions.NONE_AND_UNAWAITED, false, null)
                .join();
        return (SpringEnding) (transaction, succeeded, result) -> succeeded && transaction != null
                ? pending.ended(transaction, true, null)
                : CompletableFuture.completedFuture(null);
    }

    /** The condition of a read on a method that also puts: a call that may put has to run the method. */
    private record UnlessPutting(@Nullable Evaluator condition, List<PutOperation> puts) implements Evaluator {

        @Override
        public Boolean evaluate(Object target, @Nullable Object[] args, @Nullable Object result) {
            return (condition == null || condition.holds(target, args, null))
                    && puts.stream().noneMatch(put -> put.mayApply(target, args));
        }

        @Override
        public Inputs inputs() {
            Inputs inputs = Inputs.NONE.and(condition);
            for (PutOperation put : puts) {
                inputs = inputs.and(put.condition());
            }
            return inputs;
        }
    }
}
