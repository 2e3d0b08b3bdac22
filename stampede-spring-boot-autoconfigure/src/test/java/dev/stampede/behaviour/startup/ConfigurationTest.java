package dev.stampede.behaviour.startup;

import static dev.stampede.testing.SetupMistakes.SETUP_MISTAKE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.THROWABLE;

import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.metrics.Report;
import dev.stampede.testing.App;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.support.AopUtils;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ByteArrayResource;

class ConfigurationTest {

    private static final String ALL = """
            {ttl: Ns, jitter: Ns, empty-ttl: Ns, stale-while-revalidate: Ns, stale-if-error: Ns, timeout: Ns,
             refresh-ahead: B, background-refresh: B, max-memory: NMB, max-concurrent-loads: N}""";

    static class Shop {
        private int loads;

        @Coalesced
        public int topTen() {
            return ++loads;
        }

        @Coalesced(
                name = "books",
                ttl = "2s",
                jitter = "2s",
                emptyTtl = "2s",
                staleWhileRevalidate = "2s",
                staleIfError = "2s",
                timeout = "${shop.timeout:2s}")
        public int book() {
            return ++loads;
        }

        @Coalesced(
                name = "zeros",
                ttl = "0s",
                jitter = "0s",
                emptyTtl = "0s",
                staleWhileRevalidate = "0s",
                staleIfError = "0s")
        public int zero() {
            return ++loads;
        }

        @Coalesced(name = "exact", jitter = "0s", staleIfError = "0s")
        public int exact() {
            return ++loads;
        }
    }

    static class Publisher {
        @CoalescedEvict(name = "site-notices")
        public void publish(long id) {}
    }

    @Test
    void whatIsSetNowhereHasItsBuiltInDefault() throws IOException {
        try (App app = yaml("{}").start()) {
            assertThat(app.settings("shop.topTen")).isEqualTo(settings(0, 30, true));
            assertLimits(app.report("shop.topTen"), 64 << 20, 0);
        }
    }

    @Test
    void anEmptyTtlThatIsSetNowhereIsTheTtl() throws IOException {
        try (App app = yaml("stampede.defaults.ttl: 5m").start()) {
            assertThat(app.settings("shop.topTen")).containsEntry("emptyTtl", "PT5M");
        }
    }

    @Test
    void theAnnotationBeatsTheDefaultsEvenWithAZero() throws IOException {
        try (App app = yaml("stampede: {defaults: " + all(1, false) + "}").start()) {
            assertThat(app.settings("shop.topTen")).isEqualTo(settings(1, 1, false));
            assertThat(app.settings("books")).isEqualTo(settings(2, 2, false));
            assertThat(app.settings("zeros")).isEqualTo(settings(0, 1, false));
            assertLimits(app.report("books"), 1 << 20, 1);
        }
    }

    @Test
    void aNameBeatsTheAnnotationAndTheDefaults() throws IOException {
        try (App app = yaml("stampede: {defaults: " + all(1, false) + ", caches: {books: " + all(3, true)
                        + ", exact: {ttl: 0, max-concurrent-loads: 0, distributed: no}}}")
                .start()) {
            assertThat(app.settings("books")).isEqualTo(settings(3, 3, true));
            assertLimits(app.report("books"), 3 << 20, 3);
            assertThat(app.settings("exact")).containsEntry("ttl", "PT0S");
            assertThat(app.settings("exact")).containsEntry("distributed", false);
            assertThat(app.report("exact").maxConcurrentLoads()).isZero();
        }
    }

    @Test
    void verifyIsAShareOrStrictAndANameMayTurnItOff() throws IOException {
        try (App app = yaml("stampede: {defaults.verify: Strict, caches: {books.verify: 0.5 %, exact.verify: 0%}}")
                .start()) {
            assertThat(app.settings("zeros")).containsEntry("verify", "strict");
            assertThat(app.settings("books")).containsEntry("verify", "0.5%");
            assertThat(app.settings("exact")).containsEntry("verify", "0%");
        }
    }

