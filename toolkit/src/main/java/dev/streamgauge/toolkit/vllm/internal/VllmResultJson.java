package dev.streamgauge.toolkit.vllm.internal;

import static dev.streamgauge.internal.plan.ClientSettings.KEEP_DETAILS;
import static dev.streamgauge.internal.plan.EndpointSettings.MODEL;
import static dev.streamgauge.internal.plan.WorkloadSettings.*;
import static dev.streamgauge.toolkit.plan.internal.VllmFlags.BACKEND;
import static dev.streamgauge.toolkit.plan.internal.VllmFlags.LABEL;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.streamgauge.internal.AtomicFile;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.measure.ResultTable;
import dev.streamgauge.internal.measure.Summaries;
import dev.streamgauge.internal.plan.CustomApiSettings;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.protocol.Protocols;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Latencies;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RequestResult;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.toolkit.internal.OutputFiles;
import dev.streamgauge.toolkit.plan.internal.LoadOptions;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.AbstractList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Writes a run's result in vLLM's JSON format, for {@code --save-result}. The file has one flat object on one line,
 * with vLLM's keys in vLLM's order. A figure that does not exist is null. It also names the file as vLLM does, and for
 * {@code --append-result} adds a line under a file lock.
 */
public final class VllmResultJson {
    private static final DateTimeFormatter DATE = DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss", Locale.ROOT);
    private static final int MAX_NAME_PART = 60;

    private final RunResult result;
    private final LoadOptions options;

    /** This is the run's workload or, for a mix, the settings that were given outside its parts. */
    private final Settings load;

    private final ReportFlags report;
    private final Map<String, @Nullable Object> fields = new LinkedHashMap<>();

    public VllmResultJson(RunResult result, LoadOptions options, ReportFlags report) {
        RunPlan plan = RunPlan.of(result);
        this.result = result;
        this.options = options;
        this.load = plan.isMix() ? options.shared() : plan.workload();
        this.report = report;
    }

    private String backend() {
        return options.shared()
                .find(BACKEND)
                .or(() ->
                        Protocols.find(load.get(API)).map(api -> api.backends().get(0)))
                .orElse(CustomApiSettings.API_NAME);
    }

    private String date() {
        return date(result.startedAt().plus(result.duration()));
    }

    /** Formats a time as vLLM does in a file's name. */
    public static String date(Instant time) {
        return DATE.format(time.atZone(ZoneId.systemDefault()));
    }

    /**
     * Returns the file to save to. {@code suffix} tells the runs of a sweep apart, unless they are appended to one
     * file.
     */
    public Path file(String suffix) {
        if (report.resultFilename != null) {
            String name = report.resultFilename.toString();
            return report.resultDir.resolve(
                    report.appendResult ? name : name.replaceFirst("(\\.[^./]*)?$", suffix + "$0"));
        }
        String rate = load.has(RAMP)
                ? "ramp-up-" + load.get(RAMP) + "-" + Text.plain(load.get(RAMP_START)) + "qps-"
                        + Text.plain(load.get(RAMP_END))
                : Text.plain(load.get(REQUEST_RATE)).replaceFirst("^\\d+$", "$0.0");
        String stem = namePart(options.shared().find(LABEL).orElseGet(this::backend)) + "-" + rate + "qps"
                + load.find(MAX_CONCURRENCY).map(cap -> "-concurrency" + cap).orElse("")
                + "-" + namePart(model().replaceFirst("/+$", "").replaceFirst(".*/", "")) + "-" + date();
        return report.appendResult
                ? report.resultDir.resolve(stem + ".json")
                : OutputFiles.unused(report.resultDir, stem);
    }

    /** Makes text safe for a file's name, so that a label or a model's name cannot put the file in another folder. */
    private static String namePart(String text) {
        String safe = text.replaceAll("[^\\w.+=@-]", "_");
        return safe.substring(0, Math.min(MAX_NAME_PART, safe.length()));
    }

