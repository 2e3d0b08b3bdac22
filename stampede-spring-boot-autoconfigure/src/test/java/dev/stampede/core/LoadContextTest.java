package dev.stampede.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.testing.App;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import reactor.core.scheduler.Schedulers;

class LoadContextTest {

    static class Pages {
        @Coalesced(name = "pages", key = "#id", ttl = "1h", timeout = "60s")
        public CompletableFuture<Integer> page(long id, Runnable task) {
            Schedulers.boundedElastic().schedule(task);
            return CompletableFuture.completedFuture(0);
        }
    }

    @Test
    void aTaskThatOutlivesTheLoadThatStartedItIsNoPartOfIt() {
        CompletableFuture<Void> loadEnded = new CompletableFuture<>();
        CompletableFuture<Boolean> stillInLoad = new CompletableFuture<>();
        try (App app = App.with(Pages.class).start()) {
            Runnable task = () -> {
                loadEnded.join();
                stillInLoad.complete(LoadContext.current() != null);
            };
            app.bean(Pages.class).page(1, task).join();
            loadEnded.complete(null);

            assertThat(stillInLoad.join()).isFalse();
        }
    }
}
