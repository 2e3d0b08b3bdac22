package dev.stampede.behaviour.jpa;

import static dev.stampede.testing.App.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.behaviour.jpa.Store.Item;
import dev.stampede.behaviour.jpa.Store.Items;
import dev.stampede.behaviour.jpa.Store.Requests;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

/** Calls from code whose persistence context already holds entities. */
class PersistenceContextTest {

    private static final int CONNECTIONS = 4;
    private static final AtomicLong IDS = new AtomicLong();
    private static final HttpClient HTTP = HttpClient.newHttpClient();
    private static ConfigurableApplicationContext context;

    private final Items items = context.getBean(Items.class);
    private final long id = IDS.incrementAndGet();
    private final long otherId = IDS.incrementAndGet();

    /** The ways in which a persistence context outlasts one query. */
    enum Scope {
        REQUEST,
        SUPPORTS,
        READ_ONLY,
        READ_ONLY_IN_REQUEST
    }

    @BeforeAll
    static void start() {
        context = new SpringApplicationBuilder(Store.class)
                .web(WebApplicationType.SERVLET)
                .registerShutdownHook(false)
                .properties(
                        "server.address=127.0.0.1",
                        "server.port=0",
                        "spring.main.banner-mode=off",
                        "spring.datasource.hikari.maximum-pool-size=" + CONNECTIONS)
                .run();
    }

    @AfterAll
    static void stop() {
        context.close();
    }

    @BeforeEach
    void addItems() {
        items.add(id);
        items.add(otherId);
        Items.loads.set(0);
    }

    @AfterEach
    void openGate() {
        Items.gate.complete(null);
    }

    @ParameterizedTest
    @EnumSource
    void anEntityThatWasReadBeforeAnEvictionReachesNobodyElse(Scope scope) {
        in(scope, () -> {
            items.find(id);
            renameElsewhere();
            return items.name(id) + items.nameInTransaction(id);
        });
        assertThat(request(() -> items.name(id) + items.nameInTransaction(id))).isEqualTo("newnew");
    }

    @Test
    void norDoesItThroughATransactionThatBeginsAfterTheEviction() {
        request(() -> {
            items.find(id);
            renameElsewhere();
            return template(true).execute(status -> items.name(id))
                    + template(false).execute(status -> items.nameInTransaction(id));
        });
        assertThat(request(() -> items.name(id) + items.nameInTransaction(id))).isEqualTo("newnew");
    }

    @ParameterizedTest
    @EnumSource
    void anUnsavedEditIsSeenByItsAuthorAlone(Scope scope) {
        String own = in(scope, () -> {
            items.find(id).name = "unsaved";
            return items.name(id);
        });
        assertThat(own).isEqualTo("unsaved");
        assertThat(request(() -> items.name(id))).isEqualTo("old");
    }

    @ParameterizedTest
    @EnumSource
    void soIsAnElementThatWasAddedToACollection(Scope scope) {
        String own = in(scope, () -> {
            items.find(id).labels.add("unsaved");
            return items.labels(id);
        });
        assertThat(own).isEqualTo("red,unsaved");
        assertThat(request(() -> items.labels(id))).isEqualTo("red");
    }

    @ParameterizedTest
    @EnumSource
    void soIsACollectionThatWasReplaced(Scope scope) {
        in(scope, () -> {
            items.find(id).labels = new ArrayList<>(List.of("unsaved"));
            return items.labels(id);
        });
        assertThat(request(() -> items.labels(id))).isEqualTo("red");
    }

    @ParameterizedTest
    @EnumSource
    void aContextThatWasUsedStillFillsTheCache(Scope scope) {
        items.rename(id);
        in(scope, () -> items.find(otherId).labels.size() + items.find(id).name + items.name(id));
        assertThat(request(() -> items.name(id))).isEqualTo("new");
        assertThat(Items.loads).hasValue(1);
    }

    @Test
    void soDoesARequestThatHasSavedItsEdit() {
        request(() -> {
            template(false).executeWithoutResult(status -> items.find(id).name = "saved");
            return items.name(id);
        });
        assertThat(request(() -> items.name(id))).isEqualTo("saved");
        assertThat(Items.loads).hasValue(1);
    }

