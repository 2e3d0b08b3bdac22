package dev.stampede.manual;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.stampede.testing.App;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.client.HttpClientErrorException;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.support.RestClientAdapter;
import org.springframework.web.service.invoker.HttpServiceProxyFactory;
import tools.jackson.databind.json.JsonMapper;

/** The recipe for a slow outside API, against a real HTTP server. */
class OutsideApiRecipeTest {

    private static final Parcel A = new Parcel("a", "sent");
    private static final Parcel B = new Parcel("b", "delivered");

    private final Map<String, Parcel> known = new ConcurrentHashMap<>(Map.of("a", A, "b", B));
    private final List<String> requests = new CopyOnWriteArrayList<>();
    private final ExecutorService callers = Executors.newCachedThreadPool();

    /** The carrier answers once this is complete. */
    private volatile CompletableFuture<?> ready = CompletableFuture.completedFuture(null);

    private volatile int status = 200;

    private HttpServer carrier;
    private App app;
    private Parcels parcels;

    @BeforeEach
    void start() throws IOException {
        carrier = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        carrier.createContext("/parcels", this::answer);
        carrier.start();
        RestClient client = RestClient.builder()
                .requestFactory(new SimpleClientHttpRequestFactory())
                .baseUrl("http://127.0.0.1:" + carrier.getAddress().getPort())
                .build();
        CarrierApi api = HttpServiceProxyFactory.builderFor(RestClientAdapter.create(client))
                .build()
                .createClient(CarrierApi.class);
        app = App.with(Database.class, Parcels.class, TestClock.class)
                .bean("carrierApi", api)
                .start();
        parcels = app.bean(Parcels.class);
    }

    @AfterEach
    void stop() {
        ready.complete(null);
        callers.shutdown();
        app.close();
        carrier.stop(0);
    }

    private void answer(HttpExchange exchange) throws IOException {
        String request = exchange.getRequestURI().toString();
        requests.add(request);
        ready.join();
        Object found;
        if (request.contains("?")) {
            Map<String, Parcel> asked = new ConcurrentHashMap<>(known);
            asked.keySet().removeIf(id -> !request.contains("id=" + id));
            found = asked;
        } else {
            found = known.get(request.substring("/parcels/".length()));
        }
        byte[] body = JsonMapper.shared().writeValueAsString(found).getBytes(UTF_8);
        exchange.getResponseHeaders().add("Content-Type", "application/json");
        exchange.sendResponseHeaders(status == 200 && found == null ? 404 : status, body.length);
        exchange.getResponseBody().write(body);
        exchange.close();
    }

    private void expire() {
        app.bean(TestClock.class).advance(Duration.ofMinutes(2));
    }

    @Test
    void anOutageGivesTheOldValue() {
        parcels.findAll(List.of("a", "b"));
        expire();

        status = 503;
        assertThat(parcels.find("a")).isEqualTo(A);
        carrier.stop(0);
        assertThat(parcels.findAll(List.of("b"))).containsValue(B);
        assertThat(app.calls("parcels", "stale")).isEqualTo(2);
    }

    @Test
    void aParcelThatIsGoneDoesNotComeBackInAnOutage() {
        parcels.find("a");
        known.remove("a");
        expire();
        assertThat(parcels.find("a")).isNull();

        status = 503;
        expire();
        assertThat(parcels.find("a")).isNull();
    }

    @Test
    void aRefusalIsNotHidden() {
        parcels.find("a");
        expire();

        status = 403;
        assertThatThrownBy(() -> parcels.find("a")).isInstanceOf(HttpClientErrorException.Forbidden.class);
        assertThatThrownBy(() -> parcels.find("a")).isInstanceOf(HttpClientErrorException.Forbidden.class);
    }

    @Test
    void oneIdAndManyIdsShareTheirEntries() {
        parcels.find("a");
        parcels.find("x");
        assertThat(parcels.findAll(List.of("a", "b", "x"))).isEqualTo(Map.of("a", A, "b", B));
        assertThat(parcels.find("b")).isEqualTo(B);

        assertThat(requests).containsExactly("/parcels/a", "/parcels/x", "/parcels?id=b");
    }

    @Test
    void callersInReadWriteTransactionsShareOneRequest() {
        ready = new CompletableFuture<>();
        TransactionTemplate transaction = new TransactionTemplate(app.bean(JpaTransactionManager.class));
        List<CompletableFuture<Parcel>> herd = Stream.of(1, 2, 3)
                .map(id -> CompletableFuture.supplyAsync(
                        () -> transaction.execute(ignored -> {
                            app.bean(ProductRepository.class).save(new Product(id, "Mug", "cups"));
                            return parcels.find("a");
                        }),
                        callers))
                .toList();
        app.awaitWaiters("parcels", 2);
        ready.complete(null);

        assertThat(herd).extracting(CompletableFuture::join).containsOnly(A);
        assertThat(requests).hasSize(1);
    }
}
