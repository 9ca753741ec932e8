package dev.streamgauge.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.commons.codec.digest.MurmurHash3;
import org.jspecify.annotations.Nullable;

/**
 * Builds one JSON value for {@link Json}. It limits the value's size, so that a small compressed file cannot fill the
 * heap.
 */
final class JsonTree {
    private static final long MAX_BYTES =
            Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 3);

    // These are estimates of the heap that each kind of value takes.
    private static final int NUMBER_BYTES = 24;
    private static final int TEXT_BYTES = 48;
    private static final int CONTAINER_BYTES = 96;

    private final JsonParser parser;
    private final @Nullable String idsKey;
    private long bytes;

    /** A list under {@code idsKey} is read as a {@code long[]}, because a trace has millions of such ids. */
    JsonTree(JsonParser parser, @Nullable String idsKey) {
        this.parser = parser;
        this.idsKey = idsKey;
    }

    @Nullable
    Object read() throws IOException {
        JsonToken token = parser.currentToken();
        if (token == null) {
            throw new JsonParseException(parser, "a JSON value is missing");
        }
        int scalarBytes = token == JsonToken.VALUE_STRING ? TEXT_BYTES + 2 * parser.getTextLength() : NUMBER_BYTES;
        addBytes(token.isStructStart() ? CONTAINER_BYTES : scalarBytes);
        return switch (token) {
            case START_OBJECT -> readObject();
            case START_ARRAY -> readArray();
            case VALUE_STRING -> parser.getText();
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> parser.getNumberValue();
            case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
            case VALUE_NULL -> null;
            default -> throw new JsonParseException(parser, "a JSON value is missing");
        };
    }

    private Map<String, @Nullable Object> readObject() throws IOException {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        while (parser.nextToken() == JsonToken.FIELD_NAME) {
            String name = parser.currentName();
            addBytes(TEXT_BYTES + name.length());
            boolean isIds = parser.nextToken() == JsonToken.START_ARRAY && name.equalsIgnoreCase(idsKey);
            fields.put(name, isIds ? readIds() : read());
        }
        return fields;
    }

    private List<@Nullable Object> readArray() throws IOException {
        List<@Nullable Object> items = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            items.add(read());
        }
        return items;
    }

    private long[] readIds() throws IOException {
        LongStream.Builder ids = LongStream.builder();
        for (JsonToken token = parser.nextToken(); token != JsonToken.END_ARRAY; token = parser.nextToken()) {
            addBytes(Long.BYTES);
            if (token == JsonToken.VALUE_NUMBER_INT) {
                ids.add(parser.getNumberValue().longValue());
            } else if (token == JsonToken.VALUE_STRING || token == JsonToken.VALUE_NUMBER_FLOAT) {
                ids.add(MurmurHash3.hash128x64(parser.getText().getBytes(UTF_8))[0]);
            } else {
                throw new JsonParseException(
                        parser, "\"" + idsKey + "\" holds something that is not a number or a string");
            }
        }
        return ids.build().toArray();
    }

    private void addBytes(int more) throws IOException {
        bytes += more;
        if (bytes > MAX_BYTES) {
            String limit = "the limit is 64 MiB, or a third of a small heap";
            throw new JsonParseException(parser, "one value takes over " + (MAX_BYTES >> 20) + " MiB; " + limit);
        }
    }
}
