package dev.stampede.benchmarks;

import static dev.stampede.benchmarks.Library.CACHEABLE;
import static dev.stampede.benchmarks.Library.LOCAL;
import static dev.stampede.benchmarks.Library.REFERENCE;
import static dev.stampede.benchmarks.Library.STAMPEDE;
import static dev.stampede.benchmarks.Metric.NANOS;
import static dev.stampede.benchmarks.Workload.KEYS;
import static dev.stampede.benchmarks.Workload.hits;

import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.openjdk.jmh.runner.RunnerException;

/** Local hits, each alone in its JVM. */
final class LocalCases {

    private static final int WARM_UP_MILLIS = 2400;
    private static final int LISTS = 16;

    static final List<Case> ALL = List.of(
            hit("id", "A hit, key `#id`", LOCAL, library -> hits(LocalMethods.of(library)::byId))
                    .target(NANOS, 8.3),
            hit("default-key", "A hit, the default key", LOCAL, library -> hits(LocalMethods.of(library)::byDefaultKey))
                    .target(NANOS, 3.9),
            hit("bean", "A hit on a mutable bean", LOCAL, LocalCases::bean).target(NANOS, 3.2),
            hit("tags", "A hit with tags and nested parts", LOCAL, library -> hits(composed(library)::product))
                    .target(NANOS, 8.3),
            new Case("local.evicting", "A hit with tags, beside 1,000 evictions/s", LOCAL, LocalCases::whileEvicting)
                    .target(NANOS, 8.3),
            hit("list", "A hit on 100 mutable beans", List.of(STAMPEDE, REFERENCE), LocalCases::list)
                    .target(NANOS, 1 / 1.3, REFERENCE),
            hit(
                            "unchanged",
                            "Unchanged `@Cacheable` code, a local hit",
                            List.of(STAMPEDE, CACHEABLE),
                            LocalCases::unchanged)
                    .target(NANOS, 4));

    private LocalCases() {}

    private static Case hit(String id, String title, List<Library> libraries, Function<Library, Workload> workload) {
        return new Case(
                "local." + id, title, libraries, library -> Timed.measure(workload.apply(library), WARM_UP_MILLIS));
    }

    private static Workload bean(Library library) {
        return new Workload(KEYS, false, LocalMethods.of(library)::customer, Customer::of);
    }

    /** The reference copies each field by hand, with no proxy and no cache. */
    private static Workload list(Library library) {
        if (library != REFERENCE) {
            return new Workload(LISTS, false, LocalMethods.of(library)::customers, Customer::hundredFrom);
        }
        List<List<Customer>> lists =
                LongStream.range(0, LISTS).mapToObj(Customer::hundredFrom).toList();
        return new Workload(LISTS, false, key -> Customer.copy(lists.get((int) key)), Customer::hundredFrom);
    }

    private static Workload unchanged(Library library) {
        Unchanged unchanged = App.local(library, Unchanged.class).bean(Unchanged.class);
        return new Workload(KEYS, false, unchanged::order, id -> Order.of(id, 0));
    }

    private static Composed composed(Library library) {
        return App.local(library, LocalMethods.class, Composed.class).bean(Composed.class);
    }

    private static List<Figure> whileEvicting(Library library) throws RunnerException {
        Composed composed = composed(library);
        Workload workload = hits(composed::product);
        workload.verify();
        Future<?> evictions = Executors.newSingleThreadScheduledExecutor()
                .scheduleAtFixedRate(() -> composed.evict(Database.newIds(1)), 0, 1, TimeUnit.MILLISECONDS);
        List<Figure> figures = Timed.measure(workload, WARM_UP_MILLIS);
        Case.expect("The evictions went on to the end", true, evictions.cancel(false));
        return figures;
    }
}
