package dev.stampede.behaviour.values;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.testing.App;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Scope;

/** What is sent to a bean that a hit holds has to reach that bean. */
class SingletonBeansTest {

    static class Outbox {
        final List<String> sent = new ArrayList<>();
    }

    record Route(List<String> stops, Object outbox) {}

    static class Beans {
        @Bean
        Outbox plain() {
            return new Outbox();
        }

        @Bean
        @Lazy
        Outbox lazy() {
            return new Outbox();
        }

        @Bean
        @Scope("prototype")
        Outbox prototype() {
            return new Outbox();
        }

        @Bean
        Map<String, String> registry() {
            return new HashMap<>();
        }

        @Bean
        FactoryBean<Outbox> product() {
            return new FactoryBean<>() {
                @Override
                public Outbox getObject() {
                    return new Outbox();
                }

                @Override
                public Class<?> getObjectType() {
                    return Outbox.class;
                }
            };
        }
    }

    static class Source {
        @Coalesced(key = "#name", ttl = "1h")
        public Object result(String name, Supplier<?> load) {
            return load.get();
        }
    }

    private final App.Builder application = App.with(Beans.class, Source.class).bean("readyMade", new Outbox());

    @ParameterizedTest
    @ValueSource(strings = {"plain", "lazy", "registry", "product", "readyMade"})
    void aHitIsOrHoldsTheBeanItself(String name) {
        try (App app = application.start()) {
            Source source = app.bean(Source.class);
            Object bean = app.context().getBean(name);
            Route route = new Route(new ArrayList<>(List.of("a")), bean);
            source.result("bean", () -> bean);
            source.result("route", () -> route);

            Route hit = (Route) source.result("route", () -> null);

            assertThat(source.result("bean", () -> null)).isSameAs(bean);
            assertThat(hit.outbox()).isSameAs(bean);
            assertThat(hit.stops()).isEqualTo(route.stops()).isNotSameAs(route.stops());
        }
    }

    @Test
    void anotherObjectOfItsClassIsCopied() {
        try (App app = application.start()) {
            Object prototype = app.context().getBean("prototype");
            app.bean(Source.class).result("a", () -> prototype);

            assertThat(app.bean(Source.class).result("a", () -> null))
                    .isInstanceOf(Outbox.class)
                    .isNotSameAs(prototype);
        }
    }

    @Test
    @UsesRedis
    void aResultWithABeanStaysOutOfTheRemoteTier() {
        try (RedisServer redis = RedisServer.start();
                App a = application
                        .redis(redis)
                        .properties("stampede.redis.timeout=30s")
                        .start();
                App b = application.start()) {
            a.awaitRedis();
            b.awaitRedis();
            a.bean(Source.class)
                    .result("bean", () -> new Route(List.of(), a.context().getBean("plain")));
            a.bean(Source.class).result("text", () -> new Route(List.of(), "text"));
            a.awaitIdle();

            assertThat(b.bean(Source.class).result("bean", () -> "loaded")).isEqualTo("loaded");
            assertThat(b.bean(Source.class).result("text", () -> "loaded")).isEqualTo(new Route(List.of(), "text"));
            assertThat(a.report("source.result").methods().get(0).notices())
                    .singleElement()
                    .asString()
                    .contains("Route.outbox is a singleton bean");
        }
    }
}
