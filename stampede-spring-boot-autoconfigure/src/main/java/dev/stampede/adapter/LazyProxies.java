package dev.stampede.adapter;

import dev.stampede.ValueAdapter;
import java.lang.reflect.Proxy;
import org.hibernate.LazyInitializationException;
import org.hibernate.proxy.HibernateProxy;
import org.hibernate.proxy.LazyInitializer;
import org.hibernate.proxy.ProxyConfiguration;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;

/**
 * Adapts Hibernate's proxies. A loaded one gives way to its entity. The copy of any other is a real proxy without a
 * session, which loads through the {@link PersistenceUnits} where Hibernate would give up.
 */
final class LazyProxies {

    record ProxySurrogate(String entityName, Object id) {}

    private interface Call {
        @Nullable
        Object run() throws Throwable;
    }

    private LazyProxies() {}

    static ValueAdapter<?, ?> adapter() {
        return new SimpleAdapter<>(HibernateProxy.class, false, LazyProxies::toSurrogate, LazyProxies::fromSurrogate);
    }

    private static Object toSurrogate(Object proxy) {
        LazyInitializer state = ((HibernateProxy) proxy).getHibernateLazyInitializer();
        return state.isUninitialized()
                ? new ProxySurrogate(state.getEntityName(), state.getInternalIdentifier())
                : state.getImplementation();
    }

    private static Object fromSurrogate(Object surrogate) {
        if (!(surrogate instanceof ProxySurrogate unloaded)) {
            return surrogate;
        }
        Object proxy = PersistenceUnits.persisterOf(unloaded.entityName).createProxy(unloaded.id, null);
        LazyInitializer state = ((HibernateProxy) proxy).getHibernateLazyInitializer();
        ((ProxyConfiguration) proxy).$$_hibernate_set_interceptor((instance, method, arguments) -> {
            Object result = loading(
                    state, () -> ((ProxyConfiguration.Interceptor) state).intercept(instance, method, arguments));
            return result == state ? loading(state) : result;
        });
        return proxy;
    }

    /** {@code Hibernate.initialize} and {@code unproxy} go around the proxy, to its initializer. */
    private static Object loading(LazyInitializer state) {
        return Proxy.newProxyInstance(
                LazyInitializer.class.getClassLoader(),
                new Class<?>[] {LazyInitializer.class},
                (proxy, method, arguments) ->
                        loading(state, () -> AopUtils.invokeJoinpointUsingReflection(state, method, arguments)));
    }

    private static @Nullable Object loading(LazyInitializer state, Call call) throws Throwable {
        try {
            return call.run();
        } catch (LazyInitializationException e) {
            if (!state.isUninitialized()) {
                throw e;
            }
            state.setImplementation(
                    PersistenceUnits.read(state.getEntityName(), state.getInternalIdentifier(), entity -> entity));
            return call.run();
        }
    }
}