    @Test
    void anAnnotationTakesPlaceholders() throws IOException {
        try (App app = yaml("shop.timeout: 9s").start()) {
            assertThat(app.settings("books")).containsEntry("timeout", "PT9S");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "stampede.caches.shop.topTen.ttl: 5m",
                "stampede.caches.shop.topTen.ttl: \u00a05\u00a0m\u00a0",
                "stampede.caches: {'[shop.topTen]': {ttl: 5m}}",
                "stampede.caches: {shop: {top-ten: {TTL: 300s}}}",
                "stampede.caches: {shop.top_ten: {ttl: ' 5 m'}}",
                "{life: PT5M, stampede.defaults.ttl: '${life}'}",
                "stampede.defaults.ttl: ${LIFE_OF_ENTRIES:4m60s}",
                "{stampede.defaults.ttl: 5m, stampede: }",
                "{stampede.defaults.ttl: 5m, stampede: {defaults: , caches: , redis: }}",
                "{stampede.defaults.ttl: 5m, stampede: {defaults: {}, caches: {}, redis: {trusted-packages: []}}}",
                "{stampede.defaults.ttl: 5m, stampede.caches: {books: , shop.topTen: , zeros: {}}}",
                "stampede: {enabled: 'on', defaults.ttl: 5m, redis: {enabled: 'no', trustedPackages: [a.b, c.d]}}"
            })
    void everySpellingMeansTheSame(String text) throws IOException {
        try (App app = yaml(text).start()) {
            assertThat(app.settings("shop.topTen")).containsEntry("ttl", "PT5M");
            assertThat(app.bean(Shop.class).topTen())
                    .isEqualTo(app.bean(Shop.class).topTen());
        }
    }

    @Test
    void environmentVariablesOverrideSingleKeysAndMayBelongToThePlatform() throws IOException {
        Map<String, Object> variables = Map.of(
                "STAMPEDE_CACHES_SHOP_TOPTEN_TTL", "7s",
                "STAMPEDE_CACHES_SHOP_TOPTEN_EMPTY_TTL", "8s",
                "STAMPEDE_CACHES_SHOP_TOPTEN_STALEIFERROR", "9s",
                "STAMPEDE_CACHES_SITENOTICES_EVICTONLY", "true",
                "STAMPEDE_DEFAULTS_MAX_MEMORY", "1MB",
                "STAMPEDE_PORT", "tcp://shop:80",
                "STAMPEDE_REDIS_PORT", "tcp://redis:6379");
        try (App app = yaml("stampede.caches.shop.topTen: {ttl: 1s, jitter: 10%, emptyTtl: 1s}")
                .customize(context -> context.registerBean(Publisher.class))
                .customize(context -> context.getEnvironment()
                        .getPropertySources()
                        .addFirst(new SystemEnvironmentPropertySource("test-systemEnvironment", variables)))
                .start()) {
            assertThat(app.settings("shop.topTen"))
                    .extractingByKeys("ttl", "emptyTtl", "staleIfError", "jitter")
                    .containsExactly("PT7S", "PT8S", "PT9S", "10%");
            assertThat(app.report("books").maxMemory()).isEqualTo(1 << 20);
            app.bean(Publisher.class).publish(1);
            assertThat(app.meters("site-notices").evictions()).isEqualTo(1);
        }
    }

    static class Foreign {
        @Coalesced(name = "книги")
        public int books() {
            return 1;
        }
    }

    @Test
    void aNameInAnotherScriptNeedsBracketsAndIsNeverDroppedWithout() throws IOException {
        try (App app = yaml("stampede.caches: {'[книги]': {ttl: 5s}}")
                .customize(context -> context.registerBean(Foreign.class))
                .start()) {
            assertThat(app.settings("книги")).containsEntry("ttl", "PT5S");
        }
        App.Builder bare =
                yaml("stampede.caches: {книги: {ttl: 5s}}").customize(context -> context.registerBean(Foreign.class));
        assertThatThrownBy(bare::start).hasMessageContainingAll("stampede.caches", "brackets");
    }

    @Test
    void oneNameCanBeDisabled() throws IOException {
        try (App app = yaml("stampede: {defaults.ttl: 1h, caches.books.enabled: false}")
                .start()) {
            Shop shop = app.bean(Shop.class);
            assertThat(List.of(shop.book(), shop.book(), shop.topTen(), shop.topTen()))
                    .containsExactly(1, 2, 3, 3);
            assertThat(app.calls("books", "bypass")).isEqualTo(2);
        }
    }

