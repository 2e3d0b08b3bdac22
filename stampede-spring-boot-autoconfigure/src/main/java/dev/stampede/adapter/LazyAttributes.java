package dev.stampede.adapter;

import dev.stampede.ValueAdapter;
import dev.stampede.value.plan.Fields;
import dev.stampede.value.plan.Refusal;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.hibernate.Hibernate;
import org.hibernate.bytecode.enhance.spi.interceptor.BytecodeLazyAttributeInterceptor;
import org.hibernate.bytecode.enhance.spi.interceptor.EnhancementAsProxyLazinessInterceptor;
import org.hibernate.bytecode.enhance.spi.interceptor.LazyAttributeLoadingInterceptor;
import org.hibernate.engine.spi.EntityKey;
import org.hibernate.engine.spi.PersistentAttributeInterceptable;
import org.jspecify.annotations.Nullable;
import org.springframework.objenesis.SpringObjenesis;
import org.springframework.util.ReflectionUtils;

/**
 * Adapts the interceptor by which a bytecode-enhanced entity loads its fields. A copy loads through the
 * {@link PersistenceUnits}. It has to extend Hibernate's own classes, by which a merge knows what was not loaded. Their
 * constructors differ between releases, so none of them runs.
 */
@SuppressWarnings("deprecation") // Hibernate has only moved these methods to a subtype.
final class LazyAttributes {

    /** It has the id of an entity of which nothing else is known, or else the attributes that are not loaded. */
    record AttributesSurrogate(String entityName, @Nullable Object onlyId, List<String> unloaded) {}

    private static final SpringObjenesis OBJENESIS = new SpringObjenesis();

    private LazyAttributes() {}

    static ValueAdapter<?, ?> adapter() {
        return new SimpleAdapter<>(
                BytecodeLazyAttributeInterceptor.class,
                false,
                LazyAttributes::toSurrogate,
                LazyAttributes::fromSurrogate);
    }

    /** Reads an attribute of a managed entity, and loads it if it is lazy. The path may lead into an embeddable. */
    static @Nullable Object read(Object entity, String entityName, String path) {
        if (!Hibernate.isPropertyInitialized(entity, path)) {
            ((PersistentAttributeInterceptable) entity)
                    .$$_hibernate_getInterceptor()
                    .readObject(entity, path, null);
        }
        return PersistenceUnits.persisterOf(entityName).getPropertyValue(entity, path);
    }

    private static AttributesSurrogate toSurrogate(BytecodeLazyAttributeInterceptor interceptor) {
        String entityName = interceptor.getEntityName();
        if (!(interceptor instanceof EnhancementAsProxyLazinessInterceptor proxy)) {
            List<String> unloaded = interceptor.hasAnyUninitializedAttributes()
                    ? attributes(entityName)
                            .filter(name -> !interceptor.isAttributeLoaded(name))
                            .toList()
                    : List.of();
            return new AttributesSurrogate(entityName, null, unloaded);
        } else if (proxy.hasWrittenFieldNames()) {
            throw new Refusal("is an entity that was changed but not loaded. Load it, or return a DTO");
        }
        return new AttributesSurrogate(entityName, proxy.isInitialized() ? null : proxy.getIdentifier(), List.of());
    }

    private static BytecodeLazyAttributeInterceptor fromSurrogate(AttributesSurrogate surrogate) {
        if (surrogate.onlyId != null) {
            WholeEntity whole = OBJENESIS.newInstance(WholeEntity.class);
            whole.key = new EntityKey(surrogate.onlyId, PersistenceUnits.persisterOf(surrogate.entityName));
            return whole;
        }
        SomeFields some = OBJENESIS.newInstance(SomeFields.class);
        some.entityName = surrogate.entityName;
        some.unloaded = new HashSet<>(surrogate.unloaded);
        return some;
    }

    private static Stream<String> attributes(String entityName) {
        return Arrays.stream(PersistenceUnits.persisterOf(entityName).getPropertyNames());
    }

    /** Loads each lazy field of an entity when it is first read. */
    @SuppressWarnings("NullAway.Init") // The fields are set in place of a constructor.
    private static final class SomeFields extends LazyAttributeLoadingInterceptor {

        String entityName;
        Set<String> unloaded;

        SomeFields() {
            super(null, null, null);
        }

        @Override
        public @Nullable Object fetchAttribute(Object target, String name) {
            Object id = PersistenceUnits.persisterOf(entityName)
                    .getFactory()
                    .getPersistenceUnitUtil()
                    .getIdentifier(target);
            return PersistenceUnits.read(entityName, id, managed -> read(managed, entityName, name));
        }

        @Override
        public boolean isAttributeLoaded(String name) {
            return !unloaded.contains(name);
        }

        @Override
        public void attributeInitialized(String name) {
            unloaded.remove(name);
        }

        @Override
        public boolean hasAnyUninitializedAttributes() {
            return !unloaded.isEmpty();
        }

        @Override
        public Set<String> getInitializedLazyAttributeNames() {
            return attributes(entityName).filter(this::isAttributeLoaded).collect(Collectors.toSet());
        }

        @Override
        public String getEntityName() {
            return entityName;
        }

        @Override
        public String toString() {
            return "the lazy fields of a cached " + entityName;
        }
    }

    /** Fills in an entity of which only the id is known when another field is first used, and then steps aside. */
    @SuppressWarnings("NullAway.Init") // The field is set in place of a constructor.
    private static final class WholeEntity extends EnhancementAsProxyLazinessInterceptor {

        EntityKey key;

        WholeEntity() {
            super(null, null, null);
        }

        @Override
        protected @Nullable Object handleRead(Object target, String name, @Nullable Object value) {
            return isAttributeLoaded(name) ? value : forceInitialize(target, name);
        }

        @Override
        protected @Nullable Object handleWrite(
                Object target, String name, @Nullable Object old, @Nullable Object value) {
            if (!isAttributeLoaded(name)) {
                forceInitialize(target, null);
                ((PersistentAttributeInterceptable) target)
                        .$$_hibernate_getInterceptor()
                        .attributeInitialized(name);
            }
            return value;
        }

        @Override
        public @Nullable Object forceInitialize(Object target, @Nullable String name) {
            return PersistenceUnits.read(getEntityName(), getIdentifier(), managed -> {
                Object value = name == null ? null : read(managed, getEntityName(), name);
                ReflectionUtils.doWithFields(
                        target.getClass(),
                        field -> {
                            ReflectionUtils.makeAccessible(field);
                            field.set(target, field.get(managed));
                        },
                        field -> ReflectionUtils.COPYABLE_FIELDS.matches(field) && !Fields.isEnhancement(field));
                List<String> unloaded = attributes(getEntityName())
                        .filter(attribute -> !Hibernate.isPropertyInitialized(managed, attribute))
                        .toList();
                ((PersistentAttributeInterceptable) target)
                        .$$_hibernate_setInterceptor(
                                fromSurrogate(new AttributesSurrogate(getEntityName(), null, unloaded)));
                return value;
            });
        }

        /** The id is not among the attributes. */
        @Override
        public boolean isAttributeLoaded(String name) {
            return attributes(getEntityName()).noneMatch(name::equals);
        }

        @Override
        public EntityKey getEntityKey() {
            return key;
        }

        @Override
        public String getEntityName() {
            return key.getEntityName();
        }

        @Override
        public Object getIdentifier() {
            return key.getIdentifier();
        }
    }
}
