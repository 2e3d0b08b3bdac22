package dev.stampede.adapter;

import dev.stampede.value.plan.Refusal;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.proxy.LazyInitializer;
import org.springframework.beans.PropertyAccessor;
import org.springframework.beans.PropertyAccessorFactory;

/** Refuses an unloaded association that stands for the rows of an earlier time, since its copy would load today's. */
final class Revisions {

    /** Since Hibernate 7.4, what an {@code asOf} session reads keeps that time. Only a collection has a getter. */
    private static final String TIME = "temporalIdentifier";

    private static final String EARLIER = "is a lazy association of an earlier revision. Load it, or return a DTO";

    private Revisions() {}

    static void requireCurrent(LazyInitializer proxy) {
        // Envers wraps the session instead.
        SharedSessionContractImplementor session = proxy.getSession();
        boolean isWrapped =
                session != null && session.getPersistenceContextInternal().getSession() != session;
        if (isWrapped || hasTime(PropertyAccessorFactory.forDirectFieldAccess(proxy))) {
            throw new Refusal(EARLIER);
        }
    }

    static void requireCurrent(PersistentCollection<?> collection) {
        if (hasTime(PropertyAccessorFactory.forBeanPropertyAccess(collection))) {
            throw new Refusal(EARLIER);
        }
    }

    private static boolean hasTime(PropertyAccessor association) {
        return association.isReadableProperty(TIME) && association.getPropertyValue(TIME) != null;
    }
}
