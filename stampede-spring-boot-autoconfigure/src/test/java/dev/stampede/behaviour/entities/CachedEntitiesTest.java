package dev.stampede.behaviour.entities;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stampede.Coalesced;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.hibernate.Hibernate;
import org.hibernate.LazyInitializationException;
import org.hibernate.SessionFactory;
import org.hibernate.engine.spi.PersistentAttributeInterceptable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.jpa.repository.config.EnableJpaRepositories;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.orm.jpa.EntityManagerFactoryUtils;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.support.OpenEntityManagerInViewInterceptor;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.context.request.ServletWebRequest;
import org.springframework.web.context.request.WebRequest;

/** A cached entity or projection behaves as the plain method's result would: on A, which loaded it, and on B. */
@UsesRedis
class CachedEntitiesTest {

    private static final AtomicLong IDS = new AtomicLong();

    /** An enhanced title with a field that is not loaded is never cached, so each call for it makes one query. */
    private static final int QUERIES_FOR_TITLE =
            PersistentAttributeInterceptable.class.isAssignableFrom(Title.class) ? 1 : 0;

    @EnableJpaRepositories
    static class Persistence {
        @Bean
        LocalContainerEntityManagerFactoryBean entityManagerFactory(Environment environment) {
            LocalContainerEntityManagerFactoryBean factory = new LocalContainerEntityManagerFactoryBean();
            factory.setDataSource(new DriverManagerDataSource(environment.getRequiredProperty("url")));
            factory.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
            factory.setPackagesToScan(Title.class.getPackageName());
            factory.setJpaPropertyMap(Map.of(
                    "hibernate.hbm2ddl.auto", "update",
                    "hibernate.generate_statistics", "true",
                    "hibernate.session.events.log", "false",
                    "hibernate.enable_lazy_load_no_trans", environment.getProperty("anywhere", "false")));
            return factory;
        }

        @Bean
        JpaTransactionManager transactionManager(EntityManagerFactory factory) {
            return new JpaTransactionManager(factory);
        }
    }

    static class Shelves {
        @Coalesced(ttl = "1h", key = "#id")
        public List<Title> shelf(long id, Supplier<Title> title) {
            return new ArrayList<>(List.of(title.get()));
        }

        @Coalesced(ttl = "1h")
        public UUID ticket(Title title) {
            return UUID.randomUUID();
        }
    }

    private static RedisServer redis;
    private static App a;
    private static App b;

    private final long id = IDS.incrementAndGet();

    @BeforeAll
    static void start() {
        redis = RedisServer.start();
        App.Builder application = application().redis(redis).properties("stampede.redis.timeout=20s");
        a = application.start();
        b = application.start();
    }

    @AfterAll
    static void stop() {
        a.close();
        b.close();
        redis.close();
    }

    @BeforeEach
    void store() {
        store(a);
    }

    @Test
    void anEntityWithUnloadedAssociationsIsAHitThatLoadsNothing() {
        onEachInstance((app, title) -> {
            assertThat(title.getName()).isEqualTo("Emma");
            assertThat(title.getPublisher().getId()).isEqualTo(id);
            assertThat(Stream.of(title.getPublisher(), title.getChapters(), title.getGenres(), title.getLinks()))
                    .noneMatch(Hibernate::isInitialized);
            assertThat(statements(app)).isZero();
            title.setName("changed by one caller");
        });
    }

    @Test
    void withoutAPersistenceContextAnAssociationThrowsAsItWouldWithoutTheCache() {
        onEachInstance((app, title) -> {
            for (Runnable touch : List.<Runnable>of(
                    () -> title.getPublisher().getName(),
                    () -> Hibernate.initialize(title.getPublisher()),
                    () -> assertThat(title.getChapters().size()).isPositive(),
                    () -> title.getGenres().add("crime"),
                    () -> title.getLinks().get("home"))) {
                assertThatExceptionOfType(LazyInitializationException.class).isThrownBy(touch::run);
            }
        });
    }

    @Test
    void anAssociationLoadsThroughTheCallersTransaction() {
        title(a);
        for (App app : List.of(a, b)) {
            inTransaction(app, true, () -> assertLoadsThroughContext(app, title(app)));
        }
    }

