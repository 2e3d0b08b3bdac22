package dev.stampede.sample;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A Prometheus process on a free loopback port, which scrapes and evaluates its rules every second. */
final class Prometheus implements AutoCloseable {

    private final String address = "127.0.0.1:" + Machine.freePort();
    private final Process process;

    Prometheus(Path directory, Path rules, Instance... instances) throws IOException {
        List<String> targets = Stream.of(instances).map(Prometheus::target).toList();
        Path configuration = Files.writeString(directory.resolve("prometheus.yml"), """
                global: { scrape_interval: 1s, evaluation_interval: 1s }
                rule_files: [ '%s' ]
                scrape_configs:
                  - job_name: sample
                    metrics_path: /actuator/prometheus
                    static_configs: [ { targets: %s } ]
                """.formatted(
                        rules.toAbsolutePath(), JsonMapper.shared().writeValueAsString(targets)));
        process = new ProcessBuilder(
                        Machine.program("prometheus").toString(),
                        "--config.file=" + configuration,
                        "--storage.tsdb.path=" + directory.resolve("data"),
                        "--web.listen-address=" + address)
                .redirectErrorStream(true)
                .redirectOutput(directory.resolve("prometheus.log").toFile())
                .start();
    }

    /** Returns the value of the {@code instance} label. */
    static String target(Instance instance) {
        return URI.create(instance.url("/")).getAuthority();
    }

    /** Returns the series that an expression gives now, each with its {@code metric} and {@code value}. */
    List<JsonNode> query(String expression) {
        return get("query?query=" + URLEncoder.encode(expression, UTF_8))
                .get("result")
                .valueStream()
                .toList();
    }

    /** Returns the numbers of an expression, without those of 0 / 0. */
    List<Double> values(String expression) {
        return query(expression).stream()
                .map(series -> Double.valueOf(series.at("/value/1").asString().replace("Inf", "Infinity")))
                .filter(value -> !value.isNaN())
                .toList();
    }

    double value(String expression) {
        List<Double> values = values(expression);
        assertThat(values).as(expression).hasSize(1);
        return values.get(0);
    }

    List<JsonNode> rules() {
        return get("rules").at("/groups/0/rules").valueStream().toList();
    }

    private JsonNode get(String path) {
        try (InputStream body =
                URI.create("http://" + address + "/api/v1/" + path).toURL().openStream()) {
            return JsonMapper.shared().readTree(body).get("data");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
