package dev.stampede.behaviour.nested;

import dev.stampede.CacheHandle;
import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.Each;
import dev.stampede.Stampede;
import dev.stampede.testing.App;
import dev.stampede.testing.CallShape;
import dev.stampede.testing.Tenancy;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.context.SecurityContextHolder;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** An application with tenants and users. Each method gives what its caller's supplier does, and counts its loads. */
final class PagesAndParts {

    /** A principal whose name is unique only within its company. */
    public record Member(String company, String login) {
        @Override
        public String toString() {
            return login;
        }
    }

    public record Link(String url, Instant expiry) {}

    static final class Loads {
        private final Map<String, Integer> counts = new ConcurrentHashMap<>();

        <T> T run(String method, Supplier<T> body) {
            counts.merge(method, 1, Integer::sum);
            return body.get();
        }

        int of(String method) {
            return counts.getOrDefault(method, 0);
        }
    }

    static class Parts {
        private final Loads loads;
        private final CacheHandle<Long, String> quotes;
        private final CacheHandle<Long, String> catalogues;

        Parts(Loads loads, Stampede stampede) {
            this.loads = loads;
            quotes = stampede.handle("quotes", Long.class, String.class)
                    .ttl(Duration.ofSeconds(3))
                    .scoped(false)
                    .build();
            catalogues = stampede.handle("catalogues", Long.class, String.class)
                    .ttl(Duration.ofHours(1))
                    .build();
        }

        @Coalesced(name = "prices", key = "{#id, authentication.name}", ttl = "1h", scoped = false)
        public String myPrice(long id) {
            return "price of "
                    + SecurityContextHolder.getContext().getAuthentication().getName();
        }

        @Coalesced(name = "prices", key = "{#ids, authentication.name}", ttl = "1h", scoped = false)
        public Map<Long, String> myPrices(@Each Set<Long> ids, String price) {
            return each(ids, price);
        }

        @Coalesced(name = "prices", key = "{#id, authentication.name}", ttl = "1h", scoped = false)
        public Flux<String> myPriceStream(long id, String price) {
            return Flux.just(price);
        }

        public String catalogueByHandle(long id, Supplier<String> body) {
            return catalogues.get(id, key -> body.get());
        }

        @Coalesced(name = "rights", key = "authentication.name", ttl = "1h", scoped = false)
        public String ofUser(Supplier<String> body) {
            return body.get();
        }

        @Coalesced(name = "inbox", key = "authentication.name", ttl = "1h", scoped = false)
        public Mono<String> ofSubscriber(Mono<String> body) {
            return body;
        }

        @Coalesced(name = "plans", key = "T(java.util.List).of(principal)", ttl = "1h", scoped = false)
        public String ofWholeUser(Supplier<String> body) {
            return body.get();
        }

        @Coalesced(name = "discounts", key = "'d:' + #id + ':' + principal.company", ttl = "1h", scoped = false)
        public String ofCompany(long id, Supplier<String> body) {
            return body.get();
        }

        @Coalesced(
                name = "drafts",
                key = "1",
                condition = "authentication.name != 'editor'",
                ttl = "1h",
                scoped = false)
        public String unlessEditor(Supplier<String> body) {
            return body.get();
        }

        @Coalesced(name = "products", key = "#id", ttl = "1h", tags = "'product:' + #id")
        public String product(long id, Supplier<String> body) {
            return loads.run("product", body);
        }

        @Coalesced(name = "brands", key = "#id", ttl = "1h", tags = "'product:' + #id", scoped = false)
        public String brand(long id, Supplier<String> body) {
            return body.get();
        }

        @Coalesced(name = "quotes", key = "#id", ttl = "3s", condition = "#id > 0", scoped = false)
        public String quote(long id, Supplier<String> body) {
            return body.get();
        }

        @Coalesced(name = "quotes", key = "#id", ttl = "3s", condition = "#id > 0", scoped = false)
        public CompletableFuture<String> quoteLater(long id, CompletableFuture<String> body) {
            return body;
        }

        @Coalesced(name = "quotes", key = "#id", ttl = "3s", condition = "#id > 0", scoped = false)
        public Mono<String> quoteReactively(long id, Mono<String> body) {
            return body;
        }

        @Coalesced(name = "quotes", key = "#id", ttl = "3s", scoped = false)
        public Flux<String> quoteStream(long id, String quote) {
            return Flux.just(quote);
        }

