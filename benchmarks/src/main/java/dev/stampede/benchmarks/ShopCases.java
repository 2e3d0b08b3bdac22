package dev.stampede.benchmarks;

import dev.stampede.benchmarks.Shop.Item;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;
import org.apache.commons.math3.distribution.ZipfDistribution;
import org.apache.commons.math3.random.Well19937c;

/** Four instances of a {@link Shop} under Zipf reads and 2% writes, in front of a database that takes 5 ms. */
final class ShopCases {

    static final Case HEADLINE =
            shop("shop.cached", "The shop", false).target(Metric.LOAD_SHARE, 10).target(Metric.RATE, 3);
    static final List<Case> ALL = List.of(HEADLINE, shop("shop.rewritten", "The shop, rewritten to cache ids", true));

    private static final int INSTANCES = 4;
    private static final int THREADS = 32;
    private static final int SAMPLES = 5;
    private static final int DRAWS = 1 << 18;

    private record Instance(Shop shop, Shop.Pages pages) {}

    private final int[] productRanks = new ZipfDistribution(new Well19937c(1), Shop.PRODUCTS, 0.99).sample(DRAWS);
    private final int[] listingRanks = new ZipfDistribution(new Well19937c(2), Shop.LISTINGS, 0.99).sample(DRAWS);
    private final Histogram readNanos =
            new ConcurrentHistogram(Duration.ofMinutes(2).toNanos(), 2);
    private final Library library;
    private final boolean rewritten;
    private final List<Instance> instances;

    /** It is replaced after the warm-up, so that only the timed writes can make a value old. */
    private volatile OldValues oldValues = new OldValues();

    private ShopCases(Library library, boolean rewritten) {
        this.library = library;
        this.rewritten = rewritten;
        this.instances = IntStream.range(0, INSTANCES)
                .mapToObj(number -> App.instance(library, number, Shop.class, Shop.Pages.class, Shop.Generation.class))
                .map(app -> new Instance(app.bean(Shop.class), app.bean(Shop.Pages.class)))
                .toList();
    }

    private static Case shop(String id, String title, boolean rewritten) {
        return new Case(id, title, Library.FASTEST_CODECS, library -> new ShopCases(library, rewritten).measure())
                .limit(Metric.OLD_ON_WRITER, 0)
                .limit(Metric.OLDEST, 2000);
    }

    private List<Figure> measure() {
        warmUp();
        oldValues = new OldValues();
        readNanos.reset();
        double[] rates = new double[SAMPLES];
        double[] loads = new double[SAMPLES];
        for (int sample = 0; sample < SAMPLES; sample++) {
            long before = Database.loads();
            Crowd.Tally tally = Crowd.repeat(THREADS, Jvm.scaled(rewritten ? 600 : 1200), this::call);
            rates[sample] = tally.rate();
            loads[sample] = 1000.0 * (Database.loads() - before) / tally.calls();
        }
        List<Figure> figures = new ArrayList<>(oldValues.figures());
        figures.add(Metric.LOAD_SHARE.of(loads));
        figures.add(Metric.RATE.of(rates));
        figures.add(Metric.P99.of(readNanos.getValueAtPercentile(99) / 1e6));
        return figures;
    }

    /** Loads every product, has the code compiled over a database that takes no time, and then runs the real load. */
    private void warmUp() {
        for (int id = 0; id < Shop.PRODUCTS; id++) {
            Case.expect("The product", id, instances.get(0).shop.item(id).id());
        }
        int seconds = rewritten ? 3 : library.family() == Library.REDISSON ? 20 : 12;
        // Few threads leave the compiler a core.
        Crowd.repeat(2, Jvm.scaled(seconds * 1000), this::call);
        Database.takes(5);
        Crowd.repeat(THREADS, Jvm.scaled(2000), this::call);
    }

    /** Makes a write to any product, or a read of a product, a listing or a page, on any instance. */
    private void call() {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        int number = random.nextInt(INSTANCES);
        Instance instance = instances.get(number);
        int percent = random.nextInt(100);
        if (percent < 2) {
            int id = random.nextInt(Shop.PRODUCTS);
            oldValues.wrote(id, rewritten ? instance.shop.repriceItemOnly(id) : instance.shop.reprice(id), number);
            return;
        }
        int product = productRanks[random.nextInt(DRAWS)] - 1;
        long began = System.nanoTime();
        List<Item> shown;
        if (percent < 30) {
            shown = List.of(instance.shop.item(product));
        } else if (percent < 60) {
            shown = listing(instance, listingRanks[random.nextInt(DRAWS)] - 1).items();
        } else {
            shown = items(page(instance, product), product);
        }
        readNanos.recordValue(System.nanoTime() - began);
        oldValues.read(shown, began, number);
    }

    private Shop.Listing listing(Instance instance, int id) {
        if (!rewritten) {
            return instance.shop.listing(id);
        }
        return new Shop.Listing(
                instance.shop.ids(id).stream().map(instance.shop::item).toList());
    }

    private Shop.Page page(Instance instance, int id) {
        if (!rewritten) {
            return instance.pages.page(id);
        }
        return new Shop.Page(instance.shop.item(id), listing(instance, id % Shop.LISTINGS));
    }

    private static List<Item> items(Shop.Page page, int product) {
        Case.expect("The page's product", product, page.item().id());
        List<Item> items = new ArrayList<>(page.related().items());
        items.add(page.item());
        return items;
    }
}
