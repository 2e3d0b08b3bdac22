package com.example.shop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Stampede;
import dev.stampede.autoconfigure.StampedeAutoConfiguration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.data.jpa.test.autoconfigure.DataJpaTest;
import org.springframework.boot.data.redis.test.autoconfigure.DataRedisTest;
import org.springframework.boot.jdbc.test.autoconfigure.JdbcTest;
import org.springframework.boot.test.autoconfigure.json.JsonTest;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.webmvc.test.autoconfigure.WebMvcTest;
import org.springframework.context.annotation.Import;
import org.springframework.test.context.TestPropertySource;
import org.springframework.test.context.bean.override.mockito.MockitoBean;

class SlicesTest {

    /** Without the bean of "products", which application.yml configures. */
    @Import({Stock.class, Offers.class, ProductRepository.class})
    abstract static class Scenario {

        @Autowired
        Stampede stampede;

        @Autowired
        Stock stock;

        @Autowired
        Offers offers;

        @BeforeEach
        void forgetLoads() {
            ProductRepository.takeLoads();
        }

        int loadsOfThreeCallsEach() {
            for (int i = 0; i < 3; i++) {
                stock.item(1);
                offers.offer(1).join();
            }
            return ProductRepository.takeLoads();
        }
    }

    @TestPropertySource(properties = "stampede.redis.enabled=true")
    abstract static class Slice extends Scenario {

        @Test
        void everyCallRunsItsMethod() {
            stampede.evict("products", 1);
            assertThat(loadsOfThreeCallsEach()).isEqualTo(6);
        }
    }

    abstract static class Coalescing extends Scenario {

        @Test
        void callsAreCoalesced() {
            assertThat(loadsOfThreeCallsEach()).isEqualTo(2);
        }
    }

    @Nested
    @DataJpaTest
    class Jpa extends Slice {}

    @Nested
    @WebMvcTest
    class WebMvc extends Slice {}

    @Nested
    @JdbcTest
    class Jdbc extends Slice {}

    @Nested
    @JsonTest
    class Json extends Slice {}

    @Nested
    @DataRedisTest
    class Redis extends Slice {}

    @Nested
    @JsonTest
    @Import(Products.class)
    @ImportAutoConfiguration(StampedeAutoConfiguration.class)
    class SliceThatImportsStampede extends Coalescing {}

    @Nested
    @SpringBootTest
    class WholeApplication extends Coalescing {}

    @Nested
    @JsonTest
    class SliceWithAMock {

        @MockitoBean
        Stampede mock;

        @Test
        void theMockIsTheOnlyBean(@Autowired Stampede injected) {
            assertThat(injected).isSameAs(mock);
        }
    }
}
