package dev.stampede.behaviour.proxies;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.behaviour.proxies.ProxyChainsTest.SecondCreator;
import dev.stampede.behaviour.transactions.Library;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import io.micrometer.core.annotation.Timed;
import io.micrometer.core.aop.TimedAspect;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import jakarta.validation.ConstraintViolationException;
import jakarta.validation.constraints.Positive;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.StreamHandler;
import java.util.stream.Stream;
import org.aspectj.lang.annotation.Aspect;
import org.aspectj.lang.annotation.Before;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.boot.micrometer.metrics.autoconfigure.MetricsAspectsAutoConfiguration;
import org.springframework.boot.validation.autoconfigure.ValidationAutoConfiguration;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.annotation.Order;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.access.prepost.PostFilter;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.validation.annotation.Validated;

class PlacementTest {

    @Configuration(proxyBeanMethods = false)
    @EnableMethodSecurity
    static class Security {}

    @Configuration(proxyBeanMethods = false)
    @EnableTransactionManagement(order = 0)
    static class TransactionsFirst {}

    @Aspect
    static class Guard {
        @Before("execution(* guarded*(..))")
        public void requireAdmin() {
            if (!SecurityContextHolder.getContext()
                    .getAuthentication()
                    .getName()
                    .equals("admin")) {
                throw new AccessDeniedException("not an admin");
            }
        }
    }

    @Aspect
    @Order(0)
    static class OrderedGuard extends Guard {}

    /** Is the subclass that the warning asks for. */
    @Order(0)
    static class OuterTimedAspect extends TimedAspect {
        OuterTimedAspect(MeterRegistry registry) {
            super(registry);
        }
    }

    static class TimedReports {
        @Coalesced(ttl = "1h")
        @Timed("reports")
        @Transactional(readOnly = true)
        public String report() {
            return "report";
        }
    }

    @Validated
    static class Reports {
        private final Library library;

        Reports(Library library) {
            this.library = library;
        }

        @Coalesced(name = "reports", ttl = "1h")
        @PreAuthorize("hasRole('admin')")
        public String secret() {
            return load();
        }

        @Coalesced(name = "reports", ttl = "1h")
        @PreAuthorize("hasRole('admin')")
        @Transactional(readOnly = true)
        public String secretInTransaction() {
            return load();
        }

        @Coalesced(name = "reports", ttl = "1h")
        public String guarded() {
            return load();
        }

        @Coalesced(name = "reports", ttl = "1h")
        @Transactional(readOnly = true)
        public String guardedInTransaction() {
            return load();
        }

        @Coalesced(name = "rows", ttl = "1h")
        @PostFilter("filterObject.startsWith(authentication.name)")
        public List<String> rows() {
            load();
            return new ArrayList<>(List.of("u1 a", "u2 b", "u1 c"));
        }

        @Coalesced(name = "rows", ttl = "1h")
        @PostFilter("filterObject.startsWith(authentication.name)")
        @Transactional
        public List<String> rowsInTransaction() {
            load();
            return new ArrayList<>(List.of("u1 a", "u2 b", "u1 c"));
        }

        @Coalesced(key = "#id", ttl = "1h")
        public String page(long id, @Positive int size) {
            return load();
        }

        @Coalesced(key = "#id", ttl = "1h")
        @Transactional
        public String pageInTransaction(long id, @Positive int size) {
            return load();
        }

        @CoalescedEvict(name = "reports", allEntries = true)
        @PreAuthorize("hasRole('admin')")
        @Transactional
        public void reset() {}

        private String load() {
            library.loads.incrementAndGet();
            library.gate.join();
            return "report";
        }
    }

    private final Library library = new Library();
    private final Logger log = Logger.getLogger("dev.stampede.core");
    private final List<String> logged = new CopyOnWriteArrayList<>();
    private final Handler listener = new StreamHandler() {
        @Override
        public synchronized void publish(LogRecord record) {
            logged.add(record.getLevel().getName() + " " + record.getMessage());
        }
    };

    @BeforeEach
    void listen() {
        log.addHandler(listener);
    }

    @AfterEach
    void stopListening() {
        log.removeHandler(listener);
    }

    @Test
    void preAuthorizeRunsForEveryCaller() {
        try (App app = application().start()) {
            assertOnlyAdminsGet(app, app.bean(Reports.class)::secret);
            assertOnlyAdminsGet(app, app.bean(Reports.class)::secretInTransaction);
            assertThat(library.connectionsTaken).hasValue(1);

            assertThatThrownBy(() -> as("u1", () -> {
                        app.bean(Reports.class).reset();
                        return null;
                    }))
                    .isInstanceOf(AccessDeniedException.class);
            assertThat(app.meters("reports").entries()).isEqualTo(2);
        }
    }

    @Test
    void anUnorderedAspectRunsForEveryCallerAndStartUpSaysHowToSaveTheConnection() {
        try (App app = application(Guard.class).start()) {
            assertOnlyAdminsGet(app, app.bean(Reports.class)::guarded);
            assertOnlyAdminsGet(app, app.bean(Reports.class)::guardedInTransaction);
            assertThat(logged)
                    .singleElement()
                    .asString()
                    .contains("WARNING", "Reports.guardedInTransaction()", "[guard]", "connection", "@Order(0)");
        }
    }

