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

    /** The tools print notices before their JSON. */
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

    /** Follows field names; null if they lead nowhere. */
    static @Nullable Object at(@Nullable Object root, String... path) {
        Object value = root;
        for (String name : path) {
            value = value instanceof Map<?, ?> fields ? fields.get(name) : null;
        }
        return value;
    }

    /** Empty for anything but text, and for the tools' "N/A". */
    static String text(@Nullable Object value) {
        return value instanceof String text && !text.strip().equalsIgnoreCase("N/A") ? text.strip() : "";
    }
}
