package dev.stampede.behaviour.instances;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.behaviour.instances.Instance.Prices;
import dev.stampede.testing.App;
import dev.stampede.testing.FaultProxy;
import dev.stampede.testing.RedisEndpoint;
import dev.stampede.testing.UsesRedis;
import io.micrometer.observation.ObservationRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.boot.data.redis.autoconfigure.health.DataRedisHealthContributorAutoConfiguration;
import org.springframework.boot.data.redis.autoconfigure.health.DataRedisReactiveHealthContributorAutoConfiguration;
import org.springframework.boot.data.redis.autoconfigure.observation.LettuceObservationAutoConfiguration;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.boot.health.actuate.endpoint.HealthEndpoint;
import org.springframework.boot.health.autoconfigure.actuate.endpoint.HealthEndpointAutoConfiguration;
import org.springframework.boot.health.autoconfigure.contributor.HealthContributorAutoConfiguration;
import org.springframework.boot.health.autoconfigure.registry.HealthContributorRegistryAutoConfiguration;
import org.springframework.boot.health.contributor.Status;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.data.redis.core.StringRedisTemplate;

/** Stampede's connections stay out of the application's traces, checkpoints and health. */
@UsesRedis
class GoodNeighbourTest {

    @AutoClose
    private final Deployment deployment = new Deployment();

    @Test
    void anIdleInstanceMakesNoObservations() {
        Queue<String> observed = new ConcurrentLinkedQueue<>();
        ObservationRegistry registry = ObservationRegistry.create();
        registry.observationConfig().observationPredicate((name, context) -> observed.add(name));
        registry.observationConfig().observationHandler(context -> true);
        deployment
                .application()
                .bean("observations", registry)
                .autoConfigure(LettuceObservationAutoConfiguration.class);
        Instance a = deployment.start();

        deployment.redis.command("CONFIG", "RESETSTAT");
        deployment.redis.awaitReply("cmdstat_del", "INFO", "commandstats");
        deployment.redis.awaitReply("cmdstat_subscribe", "INFO", "commandstats");

        assertThat(observed).isEmpty();
        a.app().bean(StringRedisTemplate.class).hasKey("the application's own");
        assertThat(observed).isNotEmpty();
    }

    @Test
    void noSocketIsOpenAtACheckpoint() {
        FaultProxy proxy = deployment.proxy();
        App.Builder application = deployment.application().redis(proxy);

        try (App app = Checkpoint.start(
                application, () -> assertThat(proxy.connections()).isZero())) {
            new Instance(app).awaitRedis(true);
            app.context().stop();
            App.eventually(() -> assertThat(proxy.connections()).isZero());
            app.context().start();
            new Instance(app).awaitRedis(true);
        }
    }

    @Test
    void theSetUpOfTheManualLeavesTheApplicationHealthyWithoutRedis() throws IOException {
        String yaml = Files.readString(Path.of("../docs/redis.md"))
                .replaceFirst("(?s).*?```yaml\n(.*?)```.*", "$1")
                .replace("redis.internal", RedisEndpoint.HOST);
        var manual = new YamlPropertySourceLoader().load("manual", new ByteArrayResource(yaml.getBytes(UTF_8)));
        deployment
                .with("management.endpoints.web.exposure.include=health")
                .application()
                .customize(
                        context -> context.getEnvironment().getPropertySources().addLast(manual.get(0)))
                .autoConfigure(
                        HealthEndpointAutoConfiguration.class,
                        HealthContributorAutoConfiguration.class,
                        HealthContributorRegistryAutoConfiguration.class,
                        DataRedisHealthContributorAutoConfiguration.class,
                        DataRedisReactiveHealthContributorAutoConfiguration.class);
        FaultProxy unreachable = deployment.proxy();
        unreachable.cut();

        App app = deployment.startWithoutWaiting(unreachable).app();

        assertThat(app.bean(Prices.class).price("a")).isEqualTo(10);
        assertThat(app.bean(HealthEndpoint.class).health().getStatus()).isEqualTo(Status.UP);
    }
}
