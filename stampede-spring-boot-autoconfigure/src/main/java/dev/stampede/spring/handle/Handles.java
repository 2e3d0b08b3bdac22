package dev.stampede.spring.handle;

import dev.stampede.CacheHandle;
import dev.stampede.Stampede;
import dev.stampede.core.Region;
import dev.stampede.spring.expression.Expressions;
import dev.stampede.spring.expression.KeyExpression;
import dev.stampede.spring.expression.KeyShape;
import dev.stampede.spring.expression.TagsExpression;
import dev.stampede.spring.operation.DeclaredTypes;
import dev.stampede.spring.operation.Names;
import dev.stampede.spring.operation.ReadOperation;
import dev.stampede.spring.settings.Declared;
import dev.stampede.spring.settings.SetupException;
import dev.stampede.value.copy.Snapshot;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** Makes each handle a reader of its name, once, however often the bean that builds it is created. */
final class Handles {

    private record Identity(String name, String id) {}

    private record Built(Declared declared, Tagging tagging, ReadOperation operation) {}

    /**
     * A handle's tags.
     *
     * @param function the class of the function that computes more, which is the same each time one lambda is evaluated
     */
    record Tagging(
            List<String> constants,
            @Nullable Class<?> function,
            @Nullable TagsExpression tags) {

        boolean isSameAs(Tagging other) {
            return constants.equals(other.constants) && function == other.function;
        }
    }

    private final Names names;
    private final Stampede stampede;
    private final ConfigurableListableBeanFactory beans;
    private final Map<Identity, Built> built = new ConcurrentHashMap<>();

    Handles(Names names, Stampede stampede, ConfigurableListableBeanFactory beans) {
        this.names = names;
        this.stampede = stampede;
        this.beans = beans;
    }

    <K, V> CacheHandle<K, V> build(
            String name, Class<K> keyClass, ResolvableType valueType, Declared declared, Tagging tagging) {
        Class<?> keyType = ClassUtils.resolvePrimitiveIfNecessary(keyClass);
        ResolvableType value = valueType.toClass().isPrimitive()
                ? ResolvableType.forClass(ClassUtils.resolvePrimitiveIfNecessary(valueType.toClass()))
                : DeclaredTypes.concrete(valueType);
        Identity identity = new Identity(name, "handle\n" + keyType.getName() + "\n" + value);
        Built handle = built.computeIfAbsent(
                identity, i -> new Built(declared, tagging, operation(i, keyType, value, declared, tagging)));
        if (!handle.declared.equals(declared) || !handle.tagging.isSameAs(tagging)) {
            throw new SetupException(
                    "Another handle has the same name and types, and other settings.",
                    "Build it once and share it, or give this one another name.");
        }
        return new Handle<>(stampede, name, handle.operation, names.surroundings, DeclaredTypes.isImmutable(keyType));
    }

    private ReadOperation operation(
            Identity identity, Class<?> keyType, ResolvableType value, Declared declared, Tagging tagging) {
        String objection = KeyShape.objection(ResolvableType.forClass(keyType));
        if (objection == null && names.settings.policy(identity.name, declared).copy()) {
            objection = Snapshot.objection(value.getType());
        }
        if (objection != null) {
            throw new SetupException(
                    "It cannot hold " + value + " by " + keyType.getName() + ": " + objection + ".",
                    "Use plain data, such as numbers, strings, records and lists.");
        }
        ClassLoader loader = Objects.requireNonNullElse(beans.getBeanClassLoader(), Handles.class.getClassLoader());
        String label = "CacheHandle<" + keyType.getSimpleName() + ", "
                + value.toClass().getSimpleName() + "> '" + identity.name + "'";
        String id =
                String.join("\n", identity.id, tagging.constants.toString(), String.valueOf(tagging.function != null));
        KeyExpression key = Expressions.handleKey(label, keyType);
        return names.add(
                identity.name,
                new Region.Owner(id, label, value.getType(), loader, tagging.tags != null),
                declared,
                new ReadOperation.Rules(key, null, null, null, tagging.tags),
                key.shape());
    }
}
