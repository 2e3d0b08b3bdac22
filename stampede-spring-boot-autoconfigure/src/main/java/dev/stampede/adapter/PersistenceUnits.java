package dev.stampede.adapter;

import dev.stampede.value.plan.Refusal;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.PersistenceException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.Supplier;
import org.hibernate.Hibernate;
import org.hibernate.LazyInitializationException;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.metamodel.MappingMetamodel;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.orm.jpa.EntityManagerFactoryUtils;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.function.SingletonSupplier;

/**
 * Knows an application's Hibernate persistence units, for the lazy parts of cached entities. Such a part belongs to no
 * session. It looks for one only when it is touched, and only on the thread that touches it.
 */
public final class PersistenceUnits implements BeanPostProcessor, DisposableBean {

    /** The units of every running application, since adapters belong to no application. */
    private static final List<Unit> UNITS = new CopyOnWriteArrayList<>();

    /** The unit that maps each name, which every copy of a lazy part asks for. It is replaced after the units change. */
    private static volatile Map<String, Owner> owners = new ConcurrentHashMap<>();

    /** An entity, which may own a collection, and the mapping that has it. */
    record Owner(String entityName, MappingMetamodel mapping) {}

    /** Unwrapping waits for a factory that starts in the background, so it is put off until it is needed. */
    private record Unit(
            PersistenceUnits application,
            EntityManagerFactory factory,
            Supplier<Optional<SessionFactoryImplementor>> hibernate) {

        boolean maps(String entityName) {
            return hibernate
                    .get()
                    .map(sessions -> sessions.getMappingMetamodel().findEntityDescriptor(entityName))
                    .isPresent();
        }

        SessionFactoryImplementor sessions() {
            return hibernate.get().orElseThrow();
        }
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof EntityManagerFactory factory && UNITS.stream().noneMatch(unit -> unit.factory == factory)) {
            UNITS.add(0, new Unit(this, factory, SingletonSupplier.of(() -> unwrap(factory))));
            owners = new ConcurrentHashMap<>();
        }
        return bean;
    }

    @Override
    public void destroy() {
        UNITS.removeIf(unit -> unit.application == this);
        owners = new ConcurrentHashMap<>();
    }

    /** Returns the owner for an entity's name, or for a collection's role, which is such a name followed by a path. */
    static Owner ownerOf(String nameOrRole) {
        Map<String, Owner> known = owners;
        Owner owner = known.get(nameOrRole);
        if (owner == null) {
            owner = findOwner(nameOrRole);
            known.put(nameOrRole, owner);
        }
        return owner;
    }

    static EntityPersister persisterOf(String entityName) {
        return ownerOf(entityName).mapping.getEntityDescriptor(entityName);
    }

    /** Refuses an entity whose database cannot be told from its name. */
    private static Owner findOwner(String nameOrRole) {
        String name = nameOrRole;
        while (name.contains(".") && unitsOf(name).isEmpty()) {
            name = name.substring(0, name.lastIndexOf('.'));
        }
        List<Unit> units = unitsOf(name);
        if (units.isEmpty() || units.stream().map(Unit::application).distinct().count() < units.size()) {
            throw new Refusal(
                    units.isEmpty() ? nameOrRole : name,
                    "is a lazy association that was not loaded, and its entity is not mapped by exactly one EntityManagerFactory bean. Fetch it, or return a DTO");
        }
        return new Owner(name, units.get(0).sessions().getMappingMetamodel());
    }

    /** Finds an entity in the current thread's persistence context, and reads from it while that is open. */
    static <T extends @Nullable Object> T read(String entityName, Object id, Function<Object, T> reader) {
        List<Unit> units = unitsOf(entityName);
        Unit unit = units.stream()
                .filter(each -> TransactionSynchronizationManager.hasResource(each.factory))
                .findFirst()
                .or(() -> units.stream().findFirst())
                .orElseThrow(() -> noSession(entityName));
        EntityManager context = EntityManagerFactoryUtils.getTransactionalEntityManager(unit.factory);
        if (context != null) {
            return reader.apply(find(context, entityName, id));
        } else if (!unit.sessions().getSessionFactoryOptions().isInitializeLazyStateOutsideTransactionsEnabled()) {
            throw noSession(entityName);
        }
        try (EntityManager temporary = unit.factory.createEntityManager()) {
            return reader.apply(find(temporary, entityName, id));
        }
    }

    private static Object find(EntityManager context, String entityName, Object id) {
        Object reference = context.getReference(persisterOf(entityName).getMappedClass(), id);
        Hibernate.initialize(reference);
        return Hibernate.unproxy(reference);
    }

    private static List<Unit> unitsOf(String entityName) {
        return UNITS.stream().filter(unit -> unit.maps(entityName)).toList();
    }

    private static Optional<SessionFactoryImplementor> unwrap(EntityManagerFactory factory) {
        try {
            return Optional.of(factory.unwrap(SessionFactoryImplementor.class));
        } catch (PersistenceException anotherProvider) {
            return Optional.empty();
        }
    }

    private static LazyInitializationException noSession(String entityName) {
        return new LazyInitializationException(
                "Could not load a lazy part of a cached " + entityName + " - no session");
    }
}
