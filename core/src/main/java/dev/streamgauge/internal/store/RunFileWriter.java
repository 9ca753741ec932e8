package dev.streamgauge.internal.store;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.streamgauge.internal.AtomicFile;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.measure.MeasuredRun;
import dev.streamgauge.internal.measure.RunData;
import dev.streamgauge.internal.measure.ServedWork;
import dev.streamgauge.internal.measure.Summaries;
import dev.streamgauge.internal.metric.Slice;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.commons.io.output.CountingOutputStream;

/**
 * Writes a run and its samples to a result file, for {@code RunResult.save}. The format is described in
 * docs/result-format.md.
 */
public final class RunFileWriter {
    public static final String KIND = "streamgauge-run";

    private RunFileWriter() {}

    public static void write(MeasuredRun run, Path file) throws IOException {
        RunData data = run.data();
        AtomicFile.write(file, out -> {
            CountingOutputStream counted = new CountingOutputStream(out);
            try (JsonGenerator json = Json.FACTORY.createGenerator(counted)) {
                WindowWriter writer = new WindowWriter(json, false);
                json.writeStartObject();
                writer.field("kind", KIND);
                writer.field("schemaVersion", StoredFormat.VERSION);
                writer.field("startedAt", data.startedAt().toString());
                writer.field(
                        "fromNanos",
                        data.window().fromNanos() == 0 ? null : data.window().fromNanos());
                writer.field("durationNanos", run.window().durationNanos());
                writer.field("complete", data.complete());
                writer.field("plan", data.plan().fields());
                writeSlice(data, writer);
                writer.field("metadata", data.metadata());
                // These are written for people and for tools such as jq.
                writer.field("figures", Summaries.figures(run.scores()));
                writer.field("observed", SummaryFile.scoresAsJson(data.observed()));
                writer.field("findings", SummaryFile.findingsAsJson(data.findings()));
                writer.writeReadings(data.readings());
                PrecomputedFields.write(run, writer);
                writer.write(run.window());
                PrecomputedFields.writeEnding(json, counted);
                json.writeEndObject();
                json.writeRaw('\n');
            }
        });
    }

    private static void writeSlice(RunData data, WindowWriter writer) throws IOException {
        Slice slice = data.slice();
        if (slice != null) {
            writer.field("slice", Json.object().with("kind", slice.kind().key()).with("which", slice.which()));
        }
        ServedWork served = data.served();
        if (served != null) {
            writer.field(
                    "served",
                    Json.object()
                            .with("requests", served.requests())
                            .with("inputTokens", served.inputTokens())
                            .with("outputTokens", served.outputTokens()));
        }
    }
}
