package dev.stampede.sample;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The sample, running on a free port, and an HTTP client for it. */
final class Instance implements AutoCloseable {

    record Reply(int status, String text) {

        JsonNode json() {
            return JsonMapper.shared().readTree(text);
        }

        JsonNode ok() {
            assertThat(status).as(text).isEqualTo(200);
            return json();
        }

        /** Asserts the status, and returns the explanation. */
        String problem(int expected) {
            assertThat(status).as(text).isEqualTo(expected);
            return json().get("detail").asString();
        }
    }

    static final String VERIFY = "stampede.defaults.verify=";

    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private final ConfigurableApplicationContext context;

    /** Starts the sample with properties written {@code name=value}. Unless they say otherwise, verify is strict. */
    Instance(String... properties) {
        this(0, properties);
    }

    Instance(int port, String... properties) {
        Stream<String> common = Stream.of(
                        "server.port=" + port,
                        "spring.main.banner-mode=off",
                        "logging.level.root=warn",
                        VERIFY + "strict")
                .filter(property ->
                        !property.startsWith(VERIFY) || Stream.of(properties).noneMatch(own -> own.startsWith(VERIFY)));
        context = SpringApplication.run(
                SampleApplication.class,
                Stream.concat(common, Stream.of(properties))
                        .map(property -> "--" + property)
                        .toArray(String[]::new));
    }

    static ConditionFactory await() {
        return Awaitility.await().atMost(PATIENCE);
    }

    String url(String path) {
        return "http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port") + path;
    }

    Reply get(String path) {
        return send("GET", path, "");
    }

    Reply send(String method, String path, String json) {
        return begin(method, path, json).join();
    }

    /** Sends requests to each of the instances at once, and returns all the bodies. */
    static List<JsonNode> herd(int requestsEach, String path, Instance... instances) {
        List<CompletableFuture<Reply>> replies = Stream.of(instances)
                .flatMap(instance ->
                        Stream.generate(() -> instance.begin("GET", path, "")).limit(requestsEach))
                .toList();
        return replies.stream().map(reply -> reply.join().ok()).toList();
    }

    private CompletableFuture<Reply> begin(String method, String path, String json) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url(path)))
                .method(method, BodyPublishers.ofString(json))
                .header("Content-Type", "application/json")
                .timeout(PATIENCE)
                .build();
        return HTTP.sendAsync(request, BodyHandlers.ofString())
                .thenApply(reply -> new Reply(reply.statusCode(), reply.body()));
    }

    /** Reads a meter's first measurement; {@code name} may end in a query with tags. */
    long meter(String name) {
        return get("/actuator/metrics/" + name).ok().at("/measurements/0/value").asLong();
    }

    long trendingQueries() {
        return meter("shop.trending.queries");
    }

    <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    /** The database, behind Stampede's back. */
    JdbcClient database() {
        return bean(JdbcClient.class);
    }

    /** Runs {@code action} while every connection is taken, so that no query can start. */
    void withPoolExhausted(Runnable action) throws SQLException {
        HikariDataSource pool = bean(DataSource.class).unwrap(HikariDataSource.class);
        List<Connection> taken = new ArrayList<>();
        try {
            while (taken.size() < pool.getMaximumPoolSize()) {
                taken.add(pool.getConnection());
            }
            action.run();
        } finally {
            for (Connection connection : taken) {
                connection.close();
            }
        }
    }

    @Override
    public void close() {
        context.close();
    }
}
