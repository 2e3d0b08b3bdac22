package dev.stampede.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stampede.adapter.PersistenceUnits;
import dev.stampede.value.copy.Snapshot;
import dev.stampede.value.copy.UnshareableException;
import jakarta.persistence.CascadeType;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;
import org.hibernate.collection.spi.PersistentBag;
import org.hibernate.collection.spi.PersistentSortedSet;
import org.hibernate.proxy.HibernateProxy;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class HibernateValuesTest {
    private static SessionFactory sessions;

    @Entity(name = "Writer")
    static class Writer {
        @Id
        long id = 1;

        @OneToMany(mappedBy = "writer", cascade = CascadeType.ALL)
        List<Novel> novels = new ArrayList<>();

        @ElementCollection(fetch = FetchType.EAGER)
        Set<String> prizes = new HashSet<>();

        @ElementCollection(fetch = FetchType.EAGER)
        SortedSet<String> links = new TreeSet<>();

        @Override
        public boolean equals(Object other) {
            return other instanceof Writer writer && id == writer.id;
        }

        /** Loads a proxy. */
        @Override
        public int hashCode() {
            return Long.hashCode(id);
        }
    }

    @Entity(name = "Novel")
    static class Novel {
        @Id
        long id = 2;

        @ManyToOne(fetch = FetchType.LAZY)
        Writer writer;
    }

    @BeforeAll
    static void store() {
        sessions = configuration()
                .setProperty("hibernate.hbm2ddl.auto", "create")
                .setProperty("hibernate.generate_statistics", "true")
                .buildSessionFactory();
        Writer writer = new Writer();
        Novel novel = new Novel();
        novel.writer = writer;
        writer.novels.add(novel);
        writer.prizes.add("gold");
        writer.links.add("home");
        sessions.inTransaction(session -> session.persist(writer));
    }

    @AfterAll
    static void close() {
        sessions.close();
    }

    @ParameterizedTest
    @EnumSource
    void aFetchedEntityIsUsableAfterItsSessionCloses(Trips trip) throws Exception {
        PersistenceUnits units = new PersistenceUnits();
        units.postProcessAfterInitialization(sessions, "sessions");
        Novel copy;
        try (Session session = sessions.openSession()) {
            Novel novel = session.find(Novel.class, 2L);
            assertThat(novel.writer.getClass()).isNotEqualTo(Writer.class);
            org.hibernate.Hibernate.initialize(((Writer) org.hibernate.Hibernate.unproxy(novel.writer)).novels);
            copy = trip.of(novel, Novel.class);
        } finally {
            units.destroy();
        }

        assertThat(copy.writer).isInstanceOf(HibernateProxy.class);
        Writer writer = (Writer) org.hibernate.Hibernate.unproxy(copy.writer);
        assertThat(writer.novels).isExactlyInstanceOf(PersistentBag.class).containsExactly(copy);
        assertThat(writer.prizes).containsExactly("gold");
        assertThat(writer.links).isExactlyInstanceOf(PersistentSortedSet.class).containsExactly("home");
    }

    @Test
    void anUnloadedCollectionOfAFactoryThatIsNoBeanIsRefusedEvenBehindAView() {
        try (Session session = sessions.openSession()) {
            Writer writer = session.find(Writer.class, 1L);

            assertRefusedWithoutAQuery(writer, "is a lazy association that no EntityManagerFactory bean maps");
            assertRefusedWithoutAQuery(Collections.unmodifiableList(writer.novels), "lazy association");
            assertRefusedWithoutAQuery(Collections.checkedList(writer.novels, Novel.class), "hidden");
        }
    }

    @Test
    void anUnloadedProxyOfAFactoryThatIsNoBeanIsRefused() {
        try (Session session = sessions.openSession()) {
            assertRefusedWithoutAQuery(session.find(Novel.class, 2L), "Writer is a lazy association");
            assertRefusedWithoutAQuery(Set.of(session.getReference(Writer.class, 1L)), "lazy association");
        }
    }

    @Test
    void anUnloadedPartIsRefusedIfTwoPersistenceUnitsMapItsEntity() throws Exception {
        PersistenceUnits units = new PersistenceUnits();
        try (Session session = sessions.openSession();
                SessionFactory replica = configuration().buildSessionFactory()) {
            Novel novel = session.find(Novel.class, 2L);
            units.postProcessAfterInitialization(sessions, "primary");
            assertThat(Snapshot.take(novel).get()).isInstanceOf(Novel.class);

            units.postProcessAfterInitialization(replica, "replica");

            assertRefusedWithoutAQuery(novel, "two EntityManagerFactory beans");
        } finally {
            units.destroy();
        }
    }

    private static Configuration configuration() {
        return new Configuration()
                .addAnnotatedClass(Writer.class)
                .addAnnotatedClass(Novel.class)
                .setProperty("hibernate.connection.url", "jdbc:h2:mem:values");
    }

    private static void assertRefusedWithoutAQuery(Object value, String message) {
        long queries = sessions.getStatistics().getPrepareStatementCount();

        assertThatThrownBy(() -> Snapshot.take(value))
                .isInstanceOf(UnshareableException.class)
                .hasMessageContaining(message);
        assertThat(Snapshot.sharing(value).weight()).isBetween(1L, 2_000L);
        assertThat(sessions.getStatistics().getPrepareStatementCount()).isEqualTo(queries);
    }
}
