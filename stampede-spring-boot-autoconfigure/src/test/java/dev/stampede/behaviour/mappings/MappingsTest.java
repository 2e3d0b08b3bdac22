package dev.stampede.behaviour.mappings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stampede.testing.App;
import dev.stampede.testing.Warnings;
import jakarta.persistence.AttributeConverter;
import jakarta.persistence.Column;
import jakarta.persistence.Convert;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.Tuple;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.hibernate.Hibernate;
import org.hibernate.LazyInitializationException;
import org.hibernate.annotations.Immutable;
import org.hibernate.annotations.SQLRestriction;
import org.hibernate.envers.AuditReader;
import org.hibernate.envers.AuditReaderFactory;
import org.hibernate.envers.Audited;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.data.domain.ScrollPosition;
import org.springframework.data.domain.Window;
import org.springframework.data.jpa.repository.Query;
import org.springframework.data.jpa.repository.support.JpaRepositoryFactory;
import org.springframework.data.repository.Repository;

/** Mappings and queries that need more than a copy of their fields. */
class MappingsTest {

    @Entity(name = "team")
    @Audited
    @SQLRestriction("hidden = false")
    public static class Team {
        @Id
        long id;

        String name = "old";
        boolean hidden;

        @ElementCollection
        Set<String> colours = new HashSet<>(Set.of("red"));

        public String getName() {
            return name;
        }
    }

    @Entity(name = "player")
    @Audited
    public static class Player {
        @Id
        long id;

        @Column(name = "first_name")
        String firstName = "Ann";

        @ManyToOne(fetch = FetchType.LAZY)
        Team team;
    }

    @Entity(name = "label")
    public static class Label {
        @Id
        long id;

        @ElementCollection
        Map<String, String> texts = new HashMap<>(Map.of("en", "red"));
    }

    /** It is not audited, since Envers 6 cannot save a reused collection even without a cache. */
    @Entity(name = "kit")
    public static class Kit {
        @Id
        long id;

        @ElementCollection
        Set<String> colours = new HashSet<>(Set.of("red"));
    }

    static class Words {
        final List<String> list;

        Words(String text) {
            this.list = new ArrayList<>(List.of(text.split(" ")));
        }
    }

    /** Is for a view, to which nothing is ever written. */
    static class OneWay implements AttributeConverter<Words, String> {
        static final AtomicInteger READS = new AtomicInteger();

        @Override
        public String convertToDatabaseColumn(Words words) {
            throw new UnsupportedOperationException("read-only");
        }

        @Override
        public Words convertToEntityAttribute(String text) {
            READS.incrementAndGet();
            return new Words(text);
        }
    }

    @Entity(name = "report")
    @Immutable
    public static class Report {
        @Id
        long id;

        @Convert(converter = OneWay.class)
        Words words;
    }

    static class TwoWay implements AttributeConverter<Words, String> {
        static final AtomicInteger WRITES = new AtomicInteger();

        @Override
        public String convertToDatabaseColumn(Words words) {
            WRITES.incrementAndGet();
            return String.join(" ", words.list);
        }

        @Override
        public Words convertToEntityAttribute(String text) {
            return new Words(text);
        }
    }

    @Entity(name = "memo")
    public static class Memo {
        @Id
        long id;

        @Convert(converter = TwoWay.class)
        Words words;
    }

    /** Has no annotation: {@code extra-lazy.hbm.xml} maps it. */
    public static class Shelf {
        long id;
        Set<String> titles = new HashSet<>(Set.of("a", "b"));
    }

    public record Name(Long id, String name) {}

    public record Scrolled(List<Player> content, ScrollPosition last) {}

    public interface Greeting {
        @Value("#{target.first_name}")
        String getText();
    }

    public interface Players extends Repository<Player, Long> {
        @Query(value = "select first_name from player where id = ?1", nativeQuery = true)
        Greeting greeting(long id);

        Window<Player> findFirst2ByFirstNameOrderById(String firstName, ScrollPosition position);
    }

    private static final AtomicLong IDS = new AtomicLong(100);
    private static JpaApp app;
    private static EntityManager entities;
    private static Players players;

    private final long id = IDS.addAndGet(10);
    private final String key = UUID.randomUUID().toString();

