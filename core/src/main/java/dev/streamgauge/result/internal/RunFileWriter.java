package dev.streamgauge.result.internal;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.streamgauge.internal.AtomicFile;
import dev.streamgauge.internal.Json;
import dev.streamgauge.result.Latencies;
import dev.streamgauge.result.RunResult;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes the result file, whose format docs/results.md describes. */
public final class RunFileWriter {
    public static final String KIND = "streamgauge-run";
    static final int SCHEMA_VERSION = 1;

    private final JsonGenerator json;

    private RunFileWriter(JsonGenerator json) {
        this.json = json;
    }

    static void write(MeasuredRun run, Path file) throws IOException {
        AtomicFile.write(file, out -> {
            try (JsonGenerator json = Json.FACTORY.createGenerator(out)) {
                new RunFileWriter(json).writeRun(run);
            }
        });
    }

    private void writeRun(MeasuredRun run) throws IOException {
        RunData data = run.data();
        json.writeStartObject();
        json.writeStringField("kind", KIND);
        json.writeNumberField("schemaVersion", SCHEMA_VERSION);
        json.writeStringField("startedAt", data.startedAt().toString());
        json.writeNumberField("durationNanos", data.durationNanos());
        json.writeBooleanField("complete", data.complete());
        field("metadata", data.metadata());
        writeSummary(run);
        field("observed", SummaryFile.scoresAsJson(data.observed()));
        field("findings", SummaryFile.findingsAsJson(data.findings()));
        Samples itl = data.itl();
        json.writeObjectFieldStart("itl");
        json.writeNumberField("sumNanos", itl.sumNanos());
        field(
                "nanos",
                IntStream.range(0, itl.distinctValues()).mapToObj(itl::valueAt).toList());
        field(
                "counts",
                IntStream.range(0, itl.distinctValues()).mapToObj(itl::countAt).toList());
        json.writeEndObject();
        field("outputTokensPerSecond", data.outputTokensPerSecond());
        json.writeArrayFieldStart("requests");
        for (RequestRow row : data.rows()) {
            writeRow(row);
        }
        json.writeEndArray();
        json.writeEndObject();
        json.writeRaw('\n');
    }

    /** For people and jq. A reader works these out again from the rows. */
    private void writeSummary(RunResult run) throws IOException {
        json.writeObjectFieldStart("summary");
        json.writeNumberField("successful", run.successful());
        json.writeNumberField("failed", run.failed());
        json.writeNumberField("inputTokens", run.inputTokens());
        json.writeNumberField("outputTokens", run.outputTokens());
        json.writeNumberField("requestThroughput", run.requestThroughput());
        json.writeNumberField("outputThroughput", run.outputThroughput());
        json.writeNumberField("totalThroughput", run.totalThroughput());
        json.writeNumberField("peakConcurrency", run.peakConcurrency());
        for (LatencyMetric metric : LatencyMetric.values()) {
            Latencies latencies = metric.of(run);
            if (!latencies.isEmpty()) {
                json.writeObjectFieldStart(metric.key() + "Millis");
                json.writeNumberField("mean", latencies.mean().toNanos() / 1e6);
                json.writeNumberField("median", latencies.median().toNanos() / 1e6);
                json.writeNumberField("p99", latencies.percentile(99).toNanos() / 1e6);
                json.writeEndObject();
            }
        }
        json.writeEndObject();
    }

    private void writeRow(RequestRow row) throws IOException {
        json.writeStartObject();
        number("index", row.index);
        number("dueNanos", row.dueNanos);
        number("sentNanos", row.sentNanos);
        number("firstEventNanos", row.firstEventNanos);
        number("firstTokenNanos", row.firstTokenNanos);
        number("firstAnswerNanos", row.firstAnswerNanos);
        number("lastTokenNanos", row.lastTokenNanos);
        number("endNanos", row.endNanos);
        number("plannedInputTokens", row.plannedInputTokens);
        number("inputTokens", row.reportedInputTokens);
        number("cachedTokens", row.cachedTokens);
        number("maxOutputTokens", row.maxOutputTokens);
        number("outputTokens", row.outputTokens);
        number("tokenEvents", row.tokenEvents);
        field("estimated", row.estimated ? true : null);
        field("reasoned", row.reasoned ? true : null);
        field("resent", row.resent ? true : null);
        field("finishReason", row.finishReason);
        if (row.failure != null) {
            json.writeStringField("failureKind", row.failure.kind().name());
            json.writeStringField("failureMessage", row.failure.message());
        }
        field("text", row.text);
        if (row.gapNanos != null) {
            json.writeFieldName("gapNanos");
            json.writeArray(row.gapNanos, 0, row.gapNanos.length);
        }
        json.writeEndObject();
    }

    private void number(String name, long value) throws IOException {
        if (value != RequestRow.ABSENT) {
            json.writeNumberField(name, value);
        }
    }

    private void field(String name, @Nullable Object value) throws IOException {
        if (value != null) {
            json.writeFieldName(name);
            Json.write(json, value);
        }
    }
}
