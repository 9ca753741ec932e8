package dev.streamgauge.toolkit.kernel.internal;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.streamgauge.toolkit.imported.internal.JsonResults;
import java.io.IOException;
import java.io.Reader;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Reads a torch profiler's JSON trace one event at a time, and sums the kernels of each device. Annotations and runtime
 * calls are skipped, because they repeat the kernels' time.
 */
final class TorchTrace {
    private static final int MAX_DEVICES = 1024;

    private final JsonParser parser;
    private final SortedMap<String, KernelSums> devices = new TreeMap<>();

    private TorchTrace(JsonParser parser) {
        this.parser = parser;
    }

    /** Returns a table for each device, or an empty list if the JSON is not a trace. */
    static List<KernelData> read(Reader text, String name) throws IOException {
        try (JsonParser parser = JsonResults.LENIENT.createParser(text)) {
            TorchTrace trace = new TorchTrace(parser);
            boolean isTrace = parser.nextToken() == JsonToken.START_ARRAY && trace.readEvents();
            while (parser.getParsingContext().inObject() && parser.nextToken() == JsonToken.FIELD_NAME) {
                if (parser.nextToken() == JsonToken.START_ARRAY
                        && parser.currentName().equals("traceEvents")) {
                    trace.readEvents();
                    isTrace = true;
                } else {
                    parser.skipChildren();
                }
            }
            return isTrace ? KernelSums.byDevice(name, trace.devices) : List.of();
        }
    }

    /** Returns whether it saw a kernel. */
    private boolean readEvents() throws IOException {
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            if (parser.currentToken() == JsonToken.START_OBJECT) {
                readEvent();
            } else {
                parser.skipChildren();
            }
        }
        return !devices.isEmpty();
    }

    private void readEvent() throws IOException {
        String category = "";
        String phase = "X";
        String name = null;
        String device = "";
        double micros = Double.NaN;
        for (String field = parser.nextFieldName(); field != null; field = parser.nextFieldName()) {
            parser.nextToken();
            switch (field) {
                case "cat" -> category = parser.getText();
                case "ph" -> phase = parser.getText();
                case "name" -> name = parser.getValueAsString();
                case "dur" -> micros = parser.getValueAsDouble(Double.NaN);
                case "args" -> device = parser.isExpectedStartObjectToken() ? device() : "";
                default -> {}
            }
            parser.skipChildren();
        }
        if (category.strip().equalsIgnoreCase("kernel") && phase.strip().equalsIgnoreCase("X")) {
            if (name == null || !(micros >= 0 && micros < 1e12) || devices.size() > MAX_DEVICES) {
                String needs = "a kernel needs a \"name\", a \"dur\" in microseconds, and one of at most ";
                throw new JsonParseException(parser, needs + MAX_DEVICES + " devices");
            }
            devices.computeIfAbsent(device, key -> new KernelSums())
                    .add(name, 1, Math.round(micros * 1000), Double.NaN);
        }
    }

    private String device() throws IOException {
        String device = "";
        for (String field = parser.nextFieldName(); field != null; field = parser.nextFieldName()) {
            parser.nextToken();
            if (field.equals("device")) {
                device = parser.getText();
            }
            parser.skipChildren();
        }
        return device;
    }
}
