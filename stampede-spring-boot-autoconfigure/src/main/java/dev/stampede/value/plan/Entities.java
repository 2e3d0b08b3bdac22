package dev.stampede.value.plan;

import java.util.Arrays;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What the value layer knows of JPA, which need not be on the class path. */
public final class Entities {

    /** The surrogate of one of Hibernate's proxies or collections. */
    public interface Association {

        /** Returns the id of a proxy's entity, or of a collection's owner. */
        Object id();

        /** Returns the entity or the elements, or null if they were not loaded. */
        default @Nullable Object content() {
            return null;
        }
    }

    /** Says whether one class is an entity. A persistence unit may map the class after its plan has been made. */
    static final class Mapping {
        volatile boolean isEntity;
        private volatile @Nullable Function<Object, @Nullable Object> idReader;

        private Mapping(Class<?> type) {
            this.isEntity = isDeclaredEntity(type);
        }
    }

    static final PerClass<Mapping> MAPPINGS = new PerClass<>(Mapping::new);

    private Entities() {}

    /** Notes that the metamodel of a persistence unit lists this class as an entity. */
    public static void register(Class<?> type, Function<Object, @Nullable Object> idReader) {
        Mapping mapping = MAPPINGS.get(type);
        mapping.idReader = idReader;
        mapping.isEntity = true;
    }

    /** Returns the id of an entity that a persistence unit maps, and null for any other object. */
    public static @Nullable Object idOf(Object value) {
        Function<Object, @Nullable Object> idReader = MAPPINGS.get(value.getClass()).idReader;
        return idReader == null ? null : idReader.apply(value);
    }

    /** An entity may come from Redis before its persistence unit has started, so the annotation counts too. */
    private static boolean isDeclaredEntity(Class<?> type) {
        return type.getName().equals("org.hibernate.proxy.HibernateProxy")
                || Arrays.stream(type.getDeclaredAnnotations())
                        .anyMatch(each -> each.annotationType().getName().equals("jakarta.persistence.Entity"));
    }
}
