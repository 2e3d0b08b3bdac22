package dev.stampede.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.TimeSource;
import dev.stampede.core.invalidation.Dependencies;
import dev.stampede.core.invalidation.Eviction;
import dev.stampede.core.remote.LogPage;
import dev.stampede.core.remote.LogView;
import dev.stampede.core.remote.RemoteRegion;
import dev.stampede.core.remote.RemoteRegion.Accepts;
import dev.stampede.core.remote.RemoteRegion.AcquireResult;
import dev.stampede.core.remote.RemoteRegion.Ask;
import dev.stampede.core.remote.RemoteRegion.Lease;
import dev.stampede.core.remote.RemoteRegion.Loaded;
import dev.stampede.core.remote.RemoteRegion.Origin;
import dev.stampede.core.remote.RemoteRegion.Release;
import dev.stampede.core.remote.RemoteRegion.StoreResult;
import dev.stampede.core.remote.RemoteRegion.Stored;
import dev.stampede.core.remote.RemoteTier;
import dev.stampede.core.remote.RemoteTier.Urgency;
import dev.stampede.core.store.Deadlines;
import dev.stampede.core.store.Policy;
import dev.stampede.core.time.Scheduler;
import dev.stampede.core.time.ThreadScheduler;
import dev.stampede.redis.transport.Endpoint;
import dev.stampede.redis.transport.RedisTransport;
import dev.stampede.testing.InMemoryServer;
import dev.stampede.testing.InMemoryTier;
import dev.stampede.testing.Policies;
import dev.stampede.value.copy.Snapshot;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** One application instance with one method, whose steps are awaited. Its clock moves only when a test moves it. */
final class Instance implements RemoteTier.Listener, TimeSource, AutoCloseable {

    static final Scheduler SCHEDULER = new ThreadScheduler(new CustomizableThreadFactory("test-scheduler-"), false);
    static final Duration MINUTE = Duration.ofMinutes(1);
    static final int MAX_VALUE_SIZE = 4 << 20;
    static final int LOG_SIZE = 2000;
    static final Origin ORIGIN = new Origin(7, Dependencies.of(1, 3));
    static final String TOO_LARGE = "x".repeat(MAX_VALUE_SIZE + 1);

    final Queue<String> heard = new ConcurrentLinkedQueue<>();
    final Queue<LogPage> pages = new ConcurrentLinkedQueue<>();
    final Queue<String> warnings = new ConcurrentLinkedQueue<>();
    final AtomicLong clock = new AtomicLong(Long.MAX_VALUE - 1000);
    final LettuceConnectionFactory factory;
    final RemoteTier tier;
    private final String name;
    RemoteRegion entries;

    Instance(LettuceConnectionFactory factory, String namespace, String name, Duration timeout, Duration lease) {
        this.factory = factory;
        this.tier = new RedisTier(
                new RedisTransport(Endpoint.of(factory), timeout),
                new RedisSettings(
                        namespace, timeout, lease, Duration.ofSeconds(3), LOG_SIZE, MAX_VALUE_SIZE, List.of()),
                this,
                SCHEDULER);
        this.name = name;
        start();
    }

    Instance(InMemoryServer server) {
        this.factory = null;
        this.tier = new InMemoryTier(server, InMemoryTier.Network.PERFECT, this, MINUTE);
        this.name = "products";
        start();
    }

    private void start() {
        tier.listen(this);
        use("method", Duration.ofHours(1));
        tier.start();
    }

