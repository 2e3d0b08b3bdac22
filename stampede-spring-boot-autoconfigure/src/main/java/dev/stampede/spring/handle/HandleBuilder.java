package dev.stampede.spring.handle;

import dev.stampede.CacheHandle;
import dev.stampede.core.Region;
import dev.stampede.spring.expression.Evaluator;
import dev.stampede.spring.expression.Expressions;
import dev.stampede.spring.expression.Inputs;
import dev.stampede.spring.expression.KeyExpression;
import dev.stampede.spring.expression.KeyType;
import dev.stampede.spring.expression.TagsExpression;
import dev.stampede.spring.operation.DeclaredTypes;
import dev.stampede.spring.operation.ReadOperation;
import dev.stampede.spring.settings.Declared;
import dev.stampede.spring.settings.SetupException;
import dev.stampede.value.copy.Snapshot;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** Collects a handle's settings as the text of an annotation's, so that one piece of code checks both. */
final class HandleBuilder<K, V> implements CacheHandle.Builder<K, V> {

    /** A handle that exists, and the settings that another with its name and types has to repeat. */
    record Built(List<?> settings, ReadOperation operation) {}

    private final DefaultStampede stampede;
    private final String name;
    private final Class<?> keyType;
    private final ResolvableType valueType;
    private final Map<String, String> texts = new HashMap<>();
    private List<Class<? extends Throwable>> staleOn = List.of(Exception.class);
    private List<String> tags = List.of();
    private @Nullable BiFunction<? super K, ? super @Nullable V, ? extends Collection<String>> tagger;

    HandleBuilder(DefaultStampede stampede, String name, Class<K> keyType, ResolvableType valueType) {
        this.stampede = stampede;
        this.name = name;
        this.keyType = ClassUtils.resolvePrimitiveIfNecessary(keyType);
        this.valueType = valueType.toClass().isPrimitive()
                ? ResolvableType.forClass(ClassUtils.resolvePrimitiveIfNecessary(valueType.toClass()))
                : DeclaredTypes.concrete(valueType);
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

    /** Makes the handle a reader of its name, once, however often the bean that builds it is created. */
    @Override
    public CacheHandle<K, V> build() {
        try {
            Declared declared = Declared.of(texts, staleOn);
            // A lambda has the same class each time that it is evaluated.
            List<?> settings = List.of(declared, tags, tagger == null ? Void.class : tagger.getClass());
            String id = "handle\n" + keyType.getName() + "\n" + valueType;
            Built built = stampede.handles.computeIfAbsent(
                    List.of(name, id), absent -> new Built(settings, addReader(id, declared)));
            if (!built.settings.equals(settings)) {
                throw new SetupException(
                        "Another handle has the same name and types, and other settings.",
                        "Build it once and share it, or give this one another name.");
            }
            return new Handle<>(
                    stampede, name, built.operation, stampede.names.services, DeclaredTypes.isImmutable(keyType));
        } catch (SetupException e) {
            throw e.at("The handle '" + name + "'");
        }
    }

    private ReadOperation addReader(String id, Declared declared) {
        String objection = KeyType.objection(ResolvableType.forClass(keyType));
        if (objection == null && stampede.names.settings.policy(name, declared).copy()) {
            objection = Snapshot.objection(valueType.getType());
        }
        if (objection != null) {
            throw new SetupException(
                    "It cannot hold " + valueType + " by " + keyType.getName() + ": " + objection + ".",
                    "Use plain data, such as numbers, strings, records and lists.");
        }
        String label = "CacheHandle<" + keyType.getSimpleName() + ", "
                + valueType.toClass().getSimpleName() + "> '" + name + "'";
        String idWithTags = String.join("\n", id, tags.toString(), String.valueOf(tagger != null));
        KeyExpression key = Expressions.handleKey(label, keyType);
        TagsExpression allTags = allTags();
        return stampede.names.add(
                name,
                new Region.Owner(idWithTags, label, valueType.getType(), stampede.loader, allTags != null),
                declared,
                new ReadOperation.Rules(key, null, null, null, allTags),
                key.shape());
    }

    @SuppressWarnings("unchecked") // A handle's only argument is its key, and its result is its value.
    private @Nullable TagsExpression allTags() {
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
        return sources.isEmpty() ? null : new TagsExpression(sources);
    }

    private CacheHandle.Builder<K, V> set(String attribute, Object value) {
        texts.put(attribute, value.toString());
        return this;
    }
}
