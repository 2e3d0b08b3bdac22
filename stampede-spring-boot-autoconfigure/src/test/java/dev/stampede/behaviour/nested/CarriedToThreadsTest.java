package dev.stampede.behaviour.nested;

import static dev.stampede.testing.Tenancy.TENANT;
import static dev.stampede.testing.Tenancy.in;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.behaviour.nested.PagesAndParts.Loads;
import dev.stampede.behaviour.nested.PagesAndParts.Pages;
import dev.stampede.behaviour.nested.PagesAndParts.Parts;
import dev.stampede.testing.App;
import dev.stampede.testing.FakeTime;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.boot.task.SimpleAsyncTaskExecutorBuilder;
import org.springframework.context.i18n.LocaleContextHolder;

/** What Boot's executors and Stampede's workers get from the thread that hands them a task. */
class CarriedToThreadsTest {

    static class Greetings {
        private final AtomicInteger loads = new AtomicInteger();

        @Coalesced(key = "#locale", ttl = "1m", jitter = "0s", staleWhileRevalidate = "1h")
        public String greeting(Locale locale) {
            return LocaleContextHolder.getLocale() + " " + loads.incrementAndGet();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void partsOnBootsExecutorsAreFollowedAndKeepTheApplicationsDecorator(boolean pooled) {
        try (App app = PagesAndParts.with(new Loads())
                .autoConfigure(TaskExecutionAutoConfiguration.class)
                .start()) {
            Executor executor = pooled
                    ? app.context().getBean("applicationTaskExecutor", Executor.class)
                    : app.bean(SimpleAsyncTaskExecutorBuilder.class).build();
            AtomicInteger version = new AtomicInteger();
            Supplier<String> part = () -> app.bean(Parts.class).product(1, () -> TENANT.get() + " " + version);
            Supplier<String> page = () -> app.bean(Pages.class)
                    .ofTenant(
                            () -> CompletableFuture.supplyAsync(part, executor).join());

            assertThat(in("acme", page)).isEqualTo("acme 0");
            version.incrementAndGet();
            assertThat(in("acme", page)).isEqualTo("acme 0");
            app.stampede().inScope("acme").evict("products", 1);
            assertThat(in("acme", page)).isEqualTo("acme 1");
        }
    }

    @Test
    void aBackgroundRefreshHasItsCallersLocale() {
        FakeTime time = new FakeTime();
        try (App app = App.with(Greetings.class).bean("time", time).start()) {
            Greetings greetings = app.bean(Greetings.class);
            LocaleContextHolder.setLocale(Locale.GERMAN);
            greetings.greeting(Locale.GERMAN);
            time.advance(Duration.ofMinutes(2));
            assertThat(greetings.greeting(Locale.GERMAN)).isEqualTo("de 1");
            app.awaitIdle();
            assertThat(greetings.greeting(Locale.GERMAN)).isEqualTo("de 2");
        } finally {
            LocaleContextHolder.resetLocaleContext();
        }
    }
}
