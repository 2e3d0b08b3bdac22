package dev.stampede.value.codec;

import dev.stampede.value.copy.Node;
import java.io.ByteArrayOutputStream;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;

/** Writes one graph as JSON. {@link Decoder} describes the grammar. */
final class Encoder {
    private record Used(Tag tag, int number) {}

    private final Buffer buffer;
    private final JsonGenerator out;
    private final Tags tags;
    private final Map<String, Used> used = new HashMap<>();

    /** By node id: its number among the objects written so far, plus one. */
    private final int[] numbers;

    private int written;

    private Encoder(int nodes, Tags tags, int maxBytes) {
        this.tags = tags;
        this.buffer = new Buffer(maxBytes);
        this.out = Json.generator(buffer);
        this.numbers = new int[nodes];
    }

    static byte[] encode(@Nullable Object root, int nodes, Tags tags, int maxBytes) throws CodecException {
        Encoder encoder = new Encoder(nodes, tags, maxBytes);
        try (JsonGenerator out = encoder.out) {
            out.writeStartArray().writeNumber(Codec.FORMAT);
            encoder.write(root, null, 0);
            out.writeEndArray();
        } catch (Full full) {
            throw Codec.tooLarge(maxBytes);
        }
        return encoder.buffer.toByteArray();
    }

    private void write(@Nullable Object part, @Nullable Node parent, int index) throws CodecException {
        if (part == null) {
            out.writeNull();
        } else if (part instanceof Node node) {
            writeNode(node, parent, index);
        } else if (part instanceof Class<?> type) {
            open(Tag.Literal.NAME);
            out.writeString(type.getName()).writeEndArray();
        } else {
            Form form = Form.ofValue(part);
            if (form == null) {
                throw localOnly(parent, index, part.getClass());
            } else if (part instanceof String || part instanceof Boolean || part instanceof Long) {
                form.writer().accept(out, part);
            } else {
                open(form.name());
                form.writer().accept(out, part);
                out.writeEndArray();
            }
        }
    }

    private void writeNode(Node node, @Nullable Node parent, int index) throws CodecException {
        if (numbers[node.id()] > 0) {
            out.writeStartObject()
                    .writeNumberProperty("ref", numbers[node.id()] - 1)
                    .writeEndObject();
            return;
        }
        numbers[node.id()] = ++written;
        String name = node.shape().name();
        if (name == null) {
            throw localOnly(parent, index, node.shape().type());
        }
        Tag.Composite tag = (Tag.Composite) open(name);
        @Nullable Object[] parts = node.parts();
        for (int i = 0; i < parts.length; i++) {
            Form form = tag.form(i);
            if (form == null || parts[i] == null) {
                write(parts[i], node, i);
            } else {
                form.writer().accept(out, parts[i]);
            }
        }
        out.writeEndArray();
    }

    /** Starts an array with a tag, and returns what a reader will take that for. */
    private Tag open(String name) throws CodecException {
        Used earlier = used.get(name);
        out.writeStartArray();
        if (earlier != null) {
            out.writeNumber(earlier.number);
            return earlier.tag;
        }
        Tag tag = tags.named(name);
        used.put(name, new Used(tag, used.size()));
        out.writeString(name);
        return tag;
    }

    private static CodecException localOnly(@Nullable Node parent, int index, Class<?> type) {
        return new CodecException(Node.path(parent, index) + " is a " + (type.isHidden() ? "lambda" : type.getName())
                + ", which another JVM cannot rebuild" + Codec.KEEP_LOCAL);
    }

    private static final class Full extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    /** Stops the generator at the limit, even in the middle of a string. */
    private static final class Buffer extends ByteArrayOutputStream {
        private final int limit;

        Buffer(int limit) {
            this.limit = limit;
        }

        @Override
        public synchronized void write(byte[] bytes, int offset, int length) {
            if (length > limit - count) {
                throw new Full();
            }
            super.write(bytes, offset, length);
        }
    }
}
