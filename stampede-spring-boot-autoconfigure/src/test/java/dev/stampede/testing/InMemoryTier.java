package dev.stampede.testing;

import dev.stampede.TimeSource;
import dev.stampede.core.invalidation.Eviction;
import dev.stampede.core.remote.LogPage;
import dev.stampede.core.remote.LogView;
import dev.stampede.core.remote.PendingRecord;
import dev.stampede.core.remote.RemoteRegion;
import dev.stampede.core.remote.RemoteTier;
import dev.stampede.core.store.Deadlines;
import dev.stampede.core.store.Lifetime;
import dev.stampede.testing.InMemoryServer.Grant;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** One instance's remote tier on an {@link InMemoryServer}. It keeps the same contract as the tier on Redis. */
public final class InMemoryTier implements RemoteTier {

    /** Carries requests and messages between one instance and the server. */
    public interface Network {

        /** A network without delay or loss. */
        Network PERFECT = new Network() {
            @Override
            public <T> CompletableFuture<T> request(Supplier<T> onServer, Supplier<T> onFailure) {
                return CompletableFuture.completedFuture(onServer.get());
            }

            @Override
            public void deliver(Runnable message) {
                message.run();
            }

            @Override
            public void reconnect(Runnable connected) {
                connected.run();
            }
        };

        <T> CompletableFuture<T> request(Supplier<T> onServer, Supplier<T> onFailure);

        void deliver(Runnable message);

        void reconnect(Runnable connected);
    }

    /** A heavier value is not published. */
    private static final long MAX_VALUE_SIZE = 4 << 20;

    private final InMemoryServer server;
    private final Network network;
    private final TimeSource time;
    private final Duration leaseTime;

    /** The leases that are held, each with what turns a local time into the server's. That errs early. */
    private final IdentityHashMap<RemoteRegion.Lease, Long> leases = new IdentityHashMap<>();

    private Listener listener;

    /** While this is false every read of the log fails, as when the one master that holds it is down. */
    public boolean logInReach = true;

    /** While this is set, every deletion fails. */
    public volatile boolean refusesDeletions;

    /** Results stay here until this completes, as when a key's master is further away than the log's. */
    public volatile CompletableFuture<?> storesLeave = CompletableFuture.completedFuture(true);

    public InMemoryTier(InMemoryServer server, Network network, TimeSource time, Duration leaseTime) {
        this.server = server;
        this.network = network;
        this.time = time;
        this.leaseTime = leaseTime;
    }

    /** Returns the number of leases that have been given and not yet completed or released. */
    public int leases() {
        return leases.size();
    }

    /** Tells the instance that it has a new connection. */
    public void reconnect() {
        network.reconnect(listener::connected);
    }

    void deliver(Consumer<Listener> message) {
        network.deliver(() -> message.accept(listener));
    }

    @Override
    public void start() {}

    @Override
    public void stop() {}

    @Override
    public long logTimeout() {
        return Duration.ofMillis(250).toNanos();
    }

    @Override
    public Duration recheck() {
        return Duration.ofSeconds(2);
    }

    @Override
    public int logCapacity() {
        return server.logCapacity;
    }

    @Override
    public boolean logSharesFateOfValues() {
        return !server.isCluster;
    }

    @Override
    public boolean isUp() {
        return true;
    }

    @Override
    public long errors() {
        return 0;
    }

    @Override
    public void listen(Listener listener) {
        this.listener = listener;
        server.subscribe(this);
    }

    @Override
    public PendingRecord pendingRecord() {
        return new Pending();
    }

    @Override
    public RemoteRegion open(Source source) {
        return new Region(source);
    }

    /** The two steps travel apart, as they do to two masters of a Cluster. */
    @Override
    public CompletableFuture<Evicted> evict(
            Collection<Eviction> toDelete, Collection<Eviction> toAppend, long after, Urgency urgency) {
        return delete(toDelete).thenCombine(append(toAppend, after), Evicted::new);
    }

    private CompletableFuture<List<Eviction>> delete(Collection<Eviction> evictions) {
        List<Eviction> sent = List.copyOf(evictions);
        return sent.isEmpty() || refusesDeletions
                ? CompletableFuture.completedFuture(sent)
                : network.request(
                        () -> {
                            sent.forEach(server::delete);
                            return List.of();
                        },
                        () -> sent);
    }

    private CompletableFuture<List<LogPage>> append(Collection<Eviction> evictions, long after) {
        List<Eviction> sent = List.copyOf(evictions);
        return sent.isEmpty()
                ? CompletableFuture.completedFuture(List.of())
                : network.request(() -> List.of(server.append(sent, after)), List::of);
    }

    @Override
    public void announce(Collection<Eviction> evictions) {
        List<Eviction> sent = List.copyOf(evictions);
        if (!sent.isEmpty()) {
            send(() -> server.publish(this, other -> other.announced(sent)), () -> {});
        }
    }

