package dev.stampede.spring.transaction;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.stampede.core.invalidation.Transaction;
import dev.stampede.value.key.Keys;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.hibernate.FlushMode;
import org.hibernate.bytecode.enhance.spi.LazyPropertyInitializer;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.engine.spi.CollectionEntry;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.EntityEntryExtraState;
import org.hibernate.engine.spi.PersistenceContext;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.engine.spi.Status;
import org.hibernate.event.spi.EventType;
import org.hibernate.event.spi.PostLoadEvent;
import org.hibernate.event.spi.PostLoadEventListener;
import org.hibernate.persister.collection.CollectionPersister;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.resource.jdbc.spi.LogicalConnectionImplementor;
import org.hibernate.type.ComponentType;
import org.hibernate.type.Type;
import org.jspecify.annotations.Nullable;

/**
 * Looks into Hibernate's sessions without changing them. {@code Session.isDirty()} would not do: it overlooks read-only
 * entities, and in Hibernate 6 it cascades and runs the entities' callbacks.
 */
final class HibernateSessions {

    /** Beyond this a session is taken for a bulk job's: no state is kept for it, and it counts as changed. */
    private static final int MOST_ENTITIES = 10_000;

    /** The factories that have the listener. Several application contexts may share one. */
    private static final Cache<SessionFactoryImplementor, Boolean> WATCHED =
            Caffeine.newBuilder().weakKeys().executor(Runnable::run).build();

    private HibernateSessions() {}

    /** Makes sure that the session's factory keeps the state of the read-only entities that it loads. */
    static void watch(Object context) {
        if (context instanceof SessionImplementor session) {
            WATCHED.asMap().computeIfAbsent(session.getFactory(), HibernateSessions::addListener);
        }
    }

    /** Returns whether a context is a session that holds no entity. */
    static boolean isEmpty(Object context) {
        return context instanceof SessionImplementor session
                && session.getPersistenceContextInternal().getNumberOfManagedEntities() == 0;
    }

    /** Returns null for another provider's context. {@code ifUnchanged} stands for its reads while it has no edit. */
    static @Nullable BoundResource of(Object context, Supplier<@Nullable Transaction> ifUnchanged) {
        return context instanceof SessionImplementor session ? new BoundSession(session, ifUnchanged) : null;
    }

    private static boolean addListener(SessionFactoryImplementor factory) {
        factory.getEventEngine()
                .getListenerRegistry()
                .getEventListenerGroup(EventType.POST_LOAD)
                .appendListener(new ReadOnlyLoads());
        return true;
    }

    private record BoundSession(SessionImplementor session, Supplier<@Nullable Transaction> ifUnchanged)
            implements BoundResource {

        @Override
        public @Nullable Transaction reads() {
            return !isEmpty(session) && hasUnsavedChanges() ? Transaction.ENDED : ifUnchanged.get();
        }

        @Override
        public boolean holdsConnection() {
            LogicalConnectionImplementor connection =
                    session.getJdbcCoordinator().getLogicalConnection();
            return connection.isPhysicallyConnected()
                    && new JdbcResource(connection.getPhysicalConnection()).holdsConnection();
        }

        @Override
        public boolean isInTransaction() {
            return session.isTransactionInProgress();
        }

        /** What a commit is going to save does not count, since a result from that transaction waits for the commit. */
        private boolean hasUnsavedChanges() {
            if (isInTransaction() && session.getHibernateFlushMode() != FlushMode.MANUAL) {
                return false;
            }
            PersistenceContext context = session.getPersistenceContextInternal();
            if (context.getNumberOfManagedEntities() > MOST_ENTITIES) {
                return true;
            }
            try {
                for (Map.Entry<Object, EntityEntry> entity : context.reentrantSafeEntityEntries()) {
                    if (isChanged(entity.getKey(), entity.getValue())) {
                        return true;
                    }
                }
                boolean[] changed = {false};
                context.forEachCollectionEntry((collection, entry) -> changed[0] |= isChanged(collection, entry), true);
                return changed[0];
            } catch (RuntimeException e) {
                return true; // Hibernate cannot compare some edits, such as a link to an entity that was never saved.
            }
        }

        private boolean isChanged(Object entity, EntityEntry entry) {
            if (!entry.isExistsInDatabase()
                    || (entry.getStatus() != Status.MANAGED && entry.getStatus() != Status.READ_ONLY)) {
                return true;
            }
            EntityPersister persister = entry.getPersister();
            Object[] loaded = entry.getLoadedState();
            if (loaded != null) {
                return persister.findDirty(persister.getValues(entity), loaded, entity, session) != null;
            }
            LoadedState kept = entry.getExtraState(LoadedState.class);
            return kept == null || !stateOf(entity, persister).equals(kept.values);
        }

        private static boolean isChanged(PersistentCollection<?> collection, CollectionEntry entry) {
            CollectionPersister persister = entry.getLoadedPersister();
            return collection.isDirty()
                    || persister == null
                    || (collection.wasInitialized()
                            && entry.getSnapshot() != null
                            && !collection.equalsSnapshot(persister));
        }
    }

