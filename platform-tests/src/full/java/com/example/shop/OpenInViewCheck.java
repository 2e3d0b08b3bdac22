package com.example.shop;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;

/** What a request's persistence context holds reaches no other request, with this Boot's Hibernate. */
@Component("openInView")
class OpenInViewCheck implements Check {

    private final Articles articles;
    private final PlatformTransactionManager manager;
    private final Environment environment;
    private volatile Callable<?> handler;

    OpenInViewCheck(Articles articles, PlatformTransactionManager manager, Environment environment) {
        this.articles = articles;
        this.manager = manager;
        this.environment = environment;
    }

    @Bean
    RouterFunction<ServerResponse> openInViewRoute() {
        return RouterFunctions.route()
                .GET("/in-view", request -> ServerResponse.ok().body(String.valueOf(handler.call())))
                .build();
    }

    @Override
    public void run() throws Exception {
        for (long id = 1; id <= 5; id++) {
            articles.add(id);
        }
        aUsedContextFillsTheCache();
        unsavedEditsReachNobodyElse();
        theLeadersEntityIsManaged();
        // This comes last, since Redis's message of an eviction could keep a later result from being stored.
        anEntityFromBeforeAnEvictionReachesNobodyElse();
    }

    private void aUsedContextFillsTheCache() throws Exception {
        request(() -> articles.find(2).labels.size() + articles.title(1));
        transaction(true).execute(status -> articles.find(1).labels.size() + articles.title(2));
        request(() -> articles.title(1) + articles.title(2));
        Check.equal("loads", 2, Articles.LOADS.get());
    }

    private void unsavedEditsReachNobodyElse() throws Exception {
        Check.equal("a request's own edit", "unsaved", request(() -> editAndRead(3)));
        Check.equal("a transaction's own edit", "unsaved", transaction(true).execute(status -> editAndRead(3)));
        Check.equal("the title after those edits", "old", request(() -> articles.title(3)));
    }

    private void theLeadersEntityIsManaged() throws Exception {
        Check.equal("a lazy collection", "[red]", request(() -> {
            articles.find(1);
            Article article = articles.article(4);
            transaction(false).executeWithoutResult(status -> article.title = "saved");
            return article.labels;
        }));
        Check.equal("the saved title", "saved", articles.find(4).title);
    }

    private void anEntityFromBeforeAnEvictionReachesNobodyElse() throws Exception {
        Check.equal("the request's own entity", "old", request(() -> {
            articles.find(5);
            CompletableFuture.runAsync(() -> articles.rename(5)).join();
            return articles.title(5);
        }));
        Check.equal("the title after an eviction", "new", request(() -> articles.title(5)));
    }

    private String editAndRead(long id) {
        articles.find(id).title = "unsaved";
        return articles.title(id);
    }

    private TransactionTemplate transaction(boolean readOnly) {
        TransactionTemplate template = new TransactionTemplate(manager);
        template.setReadOnly(readOnly);
        return template;
    }

    private String request(Callable<?> work) throws Exception {
        handler = work;
        URI uri = URI.create("http://127.0.0.1:" + environment.getRequiredProperty("local.server.port") + "/in-view");
        return HttpClient.newHttpClient()
                .send(HttpRequest.newBuilder(uri).build(), BodyHandlers.ofString())
                .body();
    }
}
