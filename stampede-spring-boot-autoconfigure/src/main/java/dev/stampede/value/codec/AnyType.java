package dev.stampede.value.codec;

import java.lang.reflect.Type;
import java.util.Collection;

/**
 * The type of a cache that may hold any object.
 *
 * @param declared the types that its methods return, which are trusted. They are read when the first value needs them.
 */
public record AnyType(Collection<Type> declared) implements Type {

    @Override
    public String getTypeName() {
        return Object.class.getName();
    }
}