    /** Hibernate keeps no loaded state for a read-only entity, which the application can change all the same. */
    private static final class ReadOnlyLoads implements PostLoadEventListener {

        @Override
        public void onPostLoad(PostLoadEvent event) {
            SessionImplementor session = event.getSession();
            PersistenceContext context = session.getPersistenceContextInternal();
            EntityEntry entry = context.getEntry(event.getEntity());
            if (entry == null
                    || entry.getLoadedState() != null
                    || context.getNumberOfManagedEntities() > MOST_ENTITIES) {
                return;
            }
            LoadedState kept = entry.getExtraState(LoadedState.class);
            if (kept == null) {
                kept = new LoadedState();
                entry.addExtraState(kept);
            }
            try {
                kept.values = stateOf(event.getEntity(), entry.getPersister());
            } catch (RuntimeException e) {
                kept.values = null; // The query goes on, and the entity counts as changed.
            }
        }
    }

    /** Returns what differs once the entity is edited. Hibernate's own copy would run the application's converters. */
    private static List<@Nullable Object> stateOf(Object entity, EntityPersister persister) {
        return stateOf(persister.getValues(entity), persister.getPropertyTypes());
    }

    private static List<@Nullable Object> stateOf(@Nullable Object[] values, Type[] types) {
        List<@Nullable Object> state = new ArrayList<>(values.length);
        for (int i = 0; i < values.length; i++) {
            state.add(stateOf(values[i], types[i]));
        }
        return state;
    }

    private static @Nullable Object stateOf(@Nullable Object value, Type type) {
        if (value == null || value == LazyPropertyInitializer.UNFETCHED_PROPERTY) {
            return value;
        } else if (type.isAssociationType()) {
            return new Identity(value);
        } else if (type instanceof ComponentType embeddable) {
            return stateOf(embeddable.getPropertyValues(value), embeddable.getSubtypes());
        }
        return type.isMutable() ? Keys.of(value) : value;
    }

    /** Compares associations without their {@code equals}, which would load them. */
    private record Identity(Object value) {
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Identity that && value == that.value;
        }

        @Override
        public int hashCode() {
            return System.identityHashCode(value);
        }
    }

    /** A link in the list of extra states that Hibernate keeps with an entity, for as long as it manages that. */
    private static final class LoadedState implements EntityEntryExtraState {
        @Nullable
        List<@Nullable Object> values;

        private @Nullable EntityEntryExtraState next;

        @Override
        public void addExtraState(EntityEntryExtraState state) {
            if (next == null) {
                next = state;
            } else {
                next.addExtraState(state);
            }
        }

        @Override
        public <T extends EntityEntryExtraState> @Nullable T getExtraState(Class<T> type) {
            if (next == null) {
                return null;
            }
            return type.isInstance(next) ? type.cast(next) : next.getExtraState(type);
        }
    }
}
