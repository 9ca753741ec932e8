package dev.streamgauge.toolkit.imported.internal;

import static dev.streamgauge.internal.plan.DatasetSettings.DATASET_DESCRIPTION;
import static dev.streamgauge.internal.plan.WorkloadSettings.*;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.plan.Arrivals;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Summary;
import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Imports the flat JSON result of vLLM's benchmark client, and the variants of it that SGLang, TensorRT-LLM and
 * InferenceX write. It also reads the result of vLLM's offline benchmark.
 */
final class ServingJson {
    private static final Pattern LATENCY = Pattern.compile(
            "(mean|median|p(?:100|\\d\\d?)(?:\\.0+)?|p\\d\\d?\\.\\d+)_(ttft|tpot|itl|e2el|e2e_latency)(_ms)?");

    private static final Pattern NOT_METADATA = Pattern.compile(
            "date|endpoint_type|backend|label|tag|model|model_id|tokenizer_id|best_of|ramp_up_.*|streamgauge_.*|std_.*|.*_intvty|.*(through|good)put.*"
                    + "|max_(output_tokens_per_s|concurrent_requests|model_len)|total_.*|failed_requests|spec_decode_.*|concurrency|accept_length|rtfx"
                    // These differ between repeats of one point.
                    + "|(run|iteration|repeat|trial)[_-]?(id|number|index)?|seed|.*(timestamp|_time_unix)");

    /** Maps SGLang 0.2's keys to the current ones. Its latencies are in milliseconds, though the keys do not say so. */
    private static final Map<String, String> OLD_SGLANG_KEYS = Map.of(
            "total_input",
            "total_input_tokens",
            "total_output",
            "total_output_tokens",
            "output_token_throughput",
            "output_throughput",
            "benchmark_duration",
            "duration",
            "median_ttft",
            "median_ttft_ms",
            "median_itl",
            "median_itl_ms",
            "mean_e2e_latency",
            "mean_e2e_latency_ms",
            "median_e2e_latency",
            "median_e2e_latency_ms");

    private final ImportedRun run;
    private final Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    private final Set<String> used = new HashSet<>();

    ServingJson(ImportedRun run, Map<String, @Nullable Object> given) {
        this.run = run;
        given.forEach((key, value) -> fields.put(key.strip().toLowerCase(Locale.ROOT), value));
        if (fields.containsKey("median_ttft") && fields.containsKey("total_output")) {
            OLD_SGLANG_KEYS.forEach((oldKey, newKey) -> fields.put(newKey, fields.remove(oldKey)));
        }
    }

    Optional<Summary> convert() throws IOException {
        String format;
        if ((fields.containsKey("completed") && fields.containsKey("request_throughput"))
                || (fields.containsKey("output_throughput") && fields.containsKey("duration"))) {
            format = readClient();
        } else if (fields.containsKey("tput_per_gpu")) {
            format = readInferenceX();
        } else if (fields.containsKey("elapsed_time") && fields.containsKey("tokens_per_second")) {
            format = readOffline();
        } else {
            return Optional.empty();
        }
        for (String key : new TreeSet<>(fields.keySet())) {
            Matcher latency = LATENCY.matcher(key);
            if (latency.matches()) {
                // InferenceX converts each latency to seconds, and drops the _ms suffix.
                run.latency(latency.group(1), latency.group(2), number(key) * (latency.group(3) == null ? 1000 : 1));
            }
        }
        readLabels();
        readOurFindings();
        return Optional.of(run.finish(format));
    }

    private String readClient() throws IOException {
        // Early SGLang leaves out the throughputs that follow from its totals.
        if (!fields.containsKey("request_throughput")) {
            run.figure(Metric.REQUEST_THROUGHPUT, number("completed") / number("duration"));
            run.figure(
                    Metric.TOTAL_THROUGHPUT,
                    (number("total_input_tokens") + number("total_output_tokens")) / number("duration"));
        }
        figure(Metric.REQUEST_THROUGHPUT, "request_throughput");
        figure(Metric.OUTPUT_THROUGHPUT, "output_throughput");
        figure(Metric.TOTAL_THROUGHPUT, "total_token_throughput", "total_throughput");
        figure(Metric.SUCCESSFUL_REQUESTS, "completed");
        figure(Metric.FAILED_REQUESTS, "failed");
        figure(Metric.INPUT_TOKENS, "total_input_tokens");
        figure(Metric.OUTPUT_TOKENS, "total_output_tokens");
        figure(Metric.DURATION, "duration");
        figure(Metric.ACCEPTANCE_LENGTH, "spec_decode_acceptance_length", "accept_length");
        run.setting(REQUESTS, number("num_prompts"));
        run.setting(MAX_CONCURRENCY, number("max_concurrency"));
        run.setting(REQUEST_RATE, number("request_rate"));
        readArrivals();
        if (Stream.of("request_rate", "max_concurrency").noneMatch(fields::containsKey)) {
            run.markLoadUnknown();
        }
        if (number("completed") > 0 && number("total_output_tokens") == 0) {
            run.warn("The tool counted no output tokens, as some do when usage comes with the last choice,"
                    + " so its token figures are wrong.");
        }
        if (!fields.containsKey("mean_e2e_latency_ms")) {
            return "vLLM-style JSON";
        }
        Object server = fields.get("server_info");
        // With attention data parallelism, the replicas share the tensor-parallel GPUs.
        double replicas =
                Boolean.TRUE.equals(Json.at(server, "enable_dp_attention")) ? 1 : size(Json.at(server, "dp_size"));
        if (Json.at(server, "tp_size") instanceof Number tensor) {
            run.numericMetadata("server.gpus", tensor.doubleValue() * size(Json.at(server, "pp_size")) * replicas);
        }
        run.text("endpoint.model", Json.at(server, "model_path"));
        run.text("server.version", Json.at(server, "version"));
        return "SGLang JSON";
    }

