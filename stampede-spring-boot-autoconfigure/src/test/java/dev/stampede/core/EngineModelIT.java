package dev.stampede.core;

import dev.stampede.StampedeTimeoutException;
import dev.stampede.core.invalidation.Eviction;
import dev.stampede.core.invalidation.OpenTransactions;
import dev.stampede.core.invalidation.Transaction;
import dev.stampede.core.store.Entry;
import dev.stampede.core.store.LoadResult;
import dev.stampede.core.time.Scheduler;
import dev.stampede.testing.LongRun;
import dev.stampede.testing.Policies;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import org.jetbrains.kotlinx.lincheck.Actor;
import org.jetbrains.kotlinx.lincheck.execution.ExecutionScenario;
import org.jetbrains.lincheck.datastructures.ManagedStrategyGuaranteeKt;
import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jetbrains.lincheck.datastructures.Validate;
import org.jetbrains.lincheck.datastructures.verifier.EpsilonVerifier;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.util.ClassUtils;

/**
 * Lincheck runs each scenario under many interleavings of the engine's reads and writes. A scenario is written as its
 * threads, each with its operations in order.
 */
@LongRun
class EngineModelIT {

    private static final int INTERLEAVINGS = Integer.getInteger("model.interleavings", 10);

    @ParameterizedTest
    @ValueSource(
            strings = {
                "read | read | rush",
                "read | write read",
                "read | writeAll read",
                "read | rush | write read",
                "read | read | writeTag read"
            })
    void callersThatHitJoinTimeOutAndEvictKeepThePromises(String scenario) {
        explore(World.class, scenario);
    }

    @ParameterizedTest
    @ValueSource(strings = {"read | read | write"})
    void anEvictionWinsAgainstLoadsThatAllCountAsHung(String scenario) {
        explore(HungWorld.class, scenario);
    }

    @ParameterizedTest
    @ValueSource(strings = {"read | read | read", "read | read | write read"})
    void aStaleValueIsRefreshedOnceAndNeverOutlivesAnEviction(String scenario) {
        explore(StaleWorld.class, scenario);
    }

    @ParameterizedTest
    @ValueSource(strings = {"view | view | write read", "read | view | update read", "read | view | abort read"})
    void transactionsShareNothingUncommittedOrOlderThanAnEviction(String scenario) {
        explore(World.class, scenario);
    }

    private static void explore(Class<?> world, String scenario) {
        List<List<Actor>> threads = Arrays.stream(scenario.split(" \\| "))
                .map(thread -> Arrays.stream(thread.split(" "))
                        .map(name -> actor(world, name))
                        .toList())
                .toList();
        new ModelCheckingOptions()
                .iterations(0)
                .addCustomScenario(new ExecutionScenario(
                        List.of(), threads, List.of(actor(world, "read")), actor(world, "validate")))
                .invocationsPerIteration(INTERLEAVINGS)
                .verifier(EpsilonVerifier.class)
                .minimizeFailedScenario(false)
                .addGuarantee(ManagedStrategyGuaranteeKt.forClasses(name ->
                                name.startsWith("dev.stampede.value.") || name.equals(LongAdder.class.getName()))
                        .allMethods()
                        .ignore())
                .addGuarantee(ManagedStrategyGuaranteeKt.forClasses(name -> name.startsWith("com.github.benmanes."))
                        .allMethods()
                        .treatAsAtomic())
                .check(world);
    }

    private static Actor actor(Class<?> world, String operation) {
        return new Actor(ClassUtils.getMethod(world, operation), List.of());
    }

    /** With no time to wait at all, every caller starts a flight beside the running ones. */
    public static final class HungWorld extends World {

        public HungWorld() {
            super(Duration.ZERO, false);
        }
    }

    /** The key starts with an expired value that may still be served. */
    public static final class StaleWorld extends World {

        public StaleWorld() {
            super(Duration.ofDays(1), true);
        }
    }

    /** One key of a source whose value is its version. A write evicts the key, its name or its tag. */
    public static class World implements Scheduler {

        private static final Long KEY = 1L;
        private static final String TAG = "tag";

        private final AtomicInteger version = new AtomicInteger();
        private final AtomicInteger evictedBelow = new AtomicInteger();
        private final AtomicInteger loads = new AtomicInteger();
        private final AtomicInteger transactions = new AtomicInteger();
        private final AtomicLong clock = new AtomicLong();
        private final Engine engine;
        private final NamedCache cache;
        private final Region region;
        private long age;
        private volatile String fault;

        public World() {
            this(Duration.ofDays(1), false);
        }

        World(Duration timeout, boolean stale) {
            engine = new Engine(() -> age, this, null, 1 << 20);
            cache = engine.cache("name", new NamedCache.Limits(1 << 20, 0));
            region = cache.add(
                    new Region.Owner("id", "label", Integer.class, World.class.getClassLoader(), true),
                    Policies.of(Duration.ofMinutes(1), Duration.ofMinutes(1), timeout, true));
            if (stale) {
                read();
                loads.set(0);
                age = Duration.ofSeconds(61).toNanos();
            }
        }

