package dev.stampede.adapter;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import com.google.protobuf.MessageLite;
import dev.stampede.ValueAdapter;
import dev.stampede.value.plan.AdaptedPlan;
import dev.stampede.value.plan.Refusal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Adapts generated protobuf messages, by their own encoding. They are immutable, so all callers share one. An extension
 * is parsed only with the application's registry, so a message that has one stays in its JVM.
 */
final class ProtobufAdapter implements ValueAdapter<MessageLite, ProtobufAdapter.MessageSurrogate>, AdaptedPlan.Lossy {

    /** The bytes are Latin-1 text, since an array would make the message count as mutable. */
    record MessageSurrogate(Class<?> type, String bytes) {}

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
        return new MessageSurrogate(message.getClass(), message.toByteString().toString(ISO_8859_1));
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

    /** A message of numbers and short texts takes about five times its encoded size on the heap. */
    @Override
    public long extraBytes(MessageSurrogate surrogate) {
        return 4L * surrogate.bytes.length();
    }
}
