package dev.stampede.spring.handle;

import dev.stampede.CacheHandle;
import dev.stampede.Evictions;
import dev.stampede.Stampede;
import dev.stampede.spring.context.Reloads;
import dev.stampede.spring.operation.Names;
import dev.stampede.value.key.Keys;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.ParameterizedTypeReference;
import org.springframework.core.ResolvableType;

/** The {@link Stampede} bean. */
public final class DefaultStampede implements Stampede {

    private final Names names;
    private final ScopedEvictions inCurrentScope;
    private final Handles handles;

    public DefaultStampede(Names names, ConfigurableListableBeanFactory beans) {
        this.names = names;
        this.inCurrentScope = new ScopedEvictions(names, null);
        this.handles = new Handles(names, this, beans);
    }

    @Override
    public void evict(String name, @Nullable Object... key) {
        inCurrentScope.evict(name, key);
    }

    @Override
    public void evictAll(String name) {
        inCurrentScope.evictAll(name);
    }

    @Override
    public void evictTags(String... tags) {
        inCurrentScope.evictTags(tags);
    }

    @Override
    public void clear() {
        inCurrentScope.clear();
    }

    @Override
    public Evictions inScope(Object scope) {
        Objects.requireNonNull(scope, "scope");
        if (names.settings.enabled() && !names.surroundings.scope().exists) {
            throw new IllegalStateException(
                    "There is no KeyScope bean, so no entry has a scope. Evict without inScope.");
        }
        return new ScopedEvictions(names, Keys.of(scope));
    }

    @Override
    public <T extends @Nullable Object> T refresh(Supplier<T> call) {
        return Reloads.run(call);
    }

    @Override
    public <K, V> CacheHandle.Builder<K, V> handle(String name, Class<K> keyType, Class<V> valueType) {
        return new HandleBuilder<>(handles, name, keyType, ResolvableType.forClass(valueType));
    }

    @Override
    public <K, V> CacheHandle.Builder<K, V> handle(
            String name, Class<K> keyType, ParameterizedTypeReference<V> valueType) {
        return new HandleBuilder<>(handles, name, keyType, ResolvableType.forType(valueType));
    }
}
