package dev.stampede.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.autoconfigure.StampedeAutoConfiguration;
import dev.stampede.autoconfigure.StampedeEndpointAutoConfiguration;
import dev.stampede.autoconfigure.StampedeMetricsAutoConfiguration;
import dev.stampede.testing.App;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import io.lettuce.core.metrics.MicrometerCommandLatencyRecorder;
import io.lettuce.core.metrics.MicrometerOptions;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.core.instrument.distribution.HistogramSnapshot;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.data.redis.autoconfigure.ClientResourcesBuilderCustomizer;
import org.springframework.boot.micrometer.metrics.autoconfigure.CompositeMeterRegistryAutoConfiguration;
import org.springframework.boot.micrometer.metrics.autoconfigure.MetricsAutoConfiguration;
import org.springframework.boot.micrometer.observation.autoconfigure.ObservationAutoConfiguration;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;

class WiringTest {

    static class TwoRegistries {

        @Bean
        MeterRegistry first() {
            return new SimpleMeterRegistry();
        }

        @Bean
        MeterRegistry second() {
            return new SimpleMeterRegistry();
        }
    }

    /** Makes the Redis client need the registry, as Boot 3.5 does. */
    static class MeasuredClient {

        @Bean
        ClientResourcesBuilderCustomizer latencies(MeterRegistry registry) {
            return client -> client.commandLatencyRecorder(
                    new MicrometerCommandLatencyRecorder(registry, MicrometerOptions.create()));
        }
    }