    static ConditionFactory eventually() {
        return Awaitility.await()
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofSeconds(30));
    }

    static Ask ask(String digest) {
        return new Ask(digest, "", Accepts.FRESH, true);
    }

    /** Turns to another method of the same name. */
    Instance use(String method, Duration timeout) {
        Policy policy = Policies.withLongWindows(timeout);
        entries = tier.open(
                new RemoteTier.Source(name, method, String.class, getClass().getClassLoader(), policy, warnings::add));
        return this;
    }

    Instance awaitUp() {
        eventually().until(tier::isUp);
        return this;
    }

    void awaitDown() {
        eventually().until(() -> !tier.isUp());
    }

    void awaitMessage(String message) {
        eventually().until(() -> heard.remove(message));
    }

    AcquireResult acquire(String digest) {
        return acquire(ask(digest));
    }

    AcquireResult acquire(Ask ask) {
        return entries.acquire(List.of(ask)).join().get(0);
    }

    Lease lease(String digest) {
        return lease(ask(digest));
    }

    Lease lease(Ask ask) {
        AcquireResult answer = acquire(ask);
        assertThat(answer).isInstanceOf(AcquireResult.Leased.class);
        return ((AcquireResult.Leased) answer).lease();
    }

    /** Takes a lease whatever is stored and whoever is loading. */
    Lease sharedLease(String digest) {
        return lease(new Ask(digest, "", Accepts.NOTHING, false));
    }

    Lease awaitLease(String digest) {
        return ((AcquireResult.Leased)
                        eventually().until(() -> acquire(digest), AcquireResult.Leased.class::isInstance))
                .lease();
    }

    void findsBusy(String digest) {
        assertThat(acquire(digest)).isInstanceOf(AcquireResult.Busy.class);
    }

    void findsUnavailable(String digest) {
        assertThat(acquire(digest)).isInstanceOf(AcquireResult.Unavailable.class);
    }

    Stored find(String digest) {
        AcquireResult answer = acquire(digest);
        assertThat(answer).isInstanceOf(AcquireResult.Found.class);
        return ((AcquireResult.Found) answer).value();
    }

    Object read(String digest) {
        return find(digest).decoder().get().get();
    }

    StoreResult complete(Lease lease, String value) {
        return complete(lease, value, freshFor(MINUTE));
    }

    StoreResult complete(Lease lease, String value, Deadlines deadlines) {
        return entries.complete(List.of(new Loaded(lease, Snapshot.sharing(value), Instance.ORIGIN, deadlines)))
                .join()
                .get(0);
    }

    long store(String digest, String value) {
        Lease lease = lease(digest);
        assertThat(complete(lease, value)).isEqualTo(StoreResult.PUBLISHED);
        return lease.version();
    }

    void release(Lease lease, Release reason) {
        entries.release(List.of(lease), reason);
    }

    /** Returns whether the tier has this version of a key, and holds no lease afterwards. */
    boolean findsVersion(String digest, long version) {
        AcquireResult answer = acquire(new Ask(digest, "", Accepts.STALE, false));
        if (answer instanceof AcquireResult.Leased leased) {
            release(leased.lease(), Release.ABANDONED);
        }
        return answer instanceof AcquireResult.Found found && found.value().version() == version;
    }

    int leases() {
        return tier instanceof RedisTier redis ? redis.leases() : ((InMemoryTier) tier).leases();
    }

    void evict(String digest) {
        evict(List.of(digest));
    }

    List<LogPage> evict(List<String> digests) {
        return apply(
                digests.stream().map(digest -> Eviction.ofKey(name, digest)).toList());
    }

    void evictAll() {
        apply(List.of(Eviction.ofName(name)));
    }

    /** Takes both steps of an eviction, and returns its records. */
    List<LogPage> apply(List<Eviction> evictions) {
        return tier.evict(evictions, evictions, 0, Urgency.CALLER).join().records();
    }

    LogView readLog(long sequence, int limit) {
        return tier.read(sequence, limit).join();
    }

    Deadlines freshFor(Duration life) {
        long end = nanoTime() + life.toNanos();
        return new Deadlines(end, end, end, end);
    }

    @Override
    public long nanoTime() {
        return clock.get();
    }

    @Override
    public void appended(LogPage page) {
        pages.add(page);
        page.items().forEach(item -> hear("evicted ", item.eviction()));
    }

    @Override
    public void announced(List<Eviction> evictions) {
        evictions.forEach(eviction -> hear("announced ", eviction));
    }

    @Override
    public void leaseEnded(String ofName, String digest) {
        if (ofName.equals(name)) {
            heard.add("freed " + digest);
        }
    }

    @Override
    public void connected() {}

    private void hear(String how, Eviction eviction) {
        if (eviction.name().equals(name)) {
            heard.add(how + (eviction.kind() == Eviction.Kind.NAME ? "all" : eviction.digest()));
        }
    }

    @Override
    public void close() {
        tier.stop();
        if (factory != null) {
            factory.destroy();
        }
    }
}
