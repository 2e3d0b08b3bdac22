package dev.stampede.benchmarks;

import static dev.stampede.benchmarks.Library.CACHEABLE;
import static dev.stampede.benchmarks.Library.JETCACHE;
import static dev.stampede.benchmarks.Library.STAMPEDE;
import static dev.stampede.benchmarks.LocalCases.LIBRARIES;
import static dev.stampede.benchmarks.Workload.KEYS;
import static dev.stampede.benchmarks.Workload.hits;
import static java.util.Objects.requireNonNull;

import com.alicp.jetcache.anno.CacheType;
import com.alicp.jetcache.template.QuickConfig;
import dev.stampede.CacheHandle;
import dev.stampede.Stampede;
import dev.stampede.benchmarks.Customer.Address;
import dev.stampede.benchmarks.Shop.Query;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;

/** Every shape of call, for every library, in one JVM: no call site sees only the types of the case at hand. */
final class WideCases {

    private record Shape(String id, String title, List<Library> libraries, Function<Library, Workload> workload) {}

    private static final List<Library> ASYNCHRONOUS = List.of(STAMPEDE, CACHEABLE);
    private static final int BATCHES = 16;

    private static final List<Shape> SHAPES = List.of(
            keyed("id", "Hit, key `#id`", Long::valueOf, Shop::byId),
            keyed("record-key", "Hit, a record as the key", id -> new Query(id, "en", 1), Shop::byRecord),
            keyed("bean-key", "Hit, a bean as the key", id -> new Address(id, "Mill Lane", "Leeds"), Shop::byBean),
            keyed("list-key", "Hit, a list of five as the key", id -> List.of(id, 2L, 3L, 5L, 7L), Shop::byList),
            keyed("property-key", "Hit, key `#query.id`", id -> new Query(id, "en", 1), Shop::byProperty),
            new Shape(
                    "scope",
                    "Hit, with the tenant in the key",
                    LIBRARIES,
                    library -> hits(App.local(library, Tenant.class).bean(Shop.class)::ofTenant)),
            onShop(
                    "future",
                    "Hit, `CompletableFuture`",
                    ASYNCHRONOUS,
                    shop -> hits(id -> shop.future(id).join())),
            onShop(
                    "mono",
                    "Hit, `Mono`",
                    ASYNCHRONOUS,
                    shop -> hits(id -> requireNonNull(shop.mono(id).block()))),
            batch(10),
            getAll(10),
            batch(1000),
            getAll(1000),
            new Shape("handle", "Hit, without annotations", LIBRARIES, library -> hits(handle(App.local(library)))),
            onShop("miss", "Miss in a full cache", LIBRARIES, shop -> new Workload(0, true, shop::missed, Product::of)),
            onShop("evict", "An eviction and the miss after it", LIBRARIES, WideCases::evictions));

    static final List<Case> ALL = SHAPES.stream()
            .map(shape -> new Case(
                            "wide." + shape.id,
                            shape.title,
                            shape.libraries,
                            library -> Timed.measure(shape.workload.apply(library), 1200))
                    .twice(Metric.NANOS))
            .toList();

    private WideCases() {}

    /** Takes turns through all shapes and libraries, whichever of them are to be measured. */
    static void warmUp() {
        List<Workload> workloads = SHAPES.stream()
                .flatMap(shape -> shape.libraries.stream().map(shape.workload))
                .toList();
        Crowd.repeat(1, Jvm.scaled(10_000), () -> workloads.forEach(Workload::verify));
    }

    private static Shape onShop(String id, String title, List<Library> libraries, Function<Shop, Workload> workload) {
        return new Shape(
                id,
                title,
                libraries,
                library -> workload.apply(App.local(library).bean(Shop.class)));
    }

    /** The arguments are equal to those that filled the cache, and not the same objects. */
    private static <K> Shape keyed(String id, String title, LongFunction<K> key, BiFunction<Shop, K, Product> call) {
        return onShop(id, title, LIBRARIES, shop -> {
            LongStream.range(0, KEYS)
                    .forEach(each -> Case.expect(title, Product.of(each), call.apply(shop, key.apply(each))));
            List<K> keys = LongStream.range(0, KEYS).mapToObj(key).toList();
            return hits(each -> call.apply(shop, keys.get((int) each)));
        });
    }

    private static Workload evictions(Shop shop) {
        LongFunction<Product> call = id -> {
            shop.evict(id);
            return shop.evicted(id);
        };
        return new Workload(KEYS, true, call, Product::of);
    }

    private static Shape batch(int size) {
        return new Shape("batch-" + size, "Hit, a batch of " + size, LIBRARIES, library -> {
            Shop shop = App.local(library).bean(Shop.class);
            return batches(
                    size, List::copyOf, library == STAMPEDE ? shop::batch : ids -> each(ids, shop::byDefaultKey));
        });
    }

    private static Shape getAll(int size) {
        Shape perId = batch(size);
        return new Shape(
                perId.id,
                perId.title,
                List.of(JETCACHE),
                library -> batches(size, LinkedHashSet::new, jetCache(App.local(library))::getAll));
    }

    private static <C> Workload batches(int size, Function<List<Long>, C> argument, Function<C, Object> call) {
        LongFunction<List<Long>> ids = batch -> LongStream.range(0, size)
                .mapToObj(i -> (batch * size + i) % KEYS)
                .toList();
        List<C> arguments =
                LongStream.range(0, BATCHES).mapToObj(ids).map(argument).toList();
        return new Workload(
                BATCHES,
                false,
                batch -> call.apply(arguments.get((int) batch)),
                batch -> each(ids.apply(batch), Product::of));
    }

    private static Map<Long, Product> each(List<Long> ids, LongFunction<Product> call) {
        Map<Long, Product> products = new LinkedHashMap<>(2 * ids.size());
        for (Long id : ids) {
            products.put(id, call.apply(id));
        }
        return products;
    }

    private static LongFunction<Product> handle(App app) {
        if (app.library() == STAMPEDE) {
            CacheHandle<Long, Product> handle = app.bean(Stampede.class)
                    .handle("handle", Long.class, Product.class)
                    .build();
            return id -> requireNonNull(handle.get(id, WideCases::load));
        }
        if (app.library() == CACHEABLE) {
            Cache cache = requireNonNull(app.bean(CacheManager.class).getCache("handle"));
            return id -> requireNonNull(cache.get(id, () -> load(id)));
        }
        var cache = jetCache(app, QuickConfig.newBuilder("handle"));
        return id -> cache.computeIfAbsent(id, WideCases::load);
    }

    private static com.alicp.jetcache.Cache<Long, Product> jetCache(App app) {
        return jetCache(app, QuickConfig.newBuilder("batch").<Long, Product>loader(WideCases::load));
    }

    private static com.alicp.jetcache.Cache<Long, Product> jetCache(App app, QuickConfig.Builder config) {
        return app.bean(com.alicp.jetcache.CacheManager.class)
                .getOrCreateCache(config.cacheType(CacheType.LOCAL)
                        .penetrationProtect(true)
                        .build());
    }

    private static Product load(long id) {
        return Database.load(Product.of(id));
    }
}
