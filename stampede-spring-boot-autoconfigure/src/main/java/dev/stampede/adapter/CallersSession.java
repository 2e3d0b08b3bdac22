package dev.stampede.adapter;

import static java.util.Objects.requireNonNullElse;

import dev.stampede.adapter.PersistenceUnits.Unit;
import dev.stampede.value.plan.Refusal;
import jakarta.persistence.EntityManager;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Set;
import java.util.stream.Stream;
import org.hibernate.collection.spi.AbstractPersistentCollection;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.engine.spi.CollectionEntry;
import org.hibernate.engine.spi.LoadQueryInfluencers;
import org.hibernate.engine.spi.PersistenceContext;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.collection.CollectionPersister;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.orm.jpa.EntityManagerFactoryUtils;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Leads the lazy parts of a copy to the session of the thread that touches them. A proxy joins that session. A
 * collection has no hook at which it could, so it holds a session that manages nothing, has no connection, and hands
 * its queries on.
 *
 * @param name an entity's name or a collection's role
 */
record CallersSession(SessionFactoryImplementor factory, String name) implements InvocationHandler {

    /** The methods of a collection behind {@code Hibernate.size}, {@code contains} and {@code get}. */
    private static final Set<String> QUERIES = Set.of("getSize", "elementExists", "elementByIndex");

    /** Finds the factory that maps a name. For what is still to be loaded, the name must tell the database. */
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

    CollectionPersister collection() {
        return factory.getMappingMetamodel().getCollectionDescriptor(name);
    }

    /** Returns whether {@code hibernate.enable_lazy_load_no_trans} is set. */
    boolean loadsWithoutSession() {
        return factory.getSessionFactoryOptions().isInitializeLazyStateOutsideTransactionsEnabled();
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
        return context == null ? null : (SessionImplementor) context.getDelegate();
    }

    /** Returns what a collection holds as its session. */
    SharedSessionContractImplementor forCollection() {
        return as(SharedSessionContractImplementor.class, this);
    }

    /** Answers all that a collection asks of its session, and of that session's persistence context. */
    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) {
        return switch (method.getName()) {
            // If there is no session, the collection behaves as a detached one.
            case "isOpenOrWaitingForAutoClose" -> loadsWithoutSession() || current() != null;
            case "initializeCollection" -> {
                SessionImplementor current = current();
                try (SessionImplementor temporary = current == null ? factory.openSession() : null) {
                    LazyCollection.load((PersistentCollection<?>) arguments[0], requireNonNullElse(current, temporary));
                }
                yield null;
            }
            // A collection in an open session would queue its changes, which a merge loses, and refuse to be attached.
            case "isOpen" -> isAskedForQuery() && current() != null;
            // Outside a transaction it would release a connection after its load.
            case "isTransactionInProgress" -> true;
            case "isConnected", "containsCollection" -> true;
            case "getFactory" -> factory;
            case "getLoadQueryInfluencers" -> new LoadQueryInfluencers(factory);
            case "getPersistenceContext", "getPersistenceContextInternal" -> as(PersistenceContext.class, this);
            case "getCollectionEntry" ->
                new CollectionEntry(
                        as(CollectionPersister.class, this::query), ((PersistentCollection<?>) arguments[0]).getKey());
            case "equals" -> proxy == arguments[0];
            case "hashCode" -> System.identityHashCode(proxy);
            case "toString" -> "the session of a cached " + name;
            default -> throw new UnsupportedOperationException(method + " for a cached " + name);
        };
    }

    /** Hibernate asks its session the same question before a query and before a change, so only the caller tells. */
    private static boolean isAskedForQuery() {
        return StackWalker.getInstance()
                .walk(frames -> frames.limit(8)
                        .anyMatch(frame -> frame.getClassName().equals(AbstractPersistentCollection.class.getName())
                                && QUERIES.contains(frame.getMethodName())));
    }

    /** Calls the collection's persister, with the caller's session in the place of this one. */
    private @Nullable Object query(Object proxy, Method method, Object @Nullable [] arguments) throws Throwable {
        Object[] actual = Stream.ofNullable(arguments)
                .flatMap(Arrays::stream)
                .map(each -> each instanceof SharedSessionContractImplementor ? current() : each)
                .toArray();
        return AopUtils.invokeJoinpointUsingReflection(collection(), method, actual);
    }

    static <T> T as(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }
}
