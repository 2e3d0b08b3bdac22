package dev.stampede.value;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.value.key.Keys;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.hibernate.Hibernate;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;
import org.junit.jupiter.api.Test;

class KeysHibernateTest {

    @Entity(name = "KeyedShelf")
    public static class Shelf {
        @Id
        long id = 1;

        @ElementCollection
        List<String> labels = new ArrayList<>(List.of("a"));

        @ElementCollection
        Set<String> colours = new HashSet<>();

        transient String note = "new";

        /** Reads a lazy collection, as the {@code equals} that Lombok generates does. */
        @Override
        public boolean equals(Object other) {
            return other instanceof Shelf shelf
                    && (colours == null ? shelf.colours == null : colours.equals(shelf.colours));
        }

        @Override
        public int hashCode() {
            return 1;
        }
    }

    @Test
    void anEntityIsNeverLoadedForAKey() {
        try (SessionFactory database = new Configuration()
                .addAnnotatedClass(Shelf.class)
                .setProperty("hibernate.connection.url", "jdbc:h2:mem:keys")
                .setProperty("hibernate.hbm2ddl.auto", "create")
                .buildSessionFactory()) {
            database.inTransaction(session -> session.persist(new Shelf()));
            database.inTransaction(session -> {
                Shelf proxy = session.getReference(Shelf.class, 1L);
                assertThat(Keys.of(proxy)).isNotEqualTo(Keys.of(session.getReference(Shelf.class, 2L)));
                assertThat(Hibernate.isInitialized(proxy)).isFalse();

                Shelf shelf = Hibernate.unproxy(proxy, Shelf.class);
                assertThat(Keys.of(proxy)).isEqualTo(Keys.of(shelf)).isNotEqualTo(Keys.of(new Shelf()));
                assertThat(Hibernate.isInitialized(shelf.labels)).isFalse();
                assertThat(Hibernate.isInitialized(shelf.colours)).isFalse();

                Hibernate.initialize(shelf.labels);
                Hibernate.initialize(shelf.colours);
                assertThat(Keys.of(proxy)).isEqualTo(Keys.of(new Shelf()));
            });
        }
    }
}
