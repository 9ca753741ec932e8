package dev.streamgauge.toolkit.imported.internal;

import dev.streamgauge.internal.Json;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Wraps a value in another tool's JSON, so that importers can read it by path and name its line in errors. Keys are in
 * lower case, and an absent field is a node whose value is null.
 */
record Node(int line, String path, @Nullable Object value) {
    /** Returns the node at the first of these dotted paths that exists. */
    Node at(String... paths) {
        for (String each : paths) {
            Object[] keys = Stream.of(each.split("\\.", -1))
                    .map(key -> key.matches("\\d") ? (Object) Integer.valueOf(key) : key)
                    .toArray();
            if (Json.at(value, keys) != null) {
                return new Node(line, path.isEmpty() ? each : path + "." + each, Json.at(value, keys));
            }
        }
        return new Node(line, path, null);
    }

    boolean exists() {
        return value != null;
    }

    List<Node> items() {
        return Json.listAt(value).stream()
                .map(item -> new Node(line, path, item))
                .toList();
    }

    /** Returns the value as a number, or NaN if it is absent. */
    double number() throws IOException {
        if (value == null) {
            return Double.NaN;
        } else if (value instanceof Number number) {
            return number.doubleValue();
        } else if (value instanceof String text && text.strip().matches("-?\\d{1,18}(\\.\\d+)?([eE][-+]?\\d{1,2})?")) {
            return Double.parseDouble(text);
        }
        throw new IOException("line " + line + ": \"" + path + "\" is " + Json.excerpt(value) + "; expected a number");
    }

    double number(String... paths) throws IOException {
        return at(paths).number();
    }

    double numberOr(double otherwise, String... paths) throws IOException {
        return at(paths).exists() ? number(paths) : otherwise;
    }

    String text(String... paths) {
        return Objects.toString(at(paths).value, "");
    }

    /** Adds this node's mean and percentiles to a run, as one of its latencies. */
    void addAsLatency(ImportedRun run, String name, double millisInUnit) throws IOException {
        run.latency("mean", name, number("mean", "avg", "average") * millisInUnit);
        run.latency("median", name, number("median", "p50") * millisInUnit);
        run.latency("max", name, number("max", "maximum") * millisInUnit);
        for (String percent : List.of("10", "25", "75", "90", "95", "99", "99.9")) {
            String key = "p" + percent.replace(".", "");
            run.latency("p" + percent, name, number(key, "percentiles." + key) * millisInUnit);
        }
    }
}
