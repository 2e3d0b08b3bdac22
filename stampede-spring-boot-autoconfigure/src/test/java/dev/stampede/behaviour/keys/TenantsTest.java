package dev.stampede.behaviour.keys;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.KeyScope;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class TenantsTest {

    static class Tenant implements KeyScope {
        final ThreadLocal<String> name = new ThreadLocal<>();
        final AtomicInteger loads = new AtomicInteger();
        volatile CompletableFuture<Void> gate = CompletableFuture.completedFuture(null);

        @Override
        public Object current() {
            if ("broken".equals(name.get())) {
                throw new IllegalStateException("no tenant");
            }
            return name.get();
        }

        String load() {
            int load = loads.incrementAndGet();
            gate.join();
            return name.get() + " " + load;
        }

        <T> T as(String tenant, Supplier<T> call) {
            name.set(tenant);
            try {
                return call.get();
            } finally {
                name.remove();
            }
        }
    }

    static class Orders {
        private final Tenant tenant;

        Orders(Tenant tenant) {
            this.tenant = tenant;
        }

        @Coalesced(name = "open", ttl = "1h")
        public String openOrders() {
            return tenant.load();
        }

        @Coalesced(name = "orders", ttl = "1h")
        public String order(long id) {
            return tenant.load();
        }

        @Coalesced(name = "orders", ttl = "1h", scoped = false)
        public String template(long id) {
            return tenant.load();
        }

        @CoalescedEvict(name = "orders")
        public String update(long id) {
            return "updated";
        }
    }

    static class Directory {
        @Coalesced(name = "hosts", ttl = "1h", scoped = false)
        public String tenantOf(String host) {
            return host.substring(0, 2);
        }
    }

    /** It needs one coalesced bean to work, and another that needs it in turn. */
    static class HostScope implements KeyScope {
        private final Directory directory;
        private final Orders orders;
        String host = "t1.example";

        HostScope(Directory directory, Orders orders) {
            this.directory = directory;
            this.orders = orders;
        }

        @Override
        public Object current() {
            return directory.tenantOf(host);
        }

        String openOrdersAt(String newHost) {
            host = newHost;
            return orders.openOrders();
        }
    }

    private final Tenant tenant = new Tenant();
    private final App app = App.with(Orders.class).bean("tenant", tenant).start();
    private final Orders orders = app.bean(Orders.class);

    @AfterEach
    void close() {
        app.close();
    }

    @Test
    void twoTenantsThatCallTogetherRunTwoLoads() {
        tenant.gate = new CompletableFuture<>();
        List<CompletableFuture<String>> herd = Calls.herd(10, n -> tenant.as("t" + n % 2, orders::openOrders));
        app.awaitWaiters("open", 8);
        tenant.gate.complete(null);

        for (int n = 0; n < 10; n++) {
            assertThat(herd.get(n).join()).startsWith("t" + n % 2);
        }
        assertThat(tenant.loads).hasValue(2);
    }

    @Test
    void anUnscopedMethodIsSharedAndNeverAsksForTheScope() {
        assertThat(Stream.of("t1", "t2", null, "broken").map(name -> tenant.as(name, () -> orders.template(1))))
                .containsOnly("t1 1");
    }

    @Test
    void aCallWithoutAScopeSharesNothing() {
        assertThat(List.of(orders.openOrders(), orders.openOrders(), tenant.as("t1", orders::openOrders)))
                .containsExactly("null 1", "null 2", "t1 3");
        assertThat(app.calls("open", "bypass")).isEqualTo(2);
    }

    @Test
    void aScopeThatThrowsFailsTheCallBeforeItLoads() {
        assertThatThrownBy(() -> tenant.as("broken", orders::openOrders)).hasMessage("no tenant");
        assertThat(tenant.loads).hasValue(0);
    }

    @Test
    void anEvictionCoversItsOwnTenantAndWhatAllShare() {
        assertThat(evictedBy("t1", () -> orders.update(1))).containsExactly("t1", "shared");
        assertThat(evictedBy("t2", () -> app.stampede().evict("orders", 1))).containsExactly("t2", "shared");
        assertThat(evictedBy("t1", () -> app.stampede().evictAll("orders"))).containsExactly("t1", "t2", "shared");
    }

    @Test
    void anEvictionWithoutAScopeCoversEveryTenant() {
        assertThat(evictedBy(null, () -> orders.update(1))).hasSize(3);
        assertThat(evictedBy(null, () -> app.stampede().evict("orders", 1))).hasSize(3);
    }

    @Test
    void soDoesOneWhoseScopeThrows() {
        assertThat(evictedBy("broken", () -> assertThat(orders.update(1)).isEqualTo("updated")))
                .hasSize(3);
        assertThat(evictedBy(
                        "broken",
                        () -> assertThatThrownBy(() -> app.stampede().evict("orders", 1))
                                .hasMessage("no tenant")))
                .hasSize(3);
    }

    @Test
    void aScopeMayDependOnCoalescedBeans() {
        try (App hosted = App.with(HostScope.class, Directory.class)
                .customize(context -> context.registerBean(Orders.class, () -> new Orders(tenant)))
                .start()) {
            HostScope scope = hosted.bean(HostScope.class);
            assertThat(Stream.of("t1.example", "t2.example", "t1.test").map(scope::openOrdersAt))
                    .containsExactly("null 1", "null 2", "null 1");
        }
    }

    private List<String> evictedBy(String evictor, Runnable action) {
        Function<String, String> read =
                name -> name.equals("shared") ? orders.template(1) : tenant.as(name, () -> orders.order(1));
        List<String> names = List.of("t1", "t2", "shared");
        List<String> before = names.stream().map(read).toList();
        tenant.as(evictor, () -> {
            action.run();
            return null;
        });
        return names.stream().filter(name -> !before.contains(read.apply(name))).toList();
    }
}
