package dev.stampede.spring.transaction;

import com.github.benmanes.caffeine.cache.Caffeine;
import dev.stampede.core.invalidation.Transaction;
import dev.stampede.core.time.Scheduler;
import dev.stampede.spring.settings.Classpath;
import jakarta.persistence.EntityManager;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.orm.jpa.AbstractEntityManagerFactoryBean;
import org.springframework.orm.jpa.EntityManagerHolder;

/**
 * Judges the JPA persistence contexts that calls run in. A context answers a query with the entities that it has read
 * before, as they are now in memory. So it is like a read-only transaction that began when it was opened, unless it
 * holds an unsaved change: then nothing that is read through it is shared. Only Hibernate's shows whether it does.
 */
final class PersistenceContexts {

    private static final boolean HIBERNATE = Classpath.has("org.hibernate.engine.spi.SessionImplementor");

    private final Scheduler scheduler;
    private final AtomicBoolean warned = new AtomicBoolean();

    /** For each of Hibernate's sessions, a time before it read any entity that it holds. */
    private final Map<Object, Long> starts = Caffeine.newBuilder()
            .weakKeys()
            .executor(Runnable::run)
            .<Object, Long>build()
            .asMap();

    PersistenceContexts(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    /** Adds to the initializer of a factory's entity managers. The application may have set one, which has no getter. */
    @SuppressWarnings("unchecked") // That is the field's declared type.
    static void watch(Object bean, Supplier<PersistenceContexts> contexts) {
        if (HIBERNATE && bean instanceof AbstractEntityManagerFactoryBean factory) {
            Consumer<EntityManager> own = (Consumer<EntityManager>)
                    new DirectFieldAccessor(factory).getPropertyValue("entityManagerInitializer");
            if (!(own instanceof Initializer)) {
                factory.setEntityManagerInitializer(new Initializer(contexts.get(), own));
            }
        }
    }

    /** Notes the start of a context whose factory is not watched, such as Hibernate's own {@code SessionFactory}. */
    void transactionBegun(Object bound, long start) {
        Object context = providersOwn(bound);
        if (HIBERNATE && context != null && HibernateSessions.isEmpty(context)) {
            opened(context, start);
        }
    }

    /** Returns null unless the bound resource is a persistence context. */
    @Nullable
    BoundResource of(Object bound) {
        Object context = providersOwn(bound);
        if (context == null) {
            return null;
        }
        BoundResource session = HIBERNATE ? HibernateSessions.of(context, () -> reads(context)) : null;
        if (session == null && !warned.getAndSet(true)) {
            LogFactory.getLog(PersistenceContexts.class)
                    .warn("A miss inside a JPA persistence context runs alone and is not stored, because only Hibernate"
                            + " shows its unsaved changes. Set spring.jpa.open-in-view=false, and call coalesced methods"
                            + " outside transactions.");
        }
        boolean isSynchronized = ((EntityManagerHolder) bound).isSynchronizedWithTransaction();
        return session != null ? session : new Opaque(isSynchronized, false, Transaction.ENDED);
    }

    /** Returns what stands for the reads of a context that has no unsaved change; null if it holds nothing. */
    private @Nullable Transaction reads(Object context) {
        if (HibernateSessions.isEmpty(context)) {
            opened(context, scheduler.nanoTime());
            return null;
        }
        Transaction reads = new Transaction(true, true, starts.getOrDefault(context, Transaction.UNKNOWN_START));
        reads.complete(true).join();
        return reads;
    }

    private void opened(Object context, long start) {
        starts.put(context, start);
        HibernateSessions.watch(context);
    }

    private static @Nullable Object providersOwn(Object bound) {
        try {
            return bound instanceof EntityManagerHolder holder
                    ? holder.getEntityManager().getDelegate()
                    : null;
        } catch (IllegalStateException e) {
            return null; // The holder has no entity manager, or a closed one.
        }
    }

    private record Initializer(
            PersistenceContexts contexts, @Nullable Consumer<EntityManager> own) implements Consumer<EntityManager> {

        @Override
        public void accept(EntityManager entities) {
            contexts.opened(entities.getDelegate(), contexts.scheduler.nanoTime());
            if (own != null) {
                own.accept(entities);
            }
        }
    }

    /** A context of a provider other than Hibernate, which may hold any change. */
    private record Opaque(boolean holdsConnection, boolean isInTransaction, Transaction reads)
            implements BoundResource {}
}
