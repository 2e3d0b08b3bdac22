package dev.stampede.spring.transaction;

import com.github.benmanes.caffeine.cache.Caffeine;
import dev.stampede.core.invalidation.Transaction;
import dev.stampede.core.time.Scheduler;
import dev.stampede.spring.settings.Classpath;
import jakarta.persistence.EntityManager;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.orm.jpa.AbstractEntityManagerFactoryBean;
import org.springframework.orm.jpa.EntityManagerHolder;

/**
 * Judges the JPA persistence contexts that calls run in. A context answers a query with the entities that it has read
 * before, as they are now in memory. So it is like a read-only transaction that began when it was opened, unless it
 * holds an unsaved change: then nothing that is read through it is shared.
 */
final class PersistenceContexts {

    private static final boolean HIBERNATE = Classpath.has("org.hibernate.engine.spi.SessionImplementor");

    /** What a JPA provider can tell of one of its persistence contexts. */
    interface Contents {
        boolean isEmpty();

        boolean hasUnsavedChanges();

        boolean holdsConnection();

        boolean isInTransaction();
    }

    private final Scheduler scheduler;
    private final @Nullable HibernateSessions hibernate = HIBERNATE ? new HibernateSessions() : null;

    /** For each of the provider's own entity managers, a time before it read any entity that it holds. */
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
        if (bean instanceof AbstractEntityManagerFactoryBean factory) {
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
        Contents contents = context == null ? null : contents(context);
        if (context != null && contents != null && contents.isEmpty()) {
            opened(context, start);
        }
    }

    /** Returns null unless the bound resource is a persistence context. */
    @Nullable BoundResource of(Object bound) {
        Object context = providersOwn(bound);
        return context == null ? null : new Context(context, contents(context), (EntityManagerHolder) bound);
    }

    private void opened(Object context, long start) {
        starts.put(context, start);
        if (hibernate != null) {
            hibernate.opened(context);
        }
    }

    private @Nullable Contents contents(Object context) {
        return hibernate == null ? null : hibernate.contents(context);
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

    /** One context, for one call. Of a provider other than Hibernate, only its start is known. */
    private final class Context implements BoundResource {
        private final Object context;
        private final @Nullable Contents contents;
        private final EntityManagerHolder holder;

        Context(Object context, @Nullable Contents contents, EntityManagerHolder holder) {
            this.context = context;
            this.contents = contents;
            this.holder = holder;
        }

        @Override
        public boolean holdsConnection() {
            return contents == null ? holder.isSynchronizedWithTransaction() : contents.holdsConnection();
        }

        @Override
        public boolean isInTransaction() {
            return contents != null && contents.isInTransaction();
        }

        @Override
        public @Nullable Transaction reads() {
            if (contents != null && contents.isEmpty()) {
                opened(context, scheduler.nanoTime());
                return null;
            }
            if (contents != null && contents.hasUnsavedChanges()) {
                return Transaction.ENDED;
            }
            Transaction reads = new Transaction(true, true, starts.getOrDefault(context, Transaction.UNKNOWN_START));
            reads.complete(true).join();
            return reads;
        }
    }
}
