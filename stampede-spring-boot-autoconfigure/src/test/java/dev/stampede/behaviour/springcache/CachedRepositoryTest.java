package dev.stampede.behaviour.springcache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.testing.App;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import jakarta.persistence.Version;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.CacheConfig;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.context.annotation.Bean;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.config.EnableJpaRepositories;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.support.TransactionTemplate;

/** Spring's annotations on a Spring Data repository. */
class CachedRepositoryTest {

    @Entity(name = "Note")
    static class Note {

        @Id
        Long id = 1L;

        @Version
        Integer version;

        String text = "first";

        public Long getId() {
            return id;
        }
    }

    @CacheConfig(cacheNames = "notes")
    interface Notes extends JpaRepository<Note, Long> {

        @Override
        @Cacheable
        Optional<Note> findById(Long id);

        @Override
        @CachePut(key = "#result.id")
        <S extends Note> S save(S note);

        @Override
        @CacheEvict
        void deleteById(Long id);
    }

    @EnableCaching
    @EnableJpaRepositories(basePackageClasses = Notes.class, considerNestedRepositories = true)
    static class Jpa {

        @Bean
        LocalContainerEntityManagerFactoryBean entityManagerFactory() {
            var factory = new LocalContainerEntityManagerFactoryBean();
            factory.setDataSource(new DriverManagerDataSource("jdbc:h2:mem:notes;DB_CLOSE_DELAY=-1"));
            factory.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
            factory.setPackagesToScan(Note.class.getPackageName());
            factory.setJpaPropertyMap(Map.of("hibernate.hbm2ddl.auto", "create"));
            return factory;
        }

        @Bean
        JpaTransactionManager transactionManager(EntityManagerFactory factory) {
            return new JpaTransactionManager(factory);
        }
    }

    @Test
    void readsFollowEachWriteAndAnEntityHasTheVersionThatWasCommitted() {
        try (App app = App.with(Jpa.class)
                .properties("stampede.spring-cache.enabled=true", "stampede.defaults.ttl=1h")
                .start()) {
            Notes notes = app.bean(Notes.class);
            notes.save(new Note());
            Note note = notes.findById(1L).orElseThrow();
            assertThat(app.calls("notes", "miss")).isZero();

            note.text = "second";
            new TransactionTemplate(app.bean(JpaTransactionManager.class)).execute(status -> notes.save(note));
            assertThat(notes.findById(1L).orElseThrow().version).isOne();
            assertThat(notes.findById(1L).orElseThrow().text).isEqualTo("second");
            assertThat(app.calls("notes", "miss")).isOne();

            notes.deleteById(1L);
            assertThat(notes.findById(1L)).isEmpty();
        }
    }

    @Test
    void anEntityThatAReadOnlyTransactionPutsIsStored() {
        try (App app = App.with(Jpa.class)
                .properties("stampede.spring-cache.enabled=true", "stampede.defaults.ttl=1h")
                .start()) {
            Notes notes = app.bean(Notes.class);
            notes.save(new Note());
            Cache warmed = app.bean(CacheManager.class).getCache("warmed");
            TransactionTemplate readOnly = new TransactionTemplate(app.bean(JpaTransactionManager.class));
            readOnly.setReadOnly(true);

            readOnly.executeWithoutResult(status -> notes.findAll().forEach(note -> warmed.put(note.id, note)));

            assertThat(warmed.get(1L, Note.class)).extracting(note -> note.text).isEqualTo("first");
        }
    }

    @Test
    void withCoalesceTheApplicationsManagerServesARepository() {
        try (App app = App.with(Jpa.class, ConcurrentMapCacheManager.class)
                .properties("stampede.spring-cache.coalesce=true")
                .start()) {
            Notes notes = app.bean(Notes.class);
            Note saved = notes.save(new Note());
            assertThat(notes.findById(1L)).containsSame(saved);

            notes.deleteById(1L);

            assertThat(notes.findById(1L)).isEmpty();
            assertThat(List.of(app.calls("notes", "hit"), app.calls("notes", "miss")))
                    .containsExactly(1L, 1L);
            assertThat(app.report().names()).containsKey("notes");
        }
    }
}
