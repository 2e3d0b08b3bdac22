package dev.stampede.core;

import dev.stampede.StampedeTimeoutException;
import dev.stampede.core.time.ThreadScheduler;
import dev.stampede.value.copy.Snapshot;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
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
class EngineModelIT {

    private static final int INTERLEAVINGS = Integer.getInteger("model.interleavings", 200);

    @ParameterizedTest
    @ValueSource(
            strings = {"read | read | rush", "read | write read", "read | writeAll read", "read | rush | write read"})
    void callersThatHitJoinTimeOutAndEvictKeepThePromises(String scenario) {
        explore(World.class, scenario);
    }

    @ParameterizedTest
    @ValueSource(strings = {"read | read | write"})
    void anEvictionWinsAgainstLoadsThatAllCountAsHung(String scenario) {
        explore(HungWorld.class, scenario);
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
            super(Duration.ZERO);
        }
    }

    /** One key of a source whose value is its version. */
    public static class World implements Caller {

        private static final Long KEY = 1L;

        private final AtomicInteger version = new AtomicInteger();
        private final AtomicInteger evictedBelow = new AtomicInteger();
        private final AtomicInteger loads = new AtomicInteger();
        private final Cache cache;
        private final Entries entries;
        private volatile String fault;

        public World() {
            this(Duration.ofDays(1));
        }

        World(Duration timeout) {
            cache = new Engine(() -> 0, new ThreadScheduler(Thread::new, false), null, 1 << 20)
                    .cache("name", new Cache.Limits(1 << 20, 0));
            Policy policy = new Policy(
                    Duration.ofMinutes(1),
                    Policy.Jitter.NONE,
                    null,
                    Duration.ZERO,
                    Duration.ZERO,
                    List.of(),
                    timeout,
                    true,
                    true,
                    true,
                    true);
            entries = cache.add(new Entries.Owner("id", "label", Integer.class, World.class.getClassLoader()), policy);
        }

        @Operation
        public void read() {
            call(true);
        }

        /** Makes a call whose timeout passes as soon as it has to wait. */
        @Operation
        public void rush() {
            call(false);
        }

        @Operation
        public void write() {
            int written = version.incrementAndGet();
            cache.evict(List.of(KEY)).join();
            evictedBelow.set(written);
        }

        @Operation
        public void writeAll() {
            int written = version.incrementAndGet();
            cache.evictAll().join();
            evictedBelow.set(written);
        }

        @Validate
        public void validate() {
            check(cache.counts().flights() == 0 && cache.counts().waiters() == 0, "a flight or a waiter is left");
            check(entries.timeout == 0 || loads.get() <= 1 + version.get(), "there was a load too many");
            if (fault != null) {
                throw new IllegalStateException(fault);
            }
        }

        private void call(boolean patient) {
            int least = evictedBelow.get();
            try {
                Snapshot hit = entries.hit(KEY, () -> null);
                Object value =
                        hit != null ? hit.get() : patient ? entries.call(List.of(KEY), this)[0] : withoutWaiting();
                check((Integer) value >= least, "a call got a value from before an eviction that had finished");
            } catch (StampedeTimeoutException e) {
                check(!patient, "a patient call timed out");
            } catch (Throwable e) {
                check(false, e.toString());
            }
        }

        private Object withoutWaiting() throws Throwable {
            Call call = new Call(entries, this, List.of(KEY));
            for (Pause pause = call.start(); pause != null; ) {
                pause = pause.then().get();
            }
            call.finish();
            return call.values()[0];
        }

        private void check(boolean condition, String otherwise) {
            if (!condition) {
                fault = otherwise;
            }
        }

        @Override
        public CompletableFuture<?> load(int[] positions) {
            loads.incrementAndGet();
            return CompletableFuture.completedFuture(version.get());
        }

        @Override
        public List<Result> results(int[] positions, Object loaded) {
            return List.of(new Result(loaded, false, true, null));
        }

        @Override
        public Transaction transaction() {
            return null;
        }

        @Override
        public Leader parent() {
            return null;
        }

        @Override
        public boolean reloads() {
            return false;
        }

        @Override
        public boolean canDetach() {
            return false;
        }

        @Override
        public Caller detach() {
            return null;
        }

        @Override
        public Runnable carry(Runnable task) {
            return task;
        }
    }
}
