package dev.stampede.adapter;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.Message;
import com.google.protobuf.MessageLite;
import dev.stampede.ValueAdapter;
import dev.stampede.value.plan.AdaptedPlan;
import dev.stampede.value.plan.Refusal;
import dev.stampede.value.plan.Types;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Adapts generated protobuf messages, by their own encoding. They are immutable, so all callers share one. An extension
 * is parsed only with the application's registry, so a message that has one stays in its JVM.
 */
final class ProtobufAdapter implements ValueAdapter<MessageLite, ProtobufAdapter.MessageSurrogate>, AdaptedPlan.Lossy {

    /** Its fields are part of the digest of a key. The bytes are Latin-1 text, since an array would count as mutable. */
    record MessageSurrogate(Class<?> type, String bytes, long heapBytes) {}

    private static final int OBJECT_BYTES = 48;
    private static final Set<String> FULL_RUNTIME = Set.of("com.google.protobuf.Message");

    @Override
    public Class<?> type() {
        return MessageLite.class;
    }

    @Override
    public boolean isImmutable() {
        return true;
    }

    @Override
    public MessageSurrogate toSurrogate(MessageLite message) {
        if (!ClassUtils.hasMethod(message.getClass(), "getDefaultInstance")) {
            throw new Refusal("is a protobuf message without a generated class. Return its bytes, or set copy = false");
        }
        byte[] bytes = new byte[message.getSerializedSize()];
        CodedOutputStream out = CodedOutputStream.newInstance(bytes);
        out.useDeterministicSerialization(); // Equal maps then give one key.
        try {
            message.writeTo(out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new MessageSurrogate(message.getClass(), new String(bytes, ISO_8859_1), OBJECT_BYTES * objects(message));
    }

    @Override
    public MessageLite fromSurrogate(MessageSurrogate surrogate) {
        Method getter = ClassUtils.getMethod(surrogate.type.asSubclass(MessageLite.class), "getDefaultInstance");
        MessageLite empty = (MessageLite) requireNonNull(ReflectionUtils.invokeMethod(getter, null));
        try {
            return empty.getParserForType().parsePartialFrom(surrogate.bytes.getBytes(ISO_8859_1));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public long extraBytes(MessageSurrogate surrogate) {
        return surrogate.heapBytes;
    }

    /** Counts the messages, lists and texts in a value, each of which is far larger on the heap than as bytes. */
    private static long objects(Object value) {
        if (value instanceof List<?> list) {
            return 1 + list.size() / 8 + objectsIn(list);
        } else if (value instanceof MessageLite && Types.inherits(value.getClass(), FULL_RUNTIME)) {
            return 1 + objectsIn(((Message) value).getAllFields().values());
        } else if (value instanceof MessageLite lite) {
            return 1 + lite.getSerializedSize() / 8L; // The lite runtime cannot list a message's fields.
        }
        return value instanceof String || value instanceof ByteString ? 1 : 0;
    }

    private static long objectsIn(Collection<?> values) {
        return values.stream().mapToLong(ProtobufAdapter::objects).sum();
    }
}
