package dev.stampede.behaviour.invalidation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.Each;
import dev.stampede.KeyScope;
import dev.stampede.testing.App;
import dev.stampede.testing.Warnings;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** An eviction that takes a whole name in the place of its keys says so once. */
@ExtendWith(OutputCaptureExtension.class)
class WiderEvictionsTest {

    static class Parcels {
        private final AtomicInteger loads = new AtomicInteger();

        /** Returns the number of the load. */
        @Coalesced(name = "parcels", ttl = "1h")
        public int find(long id) {
            return loads.incrementAndGet();
        }

        @CoalescedEvict(name = "parcels")
        public void save(long id) {}

        @CoalescedEvict(name = "parcels")
        public void saveAll(@Each List<Long> ids) {}
    }

    @AutoClose
    private App app;

    @Test
    void anEvictorOfOneKeyWithNoScopeWarnsOnce(CapturedOutput output) {
        AtomicReference<String> tenant = new AtomicReference<>("a");
        KeyScope scope = tenant::get;
        app = App.with(Parcels.class).bean("scope", scope).start();
        Parcels parcels = app.bean(Parcels.class);
        assertThat(parcels.find(0)).isEqualTo(1);
        parcels.save(1);
        assertThat(parcels.find(0)).isEqualTo(1);
        assertThat(output.getAll()).doesNotContain("it has no scope");

        tenant.set(null);
        parcels.save(1);
        parcels.save(2);

        tenant.set("a");
        assertThat(parcels.find(0)).isEqualTo(2);
        assertThat(output.getAll())
                .containsOnlyOnce("An eviction of one key evicts all of 'parcels', because it has no scope");
    }

    @Test
    void aTransactionThatEvictsMoreThan100000KeysOfANameWarnsOnce() {
        PlatformTransactionManager manager =
                new DataSourceTransactionManager(new DriverManagerDataSource("jdbc:h2:mem:"));
        app = App.with(Parcels.class).bean("transactionManager", manager).start();
        Parcels parcels = app.bean(Parcels.class);
        TransactionTemplate transaction = new TransactionTemplate(manager);
        List<Long> tooMany = LongStream.rangeClosed(1, 100_001).boxed().toList();

        try (Warnings warnings = new Warnings()) {
            transaction.executeWithoutResult(status -> parcels.saveAll(tooMany.subList(0, 100_000)));
            assertThat(warnings.about("parcels")).isEmpty();
            assertThat(parcels.find(0)).isEqualTo(1);

            transaction.executeWithoutResult(status -> parcels.saveAll(tooMany));
            transaction.executeWithoutResult(status -> parcels.saveAll(tooMany));

            assertThat(parcels.find(0)).isEqualTo(2);
            assertThat(warnings.about("parcels"))
                    .singleElement()
                    .asString()
                    .contains("A transaction evicts all of 'parcels', because more than 100000");
        }
    }
}
