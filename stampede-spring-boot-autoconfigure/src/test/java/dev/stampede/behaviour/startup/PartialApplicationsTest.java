package dev.stampede.behaviour.startup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.mock;

import dev.stampede.CacheHandle;
import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.Stampede;
import dev.stampede.autoconfigure.StampedeAutoConfiguration;
import dev.stampede.testing.App;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.test.autoconfigure.OverrideAutoConfiguration;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.test.annotation.DirtiesContext.HierarchyMode;
import org.springframework.test.context.ContextConfiguration;
import org.springframework.test.context.TestContext;
import org.springframework.test.context.TestContextManager;
import org.springframework.test.context.TestPropertySource;
import org.springframework.test.context.bean.override.convention.TestBean;
import org.springframework.test.context.bean.override.mockito.MockitoBean;

/** A name's reader may be missing from a test's context, or not created yet, without being a mistake. */
class PartialApplicationsTest {

    interface Prices {
        int price(long id);
    }

    static class StoredPrices implements Prices {
        private int loads;

        @Override
        @Coalesced(name = "prices")
        public int price(long id) {
            return ++loads;
        }
    }

    static class Stock {
        final CacheHandle<Long, Integer> levels;

        Stock(Stampede stampede) {
            levels = stampede.handle("stock", Long.class, Integer.class).build();
        }
    }

    static class Editor {
        @CoalescedEvict(name = "prices")
        @CoalescedEvict(name = "stock")
        public void save(long id) {}
    }

    /** The subclasses stand for an application's tests, and are started by Spring's test framework. */
    @ContextConfiguration(classes = Editor.class)
    @ImportAutoConfiguration({AopAutoConfiguration.class, StampedeAutoConfiguration.class})
    @TestPropertySource(properties = {"stampede.caches.prices.ttl=1h", "stampede.caches.stock.ttl=1h"})
    static class Base {}

    @ContextConfiguration(classes = {StoredPrices.class, Stock.class})
    static class Whole extends Base {}

    static class MockedInterface extends Whole {
        @MockitoBean
        Prices prices;
    }

    static class MockedOwnerOfAHandle extends Whole {
        @MockitoBean
        Stock stock;
    }

    static class Faked extends Whole {
        @TestBean
        Prices prices;

        static Prices prices() {
            return id -> 0;
        }
    }

    static class Mocks {
        @Bean
        Prices prices() {
            return mock(Prices.class);
        }
    }

    @ContextConfiguration(classes = {Mocks.class, Stock.class})
    static class MockedByHand extends Base {}

    @OverrideAutoConfiguration(enabled = false)
    static class Slice extends Base {}

    @TestPropertySource(properties = "stampede.caches.prizes.ttl=1h")
    static class Mistyped extends Whole {}

    @ParameterizedTest
    @ValueSource(
            classes = {MockedInterface.class, MockedOwnerOfAHandle.class, Faked.class, MockedByHand.class, Slice.class})
    void aTestWithoutTheReaderOfANameStartsAndEvicts(Class<?> test) {
        TestContext context = new TestContextManager(test).getTestContext();
        ApplicationContext application = context.getApplicationContext();
        try {
            CacheHandle<Long, String> labels = application
                    .getBean(Stampede.class)
                    .handle("prices", Long.class, String.class)
                    .build();
            labels.get(1L, id -> "old");

            application.getBean(Editor.class).save(1);
            application.getBean(Stampede.class).evict("stock", 1L);

            assertThat(labels.get(1L, id -> "new")).isEqualTo("new");
        } finally {
            context.markApplicationContextDirty(HierarchyMode.EXHAUSTIVE);
        }
    }

    @Test
    void aMistypedNameStopsATestOfTheWholeApplication() {
        assertThatThrownBy(new TestContextManager(Mistyped.class).getTestContext()::getApplicationContext)
                .rootCause()
                .hasMessageContaining("No method or handle has the name 'prizes'");
    }

    @Test
    void aMissingReaderStopsARealApplication() {
        assertThatThrownBy(App.with(Editor.class, Mocks.class, Stock.class)::start)
                .hasMessageContaining("No method or handle has the name 'prices'");
    }

    static class LazyPrices {
        @Bean
        @Lazy
        Prices prices() {
            return new StoredPrices();
        }
    }

    @Test
    void aLazyReaderThatIsDeclaredByItsInterfaceIsFound() {
        try (App app = App.with(Editor.class, LazyPrices.class, Stock.class)
                .properties("stampede.caches.prices.ttl=1h")
                .start()) {
            Prices prices = app.bean(Prices.class);
            assertThat(List.of(prices.price(1), prices.price(1))).containsExactly(1, 1);
            app.bean(Editor.class).save(1);
            assertThat(prices.price(1)).isEqualTo(2);
        }
    }

    @Test
    void aLazyReaderIsCreatedOnlyWhenItsNameIsUsed() {
        try (App app = App.with(LazyPrices.class).start()) {
            assertThat(app.context().getBeanFactory().containsSingleton("prices"))
                    .isFalse();
            app.stampede().evict("prices", 1L);
            assertThat(app.context().getBeanFactory().containsSingleton("prices"))
                    .isTrue();
        }
    }
}
