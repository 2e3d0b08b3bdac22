package dev.stampede.adapter;

import dev.stampede.value.plan.Refusal;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import org.hibernate.collection.spi.AbstractPersistentCollection;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.proxy.AbstractLazyInitializer;
import org.hibernate.proxy.LazyInitializer;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/** Refuses an unloaded association that stands for the rows of an earlier time, since its copy would load today's. */
final class Revisions {

    /** Since Hibernate 7.4, what an {@code asOf} session reads keeps that time. A proxy has no getter for it. */
    private static final @Nullable Field PROXYS_TIME =
            ReflectionUtils.findField(AbstractLazyInitializer.class, "temporalIdentifier");

    private static final @Nullable Method COLLECTIONS_TIME =
            ReflectionUtils.findMethod(AbstractPersistentCollection.class, "getTemporalIdentifier");

    private static final String EARLIER = "is a lazy association of an earlier revision. Load it, or return a DTO";

    private Revisions() {}

    static void requireCurrent(LazyInitializer proxy) {
        // Envers wraps the session instead.
        SharedSessionContractImplementor session = proxy.getSession();
        boolean isWrapped =
                session != null && session.getPersistenceContextInternal().getSession() != session;
        if (isWrapped || hasTime(proxy)) {
            throw new Refusal(EARLIER);
        }
    }

    static void requireCurrent(PersistentCollection<?> collection) {
        if (COLLECTIONS_TIME != null
                && collection instanceof AbstractPersistentCollection
                && ReflectionUtils.invokeMethod(COLLECTIONS_TIME, collection) != null) {
            throw new Refusal(EARLIER);
        }
    }

    private static boolean hasTime(LazyInitializer proxy) {
        if (PROXYS_TIME == null || !(proxy instanceof AbstractLazyInitializer)) {
            return false;
        }
        ReflectionUtils.makeAccessible(PROXYS_TIME);
        return ReflectionUtils.getField(PROXYS_TIME, proxy) != null;
    }
}
