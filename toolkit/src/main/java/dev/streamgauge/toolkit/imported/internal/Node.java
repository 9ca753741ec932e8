package dev.streamgauge.toolkit.imported.internal;

import dev.streamgauge.internal.Json;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A part of another tool's JSON. Its keys are in lower case, and what is absent is a node with no value. */
record Node(int line, String path, @Nullable Object value) {
    /** The first of these dotted paths that leads to something. */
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

    /** NaN if it is absent. */
    double number() throws IOException {
        if (value == null || value instanceof Number) {
            return value == null ? Double.NaN : ((Number) value).doubleValue();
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