    @BeforeAll
    static void start() {
        Stream<Class<?>> own = Stream.of(Team.class, Player.class, Report.class, Label.class, Kit.class, Memo.class);
        app = new JpaApp(
                JpaApp.mapping(Stream.concat(own, Stream.of(Book.MAPPED)).toArray(Class<?>[]::new)));
        entities = app.entities;
        players = new JpaRepositoryFactory(entities).getRepository(Players.class);
        app.write(() -> Book.store(entities, new Book()));
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    @Test
    void mergingAnUnchangedHitKeepsItsVersionAndAnotherWritersRow() {
        Book hit = hit(() -> {
            Book book = entities.find(Book.class, 1L);
            List.of(book.tags, book.notes).forEach(Hibernate::initialize);
            return book;
        });
        app.database.update("insert into book_tags (book_id, tags) values (1, 'other')");

        assertThat(app.inTransaction(false, () -> entities.merge(hit)).version).isZero();
        assertThat(app.database.queryForList("select tags from book_tags", String.class))
                .containsExactlyInAnyOrder("a", "b", "other");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void mergingAResultWithAMapKeepsAnotherWritersRow(boolean fetched) {
        Label stored = new Label();
        stored.id = id;
        app.write(() -> entities.persist(stored));
        Supplier<Label> find = () -> app.cached(key, () -> {
            Label label = entities.find(Label.class, id);
            Hibernate.initialize(fetched ? label.texts : label);
            return label;
        });
        app.loads.set(0);
        var unused = find.get();

        app.inRequest(true, () -> {
            Label label = find.get();
            assertThat(label.texts).containsOnlyKeys("en");
            app.database.update("insert into label_texts (label_id, texts_key, texts) values (?, 'de', 'rot')", id);
            return app.inTransaction(false, () -> entities.merge(label));
        });

        assertThat(app.database.queryForList("select texts from label_texts where label_id = " + id, String.class))
                .containsExactlyInAnyOrder("red", "rot");
        assertThat(app.loads).hasValue(fetched ? 2 : 1);
    }

    @Test
    void hibernatesSizeContainsAndGetQueryAHitsCollectionWithoutLoadingIt() {
        Book hit = hit(() -> {
            Book book = entities.find(Book.class, 1L);
            Hibernate.initialize(book.markets);
            return book;
        });

        assertThatThrownBy(() -> Hibernate.size(hit.chapters)).isInstanceOf(LazyInitializationException.class);
        assertThat(app.inRequest(
                        true,
                        () -> List.of(
                                Hibernate.size(hit.chapters),
                                Hibernate.size(hit.markets),
                                Hibernate.contains(hit.notes, "b"),
                                Hibernate.get(hit.errata, 1))))
                .isEqualTo(List.of(2, 2, true, "a"));
        assertThat(List.of(hit.chapters, hit.notes, hit.errata)).noneMatch(Hibernate::isInitialized);
    }

    @Test
    void aChildThatIsAddedToAHitsUnloadedCollectionIsSaved() {
        Book hit = hit(() -> entities.find(Book.class, 1L));
        try {
            app.inRequest(true, () -> {
                hit.chapters.add(new Book.Chapter(id, hit));
                return app.inTransaction(false, () -> entities.merge(hit));
            });

            assertThat(app.database.queryForList("select id from chapter", Long.class))
                    .containsExactlyInAnyOrder(1L, 2L, id);
        } finally {
            app.database.update("delete from chapter where id = ?", id);
        }
    }

    @Test
    void aHitsCollectionDoesNotCountAsHeldByAnotherOpenSession() {
        storePlayer(id);
        Team hit = hit(() -> entities.find(Team.class, id));
        hit.id = id + 1;

        boolean isManaged = app.inTransaction(true, () -> {
            entities.persist(hit);
            return entities.contains(hit);
        });

        assertThat(isManaged).isTrue();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aResultWithALoadedCollectionIsPersistedUnderANewId(boolean isHit) {
        Kit stored = new Kit();
        stored.id = id;
        app.write(() -> entities.persist(stored));
        Supplier<Kit> load = () -> {
            Kit kit = entities.find(Kit.class, id);
            Hibernate.initialize(kit.colours);
            return kit;
        };
        Kit kit = isHit ? hit(load) : app.cached(key, load);
        kit.id = id + 1;

        app.write(() -> entities.persist(kit));

        assertThat(app.database.queryForList("select kit_id from kit_colours where kit_id >= " + id, Long.class))
                .contains(id + 1);
    }

    @Test
    void aWritingTransactionGetsTheManagedEntityThatOrmXmlMaps() {
        assertChangeIsSaved(app);
    }

    @Test
    void soItDoesIfTheFactoryStartsInTheBackground() {
        try (JpaApp background = new JpaApp(JpaApp.mapping(Report.class).properties("background=true"))) {
            assertChangeIsSaved(background);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void jacksonsHibernateModuleWritesAHitAsItDoesAMiss(boolean inView) {
        Supplier<String> request = () -> JpaApp.json(app.cached(key, () -> entities.find(Book.class, 1L)));
        String miss = app.inRequest(inView, request);
        app.loads.set(0);

        assertThat(app.inRequest(inView, request)).isEqualTo(miss).contains("\"author\":{\"id\":2}");
        assertThat(app.loads).hasValue(0);
    }

    @Test
    void anEnversRevisionKeepsTheParentOfItsTime() {
        storePlayer(id);
        app.write(() -> entities.find(Team.class, id).name = "new");
        Supplier<Player> firstRevision = () -> {
            AuditReader history = AuditReaderFactory.get(entities);
            return history.find(
                    Player.class, id, history.getRevisions(Player.class, id).get(0));
        };

        for (int call = 0; call < 3; call++) {
            assertThat(app.inRequest(
                            true, () -> app.cached(key, firstRevision).team.getName()))
                    .isEqualTo("old");
        }
    }

    @Test
    void aCollectionLoadsAndKeepsItsRowsThoughARestrictionHidesItsOwner() {
        storePlayer(id);
        app.database.update("update team set hidden = true where id = ?", id);
        Team hit = hit(() -> (Team) entities.createNativeQuery("select * from team where id = " + id, Team.class)
                .getSingleResult());

        app.write(() -> {
            assertThat(hit.colours).containsExactly("red");
            entities.find(Book.class, 1L); // A session without entities does not flush.
        });

        assertThat(app.database.queryForList("select colours from team_colours where team_id = " + id, String.class))
                .containsExactly("red");
    }

    @Test
    void aPlainFindRunsAConverterOnlyToRead() {
        app.database.update("insert into report (id, words) values (?, 'a b')", id);
        OneWay.READS.set(0);

        assertThat(entities.find(Report.class, id).words.list).containsExactly("a", "b");
        assertThat(OneWay.READS).hasValue(1);
    }

    @Test
    void aPlainReadOnlyFindConvertsToTheColumnNoMoreOftenThanWithoutStampede() {
        hit(() -> entities.find(Book.class, 1L)); // Stampede has now seen this factory at work.
        try (JpaApp without = new JpaApp(JpaApp.mapping(Memo.class).properties("stampede.enabled=false"))) {
            assertThat(conversionsOfAReadOnlyFind(app)).isEqualTo(conversionsOfAReadOnlyFind(without));
        }
    }

    private int conversionsOfAReadOnlyFind(JpaApp on) {
        on.database.update("insert into memo (id, words) values (?, 'a b')", id);
        TwoWay.WRITES.set(0);
        assertThat(on.inTransaction(true, () -> on.entities.find(Memo.class, id)).words.list)
                .containsExactly("a", "b");
        return TwoWay.WRITES.get();
    }

    @Test
    void anUnloadedExtraLazyCollectionRunsUncachedWithOneNoticeAndAFetchedOneIsCached() {
        try (JpaApp shelves =
                        new JpaApp(JpaApp.mapping(Report.class).properties("mapping=mappings/extra-lazy.hbm.xml"));
                Warnings warnings = new Warnings()) {
            shelves.write(() -> shelves.entities.persist(new Shelf()));
            Supplier<Shelf> find = () -> shelves.entities.find(Shelf.class, 0L);
            for (int call = 0; call < 3; call++) {
                Shelf shelf = shelves.inRequest(true, () -> {
                    Shelf found = shelves.cached(key, find);
                    assertThat(found.titles.size()).isEqualTo(2);
                    return found;
                });
                assertThat(Hibernate.isInitialized(shelf.titles))
                        .as("counting loads nothing")
                        .isFalse();
            }
            assertThat(shelves.loads).hasValue(3);
            assertThat(warnings.about("extra lazy")).singleElement().asString().contains("Fetch it");

            for (int call = 0; call < 3; call++) {
                Shelf shelf = shelves.cached("fetched", () -> {
                    Shelf found = find.get();
                    Hibernate.initialize(found.titles);
                    return found;
                });
                assertThat(shelf.titles).containsExactlyInAnyOrder("a", "b");
            }
            assertThat(shelves.loads).hasValue(4);
        }
    }

    @Test
    void anEditInsideAConvertedValueOfAReadOnlyEntityReachesNobodyElse() {
        app.database.update("insert into report (id, words) values (?, 'a b')", id);
        Supplier<String> words = () ->
                app.cached(key, () -> entities.find(Report.class, id).words.list.toString());

        app.inRequest(true, () -> entities.find(Report.class, id).words.list.add("unsaved") + words.get());
        app.loads.set(0);

        assertThat(app.inRequest(true, () -> entities.find(Report.class, id).id + words.get()))
                .isEqualTo(id + "[a, b]");
        assertThat(words.get()).isEqualTo("[a, b]");
        assertThat(app.loads).hasValue(1);
    }

    @Test
    void soDoesAnEditInsideAnEmbeddable() {
        Supplier<String> colour = () -> app.cached(key, () -> entities.find(Book.class, 1L).cover.colour);

        app.inTransaction(true, () -> {
            entities.find(Book.class, 1L).cover.colour = "unsaved";
            return colour.get();
        });

        assertThat(colour.get()).isEqualTo("red");
    }

    @Test
    void anOpenProjectionOfANativeQueryRunsUncachedWithOneNotice() {
        storePlayer(id);

        assertThat(noticeOf(() -> players.greeting(id), Greeting::getText, "Ann"))
                .contains("Use a default method");
    }

    @Test
    void aKeysetWindowRunsUncachedWithAdviceThatWorks() {
        LongStream.range(id, id + 3).forEach(MappingsTest::storePlayer);
        app.database.update("update player set first_name = ? where id between ? and ?", key, id, id + 2);

        Supplier<Window<Player>> first = () -> players.findFirst2ByFirstNameOrderById(key, ScrollPosition.keyset());

        assertThat(noticeOf(first, Window::size, 2)).contains("Return a record of its content and its last position");
        Scrolled hit = hit(() -> {
            Window<Player> window = first.get();
            return new Scrolled(window.getContent(), window.positionAt(1));
        });

        assertThat(hit.content).extracting(player -> player.id).containsExactly(id, id + 1);
        assertThat(players.findFirst2ByFirstNameOrderById(key, hit.last).getContent())
                .extracting(player -> player.id)
                .containsExactly(id + 2);
    }

    @Test
    void aTupleRunsUncachedWithAdviceThatWorks() {
        storePlayer(id);
        String query = "select p.id, p.firstName from player p where p.id = " + id;

        assertThat(noticeOf(() -> entities.createQuery(query, Tuple.class).getSingleResult(), row -> row.get(1), "Ann"))
                .contains("Select a record, an interface or an Object[]");
        assertThat(hit(() -> List.of(
                        entities.createQuery(query, Name.class).getSingleResult(),
                        entities.createQuery(query, Object[].class).getSingleResult())))
                .containsExactly(new Name(id, "Ann"), new Object[] {id, "Ann"});
    }

    @Test
    void aCollectionThatWasChangedAfterItsSessionClosedIsNotStored() {
        storePlayer(id);
        Team team = app.inTransaction(true, () -> {
            Team found = entities.find(Team.class, id);
            Hibernate.initialize(found.colours);
            return found;
        });
        team.colours.add("blue");

        assertThat(noticeOf(() -> team, result -> result.colours.size(), 2)).contains("were not flushed");
    }

    @Test
    void aCollectionWhoseChangeAwaitsAFlushIsNotStored() {
        storePlayer(id);
        app.write(() -> app.cached(key, () -> {
            Team team = entities.find(Team.class, id);
            team.colours.add("blue");
            return team;
        }));

        Team next = app.cached(key, () -> entities.find(Team.class, id));
        app.write(() -> entities.merge(next));

        assertThat(app.database.queryForList("select colours from team_colours where team_id = " + id, String.class))
                .containsExactlyInAnyOrder("red", "blue");
    }

    private void assertChangeIsSaved(JpaApp on) {
        on.write(() -> on.entities
                .createNativeQuery("insert into Voucher (id, code) values (" + id + ", 'old')")
                .executeUpdate());
        Supplier<JpaApp.Voucher> voucher = () -> on.cached(key, () -> on.entities.find(JpaApp.Voucher.class, id));
        assertThat(voucher.get().code).isEqualTo("old");

        on.write(() -> voucher.get().code = "new");

        assertThat(on.entities.find(JpaApp.Voucher.class, id).code).isEqualTo("new");
    }

    private <T> T hit(Supplier<T> load) {
        app.cached(key, load);
        return app.cached(key, () -> {
            throw new AssertionError("not a hit");
        });
    }

    /** Returns the one warning of three calls that all give the right answer. A method warns once, so this has its own. */
    @SuppressWarnings("unchecked")
    private static <T> String noticeOf(Supplier<T> load, Function<T, Object> read, Object expected) {
        try (App other = App.with(JpaApp.Results.class).start();
                Warnings warnings = new Warnings()) {
            for (int call = 0; call < 3; call++) {
                Object result = other.bean(JpaApp.Results.class).get("key", () -> app.inTransaction(true, load));
                assertThat(read.apply((T) result)).isEqualTo(expected);
            }
            assertThat(warnings.about("")).hasSize(1);
            return warnings.about("").get(0);
        }
    }

    private static void storePlayer(long id) {
        Player player = new Player();
        player.id = id;
        player.team = new Team();
        player.team.id = id;
        app.write(() -> List.of(player.team, player).forEach(entities::persist));
    }
}
