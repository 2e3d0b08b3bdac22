package dev.stampede.simulation;

import static dev.stampede.simulation.VirtualTime.MILLISECOND;

import dev.stampede.core.Caller;
import dev.stampede.core.Engine;
import dev.stampede.core.LoadContext;
import dev.stampede.core.NamedCache;
import dev.stampede.core.Put;
import dev.stampede.core.Reads;
import dev.stampede.core.Region;
import dev.stampede.core.invalidation.Eviction;
import dev.stampede.core.invalidation.OpenTransactions;
import dev.stampede.core.invalidation.Transaction;
import dev.stampede.core.store.Entry;
import dev.stampede.core.store.LoadResult;
import dev.stampede.core.store.Policy;
import dev.stampede.core.time.Scheduler;
import dev.stampede.testing.InMemoryTier;
import dev.stampede.testing.Policies;
import dev.stampede.value.key.Keys;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * One instance of the simulated application, on the real engine. Its database is a version for each product, and every
 * result says which versions it was built from.
 */
final class Node {

    static final int PRODUCTS = 3;
    static final long LONGEST_QUERY = 1200 * MILLISECOND;
    static final long LEASE = 3 * VirtualTime.SECOND;

    /** A product that nobody writes, so that evictions of the others must not make it load again. */
    static final int QUIET = PRODUCTS;

    /** The same for callers in read-only transactions. */
    static final int QUIET_IN_TRANSACTIONS = PRODUCTS + 1;

    /** The coalesced methods. Each takes a product's id. */
    enum Method {
        /** It is keyed by the id. */
        PRODUCT("products", 3600, 0, true),
        /** It is keyed by the id and a market, and evicted by the shorter key. */
        PRICE("products", 3600, 0, true),
        /** It expires soon, and is then served stale. */
        STOCK("products", 2, 1, true),
        /** It has no ttl. */
        LIVE("products", 0, 0, true),
        /** Its values stay on their instance. */
        LOCAL("products", 3600, 0, false),
        /** It shows the product and the next one, and has them as tags of its result. */
        LISTING("listings", 3600, 0, true),
        /** It is built from the listing and from another product. */
        PAGE("pages", 3600, 0, true);

        final String name;
        final int ttl;
        final int staleWhileRevalidate;
        final boolean distributed;

        Method(String name, int ttl, int staleWhileRevalidate, boolean distributed) {
            this.name = name;
            this.ttl = ttl;
            this.staleWhileRevalidate = staleWhileRevalidate;
            this.distributed = distributed;
        }
    }

    /**
     * A result.
     *
     * @param uncommittedIn the number of the transaction whose own writes it shows, or 0
     */
    record Result(Method method, int id, Map<Integer, Integer> versions, long loadedAt, int uncommittedIn) {}

    /**
     * A database transaction, which reads from the snapshot that it began with.
     *
     * @param isEvictor whether it is rather an evictor's method without a transaction, whose writes commit at once
     */
    @SuppressWarnings("ArrayRecordComponent") // The number tells units apart.
    record Unit(
            int number,
            Transaction transaction,
            boolean readOnly,
            long start,
            int[] snapshot,
            Set<Integer> written,
            boolean isEvictor) {

        OpenTransactions scope() {
            return isEvictor
                    ? new OpenTransactions(List.of(), List.of(transaction), false)
                    : OpenTransactions.of(transaction);
        }
    }

    static final class QueryFailed extends RuntimeException {
        QueryFailed() {
            super(null, null, false, false);
        }
    }

    final int number;
    final SimulatedNetwork network;
    final InMemoryTier tier;
    final Engine engine;
    final long startedAt;

    /** When it stopped or died. Its code runs on, but reaches nobody and is held to no promise. */
    long endedAt = Long.MAX_VALUE;

    private final History history;
    private final VirtualTime time;
    private final Map<Method, Region> regions = new EnumMap<>(Method.class);

    Node(int number, History history) {
        this.number = number;
        this.history = history;
        time = history.time;
        network = new SimulatedNetwork(time, history.random, history.weather, history.latency);
        startedAt = time.nanoTime();
        tier = new InMemoryTier(history.server, network, time, Duration.ofNanos(LEASE));
        engine = new Engine(time, history.weather == Weather.BAD_MESSAGES ? withLateTimers() : time, tier, 1 << 24);
        for (Method method : Method.values()) {
            Region.Owner owner = new Region.Owner(
                    method.name(), method.name(), Result.class, Node.class.getClassLoader(), method == Method.LISTING);
            Policy policy = Policies.of(
                    Duration.ofSeconds(method.ttl),
                    Duration.ofSeconds(method.staleWhileRevalidate),
                    Duration.ofSeconds(30),
                    method.distributed,
                    history.verify);
            regions.put(method, cache(method.name).add(owner, policy));
        }
        regions.get(Method.PRICE).followShorterKeys(Set.of(1));
        engine.start();
    }

    boolean isAlive() {
        return endedAt == Long.MAX_VALUE;
    }

    /** Ends the instance without a word to the server. */
    void die() {
        end();
        network.cut();
    }

    /** Stops the instance once its calls have ended, and gives its last requests a second. */
    void stop() {
        if (engine.caches().stream().anyMatch(cache -> cache.counts().flights() > 0)) {
            time.schedule(10 * MILLISECOND, this::stop);
            return;
        }
        end();
        engine.stop();
        engine.disconnect();
        time.schedule(VirtualTime.SECOND, network::cut);
    }

    private void end() {
        endedAt = time.nanoTime();
        history.loads.instanceEnded();
    }

