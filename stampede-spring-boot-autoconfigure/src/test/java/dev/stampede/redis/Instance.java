package dev.stampede.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.TimeSource;
import dev.stampede.core.Deadlines;
import dev.stampede.core.SharedEntries;
import dev.stampede.core.SharedEntries.Answer;
import dev.stampede.core.SharedEntries.Ask;
import dev.stampede.core.SharedEntries.Claim;
import dev.stampede.core.SharedEntries.Copy;
import dev.stampede.core.SharedEntries.Lease;
import dev.stampede.core.SharedEntries.Loaded;
import dev.stampede.core.SharedEntries.Release;
import dev.stampede.core.SharedEntries.Standing;
import dev.stampede.core.SharedEntries.Stored;
import dev.stampede.core.SharedEntries.Takes;
import dev.stampede.core.SharedEntries.Version;
import dev.stampede.core.SharedTier.Listener;
import dev.stampede.core.SharedTier.SharedCache;
import dev.stampede.core.SharedTier.Source;
import dev.stampede.redis.transport.RedisClient;
import dev.stampede.value.copy.Snapshot;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** One application instance with one method, whose steps are awaited. Its clock moves only when a test moves it. */
final class Instance implements Listener, TimeSource, AutoCloseable {

    static final Duration MINUTE = Duration.ofMinutes(1);
    static final int MAX_VALUE_SIZE = 4 << 20;
    static final String TOO_LARGE = "x".repeat(MAX_VALUE_SIZE + 1);

    final Queue<String> heard = new ConcurrentLinkedQueue<>();
    final Queue<String> warnings = new ConcurrentLinkedQueue<>();
    final AtomicLong clock = new AtomicLong(Long.MAX_VALUE - 1000);
    final LettuceConnectionFactory factory;
    final RedisTier tier;
    final SharedCache cache;
    SharedEntries entries;

    Instance(LettuceConnectionFactory factory, String namespace, String name, Duration timeout, Duration lease) {
        this.factory = factory;
        this.tier = new RedisTier(
                new RedisClient(factory, timeout),
                new RedisSettings(namespace, timeout, lease, Duration.ofSeconds(3), MAX_VALUE_SIZE, List.of()),
                this);
        this.cache = tier.open(name, this);
        use("method", true, Duration.ofHours(1));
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
        return new Ask(digest, null, Takes.FRESH, Claim.EXCLUSIVE);
    }

    /** Turns to another method of the same name. */
    Instance use(String method, boolean distributed, Duration timeout) {
        entries = cache.entries(
                new Source(method, String.class, getClass().getClassLoader(), distributed, timeout, warnings::add));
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

    Answer acquire(String digest) {
        return acquire(ask(digest));
    }

    Answer acquire(Ask ask) {
        return entries.acquire(List.of(ask)).join().get(0);
    }

    Lease lease(String digest) {
        return lease(ask(digest));
    }

    Lease lease(Ask ask) {
        Answer answer = acquire(ask);
        assertThat(answer).isInstanceOf(Answer.Leased.class);
        return ((Answer.Leased) answer).lease();
    }

    /** Takes a lease whatever is stored and whoever is loading. */
    Lease sharedLease(String digest) {
        return lease(new Ask(digest, null, Takes.NOTHING, Claim.SHARED));
    }

    Lease awaitLease(String digest) {
        return ((Answer.Leased) eventually().until(() -> acquire(digest), Answer.Leased.class::isInstance)).lease();
    }

    void findsBusy(String digest) {
        assertThat(acquire(digest)).isInstanceOf(Answer.Busy.class);
    }

    void findsUnavailable(String digest) {
        assertThat(acquire(digest)).isInstanceOf(Answer.Unavailable.class);
    }

    Stored find(String digest) {
        Answer answer = acquire(digest);
        assertThat(answer).isInstanceOf(Answer.Found.class);
        return ((Answer.Found) answer).value();
    }

    Object read(String digest) {
        return find(digest).decoder().get().get();
    }

    Standing complete(Lease lease, String value) {
        return complete(lease, value, freshFor(MINUTE));
    }

    Standing complete(Lease lease, String value, Deadlines deadlines) {
        return entries.complete(List.of(new Loaded(lease, Snapshot.sharing(value), deadlines)))
                .join()
                .get(0);
    }

    Version store(String digest, String value) {
        Lease lease = lease(digest);
        assertThat(complete(lease, value)).isEqualTo(Standing.CURRENT);
        return lease.version();
    }

    void release(Lease lease, Release reason) {
        entries.release(List.of(lease), reason);
    }

    Standing confirm(String digest, Version version) {
        return entries.confirm(List.of(new Copy(digest, version))).join().get(0);
    }

    void evict(String digest) {
        cache.evict(List.of(digest)).join();
    }

    void evictAll() {
        cache.evictAll().join();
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
    public void evicted(String digest) {
        heard.add("evicted " + digest);
    }

    @Override
    public void evictedAll() {
        heard.add("evicted all");
    }

    @Override
    public void freed(String digest) {
        heard.add("freed " + digest);
    }

    @Override
    public void close() {
        tier.stop();
        factory.destroy();
    }
}
