package dev.stampede.behaviour.shapes;

import dev.stampede.CacheHandle;
import dev.stampede.Coalesced;
import dev.stampede.Each;
import dev.stampede.Stampede;
import dev.stampede.testing.Calls;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BiFunction;
import java.util.function.Function;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The same query in every shape that Java has. Its batches are asked for one id at a time. */
class JavaShapes {

    interface Blocking {
        String call(JavaShapes shop, long id) throws Exception;
    }

    static final List<Way> WAYS = List.of(
            blocking("value", JavaShapes::value),
            blocking("Optional", (shop, id) -> shop.optional(id).orElse(null)),
            future("CompletableFuture", JavaShapes::future, name -> name),
            future("CompletionStage", (shop, id) -> shop.stage(id).toCompletableFuture(), name -> name),
            reactive("Mono", JavaShapes::mono),
            reactive("Flux", (shop, id) -> shop.flux(id).singleOrEmpty()),
            blocking("batch", (shop, id) -> shop.batch(List.of(id)).get(id)),
            future("future batch", (shop, id) -> shop.futureBatch(Set.of(id)), JavaShapes::only),
            reactive("Mono batch", (shop, id) -> shop.monoBatch(List.of(id)).mapNotNull(JavaShapes::only)),
            reactive(
                    "Flux batch",
                    (shop, id) -> shop.fluxBatch(List.of(id)).singleOrEmpty().map(Product::name)),
            blocking("handle get", JavaShapes::get),
            future("handle getAsync", JavaShapes::getAsync, name -> name),
            blocking("handle getAll", (shop, id) -> shop.getAll(Set.of(id)).get(id)));

    private final Database database;
    private final CacheHandle<Long, String> handle;

    JavaShapes(Database database, Stampede stampede) {
        this.database = database;
        this.handle = stampede.handle("products", Long.class, String.class).build();
    }

    @Coalesced(name = "products")
    public String value(long id) throws IOException {
        return database.read(id);
    }

    @Coalesced(name = "products")
    public Optional<String> optional(long id) throws IOException {
        return Optional.ofNullable(database.read(id));
    }

    @Coalesced(name = "products")
    public CompletableFuture<String> future(long id) {
        return database.query(id);
    }

    @Coalesced(name = "products")
    public CompletionStage<String> stage(long id) {
        return database.query(id).minimalCompletionStage();
    }

    @Coalesced(name = "products")
    public Mono<String> mono(long id) {
        return query(id);
    }

    @Coalesced(name = "products")
    public Flux<String> flux(long id) {
        return query(id).flux();
    }

    @Coalesced(name = "products")
    public Map<Long, String> batch(@Each List<Long> ids) throws IOException {
        return byId(ids, database.read(ids.get(0)));
    }

    @Coalesced(name = "products")
    public CompletableFuture<Map<Long, String>> futureBatch(@Each Set<Long> ids) {
        return database.query(ids.iterator().next()).thenApply(name -> byId(ids, name));
    }

    @Coalesced(name = "products")
    public Mono<Map<Long, String>> monoBatch(@Each Collection<Long> ids) {
        return query(ids.iterator().next()).map(name -> byId(ids, name));
    }

    @Coalesced(name = "products")
    public Flux<Product> fluxBatch(@Each(resultKey = "id") List<Long> ids) {
        return Flux.fromIterable(ids).flatMap(id -> query(id).map(name -> new Product(id, name)));
    }

    public String get(long id) throws IOException {
        return handle.get(id, database::read);
    }

    public CompletableFuture<String> getAsync(long id) {
        return handle.getAsync(id, database::query);
    }

    public Map<Long, String> getAll(Set<Long> ids) throws IOException {
        return handle.getAll(
                ids, some -> byId(some, database.read(some.iterator().next())));
    }

    private Mono<String> query(long id) {
        return Mono.fromFuture(() -> database.query(id));
    }

    private static Map<Long, String> byId(Collection<Long> ids, String name) {
        return name == null ? Map.of() : Map.of(ids.iterator().next(), name);
    }

    private static String only(Map<Long, String> names) {
        return names.values().stream().findFirst().orElse(null);
    }

    private static Way blocking(String name, Blocking call) {
        return new Way(name, true, (app, id) -> {
            CompletableFuture<Thread> thread = new CompletableFuture<>();
            CompletableFuture<String> result = Calls.async(() -> {
                thread.complete(Thread.currentThread());
                return call.call(app.bean(JavaShapes.class), id);
            });
            return onCancel(result, () -> thread.join().interrupt());
        });
    }

    private static <T> Way future(
            String name, BiFunction<JavaShapes, Long, CompletableFuture<T>> call, Function<T, String> read) {
        return new Way(name, false, (app, id) -> {
            CompletableFuture<T> result = call.apply(app.bean(JavaShapes.class), id);
            return onCancel(result.thenApply(read), () -> result.cancel(true));
        });
    }

    private static Way reactive(String name, BiFunction<JavaShapes, Long, Mono<String>> call) {
        return new Way(
                name,
                false,
                (app, id) -> call.apply(app.bean(JavaShapes.class), id).toFuture());
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    static <T> CompletableFuture<T> onCancel(CompletableFuture<T> future, Runnable action) {
        future.whenComplete((value, failure) -> {
            if (future.isCancelled()) {
                action.run();
            }
        });
        return future;
    }
}
