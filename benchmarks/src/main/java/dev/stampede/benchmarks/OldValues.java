package dev.stampede.benchmarks;

import dev.stampede.benchmarks.Shop.Item;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Counts the reads that show an older product than a write that had returned before they began. */
final class OldValues {

    private record Write(
            long version,
            long returned,
            int instance,
            @Nullable Write previous) {}

    private final AtomicReferenceArray<@Nullable Write> latest = new AtomicReferenceArray<>(Shop.PRODUCTS);
    private final LongAdder reads = new LongAdder();
    private final LongAdder old = new LongAdder();
    private final LongAdder oldOnWriter = new LongAdder();
    private final LongAccumulator oldestNanos = new LongAccumulator(Math::max, 0);

    void wrote(int id, long version, int instance) {
        long now = System.nanoTime();
        latest.updateAndGet(id, previous -> new Write(version, now, instance, previous));
    }

    void read(List<Item> items, long began, int instance) {
        boolean anyOld = false;
        boolean onWriter = false;
        for (Item item : items) {
            for (Write write = latest.get(item.id());
                    write != null && write.version > item.version();
                    write = write.previous) {
                if (began - write.returned > 0) {
                    anyOld = true;
                    onWriter |= write.instance == instance;
                    oldestNanos.accumulate(began - write.returned);
                }
            }
        }
        reads.increment();
        old.add(anyOld ? 1 : 0);
        oldOnWriter.add(onWriter ? 1 : 0);
    }

    List<Figure> figures() {
        double share = 100_000.0 / reads.sum();
        return List.of(
                Metric.OLD.of(share * old.doubleValue()),
                Metric.OLD_ON_WRITER.of(share * oldOnWriter.doubleValue()),
                Metric.OLDEST.of(oldestNanos.doubleValue() / 1e6));
    }
}
