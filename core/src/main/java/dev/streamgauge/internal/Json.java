package dev.streamgauge.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes JSON as plain Java values: maps, lists, strings, numbers, booleans and null. It also looks values up
 * by path, makes changed or unmodifiable copies of them, and describes parse errors for users.
 */
public final class Json {
    /** Reading a string takes up to six bytes a character. */
    private static final int MAX_STRING_LENGTH =
            (int) Math.min(20_000_000, Runtime.getRuntime().maxMemory() / 20);

    public static final JsonFactory FACTORY = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(MAX_STRING_LENGTH)
                    .build())
            .build();

    private static final JsonFactory UNLIMITED = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .build();
    private static final Pattern JACKSON_ADVICE = Pattern.compile(
            " \\((start marker at|for \\w+ starting at) .*|: enable `.*|, from `[^`]*`", Pattern.DOTALL);

    private static final Pattern BYTE_ORDER_MARK = Pattern.compile("\\b0xfeff\\b|\ufeff");

    private Json() {}

    public static @Nullable Object parse(String text) throws IOException {
        return parse(text.getBytes(UTF_8));
    }

    public static @Nullable Object parse(byte[] bytes) throws IOException {
        return parse(new ByteArrayInputStream(bytes));
    }

    public static @Nullable Object parse(InputStream in) throws IOException {
        try (JsonParser parser = FACTORY.createParser(in)) {
            parser.nextToken();
            Object value = read(parser);
            if (parser.nextToken() != null) {
                throw new JsonParseException(parser, "more follows the first JSON value");
            }
            return value;
        }
    }

    /** Reads the value that starts at the parser's current token. */
    public static @Nullable Object read(JsonParser parser) throws IOException {
        return read(parser, null);
    }

    /**
     * Reads the value at the parser's current token, and turns each list under {@code idsKey} into a {@code long[]}.
     */
    public static @Nullable Object read(JsonParser parser, @Nullable String idsKey) throws IOException {
        try {
            return new JsonTree(parser, idsKey).read();
        } catch (StreamConstraintsException e) {
            // Jackson gives this exception no line or column, so it is wrapped in one that has them.
            throw new JsonParseException(parser, e.getOriginalMessage(), e);
        }
    }

    /** Decodes the bytes that stood between the quotes of a valid JSON string. */
    public static String unescaped(byte[] contents) {

        try (JsonParser parser = UNLIMITED.createParser('"' + new String(contents, UTF_8) + '"')) {
            parser.nextToken();
            return parser.getText();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * Moves to a file's next record, and returns false at the end. The records may be in one array or follow one
     * another.
     */
    public static boolean nextRecord(JsonParser parser) throws IOException {
        while (true) {
            boolean atRoot = parser.getParsingContext().inRoot();
            JsonToken token = parser.nextToken();
            if (token != JsonToken.END_ARRAY && !(atRoot && token == JsonToken.START_ARRAY)) {
                return token != null;
            }
        }
    }

    /** Follows a path of field names and list indexes. Returns null if there is no value at that path. */
    public static @Nullable Object at(@Nullable Object root, Object... path) {
        Object value = root;
        for (Object step : path) {
            if (value instanceof Map<?, ?> map) {
                value = map.get(step);
            } else if (value instanceof List<?> list && step instanceof Integer index && index < list.size()) {
                value = list.get(index);
            } else {
                return null;
            }
        }
        return value;
    }

    /** Returns the list at the path, or an empty list if there is none. */
    public static List<?> listAt(@Nullable Object root, Object... path) {
        return at(root, path) instanceof List<?> items ? items : List.of();
    }

    public static void write(JsonGenerator json, @Nullable Object value) throws IOException {
        if (value instanceof Map<?, ?> map) {
            json.writeStartObject();
            for (Map.Entry<?, ?> field : map.entrySet()) {
                json.writeFieldName(String.valueOf(field.getKey()));
                write(json, field.getValue());
            }
            json.writeEndObject();
        } else if (value instanceof Iterable<?> items) {
            json.writeStartArray();
            for (Object item : items) {
                write(json, item);
            }
            json.writeEndArray();
        } else if (value instanceof long[] numbers) {
            json.writeArray(numbers, 0, numbers.length);
        } else if (value instanceof int[] numbers) {
            json.writeArray(numbers, 0, numbers.length);
        } else {
            json.writeObject(value);
        }
    }

    public static String toText(@Nullable Object value) {
        return toText(value, json -> json);
    }

    /** Returns an object with the fields that start every stored file: its kind and its schema version. */
    public static Fields document(String kind, int schemaVersion) {
        return object().with("kind", kind).with("schemaVersion", schemaVersion);
    }

    /** Returns an empty object, whose fields keep the order in which they are added. */
    public static Fields object() {
        return new Fields();
    }

    public static final class Fields extends LinkedHashMap<String, @Nullable Object> {
        private static final long serialVersionUID = 1;

        public Fields with(String name, @Nullable Object value) {
            put(name, value);
            return this;
        }
    }

    /** Returns a copy of an object with one value set. Dots in the key lead into nested objects. */
    public static Fields withNested(@Nullable Object existing, String dottedKey, @Nullable Object value) {
        Fields copy = copyOf(existing);
        String[] path = dottedKey.split("\\.", 2);
        return copy.with(path[0], path.length == 1 ? value : withNested(copy.get(path[0]), path[1], value));
    }

    /**
     * Returns a copy of a value with {@code change} applied to every string in it, at any depth. Keys are not changed.
     */
    public static @Nullable Object withTexts(@Nullable Object value, UnaryOperator<String> change) {
        if (value instanceof Map) {
            Fields copy = copyOf(value);
            copy.replaceAll((key, item) -> withTexts(item, change));
            return copy;
        }
        if (value instanceof List<?> items) {
            return items.stream().map(item -> withTexts(item, change)).toList();
        }
        return value instanceof String text ? change.apply(text) : value;
    }

    /** Returns a shallow copy of an object, or an empty object if the value is not an object. */
    public static Fields copyOf(@Nullable Object value) {
        Fields copy = object();
        if (value instanceof Map<?, ?> fields) {
            fields.forEach((key, field) -> copy.put(String.valueOf(key), field));
        }
        return copy;
    }

    public static void save(Path file, Object value) throws IOException {
        AtomicFile.writeText(file, toText(value) + "\n");
    }

    /** Returns indented JSON. It is pure ASCII, so that a terminal's encoding cannot corrupt it. */
    public static String toIndentedText(Object value) {
        return toText(value, json -> json.useDefaultPrettyPrinter().setHighestNonEscapedChar(127)) + "\n";
    }

    private static String toText(@Nullable Object value, UnaryOperator<JsonGenerator> style) {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = style.apply(FACTORY.createGenerator(text))) {
            write(json, value);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    /** Returns a deep, unmodifiable copy of a user's value. It throws if JSON cannot represent the value. */
    public static @Nullable Object frozen(String setting, @Nullable Object value) {
        if (value instanceof Map<?, ?> map) {
            Fields copy = copyOf(Copies.inStableOrder(map));
            copy.replaceAll((key, item) -> frozen(setting + "." + key, item));
            return Collections.unmodifiableMap(copy);
        }
        if (value instanceof Collection<?> items) {
            List<@Nullable Object> copy = new ArrayList<>();
            Copies.inStableOrder(items, item -> toText(frozen(setting, item)))
                    .forEach(item -> copy.add(frozen(setting, item)));
            return Collections.unmodifiableList(copy);
        }
        if (value == null
                || value instanceof String
                || value instanceof Boolean
                || (value instanceof Number number && Double.isFinite(number.doubleValue()))) {
            return value;
        }
        throw new IllegalArgumentException(setting + " is "
                + (value instanceof Number ? value : "a " + value.getClass().getSimpleName())
                + "; use a string, finite number, boolean, null, List or Map");
    }

    /**
     * Describes a read error as "line 3, column 7: Unexpected character ...", without Jackson's advice to programmers.
     */
    public static String problem(IOException error) {
        JsonLocation place = error instanceof JsonProcessingException syntax ? syntax.getLocation() : null;
        return (place == null ? "" : "line " + place.getLineNr() + ", column " + place.getColumnNr() + ": ")
                + problemWithoutLocation(error);
    }

    /** Describes a read error as {@link #problem} does, but without the line and column. */
    public static String problemWithoutLocation(IOException error) {
        if (!(error instanceof JsonProcessingException syntax)) {
            return Text.reason(error);
        }
        String what =
                Text.oneLine(JACKSON_ADVICE.matcher(syntax.getOriginalMessage()).replaceAll(""), 200);
        if (BYTE_ORDER_MARK.matcher(what).find()) {
            return "a byte-order mark stands here, as when files that each have one are joined; remove it";
        }
        return what.startsWith("Invalid UTF-8") ? what + "; the text must be in UTF-8" : what;
    }

    /** Returns a short rendering of a value for an error message. */
    public static String excerpt(@Nullable Object value) {
        return Text.oneLine(toText(value), 60);
    }
}
