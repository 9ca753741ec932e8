package dev.streamgauge.internal.store;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.JsonFields;
import dev.streamgauge.internal.measure.MetricSample;
import dev.streamgauge.internal.samples.FailureRow;
import dev.streamgauge.internal.samples.PerSecond;
import dev.streamgauge.internal.samples.RequestLatency;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.samples.RowSampling;
import dev.streamgauge.internal.samples.Samples;
import dev.streamgauge.internal.samples.Totals;
import dev.streamgauge.internal.samples.Window;
import dev.streamgauge.result.FailureKind;
import dev.streamgauge.result.Metric;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads and checks a {@link Window} and the server's metric samples from a result file or a journal line, parsing one
 * request at a time to save memory. It refuses a newer format version, but ignores unknown fields, so that later
 * versions can add some.
 */
record WindowReader(JsonFields fields, List<RequestRow> rows) {
    /** No run lasts a year, and the timeline has an entry for each second. */
    static final long MAX_NANOS = Duration.ofDays(366).toNanos();

    private static final int LAST_SECOND = PerSecond.secondOf(MAX_NANOS);

    /** Reads one JSON object. The parser must be at the start of that object. */
    static WindowReader of(JsonParser parser, String place, int newestVersion) throws IOException {
        Map<String, @Nullable Object> values = new HashMap<>();
        JsonFields fields = new JsonFields(place, values);
        List<RequestRow> rows = new ArrayList<>();
        while (parser.nextToken() == JsonToken.FIELD_NAME) {
            String name = parser.currentName();
            if (parser.nextToken() == JsonToken.START_ARRAY && name.equals("requests")) {
                values.put(name, List.of());
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    rows.add(readRow(new JsonFields("\"requests\"[" + rows.size() + "]", Json.read(parser))));
                }
            } else if (PrecomputedFields.isRedundant(name)) {
                parser.skipChildren();
            } else {
                values.put(name, Json.read(parser));
            }
            // The version is checked as soon as it is known, since a later format's rows would give a misleading error.
            if (fields.has("schemaVersion")) {
                fields.checkVersion(newestVersion);
            }
        }
        return new WindowReader(fields, rows);
    }

    Window window(long nanos) throws IOException {
        fields.list("requests");
        Map<String, Window> parts = new TreeMap<>();
        for (String name : namesIn(fields, "parts")) {
            parts.put(name, window(fields.object("parts").object(name), 0, List.of(), Map.of()));
        }
        return window(fields, nanos, rows, parts);
    }

    private static List<String> namesIn(JsonFields holder, String name) throws IOException {
        return holder.has(name)
                ? holder.object(name).asMap().keySet().stream()
                        .map(String::valueOf)
                        .toList()
                : List.of();
    }

    private static Window window(JsonFields holder, long nanos, List<RequestRow> rows, Map<String, Window> parts)
            throws IOException {
        JsonFields timeline = holder.object("timeline");
        int first = (int) Math.max(0, optional(timeline, "firstSecond", 0, LAST_SECOND));
        RowSampling sampling = holder.has("oneIn")
                ? new RowSampling(
                        powerOfTwo(holder.object("oneIn"), "successes"), powerOfTwo(holder.object("oneIn"), "failures"))
                : RowSampling.NONE;
        return new Window(
                0,
                nanos,
                rows,
                samples(holder.object("itl"), "ITL"),
                PerSecond.from(first, timeline.integers("outputTokens")),
                parts,
                sampling,
                holder.has("totals") ? totals(holder.object("totals")) : null);
    }

    private static int powerOfTwo(JsonFields fields, String name) throws IOException {
        int value = (int) fields.whole(name, 1, 1 << 30);
        if (Integer.bitCount(value) != 1) {
            throw fields.wrong(name, "a power of two");
        }
        return value;
    }

    private static Totals totals(JsonFields fields) throws IOException {
        Map<FailureKind, Long> failures = new LinkedHashMap<>();
        for (String kind : namesIn(fields, "failures")) {
            failures.put(FailureKind.named(kind), fields.object("failures").whole(kind, 1, Integer.MAX_VALUE));
        }
        Map<RequestLatency, Samples> latencies = new EnumMap<>(RequestLatency.class);
        for (RequestLatency latency : RequestLatency.values()) {
            latencies.put(latency, samples(fields.object(latency.key), latency.title));
        }
        return new Totals(
                fields.whole("inputTokens", 0, Long.MAX_VALUE),
                fields.whole("outputTokens", 0, Long.MAX_VALUE),
                failures,
                latencies,
                PerSecond.from(0, fields.integers("sent")),
                PerSecond.from(0, fields.integers("succeeded")),
                PerSecond.from(0, fields.integers("failed")),
                fields.has("cancelled") ? PerSecond.from(0, fields.integers("cancelled")) : PerSecond.NONE,
                count(fields, "peakConversations"));
    }

    private static Samples samples(JsonFields fields, String title) throws IOException {
        long[] nanos = fields.integers("nanos");
        long[] counts = fields.integers("counts");
        if (counts.length != nanos.length || Arrays.stream(counts).anyMatch(count -> count == 0 || count > 1L << 40)) {
            throw fields.wrong("counts", "one count above 0 for each value in \"nanos\"");
        }
        if (IntStream.range(1, nanos.length).anyMatch(i -> nanos[i] < nanos[i - 1])) {
            throw fields.wrong("nanos", "values in rising order");
        }
        return Samples.counted(title, nanos, counts, fields.number("sumNanos"));
    }

    List<MetricSample> readings() throws IOException {
        List<MetricSample> readings = new ArrayList<>();
        for (String name : namesIn(fields, "readings")) {
            JsonFields series = fields.object("readings").object(name);
            long[] seconds = series.integers("seconds");
            List<?> values = series.list("values");
            if (name.isBlank()
                    || values.size() != seconds.length
                    || !values.stream().allMatch(Number.class::isInstance)) {
                throw series.wrong("values", "one number for each value in \"seconds\"");
            }
            Metric metric = Metric.lowerIsBetter(name, "");
            for (int i = 0; i < seconds.length; i++) {
                readings.add(new MetricSample(
                        metric, (int) Math.min(LAST_SECOND, seconds[i]), ((Number) values.get(i)).doubleValue()));
            }
        }
        return readings;
    }

    Instant startedAt() throws IOException {
        try {
            return Instant.parse(fields.text("startedAt"));
        } catch (DateTimeParseException e) {
            throw fields.wrong("startedAt", "a time like 2026-01-31T12:00:00Z");
        }
    }

    private static RequestRow readRow(JsonFields fields) throws IOException {
        RequestRow row = new RequestRow();
        row.index = (int) fields.whole("index", 0, Integer.MAX_VALUE);
        row.part = fields.has("part") ? fields.text("part").intern() : "";
        row.turn = count(fields, "turn");
        row.id = fields.textOrNull("id");
        row.adapter = fields.has("adapter") ? fields.text("adapter").intern() : null;
        row.replica = count(fields, "replica");
        row.inputs = count(fields, "inputs");
        row.status = (int) optional(fields, "status", 0, Integer.MAX_VALUE);
        row.responseHeaders = fields.has("responseHeaders") ? fields.texts("responseHeaders") : Map.of();
        row.isLeftOutOfLatencies = fields.has("leftOutOfLatencies") && fields.flag("leftOutOfLatencies");
        row.failure = fields.has("cancelled") && fields.flag("cancelled") ? FailureRow.CANCELLED : null;
        row.throttled = count(fields, "throttled");
        row.retries = count(fields, "retries");
        row.retryAfterMillis = (int) optional(fields, "retryAfterMillis", 0, Integer.MAX_VALUE);
        row.turns = (int) Math.max(0, optional(fields, "turns", row.turn, Integer.MAX_VALUE));
        row.reusableTokens = (int) optional(fields, "reusableTokens", 0, Integer.MAX_VALUE);
        row.blockTokens = (int) optional(fields, "blockTokens", 0, Integer.MAX_VALUE);
        row.sentNanos = fields.whole("sentNanos", 0, MAX_NANOS);
        row.endNanos = fields.whole("endNanos", row.sentNanos, MAX_NANOS);
        row.dueNanos = optional(fields, "dueNanos", 0, row.sentNanos);
        row.firstEventNanos = optional(fields, "firstEventNanos", row.sentNanos, row.endNanos);
        row.firstAnswerNanos = optional(fields, "firstAnswerNanos", row.sentNanos, row.endNanos);
        row.lastEventNanos = optional(fields, "lastEventNanos", row.sentNanos, row.endNanos);
        if (fields.has("firstTokenNanos") || fields.has("lastTokenNanos")) {
            row.firstTokenNanos = fields.whole("firstTokenNanos", row.sentNanos, row.endNanos);
            row.lastTokenNanos = fields.whole("lastTokenNanos", row.firstTokenNanos, row.endNanos);
        }
        row.plannedInputTokens = (int) optional(fields, "plannedInputTokens", 0, Integer.MAX_VALUE);
        row.reportedInputTokens = (int) optional(fields, "inputTokens", 0, Integer.MAX_VALUE);
        row.cachedTokens = (int) optional(fields, "cachedTokens", 0, Integer.MAX_VALUE);
        row.maxOutputTokens = (int) fields.whole("maxOutputTokens", 0, Integer.MAX_VALUE);
        row.outputTokens = (int) fields.whole("outputTokens", 0, Integer.MAX_VALUE);
        row.tokenEvents = (int) fields.whole("tokenEvents", 0, Integer.MAX_VALUE);
        row.choices = Math.max(1, count(fields, "choices"));
        row.hiddenReasoningTokens = count(fields, "hiddenReasoningTokens");
        row.untimedTokens = count(fields, "untimedTokens");
        row.decodeNanos = optional(fields, "decodeNanos", 0, Long.MAX_VALUE);
        row.passedOver = fields.has("passedOver") ? fields.text("passedOver").intern() : null;
        row.estimated = fields.has("estimated") && fields.flag("estimated");
        row.reasoned = fields.has("reasoned") && fields.flag("reasoned");
        row.resent = fields.has("resent") && fields.flag("resent");
        row.finishReason =
                fields.has("finishReason") ? fields.text("finishReason").intern() : null;
        if (fields.has("failureKind") || fields.has("failureMessage")) {
            row.failure = new FailureRow(FailureKind.named(fields.text("failureKind")), fields.text("failureMessage"));
            // The first release kept no count, but its rows show a 429 by their kind and a 503 by their message.
            boolean wasThrottled = row.failure.kind().equals(FailureKind.RATE_LIMITED)
                    || row.failure.message().startsWith("HTTP 503");
            row.throttled = Math.max(row.throttled, wasThrottled ? 1 : 0);
        }
        row.text = fields.textOrNull("text");
        row.gapNanos = fields.has("gapNanos") ? fields.integers("gapNanos") : null;
        return row;
    }

    private static int count(JsonFields fields, String name) throws IOException {
        return (int) Math.max(0, optional(fields, name, 1, Integer.MAX_VALUE));
    }

    private static long optional(JsonFields fields, String name, long minimum, long maximum) throws IOException {
        return fields.has(name) ? fields.whole(name, minimum, maximum) : RequestRow.ABSENT;
    }
}
