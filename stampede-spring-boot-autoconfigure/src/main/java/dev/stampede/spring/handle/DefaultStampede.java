package dev.stampede.spring.handle;

import dev.stampede.CacheHandle;
import dev.stampede.Evictions;
import dev.stampede.Stampede;
import dev.stampede.core.invalidation.OpenTransactions;
import dev.stampede.spring.context.Reloads;
import dev.stampede.spring.operation.NameRegistry;
import dev.stampede.value.key.Keys;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.ParameterizedTypeReference;
import org.springframework.core.ResolvableType;

/** The {@link Stampede} bean, whose own evictions are those of the current scope. */
public final class DefaultStampede extends ScopedEvictions implements Stampede {

    /** The handles that have been built, by their names and types. */
    final Map<List<String>, HandleBuilder.Built> handles = new ConcurrentHashMap<>();

    final ClassLoader loader;

    public DefaultStampede(NameRegistry names, ConfigurableListableBeanFactory beans) {
        super(names, null);
        this.loader = Objects.requireNonNullElse(beans.getBeanClassLoader(), Stampede.class.getClassLoader());
    }

    /** Evicts every name, and sends all their evictions before it waits for any. */
    @Override
    public void clear() {
        if (names.settings.enabled()) {
            OpenTransactions transaction = transaction();
            names.all().stream()
                    .map(name -> name.evictAll(transaction))
                    .toList()
                    .forEach(CompletableFuture::join);
        }
    }

    @Override
    public Evictions inScope(Object scope) {
        Objects.requireNonNull(scope, "scope");
        if (names.settings.enabled() && !names.services.scope().exists) {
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
        return new HandleBuilder<>(this, name, keyType, ResolvableType.forClass(valueType));
    }

    @Override
    public <K, V> CacheHandle.Builder<K, V> handle(
            String name, Class<K> keyType, ParameterizedTypeReference<V> valueType) {
        return new HandleBuilder<>(this, name, keyType, ResolvableType.forType(valueType));
    }
}
