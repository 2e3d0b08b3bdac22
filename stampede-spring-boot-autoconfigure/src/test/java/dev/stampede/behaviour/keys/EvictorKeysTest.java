package dev.stampede.behaviour.keys;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.testing.App;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import reactor.core.publisher.Mono;

/** Evictors whose keys only a call can show to be wrong. */
@ExtendWith(OutputCaptureExtension.class)
@SuppressWarnings("FutureReturnValueIgnored") // A test completes the future that it passes to a write.
class EvictorKeysTest {

    private static final String TENANTS = "T(dev.stampede.behaviour.keys.EvictorKeysTest.Tenants)";

    public record Seat(long id) {}

    public static final class Tenants {
        static final ThreadLocal<String> NAME = ThreadLocal.withInitial(() -> "default");

        private Tenants() {}

        public static String getCurrent() {
            return NAME.get();
        }
    }

    static class Seats {
        private final AtomicInteger loads = new AtomicInteger();

        @Coalesced(value = "seats", ttl = "1m")
        public int seat(long id) {
            return loads.incrementAndGet();
        }

        @Coalesced(name = "rows", key = "{" + TENANTS + ".current, #id}", ttl = "1m")
        public int row(long id) {
            return loads.incrementAndGet();
        }

        @CoalescedEvict(name = "seats", key = "#seats.![id]")
        public void book(List<Seat> seats) {}

        @CoalescedEvict("seats")
        public void free(long id) {}

        @Coalesced(name = "plan", ttl = "1m")
        public int plan() {
            return loads.incrementAndGet();
        }

        @CoalescedEvict("plan")
        public void changePlan() {}

        @CoalescedEvict("seats")
        public CompletableFuture<Void> freeWithoutFuture(long id) {
            return null;
        }

        @CoalescedEvict("seats")
        public Mono<Void> freeWithoutMono(long id) {
            return null;
        }

        @CoalescedEvict(name = "rows", key = "#key")
        public void change(Object key) {}

        @CoalescedEvict(name = "rows", key = "{" + TENANTS + ".current, #result}")
        public CompletableFuture<Long> save(CompletableFuture<Long> write) {
            return write;
        }

        @CoalescedEvict(name = "rows", allEntries = true, condition = TENANTS + ".current == 't1' and #result > 0")
        public CompletableFuture<Long> saveIfFirstTenant(CompletableFuture<Long> write) {
            return write;
        }
    }

    private final App app = App.with(Seats.class).start();
    private final Seats seats = app.bean(Seats.class);

    @AfterEach
    void stop() {
        Tenants.NAME.remove();
        app.close();
    }

    @Test
    void valueIsAnAliasOfName() {
        assertThat(List.of(seats.seat(7), seats.seat(7))).containsOnly(1);
        seats.free(7);
        assertThat(seats.seat(7)).isEqualTo(2);
    }

    @Test
    void aKeyThatFitsNoReaderEvictsTheWholeNameWithOneWarning(CapturedOutput log) {
        for (int load = 1; load <= 3; load++) {
            assertThat(seats.seat(7)).isEqualTo(load);
            seats.book(List.of(new Seat(7), new Seat(8)));
        }

        assertThat(log.getAll()).containsOnlyOnce("evicts all of 'seats'").contains("fits no reader", "@Each");
    }

    @Test
    void anEvictorWithoutParametersFitsAReaderWithoutParameters(CapturedOutput log) {
        seats.plan();

        seats.changePlan();

        assertThat(seats.plan()).isEqualTo(2);
        assertThat(log.getAll()).doesNotContain("evicts all");
    }

    @Test
    void anEvictorThatReturnsNullInPlaceOfItsWorkEvictsAndReturnsNull() {
        seats.seat(7);
        assertThat(seats.freeWithoutFuture(7)).isNull();
        assertThat(seats.seat(7)).isEqualTo(2);
        assertThat(seats.freeWithoutMono(7)).isNull();
        assertThat(seats.seat(7)).isEqualTo(3);
    }

    @Test
    void aListFitsOnlyAKeyWithTheSameParts() {
        seats.row(1);
        seats.change(List.of("default", 2));
        assertThat(seats.row(1)).isEqualTo(1);

        seats.change(List.of(1, "default"));
        assertThat(seats.row(1)).isEqualTo(2);

        seats.change(List.of("default", 1, 1));
        assertThat(seats.row(1)).isEqualTo(3);
    }

    @Test
    void aWriteThatEndsOnAnotherThreadStillEvictsItsTenantsEntry() {
        assertEvicts(
                seats::save,
                write -> CompletableFuture.runAsync(() -> write.complete(1L)).join());
        assertEvicts(
                seats::saveIfFirstTenant,
                write -> CompletableFuture.runAsync(() -> write.complete(1L)).join());
    }

    @Test
    void aWriteThatEndsWhileItsThreadServesAnotherTenantStillEvictsItsTenantsEntry() {
        assertEvicts(seats::save, write -> {
            Tenants.NAME.set("t2");
            write.complete(1L);
        });
    }

    private void assertEvicts(Consumer<CompletableFuture<Long>> evictor, Consumer<CompletableFuture<Long>> end) {
        Tenants.NAME.set("t1");
        int before = seats.row(1);
        CompletableFuture<Long> write = new CompletableFuture<>();

        evictor.accept(write);
        end.accept(write);

        Tenants.NAME.set("t1");
        assertThat(seats.row(1)).isGreaterThan(before);
    }
}