    @Override
    public String toString() {
        return "instance " + number;
    }

    /** Returns what a write to a product evicts: its key or its whole name, and its tag. */
    List<Eviction> evictions(int id, boolean wholeName) {
        return List.of(
                wholeName ? Eviction.ofName("products") : engine.invalidator().evictionOf("products", (long) id),
                engine.invalidator().evictionOf(Eviction.TAGS, "product:" + id));
    }

    /** Begins a put of a product, and returns what completes it with the result and its transaction. */
    BiFunction<Result, Unit, CompletableFuture<?>> beginPut(int id) {
        Put put = new Put(regions.get(Method.PRODUCT));
        return (written, unit) -> put.complete(
                Keys.of(id),
                new LoadResult(written, false, true, null, List.of()),
                evictions(id, false),
                unit == null ? null : unit.scope());
    }

    /** Calls a method, as the proxy would. */
    CompletableFuture<Result> call(Method method, int id, Unit unit, boolean reloads) {
        Region region = regions.get(method);
        Object key = method == Method.PRICE ? Keys.ofAll(id, "market") : Keys.of(id);
        Invocation invocation = new Invocation(method, id, unit, reloads, LoadContext.current());
        Entry hit = reloads ? null : region.plainHit(key, invocation::transaction);
        return hit != null
                ? CompletableFuture.completedFuture((Result) region.serve(hit, invocation.parent))
                : Reads.callAsync(region, List.of(key), invocation, values -> (Result) values[0]);
    }

    /** Returns a scheduler whose longer timers fire up to three seconds late, as in a JVM that is starved. */
    private Scheduler withLateTimers() {
        return new Scheduler() {
            @Override
            public long nanoTime() {
                return time.nanoTime();
            }

            @Override
            public void execute(Runnable task) {
                time.execute(task);
            }

            @Override
            public Timer schedule(long nanos, Runnable task) {
                long late = nanos < VirtualTime.SECOND ? 0 : history.random.nextLong(3 * VirtualTime.SECOND);
                return time.schedule(nanos + late, task);
            }
        };
    }

    private NamedCache cache(String name) {
        return engine.cache(name, new NamedCache.Limits(1 << 24, 0));
    }

    private CompletableFuture<Result> load(Method method, int id, Unit unit) {
        long start = time.nanoTime();
        return run(method, id, unit).whenComplete((result, failure) -> {
            if (failure == null && isAlive() && !history.verifies()) {
                history.loads.ended(this, method, id, unit, start);
            }
        });
    }

    private CompletableFuture<Result> run(Method method, int id, Unit unit) {
        if (!history.verifies()) {
            history.promises.loaded(method, id);
        }
        int next = (id + 1) % PRODUCTS;
        if (method != Method.PAGE) {
            return query(method, id, method == Method.LISTING ? List.of(id, next) : List.of(id), unit);
        }
        return call(Method.LISTING, id, unit, false)
                .thenCompose(listing -> call(Method.PRODUCT, (next + 1) % PRODUCTS, unit, false)
                        .thenApply(product -> {
                            Map<Integer, Integer> versions = new TreeMap<>(listing.versions);
                            versions.putAll(product.versions);
                            int uncommittedIn = Math.max(listing.uncommittedIn, product.uncommittedIn);
                            return new Result(method, id, versions, history.timeOfLoad(), uncommittedIn);
                        }));
    }

    /** A query reads first and then takes its time, so that writes overtake it. */
    private CompletableFuture<Result> query(Method method, int id, List<Integer> products, Unit unit) {
        Map<Integer, Integer> versions = new TreeMap<>();
        products.forEach(product -> versions.put(product, (unit == null ? history.versions : unit.snapshot)[product]));
        int uncommittedIn = unit != null && !Collections.disjoint(unit.written, products) ? unit.number : 0;
        Random random = history.random;
        boolean fails = history.failsLoads() && random.nextInt(6) == 0;
        CompletableFuture<Result> result = new CompletableFuture<>();
        time.schedule(history.queryTime(), () -> {
            if (fails) {
                result.completeExceptionally(new QueryFailed());
            } else {
                result.complete(new Result(method, id, versions, history.timeOfLoad(), uncommittedIn));
            }
        });
        return result;
    }

    private final class Invocation implements Caller {

        private final Method method;
        private final int id;
        private final Unit unit;
        private final boolean reloads;
        private final LoadContext parent;

        Invocation(Method method, int id, Unit unit, boolean reloads, LoadContext parent) {
            this.method = method;
            this.id = id;
            this.unit = unit;
            this.reloads = reloads;
            this.parent = parent;
        }

        @Override
        public CompletableFuture<?> load(int[] positions) {
            return Node.this.load(method, id, unit);
        }

        @Override
        public List<LoadResult> results(int[] positions, Object loaded) {
            Stream<Integer> shown =
                    method == Method.LISTING ? ((Result) loaded).versions.keySet().stream() : Stream.of();
            List<Object> tags =
                    shown.<Object>map(product -> "product:" + product).toList();
            return List.of(new LoadResult(loaded, false, true, null, tags));
        }

        @Override
        public OpenTransactions transaction() {
            return unit == null ? null : unit.scope();
        }

        @Override
        public LoadContext parent() {
            return parent;
        }

        @Override
        public boolean reloads() {
            return reloads;
        }

        @Override
        public boolean canDetach() {
            return true;
        }

        @Override
        public Caller detach() {
            return new Invocation(method, id, null, false, null);
        }

        @Override
        public Runnable carry(Runnable task) {
            return LoadContext.carry(task);
        }
    }
}