    @Override
    public CompletableFuture<LogView> read(long sequence, int limit) {
        return network.request(() -> logInReach ? server.read(sequence, limit) : null, () -> null);
    }

    @Override
    public CompletableFuture<OptionalLong> nextPosition() {
        return network.request(() -> OptionalLong.of(server.nextPosition(0)), OptionalLong::empty);
    }

    private void send(Runnable onServer, Runnable onFailure) {
        var unused = network.request(() -> run(onServer), () -> run(onFailure));
    }

    private static boolean run(Runnable task) {
        task.run();
        return true;
    }

    private static Deadlines shift(Deadlines deadlines, long by) {
        Lifetime limit = deadlines.limit();
        return new Deadlines(
                deadlines.refreshAt() + by,
                deadlines.freshUntil() + by,
                deadlines.staleUntil() + by,
                deadlines.fallbackUntil() + by,
                new Lifetime(limit.ttl(), limit.staleTtl(), limit.end() == null ? null : limit.end() + by));
    }

    private final class Pending implements PendingRecord {

        @Override
        public Duration interval() {
            return leaseTime.dividedBy(2);
        }

        @Override
        public void add(Collection<Eviction> evictions) {
            List<Eviction> sent = List.copyOf(evictions);
            send(() -> write(sent), () -> {});
        }

        @Override
        public CompletableFuture<Abandoned> replace(Collection<Eviction> evictions) {
            List<Eviction> sent = List.copyOf(evictions);
            return network.request(
                    () -> {
                        server.removePending(InMemoryTier.this);
                        write(sent);
                        return server.findAbandoned()
                                .map(found -> new Abandoned(
                                        found.getValue(),
                                        () -> send(() -> server.removePending(found.getKey()), () -> {})))
                                .orElse(null);
                    },
                    () -> null);
        }

        private void write(List<Eviction> evictions) {
            server.addPending(InMemoryTier.this, evictions, interval().multipliedBy(SILENT_INTERVALS));
        }
    }

    private final class Region implements RemoteRegion {

        private final Source source;

        Region(Source source) {
            this.source = source;
        }

        @Override
        public Duration leaseTime() {
            return leaseTime;
        }

        @Override
        public CompletableFuture<List<AcquireResult>> acquire(List<Ask> asks) {
            long sent = time.nanoTime();
            List<AcquireResult> answers = new ArrayList<>();
            return network.request(
                            () -> {
                                long toLocal = sent - server.scheduler.nanoTime();
                                asks.forEach(ask -> answers.add(server.acquire(
                                        source,
                                        ask,
                                        value -> new Stored(
                                                value.version(),
                                                value.origin(),
                                                shift(value.deadlines(), toLocal),
                                                value::snapshot))));
                                return answers;
                            },
                            () -> {
                                grants(answers).forEach(grant -> server.lapse(grant, leaseTime));
                                return Collections.<AcquireResult>nCopies(asks.size(), new AcquireResult.Unavailable());
                            })
                    .whenComplete((heard, failure) ->
                            grants(heard).forEach(grant -> leases.put(grant, grant.time() - time.nanoTime())));
        }

        @Override
        public CompletableFuture<List<StoreResult>> complete(List<Loaded> loads) {
            return storesLeave.thenCompose(released -> store(loads));
        }

        private CompletableFuture<List<StoreResult>> store(List<Loaded> loads) {
            List<Long> toServer =
                    loads.stream().map(load -> leases.remove(load.lease())).toList();
            return network.request(
                    () -> IntStream.range(0, loads.size())
                            .mapToObj(i -> complete(loads.get(i), toServer.get(i)))
                            .toList(),
                    () -> {
                        loads.forEach(load -> server.lapse((Grant) load.lease(), leaseTime));
                        return Collections.nCopies(loads.size(), StoreResult.FAILED);
                    });
        }

        private StoreResult complete(Loaded load, long toServer) {
            Deadlines deadlines = shift(load.deadlines(), toServer);
            boolean tooLarge = load.value().weight() > MAX_VALUE_SIZE;
            if (tooLarge) {
                source.staysLocal().accept("it is too large");
            }
            InMemoryServer.Value value = tooLarge || deadlines.end() - server.scheduler.nanoTime() <= 0
                    ? null
                    : new InMemoryServer.Value(load.lease().version(), load.origin(), deadlines, load.value());
            return server.complete((Grant) load.lease(), value, deadlines.freshUntil());
        }

        @Override
        public void release(List<Lease> ending, Release reason) {
            ending.forEach(leases::remove);
            for (Lease lease : ending) {
                send(() -> server.release((Grant) lease, reason), () -> server.lapse((Grant) lease, leaseTime));
            }
        }

        private static List<Grant> grants(List<AcquireResult> answers) {
            return answers.stream()
                    .filter(AcquireResult.Leased.class::isInstance)
                    .map(answer -> (Grant) ((AcquireResult.Leased) answer).lease())
                    .toList();
        }
    }
}
