package dev.stampede.adapter;

import dev.stampede.value.plan.Entities;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.metamodel.EntityType;
import jakarta.persistence.metamodel.Metamodel;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.orm.jpa.AbstractEntityManagerFactoryBean;
import org.springframework.orm.jpa.EntityManagerFactoryInfo;

/** Finds an application's JPA persistence units, whose metamodels say which classes are entities. */
public final class PersistenceUnits implements BeanPostProcessor, SmartInitializingSingleton, DisposableBean {

    /** The factory is the bean, by which Spring binds a persistence context to a thread. The provider is behind it. */
    record Unit(
            PersistenceUnits application,
            EntityManagerFactory factory,
            EntityManagerFactory provider,
            Set<Class<?>> entities) {}

    /** The units of every running application, the latest first, since adapters belong to no application. */
    static final List<Unit> ALL = new CopyOnWriteArrayList<>();

    /** The metamodel of a factory that starts in the background is read there too, since that waits for the start. */
    private volatile Executor bootstrap = Runnable::run;

    private final List<EntityManagerFactory> factories = new CopyOnWriteArrayList<>();

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof AbstractEntityManagerFactoryBean factory) {
            Executor background = factory.getBootstrapExecutor();
            bootstrap = background == null ? bootstrap : background;
        } else if (bean instanceof EntityManagerFactory factory) {
            factories.add(factory);
            bootstrap.execute(() -> add(factory));
        }
        return bean;
    }

    /** Spring waits for the factories now, and the application must not overtake the reading of their metamodels. */
    @Override
    public void afterSingletonsInstantiated() {
        factories.forEach(this::add);
    }

    @Override
    public void destroy() {
        ALL.removeIf(unit -> unit.application == this);
    }

    private synchronized void add(EntityManagerFactory factory) {
        EntityManagerFactory provider =
                factory instanceof EntityManagerFactoryInfo info ? info.getNativeEntityManagerFactory() : factory;
        Metamodel metamodel = provider.getMetamodel(); // A mock has none.
        if (metamodel == null || ALL.stream().anyMatch(unit -> unit.application == this && unit.provider == provider)) {
            return;
        }
        // Envers maps its tables to entities that are plain maps.
        Set<Class<?>> entities = metamodel.getEntities().stream()
                .<Class<?>>map(EntityType::getJavaType)
                .filter(type -> type != null && !type.isInterface())
                .collect(Collectors.toSet());
        ALL.add(0, new Unit(this, factory, provider, entities));
        entities.forEach(type -> Entities.register(type, PersistenceUnits::idOf));
    }

    private static @Nullable Object idOf(Object entity) {
        return ALL.stream()
                .filter(unit -> unit.entities.contains(entity.getClass()))
                .findFirst()
                .map(unit -> unit.provider.getPersistenceUnitUtil().getIdentifier(entity))
                .orElse(null);
    }
}
