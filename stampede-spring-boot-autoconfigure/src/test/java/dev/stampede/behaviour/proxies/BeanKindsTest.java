package dev.stampede.behaviour.proxies;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.testing.App;
import dev.stampede.testing.FakeTime;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.time.Duration;
import java.util.List;
import java.util.function.LongFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;
import org.springframework.core.annotation.AliasFor;
import org.springframework.web.context.annotation.RequestScope;

/** Every load returns a new number, so equal results mean one load. */
class BeanKindsTest {

    interface Finder<K, V> {
        @Coalesced(name = "found", key = "#id", ttl = "1m")
        V find(K id);

        @CoalescedEvict(name = "found", key = "#id")
        void forget(K id);
    }

    interface Titles extends Finder<Long, String> {
        @Coalesced(ttl = "1m")
        default String headline() {
            return other();
        }

        String other();
    }

    static class Library implements Titles {
        private int loads;

        @Override
        public String find(Long number) {
            return number + "/" + ++loads;
        }

        @Override
        public void forget(Long number) {}

        @Override
        public String other() {
            return "other/" + ++loads;
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void annotationsOnAGenericInterfaceWork(boolean subclass) {
        try (App app = App.with(Library.class)
                .properties("spring.aop.proxy-target-class=" + subclass)
                .start()) {
            Titles titles = app.bean(Titles.class);
            assertThat(AopUtils.isCglibProxy(titles)).isEqualTo(subclass);
            assertThat(List.of(titles.find(7L), titles.find(8L), titles.find(7L)))
                    .containsExactly("7/1", "8/2", "7/1");
            if (titles instanceof Library library) {
                assertThat(library.find(7L)).isEqualTo("7/1");
            }
            titles.forget(7L);
            assertThat(List.of(titles.find(7L), titles.find(8L))).containsExactly("7/3", "8/2");
            assertThat(List.of(titles.headline(), titles.headline(), titles.other()))
                    .containsExactly("other/4", "other/4", "other/5");
            assertThat(app.report("found").methods()).hasSize(1);
        }
    }

    static class Annex extends Library {
        @Override
        @Coalesced(name = "found", ttl = "0s")
        public String find(Long number) {
            return super.find(number);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theNearestAnnotationWins(boolean subclass) {
        try (App app = App.with(Annex.class)
                .properties("spring.aop.proxy-target-class=" + subclass)
                .start()) {
            Titles titles = app.bean(Titles.class);
            assertThat(List.of(titles.find(7L), titles.find(7L))).containsExactly("7/1", "7/2");
            assertThat(app.calls("found", "miss")).isEqualTo(2);
        }
    }

    @Retention(RetentionPolicy.RUNTIME)
    @Coalesced(ttl = "1h")
    @interface Hourly {
        @AliasFor(annotation = Coalesced.class, attribute = "name")
        String value();
    }

    @Retention(RetentionPolicy.RUNTIME)
    @CoalescedEvict(name = "prices", allEntries = true)
    @CoalescedEvict(name = "stock", allEntries = true)
    @interface ChangesAll {}

    static class Composed {
        private int loads;

        @Hourly("prices")
        public int price() {
            return ++loads;
        }

        @Hourly("stock")
        public int stock() {
            return ++loads;
        }

        @ChangesAll
        public void change() {}
    }

    @Test
    void composedAnnotationsWork() {
        try (App app = App.with(Composed.class).start()) {
            Composed shop = app.bean(Composed.class);
            assertThat(List.of(shop.price(), shop.stock(), shop.price(), shop.stock()))
                    .containsExactly(1, 2, 1, 2);
            shop.change();
            assertThat(List.of(shop.price(), shop.stock())).containsExactly(3, 4);
        }
    }

    static class Counter implements LongFunction<Integer> {
        private int loads;

        @Override
        @Coalesced(name = "counts", ttl = "1m")
        public Integer apply(long id) {
            return ++loads;
        }
    }

    static class Resetter {
        @CoalescedEvict(name = "counts")
        public void reset(long id) {}
    }

    static class Hen extends Counter {
        @Autowired
        Egg egg;
    }

    static class Egg {
        @Autowired
        Hen hen;
    }

    @Test
    void bothEndsOfACircularReferenceShareOneEntry() {
        try (App app = App.with(Hen.class, Egg.class).start()) {
            assertThat(List.of(
                            app.bean(Egg.class).hen.apply(1),
                            app.bean(Hen.class).apply(1)))
                    .containsExactly(1, 1);
            assertThat(app.calls("counts", "miss")).isEqualTo(1);
        }
    }

    @Lazy
    static class LazyCounter extends Counter {}

    static class Factory implements FactoryBean<Counter> {
        @Override
        public Counter getObject() {
            return new Counter();
        }

        @Override
        public Class<?> getObjectType() {
            return Counter.class;
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {LazyCounter.class, Factory.class})
    void aBeanThatDoesNotExistYetIsKnownToEvictions(Class<?> bean) {
        try (App app = App.with(bean, Resetter.class)
                .properties("stampede.caches.counts.ttl=1h")
                .start()) {
            app.bean(Resetter.class).reset(1);
            Counter counter = app.bean(Counter.class);
            assertThat(List.of(counter.apply(1), counter.apply(1))).containsExactly(1, 1);
            app.bean(Resetter.class).reset(1);
            assertThat(counter.apply(1)).isEqualTo(2);
            assertThat(app.report("counts").methods()).hasSize(1);
        }
    }

    @Scope("prototype")
    static class PrototypeCounter extends Counter {}

    @RequestScope
    static class RequestCounter extends Counter {}

    @Scope(value = "session", proxyMode = ScopedProxyMode.NO)
    static class SessionCounter extends Counter {}

    static class ManyFactory extends Factory {
        @Override
        public boolean isSingleton() {
            return false;
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {PrototypeCounter.class, RequestCounter.class, SessionCounter.class, ManyFactory.class})
    void aBeanWithManyInstancesNeedsAnExplicitKey(Class<?> bean) {
        assertThatThrownBy(() -> App.with(bean).start().close())
                .hasMessageContainingAll("Counter.apply(long)", "one instance's result reach the others", "Set a key");
    }

    @Test
    void soDoesAnObjectThatTheContextOnlyInitializes() {
        try (App app = App.with().start()) {
            assertThatThrownBy(() -> app.context().getBeanFactory().createBean(Counter.class))
                    .rootCause()
                    .hasMessageContainingAll("Counter.apply(long)", "Set a key");
        }
    }

    @Scope("prototype")
    static class Basket {
        private String user = "";
        private int loads;

        public void setUser(String user) {
            this.user = user;
        }

        public String getUser() {
            return user;
        }

        @Coalesced(key = "#root.target.user", ttl = "1m")
        public String total() {
            return user + ++loads;
        }
    }

    @Test
    void prototypesShareEntriesByTheirKey() {
        try (App app = App.with(Basket.class).start()) {
            assertThat(List.of("ann", "bob", "ann"))
                    .map(user -> {
                        Basket basket = app.bean(Basket.class);
                        basket.setUser(user);
                        return basket.total();
                    })
                    .containsExactly("ann1", "bob1", "ann1");
            assertThat(app.calls("basket.total", "hit")).isEqualTo(1);
        }
    }

    @Test
    void aChildContextCoalescesItsOwnBeansAndEvictsItsParents() {
        try (App parent = App.with(Counter.class)
                        .properties("stampede.caches.counts.ttl=1h")
                        .start();
                App child = App.with(Composed.class, Resetter.class)
                        .customize(context -> context.setParent(parent.context()))
                        .start()) {
            Counter counter = child.bean(Counter.class);
            Composed shop = child.bean(Composed.class);
            assertThat(List.of(counter.apply(1), counter.apply(1), shop.price(), shop.price()))
                    .containsOnly(1);
            child.bean(Resetter.class).reset(1);
            assertThat(counter.apply(1)).isEqualTo(2);
            child.stampede().evict("counts", 1);
            child.stampede().evictAll("prices");
            assertThat(List.of(counter.apply(1), shop.price())).containsExactly(3, 2);
        }
    }

    static class CountPage {
        @Autowired
        Counter counter;

        @Coalesced(name = "pages", ttl = "1m")
        public String page() {
            return "count " + counter.apply(1);
        }
    }

    @Test
    void aChildContextsResultDoesNotOutliveAPartFromItsParent() {
        FakeTime time = new FakeTime();
        try (App parent = App.with(Counter.class).bean("time", time).start();
                App child = App.with(CountPage.class)
                        .customize(context -> context.setParent(parent.context()))
                        .start()) {
            CountPage pages = child.bean(CountPage.class);
            assertThat(pages.page()).isEqualTo("count 1");

            parent.stampede().evict("counts", 1);
            time.advance(Duration.ofSeconds(2));

            assertThat(pages.page()).isEqualTo("count 2");
        }
    }

    @Test
    void aChildContextCannotReadItsParentsName() {
        try (App parent = App.with(Counter.class).start()) {
            App.Builder child = App.with(LazyCounter.class).customize(context -> context.setParent(parent.context()));
            assertThatThrownBy(child::start).hasMessageContainingAll("'counts'", "parent context", "another name");
        }
    }
}