    public void saveTo(Path file) throws IOException {
        describeRun();
        describeFigures();
        if (!report.appendResult) {
            AtomicFile.write(file, this::write);
            return;
        }
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.APPEND)) {
            // Parallel runs often share one file. Closing the channel releases the lock.
            channel.lock();
            long sizeBefore = channel.size();
            try {
                OutputStream out = new BufferedOutputStream(Channels.newOutputStream(channel));
                if (sizeBefore > 0) {
                    out.write('\n');
                }
                write(out);
            } catch (IOException e) {
                // Remove the partial line, which would stop readers from parsing the earlier ones.
                channel.truncate(sizeBefore);
                throw e;
            }
        }
    }

    private void write(OutputStream out) throws IOException {
        try (JsonGenerator json = Json.FACTORY.createGenerator(out).disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET)) {
            // Write only ASCII, because Python reads these files in the locale's encoding.
            json.setHighestNonEscapedChar(127);
            Json.write(json, fields);
        }
    }

    private String model() {
        return options.shared().find(MODEL).orElse(result.metadata().getOrDefault("endpoint.model", ""));
    }

    private void describeRun() {
        fields.put("date", date());
        fields.put("endpoint_type", backend());
        fields.put("backend", backend());
        fields.put("label", options.shared().find(LABEL).orElse(null));
        fields.put("model_id", model());
        fields.put("tokenizer_id", result.metadata().get("tokenizer"));
        int sent = result.successful() + result.failed() + result.cancelled();
        fields.put(
                "num_prompts",
                load.has(DURATION) || load.has(STAGES)
                        ? sent
                        : result.plan().requests().orElse(sent));
        fields.putAll(options.userMetadata());
        fields.put("request_rate", load.written(REQUEST_RATE));
        fields.put("burstiness", options.shared().written(BURSTINESS));
        fields.put("max_concurrency", load.find(MAX_CONCURRENCY).orElse(null));
        if (load.has(RAMP)) {
            fields.put("ramp_up_strategy", load.get(RAMP));
            fields.put("ramp_up_start_rps", load.get(RAMP_START));
            fields.put("ramp_up_end_rps", load.get(RAMP_END));
        }
    }

    private void describeFigures() {
        ResultTable table = report.table();
        fields.put("duration", seconds(result.duration()));
        fields.put("completed", result.successful());
        fields.put("failed", result.failed());
        fields.put("total_input_tokens", result.inputTokens());
        fields.put("total_output_tokens", result.outputTokens());
        fields.put("request_throughput", result.requestThroughput());
        fields.put("request_goodput", Summaries.figures(result.scores()).get(Metric.GOODPUT));
        fields.put("output_throughput", result.outputThroughput());
        fields.put("total_token_throughput", result.totalThroughput());
        describeRequests();
        fields.put("max_output_tokens_per_s", (double) result.peakOutputThroughput());
        fields.put("max_concurrent_requests", result.peakConcurrency());
        result.scores()
                .get(Metric.SPECULATIVE_ACCEPTANCE)
                .ifPresent(share -> fields.put("spec_decode_acceptance_rate", 100 * share));
        result.scores()
                .get(Metric.ACCEPTANCE_LENGTH)
                .ifPresent(length -> fields.put("spec_decode_acceptance_length", length));
        for (Latency metric : table.metrics()) {
            putMillis("mean", metric, Latencies::mean);
            putMillis("median", metric, Latencies::median);
            putMillis("std", metric, Latencies::standardDeviation);
            for (double percent : table.percentiles()) {
                putMillis("p" + Text.plain(percent), metric, samples -> samples.percentile(percent));
            }
        }
        fields.put("streamgauge_complete", result.isComplete());
        fields.put("streamgauge_simulated", result.has(Finding.Kind.SIMULATED));
        fields.put("streamgauge_seed", Long.toString(result.plan().seed()));
        fields.put(
                "streamgauge_findings",
                table.findings(result).stream().map(Finding::toString).toList());
    }

    private void describeRequests() {
        if (options.shared().get(KEEP_DETAILS)) {
            putColumn(
                    "input_lens",
                    row -> row.inputTokens().isEmpty()
                            ? null
                            : row.inputTokens().getAsInt());
            putColumn("output_lens", row -> row.isSuccessful() ? row.outputTokens() : 0);
            putColumn("ttfts", row -> secondsOrNull(row.ttft()));
            putColumn(
                    "itls",
                    row -> row.gaps().stream().map(VllmResultJson::seconds).toList());
            putColumn("start_times", row -> seconds(row.sentAt()));
            putColumn("generated_texts", row -> row.text().orElse(""));
            putColumn("errors", row -> row.failure().map(Object::toString).orElse(""));
        }
        putColumn("latencies", row -> secondsOrNull(row.e2el()));
        // At an unlimited rate everything is due at the start.
        putColumn("queue_times", row -> seconds(row.sendDelay().orElse(row.sentAt())));
    }

    /**
     * Adds a list with one value for each request. The values are computed during writing, so that a million requests
     * need no second copy.
     */
    private void putColumn(String name, Function<RequestResult, @Nullable Object> column) {
        List<RequestResult> requests = result.requests();
        fields.put(name, new AbstractList<@Nullable Object>() {
            @Override
            public @Nullable Object get(int index) {
                return column.apply(requests.get(index));
            }

            @Override
            public int size() {
                return requests.size();
            }
        });
    }

    private void putMillis(String statistic, Latency metric, Function<Latencies, Duration> figure) {
        Latencies samples = metric.of(result);
        String key = statistic + "_" + metric + "_ms";
        fields.put(key, samples.isEmpty() ? null : figure.apply(samples).toNanos() / 1e6);
    }

    private static double seconds(Duration time) {
        return time.toNanos() / 1e9;
    }

    private static @Nullable Double secondsOrNull(Optional<Duration> time) {
        return time.map(VllmResultJson::seconds).orElse(null);
    }
}
