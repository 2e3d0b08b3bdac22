package dev.stampede.behaviour.springcache;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.cache.annotation.CacheConfig;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.Caching;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.interceptor.KeyGenerator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Spring's annotations in all their forms. Each run of a method gives a new value, so an answer shows its origin. */
@CacheConfig(cacheNames = "items")
class Catalogue {

    record Item(long id, int run) {}

    /** Counts the runs of each tenant. */
    static final class Runs {

        static final ThreadLocal<String> TENANT = ThreadLocal.withInitial(() -> "");

        private final Map<String, AtomicInteger> byTenant = new ConcurrentHashMap<>();
        volatile Runnable duringRun = () -> {};

        int next() {
            duringRun.run();
            return ofTenant().incrementAndGet();
        }

        AtomicInteger ofTenant() {
            return byTenant.computeIfAbsent(TENANT.get(), first -> new AtomicInteger());
        }
    }

    @Configuration(proxyBeanMethods = false)
    @EnableCaching
    @Import({Catalogue.class, Shelf.class, LabelPrinter.class})
    static class Application {

        @Bean
        Runs runs() {
            return new Runs();
        }

        @Bean
        KeyGenerator parity() {
            return (target, method, args) -> "parity " + (Long) args[0] % 2;
        }
    }

    @Cacheable("shelves")
    static class Shelf {

        private final Runs runs;

        Shelf(Runs runs) {
            this.runs = runs;
        }

        public Item top(long id) {
            return new Item(id, runs.next());
        }

        @CacheEvict("shelves")
        public void restock(long id) {}
    }

    @CacheConfig(cacheNames = "labels")
    interface Labels<K> {

        @Cacheable(key = "#p0")
        Item label(K id);

        @CacheEvict(key = "#p0")
        void relabel(K id);
    }

    static class LabelPrinter implements Labels<Long> {

        private final Runs runs;

        LabelPrinter(Runs runs) {
            this.runs = runs;
        }

        @Override
        public Item label(Long id) {
            return new Item(id, runs.next());
        }

        @Override
        public void relabel(Long id) {}
    }

    private final Runs runs;

    Catalogue(Runs runs) {
        this.runs = runs;
    }

    @Cacheable
    public Item plain(long id) {
        return run(id);
    }

    @Cacheable(sync = true)
    public Item sync(long id) {
        return run(id);
    }

    @Cacheable
    public Item byInt(int id) {
        return run(id);
    }

    @Cacheable
    public Item byPair(long id, int market) {
        return run(id);
    }

    @Cacheable
    public Item byList(List<Object> parts) {
        return run(0);
    }

    @Cacheable
    public Item byVarargs(long id, Object... more) {
        return run(id);
    }

    @Cacheable
    public Item withoutArguments() {
        return run(0);
    }

    @Cacheable(keyGenerator = "parity")
    public Item generated(long id) {
        return run(id);
    }

    @Cacheable(key = "#root.caches[0].name + #ids")
    public Item interpreted(List<Long> ids) {
        return run(0);
    }

    @Cacheable(key = "#id", condition = "#id > 0", unless = "#result == null or #result.run % 2 == 0")
    public Item picky(long id) {
        return runOrNull(id);
    }

    @Cacheable(unless = "#result?.id == 1")
    public Optional<Item> optional(long id) {
        return Optional.ofNullable(runOrNull(id));
    }

    @Cacheable
    public Item failing(long id) {
        return runOrFail(id);
    }

    @Cacheable
    public CompletableFuture<Item> future(long id) {
        return CompletableFuture.completedFuture(run(id));
    }

    @Cacheable
    public Mono<Item> mono(long id) {
        return Mono.fromSupplier(() -> runOrNull(id));
    }

    @Cacheable("lists")
    public Flux<Item> flux(long id) {
        return Flux.defer(() -> Flux.just(run(id), run(id)));
    }

    @Cacheable({"first", "second"})
    public Item inBoth(long id) {
        return run(id);
    }

    @Cacheable(key = "#id", condition = "!#force")
    @CachePut(key = "#id", condition = "#force")
    public Item forced(long id, boolean force) {
        return run(id);
    }

    @Cacheable(key = "#id")
    @CacheEvict(key = "#id", condition = "#again", beforeInvocation = true)
    public Item reloaded(long id, boolean again) {
        return run(id);
    }

    @Cacheable("counters")
    public AtomicInteger counter(long id) {
        return new AtomicInteger(runs.next());
    }

    @Cacheable("objects")
    public Item byIdentity(Object key) {
        return run(0);
    }

    @CacheEvict("objects")
    public void evictByIdentity(Object key) {}

    @CachePut
    public Item put(long id) {
        return runOrFail(id);
    }

    @CachePut(key = "#result.id", condition = "#result != null", unless = "#result.run % 2 == 0")
    public Optional<Item> putByResult(long id) {
        return Optional.ofNullable(runOrNull(id));
    }

    @CachePut
    public CompletableFuture<Item> putFuture(long id) {
        return CompletableFuture.completedFuture(run(id));
    }

    @CachePut
    public Mono<Item> putMono(long id) {
        return Mono.fromSupplier(() -> runOrFail(id));
    }

    @CachePut("lists")
    public Flux<Item> putFlux(long id) {
        return Flux.defer(() -> Flux.just(run(id), runOrFail(id)));
    }

    @CachePut({"first", "second"})
    public Item putBoth(long id) {
        return run(id);
    }

    @Caching(
            put = @CachePut(key = "#id"),
            evict = {@CacheEvict(cacheNames = "lists", allEntries = true), @CacheEvict(key = "#id + 1")})
    public Item putAndEvict(long id) {
        return run(id);
    }

    @CacheEvict
    public Item evict(long id) {
        return runOrFail(id);
    }

    @CacheEvict(beforeInvocation = true)
    public Item evictEarly(long id) {
        return runOrFail(id);
    }

    @CacheEvict(keyGenerator = "parity")
    public void evictGenerated(long id) {}

    @CacheEvict(key = "#result.id", condition = "#result != null")
    public Mono<Item> evictMono(long id) {
        return Mono.fromSupplier(() -> runOrNull(id));
    }

    @CacheEvict("lists")
    public Flux<Item> evictFlux(long id) {
        return Flux.defer(() -> Flux.just(runOrFail(id)));
    }

    @CacheEvict({"first", "second"})
    public void evictBoth(long id) {}

    @CacheEvict(allEntries = true, condition = "#id == 0")
    public void evictAll(long id) {}

    private Item run(long id) {
        return new Item(id, runs.next());
    }

    private Item runOrNull(long id) {
        Item item = run(id);
        return item.run % 3 == 0 ? null : item;
    }

    private Item runOrFail(long id) {
        Item item = run(id);
        if (item.run % 3 == 0) {
            throw new IllegalStateException("run " + item.run);
        }
        return item;
    }
}
