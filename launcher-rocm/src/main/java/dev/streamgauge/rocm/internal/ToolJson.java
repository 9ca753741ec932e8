package dev.streamgauge.rocm.internal;

import com.fasterxml.jackson.jr.ob.JSON;
import java.io.IOException;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the JSON that amd-smi and rocm-smi print. */
final class ToolJson {
    private static final Pattern START = Pattern.compile("(?m)^[\\s\ufeff]*(\\{|\\[\\s*[{\\]])");

    private ToolJson() {}

    /** Parses a tool's output, skipping the notices that the tools print before their JSON. */
    static Object parse(String tool, String output) throws IOException {
        Matcher start = START.matcher(output);
        if (!start.find()) {
            throw new IOException(tool + " printed no JSON: " + output);
        }
        try {
            return JSON.std.anyFrom(output.substring(start.start(1)));
        } catch (IOException e) {
            throw new IOException(tool + " printed bad JSON: " + e.getMessage(), e);
        }
    }

    /** Returns the value at a path of field names, or null if there is none. */
    static @Nullable Object at(@Nullable Object root, String... path) {
        Object value = root;
        for (String name : path) {
            value = value instanceof Map<?, ?> fields ? fields.get(name) : null;
        }
        return value;
    }

    /** Returns a string value without surrounding spaces. Other types and the tools' "N/A" give an empty string. */
    static String text(@Nullable Object value) {
        return value instanceof String text && !text.strip().equalsIgnoreCase("N/A") ? text.strip() : "";
    }
}
