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
                    .target(NANOS, 6),
            hit("default-key", "A hit, the default key", LOCAL, library -> hits(LocalMethods.of(library)::byDefaultKey))
                    .target(NANOS, 4),
            hit("bean", "A hit on a mutable bean", LOCAL, LocalCases::bean).target(NANOS, 3),
            hit("tags", "A hit with tags and nested parts", LOCAL, library -> hits(composed(library)::product))
                    .target(NANOS, 6),
            new Case("local.evicting", "A hit with tags, beside 1,000 evictions/s", LOCAL, LocalCases::whileEvicting)
                    .target(NANOS, 6),
            hit("list", "A hit on 100 mutable beans", List.of(STAMPEDE, REFERENCE), LocalCases::list),
            hit(
                    "unchanged",
                    "Unchanged `@Cacheable` code, a local hit",
                    List.of(STAMPEDE, CACHEABLE),
                    library -> unchanged(library, Unchanged.class)),
            hit(
                            "coalesce",
                            "A hit in the application's own cache, with `coalesce`",
                            List.of(STAMPEDE, CACHEABLE),
                            library -> unchanged(library, Coalescing.class))
                    .target(NANOS, 0.95),
            new Case("local.verify", "A hit with `verify: 1%`", List.of(STAMPEDE, REFERENCE), LocalCases::verified)
                    .target(NANOS, 0.9, REFERENCE));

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

    private static Workload unchanged(Library library, Class<? extends Unchanged> bean) {
        Unchanged unchanged = App.local(library, bean).bean(bean);
        return new Workload(KEYS, false, unchanged::order, id -> Order.of(id, 0));
    }

    /** The reference is Stampede with {@code verify: 0%}. */
    private static List<Figure> verified(Library library) throws RunnerException {
        App app = App.local(STAMPEDE, Verified.class);
        Verified methods = app.bean(Verified.class);
        List<Figure> figures =
                Timed.measure(hits(library == STAMPEDE ? methods::verified : methods::unverified), WARM_UP_MILLIS);
        Case.expect("Misses", (double) KEYS, app.meter("stampede.calls", "result", "miss"));
        Case.expect("Hits were verified", library == STAMPEDE, app.meter("stampede.verifications") > 0);
        return figures;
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
