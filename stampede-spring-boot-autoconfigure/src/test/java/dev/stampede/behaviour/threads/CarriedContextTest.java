package dev.stampede.behaviour.threads;

import static dev.stampede.testing.App.eventually;
import static dev.stampede.testing.Tenancy.TENANT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.KeyScope;
import dev.stampede.behaviour.transactions.Library;
import dev.stampede.core.Engine;
import dev.stampede.testing.App;
import dev.stampede.testing.FakeTime;
import dev.stampede.testing.Tenancy;
import io.micrometer.context.ContextRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.aspectj.lang.ProceedingJoinPoint;
import org.aspectj.lang.annotation.Around;
import org.aspectj.lang.annotation.Aspect;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.MDC;
import org.springframework.core.annotation.Order;
import org.springframework.core.task.TaskDecorator;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** What a background refresh sees of its caller. */
class CarriedContextTest {

    static class NeedsRequest implements TaskDecorator {
        @Override
        public Runnable decorate(Runnable task) {
            throw new IllegalStateException("No request is bound to this thread");
        }
    }

    @Aspect
    @Order(0)
    static class Label {
        @Around("execution(* view(..)) && args(id)")
        public Object label(ProceedingJoinPoint call, long id) throws Throwable {
            return call.proceed() + " #" + id;
        }
    }

    static class Views {
        private final Library library;

        Views(Library library) {
            this.library = library;
        }

        @Coalesced(name = "views", ttl = "10s", staleWhileRevalidate = "1h")
        @Transactional
        public String view(long id) {
            library.gate.join();
            return context();
        }
    }

    private final Library library = new Library();
    private final FakeTime time = new FakeTime();

    @AfterEach
    void clear() {
        TENANT.remove();
        MDC.clear();
        SecurityContextHolder.clearContext();
        ContextRegistry.getInstance().removeThreadLocalAccessor("tenant");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRefreshRunsAsItsCallerThroughTheAdviceBelowAndLeavesNothingBehind(boolean byDecorator) {
        if (!byDecorator) {
            ContextRegistry.getInstance().registerThreadLocalAccessor("tenant", TENANT);
        }
        try (App app = byDecorator ? start(Tenancy.Carrier.class) : start()) {
            Views views = app.bean(Views.class);
            for (String tenant : List.of("t1", "t2")) {
                become(tenant, "first");
                assertThat(views.view(7)).isEqualTo(tenant + " first first transaction caller #7");
            }
            time.advance(Duration.ofSeconds(11));

            library.gate = new CompletableFuture<>();
            for (String tenant : List.of("t1", "t2")) {
                become(tenant, "second");
                assertThat(views.view(7)).startsWith(tenant + " first");
            }
            become("t3", "third");
            library.gate.complete(null);
            app.awaitIdle();

            for (String tenant : List.of("t1", "t2")) {
                become(tenant, "third");
                assertThat(views.view(7)).isEqualTo(tenant + " second second transaction worker #7");
            }
            assertWorkersAreClean(app.bean(Engine.class).scheduler()::execute);
        }
    }

    @Test
    void aDecoratorThatFailsHarmsNoCall() {
        try (App app = start(NeedsRequest.class, Tenancy.Carrier.class)) {
            Views views = app.bean(Views.class);
            become("t1", "first");
            String first = views.view(7);
            time.advance(Duration.ofSeconds(11));

            assertThat(views.view(7)).isEqualTo(first);
            app.awaitIdle();
            assertThat(views.view(7)).isEqualTo("t1 first first transaction worker #7");
        }
    }

    private App start(Class<?>... decorators) {
        Stream<Class<?>> beans = Stream.of(Library.Pool.class, Library.Jdbc.class, Views.class, Label.class);
        return App.with(Stream.concat(beans, Stream.of(decorators)).toArray(Class<?>[]::new))
                .bean("library", library)
                .bean("time", time)
                .bean("scope", (KeyScope) TENANT::get)
                .start();
    }

    /** Looks until it has been on both threads that ran a refresh. */
    private static void assertWorkersAreClean(Executor workers) {
        Map<String, String> seen = new ConcurrentHashMap<>();
        eventually(() -> {
            CompletableFuture<Void> hold = new CompletableFuture<>();
            for (int i = 0; i < 2; i++) {
                CompletableFuture<Void> looked = new CompletableFuture<>();
                workers.execute(() -> {
                    seen.merge(
                            Thread.currentThread().getName(),
                            context() + TransactionSynchronizationManager.getResourceMap(),
                            (first, later) -> first);
                    looked.complete(null);
                    hold.join();
                });
                looked.join();
            }
            hold.complete(null);
            assertThat(seen).containsKeys("stampede-worker-1", "stampede-worker-2");
        });
        assertThat(seen.values()).containsOnly("null null null none worker{}");
    }

    private static void become(String tenant, String user) {
        TENANT.set(tenant);
        MDC.put("user", user);
        SecurityContextHolder.getContext().setAuthentication(new TestingAuthenticationToken(user, ""));
    }

    private static String context() {
        Authentication user = SecurityContextHolder.getContext().getAuthentication();
        return String.join(
                " ",
                TENANT.get(),
                user == null ? null : user.getName(),
                MDC.get("user"),
                TransactionSynchronizationManager.isActualTransactionActive() ? "transaction" : "none",
                Thread.currentThread().getName().startsWith("stampede-worker") ? "worker" : "caller");
    }
}
