package dev.stampede.adapter;

import static java.util.Objects.requireNonNull;

import dev.stampede.adapter.PersistenceUnits.Unit;
import dev.stampede.value.plan.Refusal;
import jakarta.persistence.EntityManager;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.engine.spi.CollectionEntry;
import org.hibernate.engine.spi.LoadQueryInfluencers;
import org.hibernate.engine.spi.PersistenceContext;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.engine.spi.SharedSessionDelegatorBaseImpl;
import org.hibernate.metamodel.MappingMetamodel;
import org.jspecify.annotations.Nullable;
import org.springframework.orm.jpa.EntityManagerFactoryUtils;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Leads the lazy parts of a copy to the session of the thread that touches them. A proxy joins that session. A
 * collection cannot, since a flush deletes the rows of one whose owner is not managed. So an unloaded collection keeps
 * this object as its session, which manages nothing and has no connection.
 */
@SuppressWarnings("unchecked") // The superclass has raw return types.
final class CallersSession extends SharedSessionDelegatorBaseImpl {

    private final SessionFactoryImplementor factory;
    private final String name;

    private CallersSession(SessionFactoryImplementor factory, String name) {
        super(null);
        this.factory = factory;
        this.name = name;
    }

    /** Takes an entity's name or a collection's role. If that is still to be loaded, it must tell the database. */
    static CallersSession of(String name, boolean isLoaded) {
        Unit found = null;
        for (Unit unit : PersistenceUnits.ALL) {
            if (found == null) {
                found = maps(unit, name) ? unit : null;
            } else if (!isLoaded && unit.application() == found.application() && maps(unit, name)) {
                throw new Refusal(
                        name, "is not loaded, and two EntityManagerFactory beans map it. Fetch it, or return a DTO");
            }
        }
        if (found == null) {
            throw new Refusal(name, "is a lazy association that no EntityManagerFactory bean maps. Return a DTO");
        }
        return new CallersSession((SessionFactoryImplementor) found.provider(), name);
    }

    private static boolean maps(Unit unit, String name) {
        return unit.provider() instanceof SessionFactoryImplementor hibernate
                && (hibernate.getMappingMetamodel().findEntityDescriptor(name) != null
                        || hibernate.getMappingMetamodel().findCollectionDescriptor(name) != null);
    }

    MappingMetamodel mapping() {
        return factory.getMappingMetamodel();
    }

    /** Returns the session of this thread's transaction or open view, or null. */
    @Nullable
    SessionImplementor current() {
        Unit chosen = null;
        for (Unit unit : PersistenceUnits.ALL) {
            if (maps(unit, name) && (chosen == null || TransactionSynchronizationManager.hasResource(unit.factory()))) {
                chosen = unit;
            }
        }
        EntityManager context =
                chosen == null ? null : EntityManagerFactoryUtils.getTransactionalEntityManager(chosen.factory());
        return context == null ? null : context.unwrap(SessionImplementor.class);
    }

    @Override
    public void initializeCollection(PersistentCollection<?> collection, boolean writing) {
        LazyCollection.load(collection, requireNonNull(current()));
    }

    /** A collection asks this before it loads, and behaves as a detached one if the answer is no. */
    @Override
    public boolean isOpenOrWaitingForAutoClose() {
        return current() != null;
    }

    @Override
    public boolean isConnected() {
        return true;
    }

    /** A collection in an open session would queue its changes for a flush, and a merge would lose them. */
    @Override
    public boolean isOpen() {
        return false;
    }

    /** There is no connection to release after a load. */
    @Override
    public boolean isTransactionInProgress() {
        return true;
    }

    @Override
    public SessionFactoryImplementor getFactory() {
        return factory;
    }

    @Override
    public LoadQueryInfluencers getLoadQueryInfluencers() {
        return new LoadQueryInfluencers(factory);
    }

    /** A collection asks its context for nothing but its entry, to see whether it is extra lazy. */
    @Override
    public PersistenceContext getPersistenceContextInternal() {
        InvocationHandler entries = (proxy, method, arguments) -> new CollectionEntry(
                mapping().getCollectionDescriptor(name), ((PersistentCollection<?>) arguments[0]).getKey());
        Class<?>[] type = {PersistenceContext.class};
        return (PersistenceContext) Proxy.newProxyInstance(type[0].getClassLoader(), type, entries);
    }
}
