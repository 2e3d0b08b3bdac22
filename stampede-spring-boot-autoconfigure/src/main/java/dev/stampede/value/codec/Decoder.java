package dev.stampede.value.codec;

import dev.stampede.value.copy.Graph;
import dev.stampede.value.copy.Node;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/**
 * Reads one graph from JSON. Malformed input ends in an unchecked exception.
 *
 * <pre>
 * document = [format, value]
 * value    = null | string | boolean | long | [tag, part...] | {"ref": number of an earlier object}
 * tag      = name, on first use | number of an earlier name
 * part     = value | the bare tokens of a form, where the part's declared type settles it
 * </pre>
 */
final class Decoder {
    private final JsonParser in;
    private final Tags tags;
    private final Graph graph;
    private final List<Tag> used = new ArrayList<>();

    private Decoder(JsonParser in, Tags tags, Graph graph) {
        this.graph = graph;
        this.in = in;
        this.tags = tags;
    }

    /** Adds the nodes to an empty graph, and returns the first, or the value if it has no parts. */
    static @Nullable Object decode(byte[] bytes, Tags tags, Graph graph) throws CodecException {
        try (JsonParser in = Json.parser(bytes)) {
            Json.at(Json.next(in), JsonToken.START_ARRAY);
            if (Json.int32(Json.next(in)) != Codec.FORMAT) {
                throw new CodecException("the value was stored in another version of the format");
            }
            Object root = new Decoder(Json.next(in), tags, graph).read(null, 0);
            Json.at(Json.next(in), JsonToken.END_ARRAY);
            if (in.nextToken() != null) {
                throw new CodecException("the stored bytes go on after the value");
            }
            return root;
        }
    }

    private @Nullable Object read(@Nullable Node parent, int index) throws CodecException {
        return switch (in.currentToken()) {
            case VALUE_NULL -> null;
            case VALUE_STRING -> in.getString();
            case VALUE_TRUE, VALUE_FALSE -> in.getBooleanValue();
            case START_ARRAY -> readTagged(parent, index);
            case START_OBJECT -> readReference();
            default -> Json.int64(in);
        };
    }

    private Node readReference() {
        Node node = graph.alias("ref".equals(in.nextName()) ? Json.int32(Json.next(in)) : -1);
        Json.at(Json.next(in), JsonToken.END_OBJECT);
        return node;
    }

    private Object readTagged(@Nullable Node parent, int index) throws CodecException {
        Tag tag;
        if (in.nextToken() == JsonToken.VALUE_STRING) {
            tag = tags.named(in.getString());
            used.add(tag);
        } else {
            tag = used.get(Json.int32(in));
        }
        if (tag instanceof Tag.Composite composite) {
            Node node = graph.add(composite.shape, parent, index);
            return graph.close(node, readParts(composite, node));
        }
        in.nextToken();
        Object value = tag instanceof Tag.Leaf leaf ? leaf.form().reader().apply(in) : tags.trust.load(Json.string(in));
        Json.at(Json.next(in), JsonToken.END_ARRAY);
        return value;
    }

    private @Nullable Object[] readParts(Tag.Composite tag, Node node) throws CodecException {
        @Nullable Object[] parts = new Object[tag.shape.slots().size()];
        int count = 0;
        for (JsonToken token = in.nextToken(); token != JsonToken.END_ARRAY; token = in.nextToken(), count++) {
            if (count == parts.length) {
                parts = Arrays.copyOf(parts, 2 * count + 6);
            }
            Form form = tag.form(count);
            parts[count] = form == null || token == JsonToken.VALUE_NULL
                    ? read(node, count)
                    : form.reader().apply(in);
        }
        return count == parts.length ? parts : Arrays.copyOf(parts, count);
    }
}
