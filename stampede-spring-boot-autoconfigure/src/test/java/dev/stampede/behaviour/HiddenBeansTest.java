package dev.stampede.behaviour;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stampede.Coalesced;
import dev.stampede.KeyScope;
import dev.stampede.aop.SetupException;
import dev.stampede.testing.App;
import dev.stampede.testing.Sources;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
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
    void aKeyScopeWhoseDeclarationHidesItStopsStartUp() {
        assertThatThrownBy(App.with(Orders.class, Tenancy.class)::start)
                .isInstanceOf(SetupException.class)
                .hasMessageContainingAll("'tenants'", "return type");
    }
}
