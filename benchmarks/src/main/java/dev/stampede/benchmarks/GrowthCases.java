package dev.stampede.benchmarks;

import static dev.stampede.benchmarks.Library.STAMPEDE;

import dev.stampede.CacheHandle;
import dev.stampede.Stampede;
import dev.stampede.benchmarks.Values.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Stampede alone, with Redis, at a usual size and at ten times that. */
final class GrowthCases {

    /** The limit for work that is in proportion to the size, with a fifth allowed for noise. */
    private static final double LINEAR = 12;

    /** The limit for work that should not depend on the size. */
    private static final double CONSTANT = 1.5;

    static final List<Case> ALL = List.of(
            transfer("value", "A value of 100 KB against 10 KB", 100, GrowthCases::value),
            transfer("batch", "A batch of 1,000 against 100", 100, GrowthCases::batch),
            transfer("tags", "100 tags on an entry against 10", 10, GrowthCases::labelled),
            new Case("growth.names", "500 names against 50", List.of(STAMPEDE), library -> names())
                    .limit(Metric.GROWTH, CONSTANT),
            new Case("growth.instances", "40 instances against 4", List.of(STAMPEDE), library -> instances())
                    .limit(Metric.GROWTH, LINEAR)
                    .limit(Metric.LOADS, 1));

    private GrowthCases() {}

    static List<String> tags(long id, int count) {
        return LongStream.range(id, id + count)
                .mapToObj(each -> "product:" + each)
                .toList();
    }

    private static Transfer value(int bookings) {
        return new Transfer(
                25_000 / bookings, (methods, id) -> methods.sized(id, bookings), id -> Statement.of(id, bookings));
    }

    private static Transfer batch(int size) {
        LongFunction<List<Long>> ids =
                id -> LongStream.range(id * 1000, id * 1000 + size).boxed().toList();
        return new Transfer(
                4000 / size,
                (methods, id) -> methods.products(ids.apply(id)),
                id -> Product.byId(ids.apply(id), Product::of));
    }

    private static Transfer labelled(int count) {
        return new Transfer(400, (methods, id) -> methods.labelled(id, count), id -> tags(id, count));
    }

    private static Case transfer(String id, String title, int size, IntFunction<Transfer> ofSize) {
        Case.Measure measure = library -> {
            Redis.empty(library);
            Transfer.Times usual = ofSize.apply(size).time(library);
            Transfer.Times tenfold = ofSize.apply(10 * size).time(library);
            return List.of(
                    tenfold.firstRead(),
                    tenfold.miss(),
                    Metric.READ_GROWTH.of(
                            tenfold.firstRead().value() / usual.firstRead().value()),
                    Metric.MISS_GROWTH.of(tenfold.miss().value() / usual.miss().value()));
        };
        return new Case("growth." + id, title, List.of(STAMPEDE), measure)
                .limit(Metric.READ_GROWTH, LINEAR)
                .limit(Metric.MISS_GROWTH, LINEAR);
    }

    /** Times a miss, a hit and a tag's eviction together, on each name in turn. */
    private static List<Figure> names() {
        Redis.empty(STAMPEDE);
        Stampede stampede = App.instance(STAMPEDE, 0, RedisMethods.class).bean(Stampede.class);
        List<CacheHandle<Long, Product>> handles = new ArrayList<>();
        return growth(50, names -> {
            while (handles.size() < names) {
                handles.add(stampede.handle("name-" + handles.size(), Long.class, Product.class)
                        .build());
            }
            return RedisCases.microsPerCall(() -> {
                long id = Database.newIds(1);
                long loads = Database.loads();
                CacheHandle<Long, Product> handle = handles.get((int) (id % names));
                for (int call = 0; call < 2; call++) {
                    Case.expect("The result", Product.of(id), handle.get(id, key -> Database.load(Product.of(key))));
                }
                Case.expect("Loads", 1L, Database.loads() - loads);
                stampede.evictTags("product:" + id);
            });
        });
    }

    /** Times an eviction that every instance hears, and counts the loads of a herd across all 40. */
    private static List<Figure> instances() {
        List<Figure> figures = new ArrayList<>(growth(4, count -> {
            IntStream.range(0, count)
                    .forEach(instance ->
                            RedisMethods.on(STAMPEDE, instance).order(0).check(0));
            return RedisCases.evictions(STAMPEDE);
        }));
        figures.add(new Herd(STAMPEDE, 40).loadsForOneKey());
        return figures;
    }

    private static List<Figure> growth(int size, IntFunction<Figure> time) {
        Figure usual = time.apply(size);
        Figure tenfold = time.apply(10 * size);
        return List.of(tenfold, Metric.GROWTH.of(tenfold.value() / usual.value()));
    }
}
