package dev.stampede.behaviour.startup;

import static dev.stampede.testing.SetupMistakes.SETUP_MISTAKE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.InstanceOfAssertFactories.THROWABLE;

import dev.stampede.Coalesced;
import dev.stampede.autoconfigure.StampedeAutoConfiguration;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.NestedExceptionUtils;

/** What start-up tells the developer. */
@ExtendWith(OutputCaptureExtension.class)
class StartUpTest {

    static class Books {
        @Coalesced(name = "books", ttl = "1m")
        public String title(long id) {
            return "title " + id;
        }
    }

    static class Shelf extends Books {
        @Coalesced
        public String first() {
            return title(1);
        }
    }

    static class Mistaken {
        @Coalesced(ttl = "60")
        public String title(long id) {
            return "title " + id;
        }
    }

    @ImportAutoConfiguration(StampedeAutoConfiguration.class)
    static class Application {}

    @Test
    @UsesRedis
    void oneLineSaysWhatIsCoalesced(CapturedOutput log) {
        App.with(Books.class).start().close();
        assertThat(log.getAll())
                .containsOnlyOnce("Stampede coalesces 1 method within this JVM")
                .doesNotContain("no proxy", "on this");
        App.with(Books.class).properties("stampede.enabled=false").start().close();
        assertThat(log.getAll()).containsOnlyOnce("Stampede is disabled");
        try (RedisServer redis = RedisServer.start()) {
            App.with(Shelf.class).redis(redis).start().close();
        }
        assertThat(log.getAll()).containsOnlyOnce("Stampede coalesces 2 methods across instances, through Redis");
    }

    @Test
    void aCallOnThisDrawsOneWarning(CapturedOutput log) {
        App.with(Shelf.class).start().close();
        assertThat(log.getAll())
                .containsOnlyOnce("Shelf.first() calls Books.title() on this")
                .contains("Call it from another bean");
    }

    @Test
    void aBeanWithoutAProxyDrawsAWarning(CapturedOutput log) {
        App.with().bean("ready", new Books()).start().close();
        assertThat(log.getAll()).containsOnlyOnce("The bean 'ready' has no proxy");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aMistakeIsShownAsADescriptionAndAnAction(boolean lazy, CapturedOutput log) {
        assertThatThrownBy(() -> run(Mistaken.class, "--spring.main.lazy-initialization=" + lazy))
                .extracting(NestedExceptionUtils::getMostSpecificCause, THROWABLE)
                .is(SETUP_MISTAKE);
        assertThat(log.getAll())
                .containsSubsequence(
                        "APPLICATION FAILED TO START",
                        "Description:",
                        "@Coalesced on StartUpTest.Mistaken.title(long): ttl is \"60\", which has no unit.",
                        "Action:",
                        "Add one (ms, s, m, h or d), as in 500ms or 60s.")
                .doesNotContain("Application run failed");
    }

    @Test
    void soIsOneThatAConditionFinds(CapturedOutput log) {
        assertThatThrownBy(() -> run(Books.class, "--stampede.enabled=flase"))
                .extracting(NestedExceptionUtils::getMostSpecificCause, THROWABLE)
                .is(SETUP_MISTAKE);
        assertThat(log.getAll())
                .containsSubsequence("Description:", "stampede.enabled is \"flase\"", "Action:", "true or false");
    }

    @ParameterizedTest
    @ValueSource(strings = {"stampede.version", "stampede.starter.version"})
    void aBuildsVersionPropertyIsNoSetting(String property) {
        try (App app = startWithSystemProperty(property)) {
            assertThat(app.bean(Books.class).title(1)).isEqualTo("title 1");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"stampede.enabeld", "stampede.ttl", "stampede.defaults.version"})
    void aMistypedSystemPropertyStopsStartUp(String property) {
        assertThatThrownBy(() -> startWithSystemProperty(property))
                .hasMessageContaining(property + " is not a setting");
    }

    private static App startWithSystemProperty(String property) {
        System.setProperty(property, "1.0");
        try {
            return App.with(Books.class).start();
        } finally {
            System.clearProperty(property);
        }
    }

    @Test
    void aProfileOverridesOneKeyOfAName(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("application.yml"), """
                stampede.caches.books: {ttl: 5m, stale-if-error: 1h}
                ---
                spring.config.activate.on-profile: busy
                stampede.caches.books.ttl: 10m
                """);
        try (var context = run(Books.class, "--spring.config.location=" + file, "--spring.profiles.active=busy")) {
            assertThat(App.of(context).settings("books"))
                    .containsEntry("ttl", "PT10M")
                    .containsEntry("staleIfError", "PT1H");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            spring.application.name=          | namespace                       | spring.application.name
            stampede.redis.timeout=250        | stampede.redis.timeout is "250" | 500ms
            stampede.redis.lease=0s           | stampede.redis.lease is "0s"    | above zero
            stampede.redis.max-value-size=4M  | max-value-size is "4M"          | 64MB
            """)
    @UsesRedis
    void aMistakeInTheRedisSettingsStopsStartUp(String property, String problem, String fix) {
        try (RedisServer redis = RedisServer.start()) {
            assertThatThrownBy(App.with(Books.class).redis(redis).properties(property)::start)
                    .rootCause()
                    .is(SETUP_MISTAKE)
                    .hasMessageContainingAll(problem, fix);
        }
    }

    /** Starts with Redis enabled and without Boot's Redis auto-configuration. */
    public static final class WithoutFactory implements Runnable {
        @Override
        public void run() {
            App.with(Books.class)
                    .properties("stampede.redis.enabled=true")
                    .start()
                    .close();
        }
    }

    @Test
    void redisWithoutAFactoryStopsStartUp() {
        assertThatThrownBy(new WithoutFactory()::run)
                .rootCause()
                .is(SETUP_MISTAKE)
                .hasMessageContainingAll("stampede.redis.enabled", "RedisConnectionFactory", "starter-data-redis");
    }

    @ParameterizedTest
    @CsvSource({"lettuce-core|data-redis, starter-data-redis", "lettuce-core, Add io.lettuce:lettuce-core"})
    void redisWithoutAClientStopsStartUp(String missing, String fix) throws Exception {
        List<URL> jars = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            if (!entry.matches(".*(" + missing + ")[^/]*\\.jar")) {
                jars.add(Path.of(entry).toUri().toURL());
            }
        }
        try (var loader = new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            Runnable start = (Runnable) loader.loadClass(WithoutFactory.class.getName())
                    .getConstructor()
                    .newInstance();
            assertThat(Calls.async(() -> {
                                Thread.currentThread().setContextClassLoader(loader);
                                return catchThrowable(start::run);
                            })
                            .join())
                    .rootCause()
                    .hasMessageContainingAll("stampede.redis.enabled", "not on the classpath", fix);
        }
    }

    private static ConfigurableApplicationContext run(Class<?> bean, String... arguments) {
        return new SpringApplicationBuilder(Application.class, bean)
                .web(WebApplicationType.NONE)
                .bannerMode(Banner.Mode.OFF)
                .registerShutdownHook(false)
                .run(arguments);
    }
}
