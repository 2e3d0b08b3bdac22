package dev.stampede.behaviour.jpa;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import dev.stampede.Coalesced;
import dev.stampede.testing.App;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.orm.jpa.AbstractEntityManagerFactoryBean;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Stampede cannot look into a persistence context that is not Hibernate's, so that may hold any unsaved change. */
@ExtendWith(OutputCaptureExtension.class)
class OtherProviderTest {

    static class Names {

        @Coalesced(ttl = "1h")
        public String name(long id) {
            return TransactionSynchronizationManager.getResourceMap().isEmpty() ? "saved" : "unsaved";
        }
    }

    static class OtherFactory extends AbstractEntityManagerFactoryBean {

        private static final long serialVersionUID = 1L;

        @Override
        protected EntityManagerFactory createNativeEntityManagerFactory() {
            EntityManager entities = mock(EntityManager.class);
            when(entities.getDelegate()).thenReturn(entities);
            EntityManagerFactory factory = mock(EntityManagerFactory.class);
            when(factory.createEntityManager()).thenReturn(entities);
            return factory;
        }
    }

    @Test
    void aMissInsideItIsNotStoredAndAHitIsServed(CapturedOutput log) {
        try (App app = App.with(Names.class, OtherFactory.class).start()) {
            Names names = app.bean(Names.class);

            assertThat(inOpenContext(app, () -> names.name(1) + names.name(1))).isEqualTo("unsavedunsaved");
            assertThat(names.name(1)).isEqualTo("saved");
            assertThat(inOpenContext(app, () -> names.name(1))).isEqualTo("saved");
            assertThat(log.getAll()).containsOnlyOnce("only Hibernate");
        }
    }

    /** Binds an entity manager to the thread, as open-in-view does for a request. */
    private static String inOpenContext(App app, Supplier<String> calls) {
        OtherFactory factory = app.bean(OtherFactory.class);
        EntityManager entities = factory.createNativeEntityManager(null);
        TransactionSynchronizationManager.bindResource(factory, new EntityManagerHolder(entities));
        try {
            return calls.get();
        } finally {
            TransactionSynchronizationManager.unbindResource(factory);
        }
    }
}
