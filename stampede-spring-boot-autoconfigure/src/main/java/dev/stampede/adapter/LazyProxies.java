package dev.stampede.adapter;

import dev.stampede.ValueAdapter;
import dev.stampede.value.plan.Entities;
import dev.stampede.value.plan.Refusal;
import java.lang.reflect.Method;
import org.hibernate.bytecode.enhance.spi.interceptor.BytecodeLazyAttributeInterceptor;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.MappingMetamodel;
import org.hibernate.proxy.HibernateProxy;
import org.hibernate.proxy.LazyInitializer;
import org.hibernate.proxy.ProxyConfiguration;
import org.springframework.beans.PropertyAccessor;
import org.springframework.beans.PropertyAccessorFactory;

/**
 * Adapts Hibernate's proxies. A copy is a detached proxy that Hibernate has made. An unloaded one joins the session of
 * the thread that touches it, and Hibernate does the rest.
 */
final class LazyProxies {

    /** Its name and its fields are part of the digest of a key. */
    record ProxySurrogate(String entityName, Object id) implements Entities.Association {}

    record LoadedSurrogate(String entityName, Object id, Object content) implements Entities.Association {}

    private static final String TIME = "temporalIdentifier";

    private LazyProxies() {}

    static ValueAdapter<?, ?> adapter() {
        return new SimpleAdapter<>(HibernateProxy.class, false, LazyProxies::toSurrogate, LazyProxies::fromSurrogate);
    }

    /** A bytecode-enhanced entity loads its fields through an interceptor. The copy of a loaded one needs none. */
    @SuppressWarnings("NullAway") // The interceptor's field may be null.
    static ValueAdapter<?, ?> interceptorAdapter() {
        return new SimpleAdapter<BytecodeLazyAttributeInterceptor, String>(
                BytecodeLazyAttributeInterceptor.class, false, LazyProxies::requireLoaded, entityName -> null);
    }

    private static String requireLoaded(BytecodeLazyAttributeInterceptor interceptor) {
        if (interceptor.hasAnyUninitializedAttributes()) {
            throw new Refusal("shows that an enhanced entity is not fully loaded. Fetch it, or return a DTO");
        }
        return interceptor.getEntityName();
    }

    private static Object toSurrogate(Object proxy) {
        LazyInitializer state = ((HibernateProxy) proxy).getHibernateLazyInitializer();
        if (!state.isUninitialized()) {
            return new LoadedSurrogate(state.getEntityName(), state.getInternalIdentifier(), state.getImplementation());
        }
        // Envers wraps the session of a revision's proxy.
        SharedSessionContractImplementor session = state.getSession();
        boolean isRevision =
                session != null && session.getPersistenceContextInternal().getSession() != session;
        requireCurrent(PropertyAccessorFactory.forDirectFieldAccess(state), isRevision);
        return new ProxySurrogate(state.getEntityName(), state.getInternalIdentifier());
    }

    /**
     * Refuses an unloaded association that stands for the rows of an earlier time, since its copy would load today's.
     * Since Hibernate 7.4, what an {@code asOf} session reads keeps that time in a field, for which a proxy has no getter.
     */
    static void requireCurrent(PropertyAccessor association, boolean isRevision) {
        if (isRevision || (association.isReadableProperty(TIME) && association.getPropertyValue(TIME) != null)) {
            throw new Refusal("is a lazy association of an earlier revision. Load it, or return a DTO");
        }
    }

    private static Object fromSurrogate(Object surrogate) {
        if (surrogate instanceof LoadedSurrogate loaded) {
            HibernateProxy proxy = detached(CallersSession.of(loaded.entityName, true), loaded.id);
            proxy.getHibernateLazyInitializer().setImplementation(loaded.content);
            return proxy;
        }
        ProxySurrogate unloaded = (ProxySurrogate) surrogate;
        CallersSession sessions = CallersSession.of(unloaded.entityName, false);
        HibernateProxy proxy = detached(sessions, unloaded.id);
        LazyInitializer state = proxy.getHibernateLazyInitializer();
        ((ProxyConfiguration) proxy).$$_hibernate_set_interceptor((instance, method, arguments) -> {
            if (state.isUninitialized()) {
                join(state, sessions, method);
            }
            return ((ProxyConfiguration.Interceptor) state).intercept(instance, method, arguments);
        });
        return proxy;
    }

    private static void join(LazyInitializer state, CallersSession sessions, Method called) {
        SessionImplementor current = sessions.current();
        if (state.getSession() != current) {
            state.unsetSession();
            state.setSession(current);
        }
        // A proxy must know its factory to be serialized or to load alone, and learns of it as it leaves a session.
        if (current == null && (called.getName().equals("writeReplace") || sessions.loadsWithoutSession())) {
            try (SessionImplementor brief = sessions.factory().openSession()) {
                state.setSession(brief);
                state.unsetSession();
            }
        }
    }

    private static HibernateProxy detached(CallersSession sessions, Object id) {
        MappingMetamodel mapping = sessions.factory().getMappingMetamodel();
        return (HibernateProxy) mapping.getEntityDescriptor(sessions.name()).createProxy(id, null);
    }
}
