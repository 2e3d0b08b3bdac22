package dev.stampede.spring.operation;

import dev.stampede.spring.context.KeyScopeSource;
import dev.stampede.spring.expression.KeyType;
import dev.stampede.value.key.Keys;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an operator asks for, who types keys, tags and scopes as text. A request that cannot be read, or that could only
 * be met by evicting more than it names, throws an {@link IllegalArgumentException} whose message holds none of them.
 */
public record Operator(NameRegistry names) {

    /** Evicts a key from every instance or, without one, the whole name. */
    public void evict(String name, @Nullable String key, @Nullable String scope) {
        EvictionTarget found = names.require(name);
        if (key != null) {
            found.evict(found.parse(key), scopeOfKey(found, scope), null).join();
        } else if (scope == null) {
            found.evictAll(null).join();
        } else {
            throw new IllegalArgumentException(
                    "A name cannot be evicted in one scope. Add a key, or leave the scope out to evict it in all.");
        }
    }

    /** Evicts a tag from every instance, in one scope or in all. */
    public void evictTag(String tag, @Nullable String scope) {
        Object in = scope == null ? null : parseScope(scope);
        names.tags().forEach(tags -> tags.evict(List.of(tag), in, null).join());
    }

    /** Returns the keys under which the readers of a name may have an entry for a key. */
    public List<Object> entryKeys(String name, String key, @Nullable String scope) {
        EvictionTarget found = names.require(name);
        Object in = scopeOfKey(found, scope);
        return found.parse(key).stream()
                .flatMap(plain -> (in == null ? List.of(plain) : List.of(plain, Keys.scoped(in, plain))).stream())
                .toList();
    }

    private @Nullable Object scopeOfKey(EvictionTarget name, @Nullable String scope) {
        if (scope == null && name.isScoped()) {
            throw new IllegalArgumentException("The keys of " + name + " belong to a scope. Add the parameter scope.");
        }
        return scope == null ? null : parseScope(scope);
    }

    /** The text 5 could be a string or a number, so it is read as the type that the {@code KeyScope} gives. */
    private Object parseScope(String text) {
        KeyScopeSource scope = names.services.scope();
        Object example = scope.example();
        if (example == null) {
            throw new IllegalArgumentException(
                    scope.exists
                            ? "No call has had a scope on this instance yet, so the type of a scope is not known."
                            : "There is no KeyScope bean, so no entry has a scope. Leave the scope out.");
        }
        KeyType shape = KeyType.ofValue(example);
        Object parsed = shape.parse(text);
        if (parsed == null) {
            throw new IllegalArgumentException("The scope cannot be read as " + shape + ".");
        }
        return parsed;
    }
}
