package dev.streamgauge.internal.store;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.measure.MetricSample;
import dev.streamgauge.internal.samples.RequestLatency;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.samples.RowSampling;
import dev.streamgauge.internal.samples.Samples;
import dev.streamgauge.internal.samples.Totals;
import dev.streamgauge.internal.samples.Window;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes a {@link Window}, with its requests and the server's metric samples, as fields of a JSON object, for both
 * result files and journals.
 *
 * @param isForJournal whether the timeline may begin after second 0, and rows are written without their text and gaps
 */
record WindowWriter(JsonGenerator json, boolean isForJournal) {
    /**
     * The journal's thread yields to an event loop that shares its core, but only for this long, since a busy loop
     * would starve the journal.
     */
    private static final long MAX_YIELDING_NANOS = 100_000_000;

    @SuppressWarnings("ThreadPriorityCheck") // The yield only shortens a wait, and nothing depends on it.
    void write(Window window) throws IOException {
        writeAggregates(window);
        if (!window.parts().isEmpty()) {
            json.writeObjectFieldStart("parts");
            for (Map.Entry<String, Window> part : window.parts().entrySet()) {
                json.writeObjectFieldStart(part.getKey());
                writeAggregates(part.getValue());
                json.writeEndObject();
            }
            json.writeEndObject();
        }
        if (!window.rowSampling().equals(RowSampling.NONE)) {
            field(
                    "oneIn",
                    Json.object()
                            .with("successes", window.rowSampling().successes())
                            .with("failures", window.rowSampling().failures()));
        }
        json.writeArrayFieldStart("requests");
        long begun = System.nanoTime();
        for (RequestRow row : window.rows()) {
            writeRow(row);
            if (isForJournal && System.nanoTime() - begun < MAX_YIELDING_NANOS) {
                Thread.yield();
            }
        }
        json.writeEndArray();
    }

    void writeReadings(List<MetricSample> readings) throws IOException {
        Json.Fields series = Json.object();
        readings.stream()
                .collect(Copies.groupedBy(MetricSample::metric))
                .forEach((metric, own) -> series.with(
                        metric.name(),
                        Json.object()
                                .with(
                                        "seconds",
                                        own.stream().map(MetricSample::second).toList())
                                .with(
                                        "values",
                                        own.stream().map(MetricSample::value).toList())));
        field("readings", readings.isEmpty() ? null : series);
    }

    private void writeAggregates(Window window) throws IOException {
        writeSamples("itl", window.itl());
        int first = isForJournal ? window.outputTokens().first() : 0;
        json.writeObjectFieldStart("timeline");
        count("firstSecond", first);
        numbers("outputTokens", window.outputTokens().since(first));
        json.writeEndObject();
        Totals totals = window.totals();
        if (totals != null) {
            json.writeObjectFieldStart("totals");
            number("inputTokens", totals.inputTokens());
            number("outputTokens", totals.outputTokens());
            count("peakConversations", totals.peakConversations());
            Json.Fields failures = Json.object();
            totals.failures().forEach((kind, count) -> failures.with(kind.name(), count));
            field("failures", failures);
            for (RequestLatency latency : RequestLatency.values()) {
                writeSamples(latency.key, totals.latency(latency));
            }
            numbers("sent", totals.sent().since(0));
            numbers("succeeded", totals.succeeded().since(0));
            numbers("failed", totals.failed().since(0));
            if (totals.cancelled().sum() > 0) {
                numbers("cancelled", totals.cancelled().since(0));
            }
            json.writeEndObject();
        }
    }

    private void writeSamples(String name, Samples samples) throws IOException {
        json.writeObjectFieldStart(name);
        json.writeNumberField(
                "sumNanos", BigDecimal.valueOf(Math.rint(samples.sumNanos())).toBigInteger());
        numbers("nanos", IntStream.range(0, samples.distinctValues()).mapToLong(samples::valueAt));
        numbers("counts", IntStream.range(0, samples.distinctValues()).mapToLong(samples::countAt));
        json.writeEndObject();
    }

    void numbers(String name, LongStream values) throws IOException {
        long[] all = values.toArray();
        json.writeFieldName(name);
        json.writeArray(all, 0, all.length);
    }

    private void writeRow(RequestRow row) throws IOException {
        json.writeStartObject();
        number("index", row.index);
        field("part", row.part().orElse(null));
        count("turn", row.turn);
        count("turns", row.turns);
        field("id", row.id);
        field("adapter", row.adapter);
        count("replica", row.replica);
        count("inputs", row.inputs);
        number("status", row.status);
        field("responseHeaders", row.responseHeaders.isEmpty() ? null : row.responseHeaders);
        field("leftOutOfLatencies", row.isLeftOutOfLatencies ? true : null);
        count("throttled", row.throttled);
        number("retryAfterMillis", row.retryAfterMillis);
        count("retries", row.retries);
        number("reusableTokens", row.reusableTokens);
        number("blockTokens", row.blockTokens);
        number("dueNanos", row.dueNanos);
        number("sentNanos", row.sentNanos);
        number("firstEventNanos", row.firstEventNanos);
        number("firstTokenNanos", row.firstTokenNanos);
        number("firstAnswerNanos", row.firstAnswerNanos);
        number("lastTokenNanos", row.lastTokenNanos);
        number("lastEventNanos", row.lastEventNanos);
        number("endNanos", row.endNanos);
        number("plannedInputTokens", row.plannedInputTokens);
        number("inputTokens", row.reportedInputTokens);
        number("cachedTokens", row.cachedTokens);
        number("maxOutputTokens", row.maxOutputTokens);
        number("outputTokens", row.outputTokens);
        number("tokenEvents", row.tokenEvents);
        number("choices", row.choices == 1 ? RequestRow.ABSENT : row.choices);
        count("hiddenReasoningTokens", row.hiddenReasoningTokens);
        count("untimedTokens", row.untimedTokens);
        number("decodeNanos", row.decodeNanos);
        field("passedOver", row.passedOver);
        field("estimated", row.estimated ? true : null);
        field("reasoned", row.reasoned ? true : null);
        field("resent", row.resent ? true : null);
        field("finishReason", row.finishReason);
        if (row.isCancelled()) {
            json.writeBooleanField("cancelled", true);
        } else if (row.failure != null) {
            json.writeStringField("failureKind", row.failure.kind().name());
            json.writeStringField("failureMessage", row.failure.message());
        }
        field("text", isForJournal ? null : row.text);
        if (row.gapNanos != null && !isForJournal) {
            json.writeFieldName("gapNanos");
            json.writeArray(row.gapNanos, 0, row.gapNanos.length);
        }
        json.writeEndObject();
    }

    /** Writes a count, unless the count is 0. */
    private void count(String name, int value) throws IOException {
        number(name, value == 0 ? RequestRow.ABSENT : value);
    }

    private void number(String name, long value) throws IOException {
        if (value != RequestRow.ABSENT) {
            json.writeNumberField(name, value);
        }
    }

    void field(String name, @Nullable Object value) throws IOException {
        if (value != null) {
            json.writeFieldName(name);
            Json.write(json, value);
        }
    }
}
