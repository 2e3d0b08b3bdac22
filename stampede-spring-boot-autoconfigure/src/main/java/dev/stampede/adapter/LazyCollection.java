package dev.stampede.adapter;

import static java.util.Objects.requireNonNull;

import dev.stampede.ValueAdapter;
import dev.stampede.value.plan.PerClass;
import dev.stampede.value.plan.Refusal;
import dev.stampede.value.plan.Types;
import dev.stampede.value.plan.ViewPlan;
import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Collection;
import java.util.Map;
import org.hibernate.Hibernate;
import org.hibernate.HibernateException;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.persister.collection.CollectionPersister;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Adapts Hibernate's collections. A loaded one becomes a plain collection. The copy of any other is a proxy, with this
 * handler, of a real collection without a session, so that a merge leaves its rows alone. It loads through the
 * {@link PersistenceUnits} where Hibernate would give up.
 */
final class LazyCollection implements InvocationHandler, Serializable {

    /** The role is the name of the owner's entity and the path of the collection in it. */
    record CollectionSurrogate(String role, Object ownerId) {}

    private static final long serialVersionUID = 1;

    private static final PerClass<Class<?>[]> INTERFACES = new PerClass<>(ClassUtils::getAllInterfacesForClass);

    private final String entityName;

    @SuppressWarnings("serial") // Hibernate's collections are all serializable.
    private PersistentCollection<?> delegate;

    private LazyCollection(String entityName, PersistentCollection<?> delegate) {
        this.entityName = entityName;
        this.delegate = delegate;
    }

    static ValueAdapter<?, ?> adapter() {
        return new SimpleAdapter<>(
                PersistentCollection.class, false, LazyCollection::toSurrogate, LazyCollection::fromSurrogate);
    }

    private static Object toSurrogate(Object value) {
        PersistentCollection<?> collection = (PersistentCollection<?>) value;
        if (collection.wasInitialized()) {
            return new ViewPlan.Contents(collection);
        } else if (collection.hasQueuedOperations()) {
            throw new Refusal("is a lazy collection with changes that were not flushed. Flush them, or return a DTO");
        }
        return new CollectionSurrogate(requireNonNull(collection.getRole()), requireNonNull(collection.getKey()));
    }

    private static Object fromSurrogate(Object surrogate) {
        if (!(surrogate instanceof CollectionSurrogate unloaded)) {
            return surrogate;
        }
        PersistenceUnits.Owner owner = PersistenceUnits.ownerOf(unloaded.role);
        CollectionPersister persister = owner.mapping().getCollectionDescriptor(unloaded.role);
        if (!persister.getAttributeMapping().getKeyDescriptor().getTargetPart().isEntityIdentifierMapping()) {
            throw new Refusal(
                    unloaded.role,
                    "is a lazy collection that is not joined by its owner's id. Fetch it, or return a DTO");
        }
        PersistentCollection<?> detached = detached(persister, unloaded.ownerId);
        Class<?> type = detached.getClass();
        return Proxy.newProxyInstance(
                type.getClassLoader(), INTERFACES.get(type), new LazyCollection(owner.entityName(), detached));
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, @Nullable Object @Nullable [] given) throws Throwable {
        @Nullable Object[] arguments = given == null ? new Object[0] : given;
        if (ReflectionUtils.isEqualsMethod(method) && arguments[0] == proxy) {
            return true;
        } else if (method.isDefault() && Types.isJdk(method.getDeclaringClass())) {
            // A stream would read the delegate only later, when nothing here could load it.
            return InvocationHandler.invokeDefault(proxy, method, arguments);
        }
        try {
            return AopUtils.invokeJoinpointUsingReflection(delegate, method, arguments);
        } catch (HibernateException e) {
            if (delegate.wasInitialized()) {
                throw e;
            }
            delegate = load(requireNonNull(delegate.getRole()), requireNonNull(delegate.getKey()));
            return AopUtils.invokeJoinpointUsingReflection(delegate, method, arguments);
        }
    }

    /** Takes the elements of the managed owner's collection, which a merge would empty before it read this one. */
    @SuppressWarnings("unchecked") // The new collection is of the same mapping.
    private PersistentCollection<?> load(String role, Object ownerId) {
        CollectionPersister persister = PersistenceUnits.ownerOf(role).mapping().getCollectionDescriptor(role);
        PersistentCollection<?> loaded = detached(persister, ownerId);
        loaded.initializeEmptyCollection(persister);
        return PersistenceUnits.read(entityName, ownerId, owner -> {
            Object managed = LazyAttributes.read(owner, entityName, role.substring(entityName.length() + 1));
            if (managed instanceof Map<?, ?> map) {
                ((Map<Object, Object>) loaded).putAll(map);
            } else {
                ((Collection<Object>) loaded).addAll((Collection<?>) requireNonNull(managed));
            }
            loaded.clearDirty();
            return loaded;
        });
    }

    private static PersistentCollection<?> detached(CollectionPersister persister, Object ownerId) {
        Hibernate.CollectionInterface<?> kind =
                switch (persister.getCollectionSemantics().getCollectionClassification()) {
                    case SET, ORDERED_SET -> Hibernate.set();
                    case MAP, ORDERED_MAP -> Hibernate.map();
                    case SORTED_SET -> Hibernate.sortedSet();
                    case SORTED_MAP -> Hibernate.sortedMap();
                    case LIST -> Hibernate.list();
                    default -> Hibernate.bag();
                };
        PersistentCollection<?> collection = (PersistentCollection<?>) kind.createDetachedInstance();
        collection.setSnapshot(ownerId, persister.getRole(), null);
        return collection;
    }
}
