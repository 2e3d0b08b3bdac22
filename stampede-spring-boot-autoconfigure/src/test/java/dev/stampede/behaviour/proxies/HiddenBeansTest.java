package dev.stampede.behaviour.proxies;

import static dev.stampede.testing.SetupMistakes.SETUP_MISTAKE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stampede.Coalesced;
import dev.stampede.KeyScope;
import dev.stampede.testing.App;
import dev.stampede.testing.Sources;
import java.nio.file.Path;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.aop.framework.Advised;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

class HiddenBeansTest {

    static class Orders {
        @Coalesced(ttl = "60s")
        public String open() {
            return "orders";
        }
    }

    @Configuration(proxyBeanMethods = false)
    static class Tenancy {
        @Bean
        Object tenants() {
            return (KeyScope) () -> "t1";
        }
    }

    @Test
    void springsSampleApplicationsAreSearchedForAnnotations(@TempDir Path directory) throws Exception {
        ClassLoader loader = Sources.compile(directory, """
                package org.springframework.samples.clinic;
                class Vets { @dev.stampede.Coalesced(ttl = "abc") public String all() { return ""; } }
                """);

        assertThatThrownBy(App.with(loader.loadClass("org.springframework.samples.clinic.Vets"))::start)
                .hasStackTraceContaining("ttl is \"abc\"");
    }

    @Test
    void adviceThatIsAddedAfterStartUpRunsInTheLoad() {
        try (App app = App.with(Orders.class).start()) {
            Orders orders = app.bean(Orders.class);

            ((Advised) orders).addAdvice((MethodInterceptor) invocation -> invocation.proceed() + " and more");

            assertThat(orders.open()).isEqualTo("orders and more");
        }
    }

    @Test
    void aKeyScopeWhoseDeclarationHidesItStopsStartUp() {
        assertThatThrownBy(App.with(Orders.class, Tenancy.class)::start)
                .is(SETUP_MISTAKE)
                .hasMessageContainingAll("'tenants'", "return type");
    }

    static class TwoScopes {
        @Bean
        KeyScope tenant() {
            return () -> "t1";
        }

        @Bean
        KeyScope region() {
            return () -> "eu";
        }
    }

    @Test
    void twoKeyScopesStopStartUpWithTheFix() {
        assertThatThrownBy(App.with(Orders.class, TwoScopes.class)::start)
                .is(SETUP_MISTAKE)
                .hasMessageContainingAll("tenant", "region", "List.of(", "@Primary");
    }
}
