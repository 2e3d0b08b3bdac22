package dev.stampede.spring.handle;

import dev.stampede.CacheHandle;
import dev.stampede.spring.expression.Evaluator;
import dev.stampede.spring.expression.Inputs;
import dev.stampede.spring.expression.TagsExpression;
import dev.stampede.spring.settings.Declared;
import dev.stampede.spring.settings.SetupException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;

/** Collects a handle's settings as the text of an annotation's, so that one piece of code checks both. */
final class HandleBuilder<K, V> implements CacheHandle.Builder<K, V> {

    private final Handles handles;
    private final String name;
    private final Class<K> keyType;
    private final ResolvableType valueType;
    private final Map<String, String> texts = new HashMap<>();
    private List<Class<? extends Throwable>> staleOn = List.of(Exception.class);
    private List<String> tags = List.of();
    private @Nullable BiFunction<? super K, ? super @Nullable V, ? extends Collection<String>> tagger;

    HandleBuilder(Handles handles, String name, Class<K> keyType, ResolvableType valueType) {
        this.handles = handles;
        this.name = name;
        this.keyType = keyType;
        this.valueType = valueType;
    }

    @Override
    public CacheHandle.Builder<K, V> ttl(Duration ttl) {
        return set("ttl", ttl);
    }

    @Override
    public CacheHandle.Builder<K, V> jitter(Duration jitter) {
        return set("jitter", jitter);
    }

    @Override
    public CacheHandle.Builder<K, V> jitterPercent(int percent) {
        return set("jitter", percent + "%");
    }

    @Override
    public CacheHandle.Builder<K, V> emptyTtl(Duration emptyTtl) {
        return set("emptyTtl", emptyTtl);
    }

    @Override
    public CacheHandle.Builder<K, V> staleWhileRevalidate(Duration window) {
        return set("staleWhileRevalidate", window);
    }

    @Override
    public CacheHandle.Builder<K, V> staleIfError(Duration window) {
        return set("staleIfError", window);
    }

    @Override
    public CacheHandle.Builder<K, V> staleOn(Collection<Class<? extends Throwable>> failures) {
        this.staleOn = List.copyOf(failures);
        return this;
    }

    @Override
    public CacheHandle.Builder<K, V> timeout(Duration timeout) {
        return set("timeout", timeout);
    }

    @Override
    public CacheHandle.Builder<K, V> tags(String... tags) {
        this.tags = List.of(tags);
        return this;
    }

    @Override
    public CacheHandle.Builder<K, V> tags(
            BiFunction<? super K, ? super @Nullable V, ? extends Collection<String>> tags) {
        this.tagger = tags;
        return this;
    }

    @Override
    public CacheHandle.Builder<K, V> copy(boolean copy) {
        return set("copy", copy);
    }

    @Override
    public CacheHandle.Builder<K, V> distributed(boolean distributed) {
        return set("distributed", distributed);
    }

    @Override
    public CacheHandle.Builder<K, V> scoped(boolean scoped) {
        return set("scoped", scoped);
    }

    @Override
    public CacheHandle<K, V> build() {
        try {
            Declared declared = Declared.of(texts, staleOn);
            return handles.build(name, keyType, valueType, declared, tagging());
        } catch (SetupException e) {
            throw e.at("The handle '" + name + "'");
        }
    }

    @SuppressWarnings("unchecked") // A handle's only argument is its key, and its result is its value.
    private Handles.Tagging tagging() {
        List<String> constants = tags;
        var function = tagger;
        List<Evaluator> sources = new ArrayList<>();
        if (!constants.isEmpty()) {
            sources.add((target, args, result) -> constants);
        }
        if (function != null) {
            sources.add(Evaluator.reading(
                    new Inputs(true, false, null), (target, args, result) -> function.apply((K) args[0], (V) result)));
        }
        return new Handles.Tagging(
                constants,
                function == null ? null : function.getClass(),
                sources.isEmpty() ? null : new TagsExpression(sources));
    }

    private CacheHandle.Builder<K, V> set(String attribute, Object value) {
        texts.put(attribute, value.toString());
        return this;
    }
}
