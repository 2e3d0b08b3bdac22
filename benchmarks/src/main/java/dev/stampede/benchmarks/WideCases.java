package dev.stampede.benchmarks;

import static dev.stampede.benchmarks.Library.CACHEABLE;
import static dev.stampede.benchmarks.Library.JETCACHE;
import static dev.stampede.benchmarks.Library.LOCAL;
import static dev.stampede.benchmarks.Library.STAMPEDE;
import static dev.stampede.benchmarks.Workload.KEYS;
import static dev.stampede.benchmarks.Workload.hits;
import static java.util.Objects.requireNonNull;

import com.alicp.jetcache.Cache;
import com.alicp.jetcache.CacheManager;
import com.alicp.jetcache.anno.CacheType;
import com.alicp.jetcache.template.QuickConfig;
import dev.stampede.benchmarks.Customer.Address;
import dev.stampede.benchmarks.LocalMethods.Query;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/** Every shape of call, for every library, in one JVM: no call site sees only the types of the case at hand. */
final class WideCases {

    private record Shape(String id, String title, List<Library> libraries, Function<Library, Workload> workload) {

        Case toCase() {
            return new Case("wide." + id, title, libraries, library -> Timed.measure(workload.apply(library), 1000));
        }
    }

    private static final List<Library> ASYNCHRONOUS = List.of(STAMPEDE, CACHEABLE);
    private static final int BATCHES = 16;
    private static final int BATCH = 100;

    private static final Shape LARGE_ARGUMENT =
            shape("mono-large", "A `Mono` hit with 100 beans outside the key", ASYNCHRONOUS, WideCases::largeArgument);
    private static final Shape MISS = shape(
            "miss", "A miss in a full cache", LOCAL, methods -> new Workload(0, true, methods::missed, Product::of));
    private static final Shape EVICTION =
            shape("evict", "An eviction and the miss after it", LOCAL, WideCases::evictions);
    private static final List<Shape> WITHOUT_TARGET = List.of(
            keyed(
                    "text-key",
                    "A hit, key `'p:' + #id + ':' + #lang`",
                    Long::valueOf,
                    (methods, id) -> methods.byText(id, "en")),
            keyed(
                    "bean-key",
                    "A hit, a bean as the key",
                    id -> new Address(id, "Mill Lane", "Leeds"),
                    LocalMethods::byBean),
            keyed("property-key", "A hit, key `#query.id`", id -> new Query(id, "en", 1), LocalMethods::byProperty),
            new Shape("scope", "A hit, with the tenant in the key", LOCAL, WideCases::ofTenant),
            shape(
                    "future",
                    "A `CompletableFuture` hit",
                    ASYNCHRONOUS,
                    methods -> hits(id -> methods.future(id).join())),
            new Shape("entity", "A hit on a JPA entity with lazy associations", LOCAL, Invoices::hits),
            new Shape("batch", "A hit on a batch of " + BATCH, LOCAL, WideCases::batches),
            new Shape("suspend", "A `suspend` hit", ASYNCHRONOUS, WideCases::suspending));

    static final List<Case> ALL = Stream.concat(
                    WITHOUT_TARGET.stream().map(Shape::toCase),
                    Stream.of(
                            LARGE_ARGUMENT.toCase().target(Metric.NANOS, 2),
                            EVICTION.toCase().target(Metric.NANOS, 1),
                            MISS.toCase().target(Metric.NANOS, 1)))
            .toList();

    private WideCases() {}

    /** Takes turns through all shapes and libraries, whichever of them are to be measured. */
    static void warmUp() {
        List<Runnable> steps = new ArrayList<>();
        for (Shape shape : Stream.concat(WITHOUT_TARGET.stream(), Stream.of(LARGE_ARGUMENT, EVICTION, MISS))
                .toList()) {
            for (Library library : shape.libraries) {
                SingletonSupplier<Workload> workload = SingletonSupplier.of(() -> shape.workload.apply(library));
                steps.add(() -> workload.obtain().verify());
            }
        }
        Jvm.warmUp(steps, 10_000);
    }

    private static Shape shape(
            String id, String title, List<Library> libraries, Function<LocalMethods, Workload> workload) {
        return new Shape(id, title, libraries, library -> workload.apply(LocalMethods.of(library)));
    }

    /** The arguments are equal to those that filled the cache, and not the same objects. */
    private static <K> Shape keyed(
            String id, String title, LongFunction<K> key, BiFunction<LocalMethods, K, Product> call) {
        return shape(id, title, LOCAL, methods -> {
            hits(each -> call.apply(methods, key.apply(each))).verify();
            List<K> keys = LongStream.range(0, KEYS).mapToObj(key).toList();
            return hits(each -> call.apply(methods, keys.get((int) each)));
        });
    }

    private static Workload ofTenant(Library library) {
        return hits(App.local(library, LocalMethods.class, Tenant.class).bean(LocalMethods.class)::ofTenant);
    }

    /** The Kotlin classes are compiled after this one, so it knows them by name. */
    private static Workload suspending(Library library) {
        String prefix = WideCases.class.getPackageName() + ".Suspend";
        Class<?> methods = ClassUtils.resolveClassName(prefix + "Methods", null);
        Class<?> caller = ClassUtils.resolveClassName(prefix + "Caller", null);
        return hits((LongFunction<?>) App.local(library, methods, caller).bean(caller));
    }

    private static Workload largeArgument(LocalMethods methods) {
        List<Customer> audience = Customer.hundredFrom(0);
        return hits(id -> requireNonNull(methods.mono(id, audience).block()));
    }

    private static Workload evictions(LocalMethods methods) {
        LongFunction<Product> call = id -> {
            methods.evict(id);
            return methods.evicted(id);
        };
        return new Workload(KEYS, true, call, Product::of);
    }

    private static Workload batches(Library library) {
        List<Set<Long>> batches = new ArrayList<>();
        for (long batch = 0; batch < BATCHES; batch++) {
            batches.add(new LinkedHashSet<>(
                    LongStream.range(batch * BATCH, (batch + 1) * BATCH).boxed().toList()));
        }
        LocalMethods methods = LocalMethods.of(library);
        Function<Set<Long>, Map<Long, Product>> call = switch (library) {
            case STAMPEDE -> methods::batch;
            case JETCACHE -> jetCache()::getAll;
            default -> ids -> Product.byId(ids, methods::byDefaultKey);
        };
        return new Workload(
                BATCHES,
                false,
                batch -> call.apply(batches.get((int) batch)),
                batch -> Product.byId(batches.get((int) batch), Product::of));
    }

    private static Cache<Long, Product> jetCache() {
        return App.local(JETCACHE, LocalMethods.class)
                .bean(CacheManager.class)
                .getOrCreateCache(QuickConfig.newBuilder("batch")
                        .<Long, Product>loader(id -> Database.load(Product.of(id)))
                        .cacheType(CacheType.LOCAL)
                        .penetrationProtect(true)
                        .build());
    }
}