    private final ApplicationContextRunner runner = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(
                    StampedeAutoConfiguration.class,
                    StampedeMetricsAutoConfiguration.class,
                    StampedeEndpointAutoConfiguration.class))
            .withBean("shop", Measured.class);

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void eachRegistryGetsEachLoadOnceFromTheStart(boolean lazy) {
        try (App app = withActuator(lazy, Measured.class, TwoRegistries.class).start()) {
            app.bean(ObservationRegistry.class).observationConfig().observationHandler(context -> true);
            app.bean(Measured.class).product(1);

            for (String bean : List.of("first", "second")) {
                MeterRegistry registry = app.context().getBean(bean, MeterRegistry.class);
                assertThat(loads(registry)).isOne();
                assertThat(registry.getMeters())
                        .map(meter -> meter.getId().getName())
                        .contains("stampede.calls")
                        .doesNotContain("stampede.load", "stampede.load.active");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @UsesRedis
    void aRedisClientThatNeedsTheRegistryMakesNoCycle(boolean lazy) {
        try (RedisServer redis = RedisServer.start();
                App app = withActuator(lazy, Measured.class, TwoRegistries.class, MeasuredClient.class)
                        .redis(redis)
                        .start()) {
            app.bean(Measured.class).product(1);

            MeterRegistry registry = app.bean(MeterRegistry.class);
            assertThat(loads(registry)).isOne();
            App.eventually(
                    () -> assertThat(registry.get("stampede.redis.up").gauge().value())
                            .isOne());
        }
    }

    @Test
    void onlyARegistryWithHistogramsGetsBuckets() {
        try (App app = App.with(Measured.class).start()) {
            MeterRegistry plain = new SimpleMeterRegistry();
            PrometheusMeterRegistry prometheus = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT) {};
            MeterRegistry composite = new CompositeMeterRegistry().add(prometheus);

            List.of(plain, composite).forEach(app.bean(StampedeMetrics.class)::bindTo);

            assertThat(plain.getMeters())
                    .map(meter -> meter.getId().getName())
                    .contains("stampede.loads")
                    .noneMatch(name -> name.endsWith(".histogram"));
            assertThat(prometheus.scrape())
                    .contains("stampede_waits_seconds_bucket{name=\"measured.run\",le=\"10.0\"}");
        }
    }

    @Test
    void propertiesReplaceTheBucketsAndTurnOffTheObservation() {
        try (App app = withActuator(false, Measured.class, TwoRegistries.class)
                .properties(
                        "management.metrics.distribution.slo.stampede=2s,1m",
                        "management.observations.enable.stampede=false")
                .start()) {
            ObservationRegistry observations = app.bean(ObservationRegistry.class);
            observations.observationConfig().observationHandler(context -> true);

            app.bean(Measured.class).run(1, () -> {
                assertThat(observations.getCurrentObservation())
                        .matches(current -> current == null || current.isNoop());
                return "value";
            });

            MeterRegistry registry = app.context().getBean("first", MeterRegistry.class);
            HistogramSnapshot loads = registry.get("stampede.loads")
                    .tags("name", "measured.run", "outcome", "success")
                    .timer()
                    .takeSnapshot();
            assertThat(loads.count()).isOne();
            assertThat(loads.histogramCounts())
                    .extracting(bucket -> bucket.bucket(TimeUnit.SECONDS))
                    .containsExactly(2.0, 60.0);
        }
    }

    @Test
    void aLoadIsObservedByAHandlerThatIsAddedLater() {
        try (App app = withActuator(false, Measured.class, TwoRegistries.class).start()) {
            ObservationRegistry observations = app.bean(ObservationRegistry.class);
            Supplier<String> current = () -> Optional.ofNullable(observations.getCurrentObservation())
                    .map(observation -> observation.getContext().getName())
                    .orElse("none");
            List<String> handled = new ArrayList<>();

            observations.observationConfig().observationHandler(context -> handled.add(context.getName()));

            assertThat(app.bean(Measured.class).run(2, current)).isEqualTo("stampede.load");
            assertThat(handled).containsExactly("stampede.load");
        }
    }

    @Test
    void withoutActuatorTheApplicationsOwnRegistryGetsTheMeters() {
        runner.withClassLoader(new FilteredClassLoader("org.springframework.boot.actuate"))
                .withPropertyValues("management.endpoints.web.exposure.include=*")
                .withBean(SimpleMeterRegistry.class)
                .run(context -> {
                    context.getBean(Measured.class).product(1);

                    assertThat(loads(context.getBean(MeterRegistry.class))).isOne();
                    assertThat(context).doesNotHaveBean("stampedeEndpoint");
                });
    }

    @Test
    void withoutMicrometerTheEndpointRemains() {
        runner.withClassLoader(new FilteredClassLoader("io.micrometer.core"))
                .withPropertyValues("management.endpoints.web.exposure.include=stampede")
                .run(context -> {
                    context.getBean(Measured.class).product(1);

                    assertThat(context).doesNotHaveBean("stampedeMetrics");
                    Report.Name products = context.getBean(StampedeEndpoint.class)
                            .report()
                            .names()
                            .get("products");
                    assertThat(products.counts().calls()).containsEntry("miss", 1L);
                });
    }

    @Test
    void withoutARegistryOrAnExposureCallsStillWork() {
        runner.run(context -> {
            Measured measured = context.getBean(Measured.class);

            assertThat(List.of(measured.product(1), measured.product(1))).containsExactly(1, 1);
            assertThat(context).doesNotHaveBean(StampedeEndpoint.class);
        });
    }

    private static App.Builder withActuator(boolean lazy, Class<?>... beans) {
        App.Builder builder = App.with(beans)
                .autoConfigure(
                        MetricsAutoConfiguration.class,
                        CompositeMeterRegistryAutoConfiguration.class,
                        ObservationAutoConfiguration.class)
                .properties("management.metrics.use-global-registry=false");
        return lazy
                ? builder.customize(context ->
                        context.addBeanFactoryPostProcessor(new LazyInitializationBeanFactoryPostProcessor()))
                : builder;
    }

    private static long loads(MeterRegistry registry) {
        return registry.get("stampede.loads")
                .tags("name", "products", "outcome", "success")
                .timer()
                .count();
    }
}