    @Test
    void theAdviceForMicrometersAspectSavesTheConnectionAndStillTimesEveryCall() {
        assertThat(connectionsForThreeTimedCalls()).isEqualTo(3);
        assertThat(logged).singleElement().asString().contains("[timedAspect]", "a subclass that has @Order(0)");
        logged.clear();

        assertThat(connectionsForThreeTimedCalls(OuterTimedAspect.class)).isEqualTo(1);
        assertThat(logged).isEmpty();
    }

    private int connectionsForThreeTimedCalls(Class<?>... aspects) {
        library.connectionsTaken.set(0);
        MeterRegistry meters = new SimpleMeterRegistry();
        try (App app = App.with(Stream.concat(
                                Stream.of(Library.Pool.class, Library.Jdbc.class, TimedReports.class),
                                Stream.of(aspects))
                        .toArray(Class<?>[]::new))
                .autoConfigure(MetricsAspectsAutoConfiguration.class)
                .properties("management.observations.annotations.enabled=true")
                .bean("library", library)
                .bean("meters", meters)
                .start()) {
            for (int call = 0; call < 3; call++) {
                app.bean(TimedReports.class).report();
            }
            assertThat(meters.get("reports").timer().count()).isEqualTo(3);
            return library.connectionsTaken.get();
        }
    }

    @Test
    void aHitTakesNoConnectionUnderTwoProxiesWithATransactionEach() {
        try (App app = App.with(Library.Pool.class, Library.Jdbc.class, Reports.class, SecondCreator.class)
                .bean("library", library)
                .start()) {
            Reports reports = app.bean(Reports.class);
            assertThat(List.of(reports.guardedInTransaction(), reports.guardedInTransaction()))
                    .containsOnly("report");
            assertThat(library.connectionsTaken).hasValue(1);
        }
    }

    @Test
    void postFilterInEachOfTwoProxiesFiltersForEveryCaller() {
        try (App app = application(SecondCreator.class).start()) {
            assertEachUserGetsTheirRows(app);
        }
    }

    @Test
    void anOrderedAspectRunsForEveryCallerOfATransactionalMethod() {
        try (App app = application(OrderedGuard.class).start()) {
            assertOnlyAdminsGet(app, app.bean(Reports.class)::guardedInTransaction);
            assertThat(logged).isEmpty();
        }
    }

    @Test
    void postFilterGivesEachUserTheirOwnRowsFromOneLoad() {
        try (App app = application().start()) {
            assertEachUserGetsTheirRows(app);
        }
    }

    @Test
    void aHitIsValidated() {
        try (App app = application().start()) {
            Reports reports = app.bean(Reports.class);
            reports.page(1, 10);
            reports.pageInTransaction(1, 10);

            assertThatThrownBy(() -> reports.page(1, -1)).isInstanceOf(ConstraintViolationException.class);
            assertThatThrownBy(() -> reports.pageInTransaction(1, -1)).isInstanceOf(ConstraintViolationException.class);
            assertThat(reports.pageInTransaction(1, 20)).isEqualTo("report");
            assertThat(library.connectionsTaken).hasValue(1);
        }
    }

    @Test
    void securityInsideATransactionRunsForEveryCaller() {
        try (App app = App.with(TransactionsFirst.class, Security.class, Library.Jdbc.class, Reports.class)
                .bean("library", library)
                .bean("dataSource", new DriverManagerDataSource(library.url))
                .start()) {
            assertEachUserGetsTheirRows(app);
            assertOnlyAdminsGet(app, app.bean(Reports.class)::secretInTransaction);
        }
    }

    private void assertEachUserGetsTheirRows(App app) {
        Reports reports = app.bean(Reports.class);
        for (Supplier<List<String>> rows : List.<Supplier<List<String>>>of(reports::rows, reports::rowsInTransaction)) {
            assertThat(as("u1", rows)).containsExactly("u1 a", "u1 c");
            assertThat(as("u2", rows)).containsExactly("u2 b");
            assertThat(as("u1", rows)).containsExactly("u1 a", "u1 c");
        }
        assertThat(library.loads).hasValue(2);
    }

    private App.Builder application(Class<?>... aspects) {
        Stream<Class<?>> beans = Stream.of(Library.Pool.class, Library.Jdbc.class, Security.class, Reports.class);
        return App.with(Stream.concat(beans, Stream.of(aspects)).toArray(Class<?>[]::new))
                .bean("library", library)
                .autoConfigure(ValidationAutoConfiguration.class);
    }

    /** A plain user calls during an admin's load, and after it. */
    private void assertOnlyAdminsGet(App app, Supplier<String> call) {
        library.loads.set(0);
        library.gate = new CompletableFuture<>();
        List<CompletableFuture<String>> admins = Calls.herd(2, n -> as("admin", call));
        app.awaitWaiters("reports", 1);
        assertThat(Calls.async(() -> as("u1", call)))
                .failsWithin(Duration.ofSeconds(20))
                .withThrowableThat()
                .withCauseInstanceOf(AccessDeniedException.class);
        library.gate.complete(null);

        assertThat(Calls.results(admins)).containsOnly("report");
        assertThatThrownBy(() -> as("u1", call)).isInstanceOf(AccessDeniedException.class);
        assertThat(as("admin", call)).isEqualTo("report");
        assertThat(library.loads).hasValue(1);
    }

    private static <T> T as(String user, Supplier<T> call) {
        SecurityContextHolder.getContext().setAuthentication(new TestingAuthenticationToken(user, "", "ROLE_" + user));
        try {
            return call.get();
        } finally {
            SecurityContextHolder.clearContext();
        }
    }
}