    @Test
    void anAssociationLoadsThroughTheCallersOpenView() {
        for (App app : List.of(a, a, b)) {
            inView(app, () -> assertLoadsThroughContext(app, title(app)));
            app.awaitIdle();
        }
    }

    @Test
    void hibernateCanInitializeAnAssociationForUseAfterTheContextCloses() {
        onEachInstance((app, earlier) -> {
            AtomicReference<Title> result = new AtomicReference<>(earlier);
            inView(app, () -> {
                // What is not cached is the method's own result, which loads only through the context that read it.
                Title title = result.updateAndGet(hit -> QUERIES_FOR_TITLE == 0 ? hit : title(app));
                List.of(title.getPublisher(), title.getChapters()).forEach(Hibernate::initialize);
            });
            Title title = result.get();

            assertThat(Hibernate.isInitialized(title.getPublisher())).isTrue();
            assertThat(Hibernate.unproxy(title.getPublisher(), Publisher.class).getName())
                    .isEqualTo("Murray");
            assertThat(title.getChapters()).hasSize(2);
        });
    }

    @Test
    void aCallerNeverTouchesTheSessionOfTheThreadThatLoaded() {
        inView(a, () -> {
            Title loaded = title(a);
            long before = statements(a);

            CompletableFuture<String> other =
                    Calls.async(() -> title(a).getPublisher().getName());

            assertThatThrownBy(other::join).hasCauseInstanceOf(LazyInitializationException.class);
            assertThat(Hibernate.isInitialized(loaded.getPublisher())).isFalse();
            assertThat(statements(a)).isEqualTo(before + QUERIES_FOR_TITLE);
        });
    }

    @Test
    void savingACachedEntityKeepsWhatWasNotLoaded() {
        onEachInstance((app, title) ->
                assertThat(app.bean(Titles.class).save(title).getVersion()).isZero());
        Title title = title(b);
        title.setName("Persuasion");

        b.bean(Titles.class).save(title);

        assertStored("Persuasion", List.of("one", "two"), Set.of("novel"));
    }

    @Test
    void savingACachedEntityInAnOpenViewStoresChangesToItsCollections() {
        title(a);
        a.awaitIdle();

        inView(b, () -> {
            Title title = title(b);
            title.getChapters().removeIf(chapter -> chapter.getHeading().equals("one"));
            title.getChapters().add(new Chapter(title, "three"));
            title.getGenres().add("satire");
            assertThat(title.getLinks()).hasSize(1);
            b.bean(Titles.class).save(title);
        });

        assertStored("Emma", List.of("two", "three"), Set.of("novel", "satire"));
    }

    @Test
    void anUnloadedParentOfACachedEntityCanBeGivenToANewOne() {
        onEachInstance((app, title) -> {
            long sequel = IDS.incrementAndGet();
            app.bean(Titles.class).save(new Title(sequel, "Sequel", title.getPublisher()));

            inTransaction(
                    app,
                    true,
                    () -> assertThat(context(app)
                                    .find(Title.class, sequel)
                                    .getPublisher()
                                    .getName())
                            .isEqualTo("Murray"));
        });
    }

    @Test
    void aFetchedEntityIsUsableWithoutAContextAndCanBeSaved() {
        for (Title title : loaded(titles -> titles.fetched(id), QUERIES_FOR_TITLE)) {
            assertThat(title.getPublisher().getName()).isEqualTo("Murray");
            assertThat(title.getChapters()).hasSize(2).allMatch(chapter -> chapter.getTitle() == title);
            assertThat(b.bean(Titles.class).save(title).getVersion()).isZero();
        }
        assertStored("Emma", List.of("one", "two"), Set.of("novel"));
    }

    @Test
    void anEntityWithEveryFieldLoadedIsAHitThatCanBeSaved() {
        inTransaction(
                a,
                true,
                () -> a.bean(Shelves.class).shelf(id, () -> {
                    Title title = context(a).find(Title.class, id);
                    assertThat(title.getBlurb() + title.getPublisher().getHistory())
                            .isEqualTo("grippinglong");
                    return title;
                }));
        a.awaitIdle();

        inView(b, () -> {
            Title hit = b.bean(Shelves.class).shelf(id, () -> null).get(0);
            hit.setName("Persuasion");
            hit.getGenres().add("satire");
            b.bean(Titles.class).save(hit);
        });

        assertStored("Persuasion", List.of("one", "two"), Set.of("novel", "satire"));
    }