    @Test
    void aHerdOfRequestsThatHaveUsedTheirContextsSharesOneLoad() {
        Items.gate = new CompletableFuture<>();
        List<CompletableFuture<String>> herd = herd(5 * CONNECTIONS, () -> items.find(otherId).name + items.name(id));
        awaitWaiters(CONNECTIONS - 1);
        Items.gate.complete(null);

        assertThat(Calls.results(herd)).containsOnly("oldold");
        assertThat(Items.loads).hasValue(1);
    }

    @Test
    void aHerdOfRequestsThatHaveNotTakesOneConnection() {
        Items.gate = new CompletableFuture<>();
        List<CompletableFuture<String>> herd = herd(5 * CONNECTIONS, () -> items.name(id));
        awaitWaiters(5 * CONNECTIONS - 1);
        Items.gate.complete(null);

        assertThat(Calls.results(herd)).containsOnly("old");
        assertThat(Items.loads).hasValue(1);
    }

    @Test
    void requestsThatHoldEveryConnectionDoNotWaitForALeaderThatNeedsOne() {
        CompletableFuture<Void> leadersGate = new CompletableFuture<>();
        Items.gate = leadersGate;
        CompletableFuture<String> leader = send(() -> items.name(id));
        eventually(() -> assertThat(Items.loads).hasValue(1));
        Items.gate = CompletableFuture.completedFuture(null);
        try {
            List<CompletableFuture<String>> herd =
                    herd(3 * CONNECTIONS, () -> items.find(otherId).name + items.name(id));
            eventually(() -> assertThat(herd).allMatch(CompletableFuture::isDone));
            assertThat(Calls.results(herd)).containsOnly("oldold");
        } finally {
            leadersGate.complete(null);
        }
        assertThat(leader.join()).isEqualTo("old");
    }

    @Test
    void theLeadersResultIsManagedByItsOwnRequest() {
        String labels = request(() -> {
            items.find(otherId);
            Item item = items.lazy(id);
            assertThat(item).isSameAs(items.find(id));
            template(false).executeWithoutResult(status -> item.name = "saved");
            return item.labels;
        });
        assertThat(labels).isEqualTo("[red]");
        assertThat(items.find(id).name).isEqualTo("saved");
    }

    @Test
    void aWritingTransactionGetsTheManagedEntityInPlaceOfAHit() {
        request(() -> items.fetched(id).name);
        template(false).executeWithoutResult(status -> items.fetched(id).name = "saved");
        assertThat(items.find(id).name).isEqualTo("saved");
        assertThat(Items.loads).hasValue(2);
    }

    @Test
    void aReadOnlyTransactionGetsTheHit() {
        request(() -> items.fetched(id).name);
        assertThat(in(Scope.READ_ONLY, () -> items.fetched(id).name)).isEqualTo("old");
        assertThat(Items.loads).hasValue(1);
    }

    private void renameElsewhere() {
        request(() -> {
            items.rename(id);
            return "";
        });
    }

    private static String in(Scope scope, Supplier<String> work) {
        TransactionTemplate supports = template(false);
        supports.setPropagationBehavior(TransactionDefinition.PROPAGATION_SUPPORTS);
        return switch (scope) {
            case REQUEST -> request(work::get);
            case SUPPORTS -> supports.execute(status -> work.get());
            case READ_ONLY -> template(true).execute(status -> work.get());
            case READ_ONLY_IN_REQUEST -> request(() -> in(Scope.READ_ONLY, work));
        };
    }

    private static TransactionTemplate template(boolean readOnly) {
        TransactionTemplate template = new TransactionTemplate(context.getBean(PlatformTransactionManager.class));
        template.setReadOnly(readOnly);
        return template;
    }

    private static void awaitWaiters(long waiters) {
        eventually(() -> assertThat(App.of(context).report().names().values())
                .singleElement()
                .matches(name -> name.counts().waiters() == waiters));
    }

    private static List<CompletableFuture<String>> herd(int size, Callable<?> handler) {
        return IntStream.range(0, size).mapToObj(n -> send(handler)).toList();
    }

    private static String request(Callable<?> handler) {
        return send(handler).join();
    }

    private static CompletableFuture<String> send(Callable<?> handler) {
        String path = UUID.randomUUID().toString();
        context.getBean(Requests.class).handlers.put(path, handler);
        String port = context.getEnvironment().getRequiredProperty("local.server.port");
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/" + path))
                .build();
        return HTTP.sendAsync(request, HttpResponse.BodyHandlers.ofString()).thenApply(response -> {
            assertThat(response.statusCode()).isEqualTo(200);
            return response.body();
        });
    }
}
