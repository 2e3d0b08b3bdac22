package dev.stampede.behaviour.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import dev.stampede.testing.TwoInstances;
import dev.stampede.testing.UsesRedis;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Which calls share an entry, on one instance and on a second. */
@UsesRedis
class CallersTest {

    private static final AtomicInteger LOADS = new AtomicInteger();

    static class Users {
        @Coalesced(name = "users", key = "#id", ttl = "1m")
        public String name(long id) {
            return load("name");
        }

        @Coalesced(name = "users", key = "#id", ttl = "1m")
        public String name(int id) {
            return load("overload");
        }

        @Coalesced(name = "users", key = "#id", ttl = "1m")
        public String email(long id) {
            return load("email");
        }

        @Coalesced(ttl = "1m")
        public String find(String first, String second) {
            return load("found");
        }

        @Coalesced(ttl = "1m")
        public String all(List<Long> ids) {
            return load("all");
        }

        @Coalesced(name = "short", ttl = "1m", condition = "#text.length() < 3")
        public String shortOnly(String text) {
            return load(text);
        }

        @Coalesced(name = "drafts", key = "#text", ttl = "1m", unless = "#result.startsWith('draft')")
        public String published(String text, CompletableFuture<?> gate) {
            gate.join();
            return load(text);
        }

        @Coalesced(ttl = "1m", copy = false)
        public List<String> shared() {
            return new ArrayList<>(List.of(load("shared")));
        }

        @Coalesced(name = "nearby", ttl = "1m", distributed = false)
        public String nearby(long id) {
            return load("nearby");
        }

        private static String load(String what) {
            return what + LOADS.incrementAndGet();
        }
    }

    @AutoClose
    private static TwoInstances instances;

    private static App a;
    private static App b;

    private final Users users = users(a);

    @BeforeAll
    static void start() {
        instances = TwoInstances.onRedis(shop());
        a = instances.a();
        b = instances.b();
    }

    @BeforeEach
    void reset() {
        LOADS.set(0);
    }

    @Test
    void methodsOverloadsAndBeansOfOneNameKeepTheirOwnEntries() {
        for (App app : List.of(a, a, b)) {
            Users twin = app.context().getBean("twin", Users.class);
            assertThat(List.of(
                            users(app).name(1L), users(app).name(1), users(app).email(1), twin.name(1L)))
                    .containsExactly("name1", "overload2", "email3", "name4");
            app.awaitIdle();
        }
        a.stampede().evict("users", 1);
        assertThat(List.of(users.name(1L), users.name(1), users.email(1)))
                .containsExactly("name5", "overload6", "email7");
    }

    @Test
    void twoApplicationsOnOneRedisShareNothing() {
        try (App other = shop().redis(instances.redis())
                .properties("spring.application.name=other")
                .start()) {
            assertThat(users.name(2L)).isEqualTo("name1");
            a.awaitIdle();
            assertThat(users(other).name(2L)).isEqualTo("name2");
            other.stampede().evictAll("users");
            assertThat(users(b).name(2L)).isEqualTo("name1");
        }
    }

    @Test
    void argumentsThatReadAlikeAreDifferentKeys() {
        for (App app : List.of(a, a, b)) {
            Users of = users(app);
            assertThat(List.of(of.find(null, "x"), of.find("null", "x"), of.find("a:b", "c"), of.find("a", "b:c")))
                    .containsExactly("found1", "found2", "found3", "found4");
            app.awaitIdle();
        }
    }

    @Test
    void changingAnArgumentAfterTheCallLeavesItsKeyAlone() {
        List<Long> ids = new ArrayList<>(List.of(1L));
        assertThat(users.all(ids)).isEqualTo("all1");
        ids.add(2L);
        assertThat(List.of(users.all(ids), users.all(List.of(1L)))).containsExactly("all2", "all1");
    }

    @Test
    void aFalseConditionBypassesStampede() {
        assertThat(List.of(
                        users.shortOnly("ab"), users.shortOnly("ab"), users.shortOnly("abc"), users.shortOnly("abc")))
                .containsExactly("ab1", "ab1", "abc2", "abc3");
        assertThat(a.calls("short", "bypass")).isEqualTo(2);
    }

    @Test
    void aTrueUnlessSharesTheResultWithoutStoringIt() {
        CompletableFuture<Void> gate = new CompletableFuture<>();
        List<CompletableFuture<String>> herd = Calls.herd(5, number -> users.published("draft", gate));
        a.awaitWaiters("drafts", 4);
        gate.complete(null);
        assertThat(Calls.results(herd)).containsOnly("draft1");
        assertThat(List.of(users.published("draft", gate), users(b).published("draft", gate)))
                .containsExactly("draft2", "draft3");
        assertThat(List.of(users.published("final", gate), users.published("final", gate)))
                .containsOnly("final4");
    }

    @Test
    void withoutCopyEveryCallerGetsTheSameObject() {
        assertThat(users.shared()).isSameAs(users.shared());
        a.awaitIdle();
        assertThat(users(b).shared()).containsExactly("shared1").isSameAs(users(b).shared());
    }

    @Test
    void anUndistributedValueStaysLocalButIsEvictedEverywhere() {
        assertThat(List.of(users.nearby(1), users(b).nearby(1), users.nearby(1), users(b).nearby(1)))
                .containsExactly("nearby1", "nearby2", "nearby1", "nearby2");
        a.stampede().evict("nearby", 1);
        App.eventually(() -> assertThat(users(b).nearby(1)).isEqualTo("nearby3"));
    }

    private static App.Builder shop() {
        return App.with(Users.class)
                .customize(context -> context.registerBean("twin", Users.class))
                .properties("stampede.redis.timeout=20s");
    }

    private static Users users(App app) {
        return app.context().getBean("users", Users.class);
    }
}
