package dev.stampede.behaviour.verify;

import dev.stampede.CacheHandle;
import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.Each;
import dev.stampede.Stampede;
import dev.stampede.testing.App;
import dev.stampede.testing.CallShape;
import dev.stampede.testing.FakeTime;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Reads one price in every way that there is, and counts the reads. */
class VerifiedPrices {

    public record Price(long id, int cents) {}

    static final class Table {
        final AtomicInteger reads = new AtomicInteger();
        final FakeTime time = new FakeTime();
        volatile int cents = 1111;

        /** Runs in each read, after it has got the price. */
        volatile Runnable afterRead = () -> {};

        Price read(long id) {
            Price price = new Price(id, cents);
            reads.incrementAndGet();
            afterRead.run();
            return price;
        }
    }

    private final Table table;
    private final CacheHandle<Long, Price> handle;

    VerifiedPrices(Table table, Stampede stampede) {
        this.table = table;
        handle = stampede.handle("prices", Long.class, Price.class)
                .ttl(Duration.ofHours(1))
                .build();
    }

    static App.Builder verifying(String share, Table table) {
        return App.with(VerifiedPrices.class)
                .bean("table", table)
                .bean("time", table.time)
                .properties("stampede.defaults.verify=" + share, "stampede.defaults.jitter=0s");
    }

    static int read(App app, CallShape way) {
        VerifiedPrices prices = app.bean(VerifiedPrices.class);
        Price price = switch (way) {
            case BLOCKING -> prices.blocking(1);
            case FUTURE -> prices.future(1).join();
            case MONO -> prices.mono(1).block();
            case FLUX -> prices.flux(1).blockLast();
            case BATCH -> prices.batch(Set.of(1L)).get(1L);
            case HANDLE -> prices.byHandle(1);
        };
        return price.cents;
    }

    @Coalesced(name = "prices", ttl = "1h")
    public Price blocking(long id) {
        return table.read(id);
    }

    @Coalesced(name = "prices", ttl = "1h")
    public CompletableFuture<Price> future(long id) {
        return CompletableFuture.supplyAsync(() -> table.read(id));
    }

    @Coalesced(name = "prices", ttl = "1h")
    public Mono<Price> mono(long id) {
        return Mono.fromSupplier(() -> table.read(id));
    }

    @Coalesced(name = "prices", ttl = "1h")
    public Flux<Price> flux(long id) {
        return Flux.defer(() -> Flux.just(table.read(id)));
    }

    @Coalesced(name = "prices", ttl = "1h")
    public Map<Long, Price> batch(@Each Set<Long> ids) {
        return ids.stream().collect(Collectors.toMap(id -> id, table::read));
    }

    public Price byHandle(long id) {
        return handle.get(id, table::read);
    }

    @Coalesced(name = "pages", key = "1", ttl = "1h")
    public String page(Supplier<String> content) {
        return content.get();
    }

    @CoalescedEvict(name = "prices", key = "#id")
    public void change(long id, int cents, Runnable afterWrite) {
        table.cents = cents;
        afterWrite.run();
    }
}
