package dev.stampede.aop;

import dev.stampede.CacheHandle;
import dev.stampede.Stampede;
import dev.stampede.aop.expression.KeyShape;
import dev.stampede.aop.expression.ValueClasses;
import dev.stampede.value.key.Keys;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.ParameterizedTypeReference;
import org.springframework.core.ResolvableType;

/** The {@link Stampede} bean. While Stampede is disabled it knows no annotation's name, and so accepts any. */
final class DefaultStampede implements Stampede {

    private final Names names;
    private final Handles handles;

    DefaultStampede(Names names, ConfigurableListableBeanFactory beans) {
        this.names = names;
        this.handles = new Handles(names, this, beans);
    }

    @Override
    public void evict(String name, @Nullable Object... key) {
        if (!names.settings.enabled()) {
            return;
        }
        // A lone null arrives as a null array.
        @Nullable Object[] parts = key == null ? new Object[] {null} : key;
        Name cache = names.require(name);
        String misfit = names.misfit(cache, KeyShape.ofValues(parts));
        if (misfit != null) {
            throw new IllegalArgumentException(misfit);
        }
        Object scope = null;
        try {
            scope = cache.scope();
        } finally {
            // A scope that throws fails the call, but the write before it has happened: the whole name goes.
            Object value = ValueClasses.unboxParts(parts.length == 1 ? parts[0] : parts);
            cache.evict(List.of(Keys.of(value)), scope, names.surroundings.evictionTransaction(null))
                    .join();
        }
    }

    @Override
    public void evictAll(String name) {
        if (names.settings.enabled()) {
            names.require(name)
                    .evictAll(names.surroundings.evictionTransaction(null))
                    .join();
        }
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
