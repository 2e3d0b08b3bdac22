package dev.stampede.value;

import dev.stampede.value.codec.Codec;
import dev.stampede.value.copy.Snapshot;
import java.lang.reflect.Type;
import java.util.List;

/** The two ways by which a loaded value reaches another caller. */
enum Trips {
    LOCAL,
    THROUGH_REDIS;

    static Codec codec(Type declared) {
        return new Codec(declared, Trips.class.getClassLoader(), List.of("dev.stampede"), 1 << 22);
    }

    <T> T of(T value) throws Exception {
        return of(value, Object.class);
    }

    @SuppressWarnings("unchecked")
    <T> T of(T value, Type declared) throws Exception {
        Snapshot snapshot = Snapshot.take(value);
        if (this == THROUGH_REDIS) {
            snapshot = codec(declared).decode(codec(declared).encode(snapshot));
        }
        return (T) snapshot.get();
    }
}