    @Test
    void rarerMappingsLoadAndSurviveAMergeToo() {
        Edition.Code code = new Edition.Code(id, 2);
        inTransaction(a, false, () -> {
            Edition original = new Edition.Reprint(new Edition.Code(id, 1), null);
            context(a).persist(original);
            context(a).persist(new Edition.Reprint(code, original));
        });

        for (Edition edition : loadedOnce(titles -> titles.edition(code)).subList(1, 4)) {
            inTransaction(b, false, () -> context(b).merge(edition));
            inView(
                    b,
                    () -> assertThat(List.of(
                                    edition.describe(), edition.getOriginal().describe()))
                            .containsOnly("[b, a] de [superb]"));
            inTransaction(b, false, () -> context(b).merge(edition));
        }
    }

    @Test
    void aCachedEntityCanBeDeleted() {
        title(a);
        a.awaitIdle();

        b.bean(Titles.class).delete(title(b));

        assertThat(a.bean(Titles.class).existsById(id)).isFalse();
    }

    @Test
    void aCachedEntityCanBePartOfAnotherCachedResult() {
        title(a);
        a.bean(Shelves.class).shelf(id, () -> title(a));
        a.awaitIdle();

        inView(
                b,
                () -> assertLoadsThroughContext(
                        b,
                        b.bean(Shelves.class)
                                .shelf(id, () -> QUERIES_FOR_TITLE == 0 ? null : title(b))
                                .get(0)));
    }

    @Test
    void anEntityOrAProxyIsAKeyWithoutBeingLoaded() {
        Title title = a.bean(Titles.class).findById(id).orElseThrow();
        UUID ticket = a.bean(Shelves.class).ticket(title);

        assertThat(loadedOnce(titles -> titles.countByPublisher(title.getPublisher())))
                .containsOnly(1L);
        assertThat(b.bean(Shelves.class)
                        .ticket(b.bean(Titles.class).findById(id).orElseThrow()))
                .isEqualTo(ticket);
        assertThat(Hibernate.isInitialized(title.getPublisher())).isFalse();
        CachedEntitiesTest other = new CachedEntitiesTest();
        other.store();
        Title second = a.bean(Titles.class).findById(other.id).orElseThrow();
        a.bean(Titles.class).save(new Title(IDS.incrementAndGet(), "Sequel", second.getPublisher()));
        assertThat(a.bean(Shelves.class).ticket(second)).isNotEqualTo(ticket);
        assertThat(a.bean(Titles.class).countByPublisher(second.getPublisher())).isEqualTo(2);
    }

    @Test
    void interfaceProjectionsAreHits() {
        assertThat(loadedOnce(titles -> titles.findNamedById(id).get(0).shout()))
                .containsOnly("Emma!");
        assertThat(loadedOnce(titles -> titles.nativeNames(id).get(0).getName()))
                .containsOnly("Emma");
        assertThat(loaded(titles -> titles.findPageById(id, PageRequest.of(0, 5)), QUERIES_FOR_TITLE))
                .allSatisfy(page -> assertThat(page.map(
                                row -> row.getName() + ", " + row.getPublisher().getName()))
                        .containsExactly("Emma, Murray"));
    }

    @Test
    void allCallersShareTheReadOnlyProjectionOfARow() {
        for (App instance : List.of(a, b)) {
            Titles titles = instance.bean(Titles.class);

            assertThat(titles.findNamedById(id).get(0))
                    .isSameAs(titles.findNamedById(id).get(0));
            assertThat(titles.nativeNames(id).get(0))
                    .isSameAs(titles.nativeNames(id).get(0));
        }
    }

    @Test
    void aProjectionWithAnExpressionTakesAQueryForEachCall() {
        assertThat(loaded(titles -> titles.findOpenById(id).getLabel(), 1)).containsOnly("Emma v0");
    }

    @Test
    void anApplicationThatLoadsLazilyOutsideTransactionsStillDoes() {
        try (App app = application().properties("anywhere=true").start()) {
            store(app);
            title(app);
            Title hit = title(app);

            assertThat(hit.getPublisher().getName()).isEqualTo("Murray");
            assertThat(hit.getGenres()).containsExactly("novel");
        }
    }

