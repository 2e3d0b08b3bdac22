package dev.stampede.benchmarks;

import static dev.stampede.benchmarks.Library.CACHEABLE;
import static dev.stampede.benchmarks.Library.JETCACHE;
import static dev.stampede.benchmarks.Library.REFERENCE;
import static dev.stampede.benchmarks.Library.STAMPEDE;
import static dev.stampede.benchmarks.Metric.ALLOCATED;
import static dev.stampede.benchmarks.Metric.NANOS;
import static dev.stampede.benchmarks.Workload.KEYS;

import java.util.List;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;

/** Local hits and their floors, each alone in its JVM. */
final class LocalCases {

    static final List<Library> LIBRARIES = List.of(STAMPEDE, CACHEABLE, JETCACHE);
    private static final int WARM_UP_MILLIS = 2400;
    private static final int LISTS = 16;
    private static final String BEAN = "Hit on a mutable bean, which only Stampede and the reference copy";
    private static final String LIST = "Hit on a list of 100 such beans";

    static final List<Case> ALL = List.of(
            floor("proxy", "a proxy with an empty interceptor", Floors::empty),
            floor("caffeine", "that, with Caffeine, a clock read and a counter", Floors::caffeine),
            floor("expiry", "the same over Caffeine's variable expiry", Floors::variableExpiry),
            floor("aspect", "an empty AspectJ `@Around`", Floors::aspect),
            floor("aspect-bound", "the same with the annotation bound", Floors::boundAspect),
            hit("id", "Hit, key `#id`", shop -> Workload.hits(shop::byId))
                    .target(NANOS, 6, CACHEABLE)
                    .target(NANOS, 6, JETCACHE)
                    .limit(ALLOCATED, 64),
            hit("default-key", "Hit, default key", shop -> Workload.hits(shop::byDefaultKey))
                    .target(NANOS, 3, CACHEABLE),
            hit("text-key", "Hit, key `'p:' + #id + ':' + #lang`", shop -> Workload.hits(id -> shop.byText(id, "en")))
                    .target(NANOS, 4, CACHEABLE),
            hit("bean", BEAN, shop -> new Workload(KEYS, false, shop::customer, Customer::of))
                    .target(NANOS, 2, CACHEABLE),
            byHand("bean", BEAN, KEYS, Customer::of, Customer::copy),
            hit("list", LIST, shop -> new Workload(LISTS, false, shop::customers, Customer::hundredFrom))
                    .target(NANOS, 1 / 2.5, REFERENCE),
            byHand("list", LIST, LISTS, Customer::hundredFrom, customers -> Customer.copy(customers)));

    private LocalCases() {}

    private static Case hit(String id, String title, Function<Shop, Workload> workload) {
        return timed(
                "local." + id,
                title,
                LIBRARIES,
                library -> workload.apply(App.local(library).bean(Shop.class)));
    }

    private static Case floor(String id, String title, Supplier<Shop> proxy) {
        return timed("floor." + id, "Floor: " + title, List.of(REFERENCE), library -> Workload.hits(proxy.get()::byId));
    }

    private static <T> Case byHand(String id, String title, int keys, LongFunction<T> value, UnaryOperator<T> copy) {
        return timed("local." + id, title, List.of(REFERENCE), library -> {
            List<T> values = LongStream.range(0, keys).mapToObj(value).toList();
            return new Workload(keys, false, key -> copy.apply(values.get((int) key)), value);
        });
    }

    private static Case timed(String id, String title, List<Library> libraries, Function<Library, Workload> workload) {
        return new Case(id, title, libraries, library -> Timed.measure(workload.apply(library), WARM_UP_MILLIS));
    }
}
