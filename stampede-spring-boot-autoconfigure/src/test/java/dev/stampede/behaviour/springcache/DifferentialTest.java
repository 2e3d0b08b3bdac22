package dev.stampede.behaviour.springcache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.behaviour.springcache.Catalogue.Item;
import dev.stampede.core.Engine;
import dev.stampede.testing.App;
import dev.stampede.testing.RedisServer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.cache.interceptor.SimpleKey;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;

/** Random programs give the same answers, and run the same methods, on Stampede as on Spring's own manager. */
class DifferentialTest {

    private static final int STEPS = 60;

    private final App.Builder stampede = App.with(Catalogue.Application.class)
            .properties("stampede.spring-cache.enabled=true", "stampede.defaults.ttl=1h");

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void withinOneJvm(boolean classProxies) {
        try (App app = stampede.properties("spring.aop.proxy-target-class=" + classProxies)
                .start()) {
            compare(app, 300);
        }
    }

    @Test
    void withRedis() {
        try (RedisServer redis = RedisServer.start();
                App app = stampede.redis(redis)
                        .properties("stampede.redis.timeout=30s")
                        .start()) {
            App.eventually(
                    () -> assertThat(app.bean(Engine.class).remoteLogAge()).isNotNull());
            compare(app, 60);
        }
    }

    private static void compare(App app, int programs) {
        try (AnnotationConfigApplicationContext spring = new AnnotationConfigApplicationContext()) {
            spring.registerBean(CacheManager.class, () -> new ConcurrentMapCacheManager());
            spring.register(Catalogue.Application.class);
            spring.refresh();
            for (int seed = 0; seed < programs; seed++) {
                assertThat(run(app.context(), seed)).as("seed %d", seed).containsExactlyElementsOf(run(spring, seed));
            }
        }
    }

    /** Returns each step's answer, with the number of methods that have run by then. */
    private static List<String> run(ApplicationContext context, int seed) {
        CacheManager manager = context.getBean(CacheManager.class);
        manager.getCacheNames().forEach(name -> manager.getCache(name).clear());
        AtomicInteger runs = context.getBean(AtomicInteger.class);
        runs.set(0);
        Random random = new Random(seed);
        List<String> trace = new ArrayList<>();
        for (int i = 0; i < STEPS; i++) {
            long id = random.nextInt(3);
            List<Callable<?>> steps = new ArrayList<>(annotatedCalls(context, id, random.nextBoolean()));
            Object key = List.of(id, id, (int) id + 10, new SimpleKey(id, 1), List.of(id, 2), SimpleKey.EMPTY)
                    .get(random.nextInt(6));
            Cache cache = manager.getCache(random.nextInt(4) == 0 ? "made at run time" : "items");
            steps.addAll(cacheOperations(cache, key, new Item(id, -i), runs));
            int step = random.nextInt(steps.size());
            trace.add("step " + step + " for " + id + ", " + key + ": " + answer(steps.get(step)) + " after " + runs);
        }
        return trace;
    }

    @SuppressWarnings("unchecked") // There is one bean with labels.
    private static List<Callable<?>> annotatedCalls(ApplicationContext context, long id, boolean flag) {
        Catalogue catalogue = context.getBean(Catalogue.class);
        Catalogue.Shelf shelf = context.getBean(Catalogue.Shelf.class);
        Catalogue.Labels<Long> labels = context.getBean(Catalogue.Labels.class);
        return List.of(
                () -> catalogue.plain(id),
                () -> catalogue.sync(id),
                () -> catalogue.byInt((int) id + 10),
                () -> catalogue.byPair(id, 1),
                () -> catalogue.byList(List.of(id, 2)),
                () -> flag ? catalogue.byVarargs(id) : catalogue.byVarargs(id, 1),
                catalogue::withoutArguments,
                () -> catalogue.generated(id),
                () -> catalogue.interpreted(List.of(id)),
                () -> catalogue.picky(id),
                () -> catalogue.optional(id),
                () -> catalogue.failing(id),
                () -> catalogue.future(id).join(),
                () -> catalogue.mono(id).block(),
                () -> catalogue.flux(id).collectList().block(),
                () -> catalogue.inBoth(id),
                () -> catalogue.forced(id, flag),
                () -> catalogue.reloaded(id, flag),
                () -> catalogue.put(id),
                () -> catalogue.putByResult(id),
                () -> catalogue.putFuture(id).join(),
                () -> catalogue.putMono(id).block(),
                () -> catalogue.putFlux(id).collectList().block(),
                () -> catalogue.putBoth(id),
                () -> catalogue.putAndEvict(id),
                () -> catalogue.evict(id),
                () -> catalogue.evictEarly(id),
                () -> catalogue.evictMono(id).block(),
                () -> catalogue.evictFlux(id).collectList().block(),
                () -> shelf.top(id),
                () -> labels.label(id),
                action(() -> catalogue.evictGenerated(id)),
                action(() -> catalogue.evictBoth(id)),
                action(() -> catalogue.evictAll(id)),
                action(() -> shelf.restock(id)),
                action(() -> labels.relabel(id)));
    }

    private static List<Callable<?>> cacheOperations(Cache cache, Object key, Item item, AtomicInteger runs) {
        return List.of(
                () -> cache.get(key),
                () -> cache.get(key, Item.class),
                () -> cache.get(key, () -> new Item(item.id(), runs.incrementAndGet())),
                () -> cache.get(key, () -> {
                    throw new IOException("run " + runs.incrementAndGet());
                }),
                () -> Optional.ofNullable(cache.retrieve(key))
                        .map(CompletableFuture::join)
                        .orElse(null),
                () -> cache.retrieve(key, () -> CompletableFuture.completedFuture(item))
                        .join(),
                () -> cache.putIfAbsent(key, item),
                action(() -> cache.put(key, item)),
                action(() -> cache.put(key, null)),
                action(() -> cache.evict(key)),
                action(() -> cache.evictIfPresent(key)),
                action(cache::invalidate));
    }

    private static Callable<?> action(Runnable action) {
        return Executors.callable(action);
    }

    private static String answer(Callable<?> step) {
        try {
            Object answer = step.call();
            return answer instanceof Cache.ValueWrapper wrapper ? "cached " + wrapper.get() : String.valueOf(answer);
        } catch (Cache.ValueRetrievalException e) {
            return "loader threw " + e.getCause();
        } catch (Exception e) {
            return "threw " + e;
        }
    }
}