    private void readArrivals() throws IOException {
        double rate = number("request_rate");
        double burstiness = number("burstiness") > 0 ? number("burstiness") : 1;
        double start = number("ramp_up_start_rps");
        double end = number("ramp_up_end_rps");
        if (start > 0 && end > 0 && Double.isFinite(start + end)) {
            Arrivals.Shape shape = "linear".equals(fields.get("ramp_up_strategy"))
                    ? Arrivals.Shape.LINEAR
                    : Arrivals.Shape.EXPONENTIAL;
            run.workload =
                    run.workload.without(REQUEST_RATE).plus(new Arrivals(shape, start, end, burstiness).settings());
        } else if (rate > 0 && Double.isFinite(rate)) {
            run.workload = run.workload.with(BURSTINESS, burstiness);
        }
    }

    private String readInferenceX() throws IOException {
        figure(Metric.TOKENS_PER_GPU, "tput_per_gpu");
        run.setting(MAX_CONCURRENCY, number("conc"));
        double gpus = number("tp") * size(fields.get("pp")) * size(fields.get("pcp_size"));
        // On several nodes, InferenceX divides its total and output throughput by different GPU counts.
        if (gpus > 0 && !fields.containsKey("num_decode_gpu")) {
            run.numericMetadata("server.gpus", gpus);
            run.figures.put(Metric.TOTAL_THROUGHPUT, number("tput_per_gpu") * gpus);
            run.figures.put(Metric.OUTPUT_THROUGHPUT, number("output_tput_per_gpu") * gpus);
        }
        if (number("isl") > 0 && number("osl") > 0) {
            // InferenceX draws lengths below these, by a ratio that the file does not give.
            run.workload = run.workload.with(
                    DATASET_DESCRIPTION, Text.plain(number("isl")) + " in, " + Text.plain(number("osl")) + " out");
        }

        return "InferenceX JSON";
    }

    private String readOffline() throws IOException {
        figure(Metric.REQUEST_THROUGHPUT, "requests_per_second");
        figure(Metric.TOTAL_THROUGHPUT, "tokens_per_second");
        figure(Metric.SUCCESSFUL_REQUESTS, "num_requests");
        figure(Metric.DURATION, "elapsed_time");
        run.setting(REQUESTS, number("num_requests"));
        return "vLLM offline JSON";
    }

    private void readLabels() {
        run.text("endpoint.model", fields.get("model"));
        run.text("endpoint.model", fields.get("model_id"));
        run.text("source.date", fields.get("date"));
        run.text("label", fields.get("tag"));
        run.text("label", fields.get("label"));
        run.text("backend", fields.get("endpoint_type"));
        run.text("backend", fields.get("backend"));
        // The client's --metadata flag puts its pairs at the top level. A fraction there is a measurement, not a label.
        fields.forEach((key, value) -> {
            if (!used.contains(key) && !NOT_METADATA.matcher(key).matches() && !Secrets.isSecretName(key)) {
                run.text(
                        "user." + key, value instanceof Integer || value instanceof Boolean ? value.toString() : value);
            }
        });
    }

    private void readOurFindings() {
        if (fields.get("streamgauge_findings") instanceof List<?> lines) {
            lines.forEach(line -> ImportedRun.ourFinding(String.valueOf(line)).ifPresent(run.findings::add));
        }
    }

    private void figure(Metric metric, String... keys) throws IOException {
        for (String key : keys) {
            double value = number(key);
            if (value < 0) {
                throw badValue(key, "0 or more");
            }
            if (Double.isFinite(value)) {
                run.figures.put(metric, value);
            }
        }
    }

    /** Returns a field as a number, or NaN if it is absent. */
    private double number(String key) throws IOException {
        used.add(key);
        Object value = fields.get(key);
        if (value == null) {
            return Double.NaN;
        }
        try {
            return value instanceof Number number ? number.doubleValue() : SettingValues.number(key, value.toString());
        } catch (IllegalArgumentException e) {
            throw badValue(key, "a number");
        }
    }

    private IOException badValue(String key, String expected) {
        return new IOException("line " + run.line + ": \"" + key + "\" is " + Json.excerpt(fields.get(key))
                + "; expected " + expected);
    }

    private static double size(@Nullable Object value) {
        return value instanceof Number number ? number.doubleValue() : 1;
    }
}