        @Operation
        public void read() {
            call(new Reader(null, 0), evictedBelow.get(), true);
        }

        /** Makes a call whose timeout passes as soon as it has to wait. */
        @Operation
        public void rush() {
            call(new Reader(null, 0), evictedBelow.get(), false);
        }

        /** Reads from the snapshot of a read-only transaction. */
        @Operation
        public void view() {
            int least = evictedBelow.get();
            Transaction transaction = begin(true);
            call(new Reader(transaction, version.get()), least, true);
            transaction.complete(true).join();
        }

        /** Writes in a transaction, reads its own uncommitted version, and commits. */
        @Operation
        public void update() {
            Transaction transaction = begin(false);
            OpenTransactions.of(transaction)
                    .evict(engine.invalidator(), List.of(engine.invalidator().evictionOf("name", KEY)))
                    .join();
            int written = version.get() + 1;
            call(new Reader(transaction, written), written, true);
            version.set(written);
            transaction.complete(true).join();
            evictedBelow.set(written);
        }

        /** Reads an uncommitted version, and rolls back. */
        @Operation
        public void abort() {
            Transaction transaction = begin(false);
            call(new Reader(transaction, Integer.MAX_VALUE), 0, true);
            transaction.complete(false).join();
        }

        @Operation
        public void write() {
            write(engine.invalidator().evictionOf("name", KEY));
        }

        @Operation
        public void writeAll() {
            write(Eviction.ofName("name"));
        }

        @Operation
        public void writeTag() {
            write(engine.invalidator().evictionOf(Eviction.TAGS, TAG));
        }

        @Validate
        public void validate() {
            check(cache.counts().flights() == 0 && cache.counts().waiters() == 0, "a flight or a waiter is left");
            int allowed = 1 + version.get() + transactions.get();
            check(region.timeout == 0 || loads.get() <= allowed, "there was a load too many");
            if (fault != null) {
                throw new IllegalStateException(fault);
            }
        }

        @Override
        public long nanoTime() {
            return clock.incrementAndGet();
        }

        @Override
        public void execute(Runnable task) {
            task.run();
        }

        @Override
        public Timer schedule(long nanos, Runnable task) {
            return () -> {};
        }

        private Transaction begin(boolean readOnly) {
            transactions.incrementAndGet();
            return new Transaction(readOnly, true, nanoTime());
        }

        private void write(Eviction eviction) {
            int written = version.incrementAndGet();
            engine.invalidator().evict(List.of(eviction)).join();
            evictedBelow.set(written);
        }

        private void call(Reader reader, int least, boolean patient) {
            try {
                Entry hit = region.plainHit(KEY, reader::transaction);
                int value = (Integer)
                        (hit != null
                                ? region.serve(hit, null)
                                : patient ? Reads.call(region, List.of(KEY), reader)[0] : withoutWaiting(reader));
                check(value >= least, "a call got a value from before an eviction that had finished");
                check(value <= Math.max(version.get(), reader.snapshot), "a call got an uncommitted value");
            } catch (StampedeTimeoutException e) {
                check(!patient, "a patient call timed out");
            } catch (Throwable e) {
                check(false, e.toString());
            }
        }

        private Object withoutWaiting(Reader reader) throws Throwable {
            ReadJob call = new ReadJob(region, reader, List.of(KEY));
            while (call.advance() != null) {
                // Each wait ends at once.
            }
            call.finish();
            return call.values()[0];
        }

        private void check(boolean condition, String otherwise) {
            if (!condition) {
                fault = otherwise;
            }
        }

        /** A caller that reads the current version or, in a transaction, that of its snapshot. */
        private final class Reader implements Caller {

            private final Transaction transaction;
            private final int snapshot;

            Reader(Transaction transaction, int snapshot) {
                this.transaction = transaction;
                this.snapshot = snapshot;
            }

            @Override
            public CompletableFuture<?> load(int[] positions) {
                loads.incrementAndGet();
                return CompletableFuture.completedFuture(transaction == null ? version.get() : snapshot);
            }

            @Override
            public List<LoadResult> results(int[] positions, Object loaded) {
                return List.of(new LoadResult(loaded, false, true, null, List.of(TAG)));
            }

            @Override
            public OpenTransactions transaction() {
                return transaction == null ? null : OpenTransactions.of(transaction);
            }

            @Override
            public LoadContext parent() {
                return null;
            }

            @Override
            public boolean reloads() {
                return false;
            }

            @Override
            public boolean canDetach() {
                return true;
            }

            @Override
            public Caller detach() {
                return new Reader(null, 0);
            }

            @Override
            public Runnable carry(Runnable task) {
                return task;
            }
        }
    }
}
