package dev.stampede.value.codec;

import dev.stampede.value.copy.Graph;
import java.io.OutputStream;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamWriteConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonWriteFeature;

/** The private JSON factory, and reads that accept one sort of token and coerce nothing. */
final class Json {
    /** The envelope and a tagged scalar each add a level. */
    private static final int MAX_NESTING = Graph.MAX_DEPTH + 2;

    private static final JsonFactory FACTORY = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(MAX_NESTING)
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .streamWriteConstraints(StreamWriteConstraints.builder()
                    .maxNestingDepth(MAX_NESTING)
                    .build())
            .disable(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8) // a lone surrogate has no UTF-8
            .build();

    private Json() {}

    static JsonParser parser(byte[] bytes) {
        return FACTORY.createParser(ObjectReadContext.empty(), bytes);
    }

    static JsonGenerator generator(OutputStream out) {
        return FACTORY.createGenerator(ObjectWriteContext.empty(), out);
    }

    /** Returns the parser if it is at this sort of token. */
    static JsonParser at(JsonParser in, JsonToken expected) {
        if (in.currentToken() != expected) {
            throw new IllegalArgumentException();
        }
        return in;
    }

    static JsonParser next(JsonParser in) {
        in.nextToken();
        return in;
    }

    static String string(JsonParser in) {
        return at(in, JsonToken.VALUE_STRING).getString();
    }

    static long int64(JsonParser in) {
        return at(in, JsonToken.VALUE_NUMBER_INT).getLongValue();
    }

    static int int32(JsonParser in) {
        return at(in, JsonToken.VALUE_NUMBER_INT).getIntValue();
    }
}
