package dev.stampede.adapter;

import static java.util.Objects.requireNonNull;

import dev.stampede.ValueAdapter;
import dev.stampede.value.plan.Entities;
import dev.stampede.value.plan.Refusal;
import dev.stampede.value.plan.ViewPlan;
import java.io.Serializable;
import java.util.Collection;
import java.util.Map;
import org.hibernate.collection.spi.CollectionSemantics;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.engine.spi.CollectionKey;
import org.hibernate.engine.spi.PersistenceContext;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.mapping.ForeignKeyDescriptor;
import org.hibernate.persister.collection.CollectionPersister;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.PropertyAccessorFactory;

/** Adapts Hibernate's collections. A copy is a detached collection that Hibernate has made for the same mapping. */
final class LazyCollection {

    /** Its name and its fields are part of the digest of a key. The role names the mapping. */
    record CollectionSurrogate(String role, Object ownerId) implements Entities.Association {
        @Override
        public Object id() {
            return ownerId;
        }
    }

    /** The rows are what the database held when the collection was read. A merge writes only what differs from them. */
    record LoadedSurrogate(
            String role,
            Object id,
            Object content,
            @Nullable Object rows) implements Entities.Association {}

    private LazyCollection() {}

    static ValueAdapter<?, ?> adapter() {
        return new SimpleAdapter<>(
                PersistentCollection.class, false, LazyCollection::toSurrogate, LazyCollection::fromSurrogate);
    }

    private static Object toSurrogate(Object value) {
        PersistentCollection<?> collection = (PersistentCollection<?>) value;
        String role = collection.getRole();
        Object id = collection.getKey();
        if (collection.hasQueuedOperations() || (role != null && collection.isDirty())) {
            throw new Refusal("has changes that were not flushed. Flush them, or return a DTO");
        } else if (!collection.wasInitialized()) {
            LazyProxies.requireCurrent(PropertyAccessorFactory.forBeanPropertyAccess(collection), false);
            return new CollectionSurrogate(requireNonNull(role), requireNonNull(id));
        }
        Object elements = new ViewPlan.Contents(collection);
        if (role == null || id == null) {
            return elements; // It has no rows, since its owner is new or deleted.
        }
        return new LoadedSurrogate(role, id, elements, collection.getStoredSnapshot());
    }

    private static Object fromSurrogate(Object surrogate) {
        if (surrogate instanceof CollectionSurrogate unloaded) {
            return unloaded(unloaded.role, unloaded.ownerId);
        }
        return surrogate instanceof LoadedSurrogate loaded ? loaded(loaded) : surrogate;
    }

    private static Object loaded(LoadedSurrogate loaded) {
        CallersSession callers = CallersSession.of(loaded.role, true);
        CollectionPersister persister = callers.collection();
        if (isMap(persister)) {
            throw new Refusal(loaded.role, "is a loaded Map, whose rows a merge of a copy would rewrite. Return a DTO");
        }
        PersistentCollection<?> collection = wrap(loaded, persister, callers.forCollection());
        collection.setSnapshot(loaded.id, loaded.role, (Serializable) loaded.rows);
        return collection;
    }

    /**
     * Wraps the elements without reading them, since in a cycle they are filled in later. A flush compares what
     * Hibernate's own {@code wrap} returns with its rows, of which a read-only session keeps none. So the collection
     * gets the elements in the place of the empty container that it asks for. Hibernate 6's id bag does not ask.
     */
    @SuppressWarnings("unchecked") // The elements come from a collection with this mapping.
    private static PersistentCollection<?> wrap(
            LoadedSurrogate loaded, CollectionPersister persister, SharedSessionContractImplementor session) {
        Object container = CallersSession.as(CollectionSemantics.class, (proxy, method, arguments) -> loaded.content);
        PersistentCollection<?> collection = instantiate(persister, loaded.id, session);
        collection.initializeEmptyCollection(
                CallersSession.as(CollectionPersister.class, (proxy, method, arguments) -> container));
        CollectionSemantics<Object, ?> kind = (CollectionSemantics<Object, ?>) persister.getCollectionSemantics();
        return collection.isWrapper(loaded.content) ? collection : kind.wrap(loaded.content, persister, session);
    }

    private static Object unloaded(String role, Object ownerId) {
        CallersSession callers = CallersSession.of(role, false);
        CollectionPersister persister = callers.collection();
        ForeignKeyDescriptor join = persister.getAttributeMapping().getKeyDescriptor();
        if (persister.isExtraLazy() || !join.getTargetPart().isEntityIdentifierMapping()) {
            throw new Refusal(
                    role, "is unloaded, and extra lazy or not joined by its owner's id. Fetch it, or return a DTO");
        }
        if (isMap(persister) && persister.isVersioned()) {
            throw new Refusal(role, "is a Map, for which a merge of a copy would raise the @Version. Return a DTO");
        }
        return instantiate(persister, ownerId, callers.forCollection());
    }

    /** A merge clears and refills a detached map, changed or not. It leaves a managed one alone, as a miss may hold. */
    private static boolean isMap(CollectionPersister persister) {
        return Map.class.isAssignableFrom(persister.getCollectionSemantics().getCollectionJavaType());
    }

    /** Gives an unloaded copy the elements that a session has, or reads, for the same owner. */
    @SuppressWarnings("unchecked") // Both collections have the same mapping.
    static void load(PersistentCollection<?> copy, SessionImplementor session) {
        String role = requireNonNull(copy.getRole());
        Object ownerId = requireNonNull(copy.getKey());
        CollectionPersister persister =
                session.getFactory().getMappingMetamodel().getCollectionDescriptor(role);
        PersistentCollection<?> source = read(persister, ownerId, session);
        copy.initializeEmptyCollection(persister);
        if (source instanceof Map<?, ?> map) {
            ((Map<Object, Object>) copy).putAll(map);
        } else {
            ((Collection<Object>) copy).addAll((Collection<?>) source);
        }
        copy.setSnapshot(ownerId, role, source.getStoredSnapshot());
        if (!source.isDirty()) {
            copy.clearDirty();
        }
    }

    private static PersistentCollection<?> read(CollectionPersister persister, Object id, SessionImplementor session) {
        // With the owner, the session gets its collections. The elements then refer to a loaded owner.
        session.find(persister.getOwnerEntityPersister().getMappedClass(), id);
        PersistenceContext context = session.getPersistenceContextInternal();
        PersistentCollection<?> managed = context.getCollection(new CollectionKey(persister, id));
        if (managed == null) {
            // A restriction hides the owner. A flush leaves a collection that has no owner alone.
            managed = instantiate(persister, id, session);
            context.addUninitializedDetachedCollection(persister, managed);
        }
        managed.forceInitialization();
        return managed;
    }

    private static PersistentCollection<?> instantiate(
            CollectionPersister persister, Object id, SharedSessionContractImplementor session) {
        PersistentCollection<?> collection =
                persister.getCollectionSemantics().instantiateWrapper(id, persister, session);
        collection.setSnapshot(id, persister.getRole(), null);
        return collection;
    }
}
