package dev.streamgauge.internal.setting;

import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * Reads, checks and writes the values of a {@link Setting}. {@link ValueTypes} has the common types.
 *
 * @param label stands for a value in the help, such as {@code N} or {@code TIME}
 * @param schema the JSON Schema of a value in a recipe
 * @param reader takes the name to use in an error and a written value, which is text, a number, a boolean, a list or a map
 * @param writer gives a plain JSON value that the reader takes
 */
public record ValueType<T>(
        Shape shape,
        String label,
        Map<String, ?> schema,
        BiFunction<String, Object, T> reader,
        Function<T, Object> writer) {
    /** How a value is spelled on the command line and in a recipe. */
    public enum Shape {
        /** The flag has no value. */
        SWITCH,
        /** The flag has one value, and the last flag wins. */
        SINGLE,
        /** The flag can be repeated, and a recipe gives a list. */
        LIST,
        /** The flag can be repeated, and a recipe gives a map. */
        PAIRS,
        /** The flag has JSON text, and a recipe gives a map whose values keep their YAML types. */
        JSON
    }

    /** Throws an {@link IllegalArgumentException} that has the name, the value and the fix. */
    public T read(String name, Object written) {
        return reader.apply(name, written);
    }

    public Object write(T value) {
        return writer.apply(value);
    }

    public ValueType<T> labelled(String otherLabel) {
        return new ValueType<>(shape, otherLabel, schema, reader, writer);
    }

    /** The same type with one more check, which is given the name to use in an error and returns the value. */
    public ValueType<T> checkedBy(BiFunction<String, T, T> check) {
        return new ValueType<>(shape, label, schema, (name, written) -> check.apply(name, read(name, written)), writer);
    }
}
