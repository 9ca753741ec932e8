package dev.streamgauge.internal;

import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads the fields of one JSON object from a file as typed values, and checks their types and ranges. It also loads
 * such a file, and checks its kind and schema version. Each error says where in the file the object is.
 */
public final class JsonFields {
    /** Matches a number that has no comma, and no dot that could be a thousands separator. */
    private static final Pattern PLAIN_NUMBER =
            Pattern.compile("\\s*-?(?![1-9]\\d{0,2}\\.\\d{3}\\s*$)\\d{1,18}(\\.\\d{1,18})?\\s*");

    private final String place;
    private final Map<?, ?> fields;

    public JsonFields(String place, @Nullable Object value) throws IOException {
        if (!(value instanceof Map<?, ?> map)) {
            throw new IOException(place + " is " + Json.excerpt(value) + "; expected a JSON object");
        }
        this.place = place;
        this.fields = map;
    }

    /** Returns an object that has only the given fields, and whose errors name the same place as this one's. */
    public JsonFields holding(Map<String, @Nullable Object> others) throws IOException {
        return new JsonFields(place, others);
    }

    /**
     * Returns this object with the field {@code otherName} renamed to {@code name}, unless it already has {@code name}.
     */
    public JsonFields withAlias(String name, String otherName) throws IOException {
        if (has(name) || !has(otherName)) {
            return this;
        }
        Json.Fields renamed = Json.copyOf(fields);
        renamed.remove(String.valueOf(keyFor(name)));
        return new JsonFields(place, renamed.with(name, renamed.remove(String.valueOf(keyFor(otherName)))));
    }

    public static JsonFields load(Path file) throws IOException {
        Object value;
        try (InputStream in = InputFiles.open(file)) {
            value = Json.parse(in);
        } catch (IOException e) {
            throw new IOException("Cannot read " + file + ": " + Json.problem(e), e);
        }
        return new JsonFields(file.toString(), value);
    }

    /** Checks that this is a Streamgauge file of the given kind, in a version that this release can read. */
    public JsonFields ofKind(String kind, int newestVersion) throws IOException {
        if (!kind.equals(fields.get("kind"))) {
            throw wrong("kind", "\"" + kind + "\"");
        }
        checkVersion(newestVersion);
        return this;
    }

    public void checkVersion(int newestVersion) throws IOException {
        if (whole("schemaVersion", 1, Long.MAX_VALUE) > newestVersion) {
            throw wrong("schemaVersion", newestVersion + " at most. A later Streamgauge wrote it; upgrade to read it");
        }
    }

    /** Reads an object whose values are all strings. */
    public Map<String, String> texts(String name) throws IOException {
        JsonFields inner = object(name);
        Map<String, String> texts = new LinkedHashMap<>();
        for (Object key : inner.fields.keySet()) {
            texts.put(key.toString(), inner.text(key.toString()));
        }
        return Collections.unmodifiableMap(texts);
    }

    public boolean has(String name) {
        return value(name) != null;
    }

    /** Returns whether the field is present, even if its value is null. */
    public boolean names(String name) {
        return fields.containsKey(keyFor(name));
    }

    public @Nullable Object value(String name) {
        return fields.get(keyFor(name));
    }

    /**
     * Returns the key for a name. A key that differs only in letter case also matches, unless there are several such
     * keys.
     */
    private Object keyFor(String name) {
        if (fields.containsKey(name)) {
            return name;
        }
        // A stream would cost more than parsing, since each of millions of stored rows lacks a dozen optional keys.
        Object match = name;
        int matches = 0;
        for (Object key : fields.keySet()) {
            if (name.equalsIgnoreCase(key.toString())) {
                match = key;
                matches++;
            }
        }
        return matches == 1 ? match : name;
    }

    /** Converts a quoted number to a number, because spreadsheets and some exporters put numbers in quotes. */
    private static @Nullable Object unquoted(@Nullable Object value) {
        return value instanceof String text && PLAIN_NUMBER.matcher(text).matches()
                ? new BigDecimal(text.strip())
                : value;
    }

    public String place() {
        return place;
    }

    public Map<?, ?> asMap() {
        return fields;
    }

    public String text(String name) throws IOException {
        return get(name, String.class, "a string");
    }

    public @Nullable String textOrNull(String name) throws IOException {
        return has(name) ? text(name) : null;
    }

    public boolean flag(String name) throws IOException {
        return get(name, Boolean.class, "true or false");
    }

    public double number(String name) throws IOException {
        if (!(unquoted(value(name)) instanceof Number number)) {
            throw wrong(name, "a number");
        }
        double value = number.doubleValue();
        if (!Double.isFinite(value)) {
            throw wrong(name, "a finite number");
        }
        return value;
    }

    public long whole(String name, long minimum, long maximum) throws IOException {
        return whole(name, value(name), minimum, maximum);
    }

    private long whole(String name, @Nullable Object value, long minimum, long maximum) throws IOException {
        // Tables written by pandas turn 128 into 128.0.
        if (unquoted(value) instanceof Number number
                && number.doubleValue() == (double) number.longValue()
                && number.longValue() >= minimum
                && number.longValue() <= maximum) {
            return number.longValue();
        }
        throw wrong(name, value, "a whole number from " + minimum + (maximum < Long.MAX_VALUE ? " to " + maximum : ""));
    }

    /** Reads a list of whole numbers, none of which may be negative. */
    public long[] integers(String name) throws IOException {
        List<?> items = list(name);
        long[] values = new long[items.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = whole(name, items.get(i), 0, Long.MAX_VALUE);
        }
        return values;
    }

    public List<?> list(String name) throws IOException {
        return get(name, List.class, "a list");
    }

    public JsonFields object(String name) throws IOException {
        return new JsonFields(place + ", \"" + name + "\"", get(name, Map.class, "an object"));
    }

    public List<JsonFields> objects(String name) throws IOException {
        List<JsonFields> objects = new ArrayList<>();
        for (Object item : list(name)) {
            objects.add(new JsonFields(place + ", \"" + name + "\"[" + objects.size() + "]", item));
        }
        return objects;
    }

    public IOException wrong(String name, String expected) {
        return wrong(name, value(name), expected);
    }

    private IOException wrong(String name, @Nullable Object value, String expected) {
        String found = names(name) ? Json.excerpt(value) : "missing";
        boolean quoted = value instanceof String && expected.contains("number");
        return new IOException(place + ": \"" + name + "\" is " + found + "; expected " + expected
                + (quoted ? ", without its quotes or separators" : ""));
    }

    private <T> T get(String name, Class<T> type, String expected) throws IOException {
        Object value = value(name);
        if (value == null || !type.isInstance(value)) {
            throw wrong(name, expected);
        }
        return type.cast(value);
    }
}