        @Coalesced(name = "quotes", key = "#ids", ttl = "3s", scoped = false)
        public Map<Long, String> quotes(@Each Set<Long> ids, String quote) {
            return each(ids, quote);
        }

        public String quoteByHandle(long id, String quote) {
            return quotes.get(id, key -> quote);
        }

        @Coalesced(name = "links", key = "1", ttl = "#result.expiry", scoped = false)
        public Link link(Supplier<Link> body) {
            return body.get();
        }

        @Coalesced(
                name = "stock",
                key = "1",
                ttl = "1m",
                emptyTtl = "5s",
                staleIfError = "1h",
                unless = "#result == 'unknown'",
                scoped = false)
        public String stock(Supplier<String> body) {
            return body.get();
        }

        @Coalesced(name = "searches", key = "1", scoped = false)
        public String onlyCoalesced(Supplier<String> body) {
            return body.get();
        }

        @Coalesced(name = "sections", key = "1", ttl = "30m", scoped = false)
        public String section(Supplier<String> body) {
            return loads.run("section", body);
        }

        @CoalescedEvict(tags = "'product:' + #id")
        public void renameHere(long id) {}
    }

    static class Pages {
        private final Loads loads;
        private final CacheHandle<Long, String> handle;

        Pages(Loads loads, Stampede stampede) {
            this.loads = loads;
            handle = stampede.handle("pages", Long.class, String.class)
                    .ttl(Duration.ofMinutes(10))
                    .scoped(false)
                    .build();
        }

        @Coalesced(name = "pages", key = "#id", ttl = "10m", scoped = false)
        public String blocking(long id, Supplier<String> body) {
            return loads.run("page", body);
        }

        @Coalesced(name = "pages", key = "#id", ttl = "10m", scoped = false)
        public CompletableFuture<String> future(long id, Supplier<String> body) {
            return CompletableFuture.completedFuture(loads.run("page", body));
        }

        @Coalesced(name = "pages", key = "#id", ttl = "10m", scoped = false)
        public Mono<String> mono(long id, Supplier<Mono<String>> body) {
            return loads.run("page", body);
        }

        @Coalesced(name = "pages", key = "#id", ttl = "10m", scoped = false)
        public Flux<String> flux(long id, Supplier<String> body) {
            return Flux.just(loads.run("page", body));
        }

        @Coalesced(name = "pages", key = "#ids", ttl = "10m", scoped = false)
        public Map<Long, String> batch(@Each Set<Long> ids, Supplier<String> body) {
            return each(ids, loads.run("page", body));
        }

        public String byHandle(long id, Supplier<String> body) {
            return handle.get(id, key -> loads.run("page", body));
        }

        @Coalesced(name = "accounts", key = "authentication.name", ttl = "10m", scoped = false)
        public String ofUser(Supplier<String> body) {
            return loads.run("page", body);
        }

        @Coalesced(name = "menus", key = "authentication.authorities", ttl = "10m", scoped = false)
        public String ofRoles(Supplier<String> body) {
            return loads.run("page", body);
        }

        @Coalesced(name = "shops", key = "1", ttl = "10m")
        public String ofTenant(Supplier<String> body) {
            return loads.run("page", body);
        }
    }

    private PagesAndParts() {}

    static App.Builder with(Loads loads) {
        return App.with(Tenancy.Scope.class, Tenancy.Carrier.class, Parts.class, Pages.class)
                .bean("loads", loads);
    }

    static String page(App app, CallShape way, long id, Supplier<String> body) {
        Pages pages = app.bean(Pages.class);
        return switch (way) {
            case BLOCKING -> pages.blocking(id, body);
            case FUTURE -> pages.future(id, body).join();
            case MONO -> pages.mono(id, () -> Mono.just(body.get())).block();
            case FLUX -> pages.flux(id, body).blockLast();
            case BATCH -> pages.batch(Set.of(id, id + 100), body).get(id);
            case HANDLE -> pages.byHandle(id, body);
        };
    }

    private static Map<Long, String> each(Set<Long> ids, String content) {
        return ids.stream().collect(Collectors.toMap(id -> id, id -> content));
    }

    static <T> T as(Object principal, Supplier<T> call) {
        SecurityContextHolder.getContext().setAuthentication(new TestingAuthenticationToken(principal, "", List.of()));
        try {
            return call.get();
        } finally {
            SecurityContextHolder.clearContext();
        }
    }
}
