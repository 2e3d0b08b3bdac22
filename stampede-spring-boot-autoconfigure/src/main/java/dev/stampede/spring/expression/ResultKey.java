package dev.stampede.spring.expression;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;

/** The {@code resultKey} of a batch method: a path of properties rather than SpEL. */
public final class ResultKey {

    private ResultKey() {}

    /** Returns a reader of a dotted property path that holds an id. A null on the way gives null. */
    public static Function<Object, @Nullable Object> reader(ResolvableType type, String path, ResolvableType id) {
        Attribute attribute = new Attribute(type.toString(), "resultKey", path);
        List<Accessor> accessors = new ArrayList<>();
        ResolvableType owner = type;
        for (String name : path.split("\\.", -1)) {
            ResolvableType next = Accessor.propertyType(owner, name);
            if (next == null && owner.toClass() != Object.class) {
                throw Accessor.missing(attribute, owner.toClass(), name);
            }
            owner = next == null ? ResolvableType.NONE : next;
            accessors.add(new Accessor(attribute, name, false));
        }
        if (!KeyShape.ofType(owner).fits(KeyShape.ofType(id))) {
            throw attribute.invalid(
                    "gives " + KeyShape.ofType(owner) + ", which never equals an id of type " + KeyShape.ofType(id),
                    "Name the property that holds the id.");
        }
        return start -> {
            Object value = start;
            for (int i = 0; value != null && i < accessors.size(); i++) {
                Class<?> actual = value.getClass();
                value = accessors.get(i).read(value);
                if (value == Accessor.MISSING) {
                    throw attribute.failure(actual.getName() + " has no such property");
                }
            }
            return value;
        };
    }
}
