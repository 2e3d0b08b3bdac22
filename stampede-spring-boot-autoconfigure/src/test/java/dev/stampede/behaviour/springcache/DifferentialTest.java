package dev.stampede.behaviour.springcache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.behaviour.springcache.Catalogue.Item;
import dev.stampede.behaviour.springcache.Catalogue.Runs;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.Search;
import dev.stampede.testing.UsesRedis;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.aopalliance.intercept.MethodInterceptor;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.AopUtils;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.concurrent.ConcurrentMapCache;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.cache.interceptor.SimpleKey;
import org.springframework.cache.transaction.TransactionAwareCacheManagerProxy;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Random programs give the same answers, and run the same methods, on Stampede as on Spring's own manager. */
class DifferentialTest {

    private static final int STEPS = 60;

    /** The last two have the same content and text, and are not equal. */
    @SuppressWarnings("UnnecessaryStringBuilder")
    private static final List<Object> IDENTITIES =
            List.of(new Object(), new StringBuilder("a"), new StringBuilder("a"));

    private final App.Builder stampede = App.with(Catalogue.Application.class)
            .properties("stampede.spring-cache.enabled=true", "stampede.defaults.ttl=1h");

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void withinOneJvm(boolean classProxies) {
        try (App app = stampede.properties("spring.aop.proxy-target-class=" + classProxies)
                .start()) {
            compare(app, Search.rounds(300));
        }
    }

    @Test
    @UsesRedis
    void withRedis() {
        try (RedisServer redis = RedisServer.start();
                App app = stampede.redis(redis)
                        .properties("stampede.redis.timeout=30s")
                        .start()) {
            app.awaitEvictionLog();
            compare(app, Search.rounds(60));
        }
    }

    /**
     * With {@code coalesce} nothing may differ. Four tenants run at once, and Stampede takes their equal keys for one, so
     * they keep waiting for each other. Each must still see what it sees alone on Spring.
     */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void coalescingChangesNoAnswer(boolean plainlyLocal) {
        try (AnnotationConfigApplicationContext spring = spring(tenantAware(plainlyLocal));
                App app = App.with(Catalogue.Application.class)
                        .properties("stampede.spring-cache.coalesce=true")
                        .customize(context -> addManagers(context, tenantAware(plainlyLocal)))
                        .start()) {
            AtomicLong waitersSeen = new AtomicLong();
            app.bean(Runs.class).duringRun = () -> {
                LockSupport.parkNanos(100_000);
                waitersSeen.addAndGet(app.meters("items").waiters());
            };
            // A short search goes on until the tenants have met.
            for (int round = 0; round < (waitersSeen.get() == 0 ? 40 : Search.rounds(40)); round++) {
                int first = 2 * round;
                Calls.results(Calls.herd(4, tenant -> {
                    Runs.TENANT.set("tenant " + tenant);
                    int seed = first + tenant % 2;
                    return assertThat(run(app.context(), seed, true))
                            .as("seed %d", seed)
                            .containsExactlyElementsOf(run(spring, seed, true));
                }));
            }
            assertThat(waitersSeen).hasPositiveValue();
        }
    }

    private static void compare(App app, int programs) {
        try (AnnotationConfigApplicationContext spring = spring(new ConcurrentMapCacheManager())) {
            for (int seed = 0; seed < programs; seed++) {
                assertThat(run(app.context(), seed, false))
                        .as("seed %d", seed)
                        .containsExactlyElementsOf(run(spring, seed, false));
            }
        }
    }

    private static AnnotationConfigApplicationContext spring(CacheManager manager) {
        AnnotationConfigApplicationContext spring = new AnnotationConfigApplicationContext();
        addManagers(spring, manager);
        spring.register(Catalogue.Application.class);
        spring.refresh();
        return spring;
    }

    private static void addManagers(AnnotationConfigApplicationContext context, CacheManager caches) {
        JdbcDataSource connections = new JdbcDataSource();
        connections.setURL("jdbc:h2:mem:");
        context.registerBean(CacheManager.class, () -> caches);
        context.registerBean(PlatformTransactionManager.class, () -> new DataSourceTransactionManager(connections));
    }

    /** Returns a manager that puts at the commit, and whose caches give no sign that each tenant has its own entries. */
    private static CacheManager tenantAware(boolean plainlyLocal) {
        Map<List<String>, Cache> caches = new ConcurrentHashMap<>();
        Object store = plainlyLocal ? caches : "elsewhere";
        return new TransactionAwareCacheManagerProxy(new ConcurrentMapCacheManager() {
            @Override
            protected Cache createConcurrentMapCache(String name) {
                return ProxyFactory.getProxy(Cache.class, (MethodInterceptor) call -> {
                    Cache own = caches.computeIfAbsent(
                            List.of(Runs.TENANT.get(), name), first -> new ConcurrentMapCache(name));
                    return call.getMethod().getName().equals("getNativeCache")
                            ? store
                            : AopUtils.invokeJoinpointUsingReflection(own, call.getMethod(), call.getArguments());
                });
            }
        });
    }

    /**
     * Returns each step's answer, with the number of methods that have run by then.
     *
     * @param everything whether to include what Stampede's own manager does differently on purpose
     */
    private static List<String> run(ApplicationContext context, int seed, boolean everything) {
        CacheManager manager = context.getBean(CacheManager.class);
        manager.getCacheNames().forEach(name -> manager.getCache(name).clear());
        context.getBean(Runs.class).ofTenant().set(0);
        Random random = new Random(seed);
        List<String> trace = new ArrayList<>();
        for (int i = 0; i < STEPS; i++) {
            if (everything && random.nextInt(8) == 0) {
                var transaction = new TransactionTemplate(context.getBean(PlatformTransactionManager.class));
                transaction.setReadOnly(random.nextBoolean());
                transaction.executeWithoutResult(status -> {
                    IntStream.range(0, 4).forEach(each -> trace.add(step(context, random, true)));
                    if (random.nextInt(3) == 0) {
                        status.setRollbackOnly();
                    }
                });
            } else {
                trace.add(step(context, random, everything));
            }
        }
        return trace;
    }

    private static String step(ApplicationContext context, Random random, boolean everything) {
        Runs runs = context.getBean(Runs.class);
        long id = random.nextInt(3);
        List<Callable<?>> steps = new ArrayList<>(annotatedCalls(context, id, random.nextBoolean()));
        Object key = List.of(id, id, (int) id + 10, new SimpleKey(id, 1), List.of(id, 2), SimpleKey.EMPTY)
                .get(random.nextInt(6));
        Cache cache =
                context.getBean(CacheManager.class).getCache(random.nextInt(4) == 0 ? "made at run time" : "items");
        steps.addAll(cacheOperations(cache, key, new Item(id, -random.nextInt(100)), runs));
        if (everything) {
            Catalogue catalogue = context.getBean(Catalogue.class);
            Object identity = IDENTITIES.get((int) id);
            steps.add(() -> catalogue.counter(id).incrementAndGet());
            steps.add(() -> catalogue.byIdentity(identity));
            steps.add(action(() -> catalogue.evictByIdentity(identity)));
        }
        int step = random.nextInt(steps.size());
        return "step " + step + " for " + id + ", " + key + ": " + answer(steps.get(step)) + " after "
                + runs.ofTenant();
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

    private static List<Callable<?>> cacheOperations(Cache cache, Object key, Item item, Runs runs) {
        return List.of(
                () -> cache.get(key),
                () -> cache.get(key, Item.class),
                () -> cache.get(key, () -> new Item(item.id(), runs.next())),
                () -> cache.get(key, () -> {
                    throw new IOException("run " + runs.next());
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
