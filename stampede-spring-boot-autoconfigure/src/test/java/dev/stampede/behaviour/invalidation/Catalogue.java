package dev.stampede.behaviour.invalidation;

import dev.stampede.CacheHandle;
import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.Each;
import dev.stampede.Stampede;
import dev.stampede.testing.App;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.support.ContextPropagatingTaskDecorator;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** A shop's coalesced methods, in layers: pages are built from listings, and listings from products. */
final class Catalogue {

    record Product(long id, int version) {}

    /** The rows, and how often each method has run. */
    static final class Database {

        private final Map<Long, Integer> versions = new ConcurrentHashMap<>();
        private final Map<String, Integer> loads = new ConcurrentHashMap<>();

        /** Runs at the end of the named load, once. */
        final Map<String, Runnable> afterLoad = new ConcurrentHashMap<>();

        volatile Runnable duringEveryLoad = () -> {};

        void write(long id) {
            versions.merge(id, 1, Integer::sum);
        }

        Product row(long id) {
            return new Product(id, versions.getOrDefault(id, 0));
        }

        int loads(String load) {
            return loads.getOrDefault(load, 0);
        }

        int loadsStartingWith(String prefix) {
            return loads.keySet().stream()
                    .filter(load -> load.startsWith(prefix))
                    .mapToInt(this::loads)
                    .sum();
        }

        <T> T loaded(String load, T result) {
            loads.merge(load, 1, Integer::sum);
            duringEveryLoad.run();
            Runnable hook = afterLoad.remove(load);
            if (hook != null) {
                hook.run();
            }
            return result;
        }
    }

    /** The ways in which a page can get a product. */
    enum Way {
        BLOCKING,
        BATCH,
        HANDLE,
        FUTURE,
        MONO,
        TAGGED,
        FAILING,
        UNCONDITIONAL
    }

    static class Products {

        private final Database database;
        private final CacheHandle<Long, Product> handle;

        Products(Database database, Stampede stampede) {
            this.database = database;
            handle = stampede.handle("products", Long.class, Product.class)
                    .ttl(Duration.ofHours(1))
                    .build();
        }

        @Coalesced(name = "products", ttl = "1h")
        public Product product(long id) {
            return database.loaded("product " + id, database.row(id));
        }

        @Coalesced(name = "products", ttl = "1h")
        public Map<Long, Product> products(@Each List<Long> ids) {
            return ids.stream().collect(Collectors.toMap(id -> id, database::row));
        }

        @Coalesced(name = "products", ttl = "1h")
        public CompletableFuture<Product> future(long id) {
            return CompletableFuture.supplyAsync(
                    () -> database.row(id), CompletableFuture.delayedExecutor(5, TimeUnit.MILLISECONDS));
        }

        @Coalesced(name = "products", ttl = "1h")
        public Mono<Product> mono(long id) {
            return Mono.delay(Duration.ofMillis(5)).map(tick -> database.row(id));
        }

        /** It fails for a product that has never been written. */
        @Coalesced(name = "products", ttl = "1h")
        public Product failing(long id) {
            return Optional.of(database.row(id)).filter(row -> row.version > 0).orElseThrow();
        }

        @Coalesced(name = "products", ttl = "1h", condition = "#id < 0")
        public Product unconditional(long id) {
            return database.row(id);
        }

        @Coalesced(name = "products", ttl = "1h")
        public Product price(long id, String market) {
            return database.loaded("price " + id + " " + market, database.row(id));
        }

        @Coalesced(name = "products", ttl = "1h")
        public Map<Long, Product> prices(@Each List<Long> ids, String market) {
            return ids.stream().collect(Collectors.toMap(id -> id, database::row));
        }

        /** Each page shows ten products. */
        @Coalesced(
                name = "search",
                ttl = "1h",
                tags = {"catalog", "'page:' + #page", "#result.!['product:' + id]"})
        public List<Product> search(int page) {
            return database.loaded(
                    "search " + page,
                    LongStream.range(10L * page, 10L * page + 10)
                            .mapToObj(database::row)
                            .toList());
        }

