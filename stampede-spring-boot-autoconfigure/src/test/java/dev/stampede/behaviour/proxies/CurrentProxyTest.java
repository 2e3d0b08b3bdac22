package dev.stampede.behaviour.proxies;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.testing.App;
import dev.stampede.testing.FakeTime;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import dev.stampede.testing.Warnings;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.springframework.aop.framework.AopContext;
import org.springframework.context.annotation.EnableAspectJAutoProxy;
import reactor.core.publisher.Mono;

/** A method finds its proxy in {@code AopContext} because Stampede then starts it only inside its call. */
class CurrentProxyTest {

    @EnableAspectJAutoProxy(exposeProxy = true)
    static class Pages {
        private final AtomicInteger loads = new AtomicInteger();

        @Coalesced(ttl = "1h")
        public String header() {
            return "header " + loads.incrementAndGet();
        }

        @Coalesced(ttl = "1s", staleWhileRevalidate = "1m")
        public String page() {
            return self().header() + ", body " + loads.incrementAndGet();
        }

        @Coalesced(ttl = "1h")
        public CompletableFuture<String> future() {
            return CompletableFuture.completedFuture(self().header());
        }

        @Coalesced(ttl = "1h")
        public Mono<String> mono() {
            return Mono.just(self().header());
        }

        private static Pages self() {
            return (Pages) AopContext.currentProxy();
        }
    }

    @Test
    @UsesRedis
    void inAFutureMethodThatWouldStartAfterRedisHasAnswered() {
        try (RedisServer redis = RedisServer.start();
                App app = App.with(Pages.class).redis(redis).start()) {
            assertThat(app.bean(Pages.class).future().join()).isEqualTo("header 1");
        }
    }

    @Test
    void inARefresh() {
        FakeTime time = new FakeTime();
        try (App app = App.with(Pages.class).bean("time", time).start()) {
            Pages pages = app.bean(Pages.class);
            pages.page();
            time.advance(Duration.ofSeconds(2));

            assertThat(pages.page()).isEqualTo("header 1, body 3");
        }
    }

    @Test
    void inAMonoMethodThatWouldStartOnSubscription() {
        try (Warnings warnings = new Warnings();
                App app = App.with(Pages.class).start()) {
            assertThat(app.bean(Pages.class).mono().block()).isEqualTo("header 1");
            assertThat(warnings.about("exposeProxy")).singleElement().asString().contains("Pages.mono", "bypass");
        }
    }
}
