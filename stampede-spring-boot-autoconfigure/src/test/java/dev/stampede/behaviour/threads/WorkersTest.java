package dev.stampede.behaviour.threads;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

/** Asynchronous callers that block, or leave, hold nothing for good. */
class WorkersTest {

    static final class Backend {
        final CompletableFuture<String> first = new CompletableFuture<>();
        final CompletableFuture<String> second = new CompletableFuture<>();
        final CompletableFuture<Void> cancelled = new CompletableFuture<>();
    }

    static class Remote {
        private final Backend backend;

        Remote(Backend backend) {
            this.backend = backend;
        }

        @Coalesced(name = "first", ttl = "60s")
        public CompletableFuture<String> first() {
            return backend.first;
        }

        @Coalesced(name = "second", ttl = "60s")
        public CompletableFuture<String> second() {
            return backend.second;
        }

        @Coalesced(name = "flaky", ttl = "60s", timeout = "50ms")
        public Mono<Integer> flaky(int id) {
            return id == 0 ? Mono.<Integer>never().doOnCancel(() -> backend.cancelled.complete(null)) : Mono.just(id);
        }
    }

    private final Backend backend = new Backend();

    @Test
    void moreBlockedCallbacksThanWorkersAllFinish() {
        try (App app = App.with(Remote.class).bean("backend", backend).start()) {
            Remote remote = app.bean(Remote.class);
            AtomicInteger blocked = new AtomicInteger();
            List<CompletableFuture<String>> calls = IntStream.range(0, 300)
                    .mapToObj(i -> remote.first()
                            .thenApply(first -> {
                                CompletableFuture<String> second = remote.second();
                                blocked.incrementAndGet();
                                return first + second.join();
                            })
                            .orTimeout(30, TimeUnit.SECONDS))
                    .toList();

            backend.first.complete("a");
            App.eventually(() -> assertThat(blocked.get()).isGreaterThanOrEqualTo(256));
            backend.second.complete("b");

            assertThat(Calls.results(calls)).hasSize(300).containsOnly("ab");
        }
    }

    @Test
    void aHungLoadThatItsCallerHasLeftIsCancelledAndGivesBackItsPermit() {
        try (App app = App.with(Remote.class)
                .bean("backend", backend)
                .properties("stampede.defaults.max-concurrent-loads=1")
                .start()) {
            Remote remote = app.bean(Remote.class);

            remote.flaky(0).subscribe().dispose();
            backend.cancelled.orTimeout(20, TimeUnit.SECONDS).join();
            app.awaitIdle();

            assertThat(remote.flaky(1).block()).isEqualTo(1);
        }
    }
}