        @Coalesced(name = "search", ttl = "1h", tags = "#result.!['product:' + id]")
        public List<Product> everything(int count) {
            return database.loaded(
                    "everything " + count,
                    LongStream.range(0, count).mapToObj(database::row).toList());
        }

        @CoalescedEvict(name = "products", key = "#id", tags = "'product:' + #id")
        public void save(long id) {
            database.write(id);
        }

        @CoalescedEvict(tags = "'product:' + #id")
        public <T> T saveAndThen(long id, Supplier<T> next) {
            database.write(id);
            return next.get();
        }

        public Product viaHandle(long id) {
            return handle.get(id, database::row);
        }
    }

    static class Listings {

        private final Database database;
        private final Products products;

        Listings(Database database, Products products) {
            this.database = database;
            this.products = products;
        }

        @Coalesced(name = "listings", ttl = "1h")
        public Product listing(long id, Way way) {
            return database.loaded("listing " + id, get(id, way));
        }

        /** Its second call is made from a callback, on another thread. */
        @Coalesced(name = "listings", ttl = "1h")
        public CompletableFuture<Product> chained(long id) {
            return products.future(id + 1000).thenCompose(other -> products.future(id));
        }

        @Coalesced(name = "listings", ttl = "1h")
        public Mono<Product> reactive(long id) {
            return products.mono(id + 1000).flatMap(other -> products.mono(id));
        }

        @Coalesced(name = "listings", ttl = "1h")
        public Mono<Product> offloaded(long id) {
            return Mono.fromCallable(() -> products.product(id)).subscribeOn(Schedulers.boundedElastic());
        }

        @Coalesced(name = "listings", ttl = "1h")
        public CompletableFuture<Product> onExecutor(long id) {
            SimpleAsyncTaskExecutor executor = new SimpleAsyncTaskExecutor();
            executor.setTaskDecorator(new ContextPropagatingTaskDecorator());
            return CompletableFuture.supplyAsync(() -> products.product(id), executor);
        }

        @Coalesced(name = "listings", ttl = "1h")
        public List<Product> wide(int count) {
            List<Long> ids = LongStream.range(0, count).boxed().toList();
            return database.loaded(
                    "wide " + count, List.copyOf(products.products(ids).values()));
        }

        private Product get(long id, Way way) {
            return switch (way) {
                case BLOCKING -> products.product(id);
                case BATCH -> products.products(List.of(id, id + 1000)).get(id);
                case HANDLE -> products.viaHandle(id);
                case FUTURE -> products.future(id).join();
                case MONO -> products.mono(id).block();
                case TAGGED -> products.search((int) id / 10).get((int) id % 10);
                case UNCONDITIONAL -> products.unconditional(id);
                case FAILING -> {
                    try {
                        yield products.failing(id);
                    } catch (NoSuchElementException e) {
                        yield new Product(id, 0);
                    }
                }
            };
        }
    }

    static class Pages {

        private final Database database;
        private final Products products;
        private final Listings listings;
        private final ObjectProvider<Pages> self;

        Pages(Database database, Products products, Listings listings, ObjectProvider<Pages> self) {
            this.database = database;
            this.products = products;
            this.listings = listings;
            this.self = self;
        }

        @Coalesced(name = "pages", ttl = "1h")
        public Product page(long id, Way way) {
            return database.loaded("page " + id, listings.listing(id, way));
        }

        @Coalesced(name = "pages", ttl = "1h")
        public Product nested(int depth) {
            return database.loaded(
                    "nested " + depth,
                    depth == 0 ? products.product(1) : self.getObject().nested(depth - 1));
        }
    }

    private Catalogue() {}

    static App.Builder with(Database database) {
        return App.with(Products.class, Listings.class, Pages.class).bean("database", database);
    }
}
