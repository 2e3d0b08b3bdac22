package dev.stampede.value.plan;

import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.lang.invoke.SerializedLambda;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds what a JDK object refers to, such as the collection behind an unmodifiable view. Its fields are closed to
 * reflection, but it shows them to an object stream. This stream notes them, follows none and writes nowhere.
 */
public final class SerializedReferences extends ObjectOutputStream {
    private final List<Object> found = new ArrayList<>();
    private boolean inside;

    private SerializedReferences() throws IOException {
        super(OutputStream.nullOutputStream());
        enableReplaceObject(true);
    }

    /** The objects and enum classes that {@code value} refers to. A lambda is shown as what it captures. */
    public static List<Object> of(Object value) {
        try (SerializedReferences stream = new SerializedReferences()) {
            stream.writeObject(value);
            return stream.found;
        } catch (IOException | RuntimeException hidden) {
            return List.of();
        }
    }

    @Override
    protected @Nullable Object replaceObject(Object object) {
        boolean root = !inside;
        inside = true;
        if (object instanceof SerializedLambda lambda) {
            for (int i = 0; i < lambda.getCapturedArgCount(); i++) {
                Optional.ofNullable(lambda.getCapturedArg(i)).ifPresent(found::add);
            }
        } else if (root) {
            return object;
        } else {
            found.add(object);
        }
        return null;
    }

    @Override
    protected void annotateClass(Class<?> type) {
        if (type.isEnum()) {
            found.add(type);
        }
    }
}