    private static App.Builder application() {
        return App.with(Persistence.class, Shelves.class)
                .properties("url=jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1");
    }

    private void store(App app) {
        inTransaction(app, false, () -> {
            Title title = new Title(id, "Emma", new Publisher(id, "Murray"));
            title.getChapters().addAll(List.of(new Chapter(title, "one"), new Chapter(title, "two")));
            title.getGenres().add("novel");
            title.getLinks().put("home", "here");
            context(app).persist(title.getPublisher());
            context(app).persist(title);
        });
    }

    private Title title(App app) {
        return app.bean(Titles.class).findTitleById(id).orElseThrow();
    }

    /** Loads the entity on A, and checks two hits on each instance. */
    private void onEachInstance(BiConsumer<App, Title> check) {
        title(a);
        a.awaitIdle();
        for (App app : List.of(a, a, b, b)) {
            sessions(app).getStatistics().clear();
            Title hit = title(app);
            assertThat(statements(app)).isEqualTo(QUERIES_FOR_TITLE);
            sessions(app).getStatistics().clear();
            check.accept(app, hit);
        }
    }

    /** Returns what a call gives on each instance, twice, having checked that only the first reached the database. */
    private static <T> List<T> loadedOnce(Function<Titles, T> call) {
        return loaded(call, 0);
    }

    private static <T> List<T> loaded(Function<Titles, T> call, int queriesOfLaterCall) {
        List<T> results = new ArrayList<>(List.of(call.apply(a.bean(Titles.class))));
        a.awaitIdle();
        long before = statements(a) + statements(b);
        List.of(a, b, b).forEach(app -> results.add(call.apply(app.bean(Titles.class))));
        assertThat(statements(a) + statements(b)).isEqualTo(before + 3L * queriesOfLaterCall);
        return results;
    }

    private static void assertLoadsThroughContext(App app, Title title) {
        assertThat(title.getPublisher().getName()).isEqualTo("Murray");
        assertThat(title.getPublisher().getHistory()).isEqualTo("long");
        assertThat(title.getBlurb()).isEqualTo("gripping");
        assertThat(title.getGenres()).containsExactly("novel");
        assertThat(title.getLinks()).containsEntry("home", "here");
        assertThat(title.getChapters()).hasSize(2).allMatch(context(app)::contains);
    }

    private void assertStored(String name, List<String> headings, Set<String> genres) {
        inTransaction(a, true, () -> {
            Title stored = context(a).find(Title.class, id);
            assertThat(stored.getName()).isEqualTo(name);
            assertThat(stored.getBlurb()).isEqualTo("gripping");
            assertThat(stored.getPublisher().getName()).isEqualTo("Murray");
            assertThat(stored.getChapters())
                    .extracting(Chapter::getHeading)
                    .containsExactlyInAnyOrderElementsOf(headings);
            assertThat(stored.getGenres()).isEqualTo(genres);
            assertThat(stored.getLinks()).containsEntry("home", "here");
        });
    }

    private static void inTransaction(App app, boolean readOnly, Runnable work) {
        TransactionTemplate transaction = new TransactionTemplate(app.bean(JpaTransactionManager.class));
        transaction.setReadOnly(readOnly);
        transaction.executeWithoutResult(status -> work.run());
    }

    private static void inView(App app, Runnable work) {
        OpenEntityManagerInViewInterceptor view = new OpenEntityManagerInViewInterceptor();
        view.setEntityManagerFactory(app.bean(EntityManagerFactory.class));
        WebRequest request = new ServletWebRequest(new MockHttpServletRequest());
        view.preHandle(request);
        try {
            work.run();
        } finally {
            view.afterCompletion(request, null);
        }
    }

    private static EntityManager context(App app) {
        return EntityManagerFactoryUtils.getTransactionalEntityManager(app.bean(EntityManagerFactory.class));
    }

    private static long statements(App app) {
        return sessions(app).getStatistics().getPrepareStatementCount();
    }

    private static SessionFactory sessions(App app) {
        return app.bean(EntityManagerFactory.class).unwrap(SessionFactory.class);
    }
}
