package dev.stampede.value.copy;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Set;

/** Hibernate's proxies, collections and enhanced entities. Only its methods that never load are called. */
public final class Hibernate {
    private final Method isInitialized;
    private final Method isPropertyInitialized;
    private final Method unproxy;

    Hibernate(Class<?> type) throws ReflectiveOperationException {
        Class<?> hibernate = Class.forName("org.hibernate.Hibernate", true, type.getClassLoader());
        isInitialized = hibernate.getMethod("isInitialized", Object.class);
        isPropertyInitialized = hibernate.getMethod("isPropertyInitialized", Object.class, String.class);
        unproxy = hibernate.getMethod("unproxy", Object.class);
    }

    public static boolean isProxy(Class<?> type) {
        return Live.inherits(type, Set.of("org.hibernate.proxy.HibernateProxy"));
    }

    public static boolean isCollection(Class<?> type) {
        return Live.inherits(type, Set.of("org.hibernate.collection.spi.PersistentCollection"));
    }

    static boolean hasLazyFields(Class<?> type) {
        return Live.inherits(type, Set.of("org.hibernate.engine.spi.PersistentAttributeInterceptable"));
    }

    /** Whether enhancement added this field, to tie an entity to its session. */
    static boolean isBookkeeping(Field field) {
        return field.getName().startsWith("$$_hibernate_");
    }

    /** A loaded proxy gives way to its entity. */
    static Kind.StandIn proxy(Class<?> type) throws ReflectiveOperationException {
        Hibernate hibernate = new Hibernate(type);
        return value -> hibernate.unproxy.invoke(null, hibernate.loaded(value));
    }

    /** A loaded collection becomes a plain one. */
    static Kind collection(Class<?> type) throws ReflectiveOperationException {
        Hibernate hibernate = new Hibernate(type);
        return value -> Containers.plain(hibernate.loaded(value));
    }

    /** Refuses an enhanced entity in which a null field only means "not loaded". */
    void requireLoaded(Object entity, List<Field> fields) throws ReflectiveOperationException {
        loaded(entity);
        for (Field field : fields) {
            if (!(Boolean) isPropertyInitialized.invoke(null, entity, field.getName())) {
                throw new Refusal("has a lazy field, " + field.getName() + ", that was not loaded");
            }
        }
    }

    private Object loaded(Object value) throws ReflectiveOperationException {
        if (!(Boolean) isInitialized.invoke(null, value)) {
            throw new Refusal("is a lazy association that was not loaded");
        }
        return value;
    }
}
