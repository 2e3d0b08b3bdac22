package dev.stampede.behaviour.instances;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stampede.behaviour.instances.Deployment.Held;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import dev.stampede.testing.FaultProxy;
import dev.stampede.testing.FaultProxy.Direction;
import dev.stampede.testing.UsesRedis;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@UsesRedis
class LeaseHolderTest {

    private static final String SHORT_LEASE = "stampede.redis.lease=300ms";
    private static final String LONG_LEASE = "stampede.redis.lease=90s";

    @AutoClose
    private final Deployment deployment = new Deployment();

    private final Database database = deployment.database;
    private final FaultProxy proxy = deployment.proxy();
    private Instance paused;

    @Test
    void aHolderThatVanishesIsReplacedWhenItsLeaseEnds() {
        Instance b = deployment.start();
        Held onA = deployment.hold(deployment.with(SHORT_LEASE).start(proxy), "a");
        database.set("a", 12);

        proxy.cut();

        assertThat(b.price("a")).isEqualTo(12);
        assertThat(onA.finish()).isEqualTo(10);
    }

    @Test
    void nestedCallsBehindAVanishedHolderShareOneLoad() {
        List<Instance> others = deployment.with("stampede.redis.lease=2s").start(2);
        Held onA = deployment.hold(deployment.start(proxy), "a");
        proxy.cut();
        database.set("a", 12);
        Database.Gate successor = database.hold();

        List<CompletableFuture<Integer>> totals = others.stream()
                .map(instance -> Calls.async(() -> nestedPrice(instance, "total " + others.indexOf(instance))))
                .toList();
        successor.awaitLoad();
        // The other call has now waited for a whole lease too, and asks again four times a second.
        assertThatThrownBy(() ->
                        CompletableFuture.anyOf(totals.get(0), totals.get(1)).get(600, TimeUnit.MILLISECONDS))
                .isInstanceOf(TimeoutException.class);
        successor.open();

        assertThat(Calls.results(totals)).containsOnly(12);
        assertThat(database.loads("a")).isEqualTo(2);
        onA.finish();
    }

    @Test
    void aVanishedHolderAndOneEvictedLoadDoNotLetEveryWaiterLoad() {
        FaultProxy ofWaiter = deployment.proxy();
        Instance waiter = deployment.start(ofWaiter);
        Instance b = deployment.start();
        Held vanished =
                deployment.hold(deployment.with("stampede.redis.lease=2s").start(proxy), "a");
        CompletableFuture<Integer> call = waiter.waitFor("a");

        Held evicted = aheadOf(ofWaiter, () -> {
            proxy.cut();
            return deployment.hold(b, "a");
        });
        Held last = aheadOf(ofWaiter, () -> {
            b.prices().change("a", 12);
            return deployment.hold(b, "a");
        });
        List.of(vanished, evicted, last).forEach(Held::finish);

        assertThat(call.join()).isEqualTo(12);
        assertThat(database.loads("a")).isEqualTo(3);
    }

    @Test
    void aWaiterThatHasMissedTheEvictionStillLoadsAValueThatLasts() {
        Instance a = deployment.start();
        Instance b = deployment.start(proxy);
        proxy.dropSubscriptions();
        Held evicted = deployment.hold(a, "a");
        CompletableFuture<Integer> onB = b.waitFor("a");

        a.prices().change("a", 12);
        assertThat(onB.join()).isEqualTo(12);
        evicted.finish();
        // An instance that appends to the log reads what it has missed.
        b.evictOtherTags(1);

        assertThat(b.price("a")).isEqualTo(12);
        assertThat(a.price("a")).isEqualTo(12);
        assertThat(database.loads("a")).isEqualTo(2);
    }

    @Test
    void aNestedCallStopsWaitingForAHolderThatOutlastsALease() {
        Instance b = deployment.with(SHORT_LEASE).start();
        Held onA = deployment.hold(deployment.with(LONG_LEASE).start(), "a");
        database.set("a", 12);

        assertThat(nestedPrice(b, "total")).isEqualTo(12);
        assertThat(onA.finish()).isEqualTo(10);
    }

    @Test
    void aHolderThatIsSlowerThanALeaseKeepsIt() {
        Duration lease = Duration.ofSeconds(2);
        Instance b = deployment.start();
        Held onA =
                deployment.hold(deployment.with("stampede.redis.lease=" + lease).start(), "a");
        CompletableFuture<Integer> onB = b.waitFor("a");

        assertThatThrownBy(() -> onB.get(lease.toMillis() * 3 / 2, TimeUnit.MILLISECONDS))
                .isInstanceOf(TimeoutException.class);
        onA.finish();

        assertThat(onB.join()).isEqualTo(10);
        assertThat(database.loads("a")).isOne();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theValueOfAHolderThatWasReplacedNeverOutlastsItsSuccessors(boolean successorEndsFirst) {
        Held onA = pausedHolder();
        Held onB = deployment.hold(deployment.start(), "a");
        proxy.heal();

        (successorEndsFirst ? List.of(onB, onA) : List.of(onA, onB)).forEach(Held::finish);

        assertThat(deployment.start().price("a")).isEqualTo(12);
        assertThat(database.loads("a")).isEqualTo(2);
    }

    @Test
    void aHolderThatWasReplacedDoesNotFreeItsSuccessorsLease() {
        Held onA = pausedHolder();
        Held onB = deployment.hold(deployment.start(), "a");
        proxy.heal();

        onA.gate().fail();
        assertThatThrownBy(onA.call()::join).hasCauseInstanceOf(Database.Down.class);
        // On the same connection, its acquire comes after its release.
        CompletableFuture<Integer> retry = paused.waitFor("a");
        onB.finish();

        assertThat(retry.join()).isEqualTo(12);
        assertThat(database.loads("a")).isEqualTo(2);
    }

    @Test
    void closingTheContextDuringALoadFreesTheLeaseAndLeavesNoThread() {
        Instance b = deployment.start();
        Set<Thread> others = Thread.getAllStackTraces().keySet();
        Instance a = deployment.start();
        Held onA = deployment.hold(a, "a");
        CompletableFuture<Integer> onB = b.waitFor("a");
        List<Thread> threadsOfA = Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> !others.contains(thread) && thread.getName().startsWith("stampede"))
                .toList();
        database.set("a", 12);

        a.app().context().close();

        assertThat(onB.join()).isEqualTo(12);
        App.eventually(() -> assertThat(threadsOfA).isNotEmpty().noneMatch(Thread::isAlive));
        assertThat(onA.finish()).isEqualTo(10);
    }

    /** Lets a load take the lease before the waiter behind a proxy can, and returns once that has asked twice more. */
    private Held aheadOf(FaultProxy ofWaiter, Supplier<Held> load) {
        ofWaiter.hold(Direction.REQUESTS);
        Held held = load.get();
        long scripts = deployment.scriptsRun();
        ofWaiter.heal();
        App.eventually(() -> assertThat(deployment.scriptsRun()).isGreaterThan(scripts + 1));
        return held;
    }

    private static int nestedPrice(Instance instance, String total) {
        return instance.prices().total(total, () -> instance.price("a"));
    }

    /** Starts a load of 10 on an instance that Redis then hears nothing from, and changes the price to 12. */
    private Held pausedHolder() {
        paused = deployment.with(SHORT_LEASE).start(proxy);
        deployment.with(LONG_LEASE);
        Held held = deployment.hold(paused, "a");
        proxy.hold(Direction.REQUESTS);
        database.set("a", 12);
        return held;
    }
}
