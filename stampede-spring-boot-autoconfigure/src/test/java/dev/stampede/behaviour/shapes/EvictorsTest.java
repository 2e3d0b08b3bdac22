package dev.stampede.behaviour.shapes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stampede.CoalescedEvict;
import dev.stampede.Each;
import dev.stampede.behaviour.shapes.Site.Tier;
import dev.stampede.testing.App;
import dev.stampede.testing.UsesRedis;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BiFunction;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

@UsesRedis
class EvictorsTest extends EvictorScenarios {

    static class Writes {
        private final Database database;

        Writes(Database database) {
            this.database = database;
        }

        @CoalescedEvict(name = "versions")
        public CompletableFuture<String> future(long id) {
            return database.query(id);
        }

        @CoalescedEvict(name = "versions")
        public CompletionStage<String> stage(long id) {
            return database.query(id).minimalCompletionStage();
        }

        @CoalescedEvict(name = "versions")
        public Mono<String> mono(long id) {
            return write(id);
        }

        @CoalescedEvict(name = "versions")
        public Mono<Void> nothing(long id) {
            return write(id).then();
        }

        @CoalescedEvict(name = "versions", key = "#result.id")
        public Mono<Product> saved(long id) {
            return write(id).map(name -> new Product(id, name));
        }

        @CoalescedEvict(name = "versions")
        public Flux<String> each(@Each List<Long> ids) {
            return Flux.just("sa").concatWith(write(ids.get(1)).map(name -> name.substring(2)));
        }

        @CoalescedEvict(name = "versions")
        public Mono<Void> refuse(long id) throws IOException {
            throw new IOException();
        }

        @CoalescedEvict(name = "versions")
        public CompletableFuture<Void> refuseFuture(long id) throws IOException {
            throw new IOException();
        }

        private Mono<String> write(long id) {
            return Mono.fromFuture(() -> database.query(id));
        }
    }

    static final List<Way> WAYS = List.of(
            way("CompletableFuture", Writes::future),
            way("CompletionStage", (writes, id) -> writes.stage(id).toCompletableFuture()),
            way("Mono", (writes, id) -> writes.mono(id).toFuture()),
            way(
                    "Mono<Void>",
                    (writes, id) -> writes.nothing(id).thenReturn("saved").toFuture()),
            way(
                    "Mono with #result",
                    (writes, id) -> writes.saved(id).map(Product::name).toFuture()),
            way(
                    "Flux with @Each",
                    (writes, id) ->
                            writes.each(List.of(-1L, id)).reduce(String::concat).toFuture()));

    EvictorsTest() {
        super(Writes.class, WAYS);
    }

    @Test
    void anEvictorThatThrowsInsteadOfReturningEvictsAndThrows() {
        try (Site site = new Site(Tier.LOCAL, App.with(Versions.class, Writes.class))) {
            Versions versions = site.a.bean(Versions.class);
            Writes writes = site.a.bean(Writes.class);
            for (ThrowingCallable write : List.<ThrowingCallable>of(
                    () -> writes.refuse(1).block(), () -> writes.refuseFuture(1).join())) {
                long before = versions.of(1);

                assertThatThrownBy(write).isExactlyInstanceOf(IOException.class);

                assertThat(versions.of(1)).isGreaterThan(before);
            }
        }
    }

    private static Way way(String name, BiFunction<Writes, Long, CompletableFuture<String>> call) {
        return new Way(name, false, (app, id) -> call.apply(app.bean(Writes.class), id));
    }
}
