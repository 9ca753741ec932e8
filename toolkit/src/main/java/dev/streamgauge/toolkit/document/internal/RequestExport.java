package dev.streamgauge.toolkit.document.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.writer.CsvWriter;
import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.measure.MeasuredRun;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.result.Failure;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.RequestResult;
import dev.streamgauge.result.Summary;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes every request of some points, one to a line, as CSV or as JSON lines. Only one line is in memory at a time. */
public enum RequestExport {
    CSV,
    JSONL;

    public static RequestExport named(String setting, String name) {
        return valueOf(
                SettingValues.oneOf(setting, name, List.of("csv", "jsonl")).toUpperCase(Locale.ROOT));
    }

    /** Returns the format that a file's extension asks for. */
    public static RequestExport of(String setting, Path file) {
        return Stream.of(values())
                .filter(format -> file.toString().toUpperCase(Locale.ROOT).endsWith("." + format))
                .findFirst()
                .orElseThrow(() -> SettingValues.bad(setting, file, "end its name in .csv or .jsonl"));
    }

    /** Leaves the stream open. */
    public void write(List<Point> points, OutputStream out) throws IOException {
        if (points.stream().allMatch(point -> point.runs().isEmpty())) {
            throw new IllegalArgumentException(
                    "These results hold no requests. Only the runs that Streamgauge measured have them");
        }
        Writer text = new BufferedWriter(new OutputStreamWriter(out, UTF_8));
        CsvWriter csv = CsvWriter.builder().bufferSize(0).build(text);
        boolean needsHeader = true;
        for (Point point : points) {
            for (int fork = 0; fork < point.forks().size(); fork++) {
                List<Summary> runs = point.forks().get(fork);
                for (int iteration = 0; iteration < runs.size(); iteration++) {
                    if (!(runs.get(iteration) instanceof MeasuredRun run)) {
                        continue;
                    }
                    for (RequestRow row : run.window().rows()) {
                        Json.Fields place = Json.object()
                                .with("point", point.name())
                                .with("fork", fork + 1)
                                .with("iteration", iteration + 1);
                        Map<String, @Nullable Object> fields = withRequest(place, row)
                                .with("weight", run.window().rowSampling().weightOf(row))
                                .with("simulated", run.has(Finding.Kind.SIMULATED));
                        if (this == JSONL) {
                            text.write(Json.toText(fields) + "\n");
                            continue;
                        }
                        if (needsHeader) {
                            csv.writeRecord(fields.keySet());
                            needsHeader = false;
                        }
                        csv.writeRecord(fields.values().stream()
                                .map(RequestExport::cell)
                                .toList());
                    }
                }
            }
        }
        text.flush();
    }

    private static String cell(@Nullable Object value) {
        return PlainFormats.csvCell(value instanceof Map || value instanceof List ? Json.toText(value) : value);
    }

    /** Every request has every field, and null stands for a value that it lacks. */
    private static Json.Fields withRequest(Json.Fields fields, RequestResult request) {
        String failedOrCancelled = request.isCancelled() ? "cancelled" : "failed";
        return fields.with("index", request.index())
                .with("turn", boxed(request.turn()))
                .with("part", request.part().orElse(null))
                .with("replica", boxed(request.replica()))
                .with("adapter", request.adapter().orElse(null))
                .with("id", request.id().orElse(null))
                .with("outcome", request.isSuccessful() ? "successful" : failedOrCancelled)
                .with("sentAtMillis", millis(request.sentAt()))
                .with("endedAtMillis", millis(request.endedAt()))
                .with("sendDelayMillis", millis(request.sendDelay()))
                .with("ttftMillis", millis(request.ttft()))
                .with("timeToFirstAnswerMillis", millis(request.timeToFirstAnswer()))
                .with("tpotMillis", millis(request.tpot()))
                .with("e2elMillis", millis(request.e2el()))
                .with("inputTokens", boxed(request.inputTokens()))
                .with("cachedTokens", boxed(request.cachedTokens()))
                .with("outputTokens", request.outputTokens())
                .with("estimated", request.isEstimated())
                .with("tokenEvents", request.tokenEvents())
                .with("finishReason", request.finishReason().orElse(null))
                .with("status", boxed(request.status()))
                .with("retries", request.retries())
                .with(
                        "failureKind",
                        request.failure()
                                .map(failure -> failure.kind().toString())
                                .orElse(null))
                .with("failureMessage", request.failure().map(Failure::message).orElse(null))
                .with("responseHeaders", request.responseHeaders().isEmpty() ? null : request.responseHeaders())
                .with("text", request.text().orElse(null))
                .with(
                        "gapsMillis",
                        request.gaps().isEmpty()
                                ? null
                                : request.gaps().stream()
                                        .map(RequestExport::millis)
                                        .toList());
    }

    private static @Nullable Integer boxed(OptionalInt value) {
        return value.isPresent() ? value.getAsInt() : null;
    }

    private static @Nullable Double millis(Optional<Duration> time) {
        return time.map(RequestExport::millis).orElse(null);
    }

    private static double millis(Duration time) {
        return time.toNanos() / 1e6;
    }
}