    @Test
    void disabledStampedeMakesNoProxyAndItsBeanStillWorks() throws IOException {
        try (App app = yaml("stampede: {enabled: false, redis.enabled: true, caches.books.ttl: 1h}")
                .start()) {
            Shop shop = app.bean(Shop.class);
            assertThat(AopUtils.isAopProxy(shop)).isFalse();
            app.stampede().evictAll("books");
            assertThat(List.of(shop.book(), app.stampede().refresh(shop::book))).containsExactly(1, 2);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            stampede.ttl: 5m                            | stampede.ttl is not a setting             | enabled, max-memory, defaults, caches, redis
            spring.stampede.defaults.ttl: 5m            | spring.stampede.defaults.ttl is not       | to the top level
            stampede.redis.trusted-packages: [a.b.*]    | trusted-packages is "a.b.*"               | Subpackages are included
            stampede.cache.books.ttl: 5m                | stampede.cache is not a setting           | caches
            stampede.enabled: flase                     | stampede.enabled is "flase"               | true or false
            stampede.redis: true                        | stampede.redis is "true"                  | stampede.redis.enabled
            stampede.redis.enabled: ture                | stampede.redis.enabled is "ture"          | true or false
            stampede.redis.host: cache                  | stampede.redis.host is not a setting      | namespace
            stampede.defaults: 5m                       | stampede.defaults is "5m"                 | stampede.defaults.ttl
            stampede.defaults.tll: 5m                   | stampede.defaults.tll is not a setting    | ttl, jitter
            stampede.defaults.distributed: false        | stampede.defaults.distributed is not      | The keys under
            stampede.defaults.ttl: 300                  | stampede.defaults.ttl is "300"            | 60s
            stampede.defaults.ttl: 5min                 | stampede.defaults.ttl is "5min"           | 5m
            stampede.defaults.ttl:                      | stampede.defaults.ttl is "", which is empty | 60s
            stampede.defaults.ttl: ${NO_SUCH}           | "${NO_SUCH}", which has a placeholder     | Set that property
            stampede.defaults.ttl: 99999999999999999d   | stampede.defaults.ttl is "9999            | 60s
            stampede.defaults.timeout: 0                | stampede.defaults.timeout is "0"          | above zero
            stampede.defaults.max-memory: 64            | stampede.defaults.max-memory is "64"      | 64MB
            stampede.defaults.max-memory: 64Mi          | stampede.defaults.max-memory is "64Mi"    | 64MB
            stampede.defaults.refresh-ahead: 5s         | stampede.defaults.refresh-ahead is "5s"   | true or false
            stampede.defaults.max-concurrent-loads: -1  | max-concurrent-loads is "-1"              | 0 for no limit
            stampede.defaults.verify: 0.01              | stampede.defaults.verify is "0.01"        | 1% in production
            stampede.defaults.verify: true              | stampede.defaults.verify is "true"        | strict in tests
            stampede.caches.books.verify: 101%          | stampede.caches.books.verify is "101%"    | 0% to 100%
            stampede.defaults.scoped: false             | stampede.defaults.scoped is not           | The keys under
            stampede.caches.books: 5m                   | stampede.caches.books is "5m"             | stampede.caches.books.ttl
            stampede.caches.ttl: 5m                     | stampede.caches.ttl is "5m"               | stampede.defaults
            stampede.caches: [{name: books, ttl: 5m}]   | stampede.caches.0.name is not a setting   | ttl, jitter
            stampede.caches.boks.ttl: 5m                | stampede.caches.boks: No method           | [books, exact, shop.topTen, zeros]
            stampede.caches.books.expiry: 5m            | stampede.caches.books.expiry is not       | ttl, jitter
            stampede.caches.books.enabled: none         | stampede.caches.books.enabled is "none"   | true or false
            stampede.caches.books.jitter: 0.1           | stampede.caches.books.jitter is "0.1"     | 10%
            stampede.caches.exact.jitter: 5s            | jitter is "5s", but ttl is set nowhere    | stampede.caches.exact
            stampede.caches.books.evict-only: true      | configured as evict-only                  | Remove stampede.caches.books.evict-only
            """)
    void aMistakeStopsStartUpWithThePropertyAndTheFix(String text, String problem, String fix) {
        assertThatThrownBy(() -> yaml(text).start().close())
                .extracting(NestedExceptionUtils::getMostSpecificCause, THROWABLE)
                .is(SETUP_MISTAKE)
                .hasMessageContainingAll(problem, fix);
    }

    private static App.Builder yaml(String text) throws IOException {
        List<PropertySource<?>> sources =
                new YamlPropertySourceLoader().load("application.yml", new ByteArrayResource(text.getBytes(UTF_8)));
        return App.with(Shop.class)
                .customize(context -> sources.forEach(context.getEnvironment().getPropertySources()::addLast));
    }

    private static String all(int number, boolean flag) {
        return ALL.replace("N", "" + number).replace(": B", ": " + flag);
    }

    private static void assertLimits(Report.Name name, long maxMemory, int maxConcurrentLoads) {
        assertThat(name.maxMemory()).isEqualTo(maxMemory);
        assertThat(name.maxConcurrentLoads()).isEqualTo(maxConcurrentLoads);
    }

    /** Returns every setting of a method, as the endpoint shows it. */
    private static Map<String, Object> settings(int seconds, int timeout, boolean refresh) {
        String time = ofSeconds(seconds).toString();
        return Map.ofEntries(
                entry("ttl", time),
                entry("jitter", time),
                entry("emptyTtl", time),
                entry("staleWhileRevalidate", time),
                entry("staleIfError", time),
                entry("staleOn", List.of("java.lang.Exception")),
                entry("timeout", ofSeconds(timeout).toString()),
                entry("refreshAhead", refresh),
                entry("backgroundRefresh", refresh),
                entry("copy", true),
                entry("distributed", true),
                entry("followNested", true),
                entry("replicaLag", "PT0S"),
                entry("verify", "0%"));
    }
}
