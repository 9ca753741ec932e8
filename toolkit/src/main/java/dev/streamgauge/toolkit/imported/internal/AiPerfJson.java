package dev.streamgauge.toolkit.imported.internal;

import static dev.streamgauge.internal.plan.WorkloadSettings.MAX_CONCURRENCY;
import static dev.streamgauge.internal.plan.WorkloadSettings.REQUEST_RATE;
import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Json;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import java.io.IOException;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;

/** Imports the JSON summary that AIPerf and its predecessor GenAI-Perf export. */
final class AiPerfJson {
    private static final Map<String, Double> MILLIS_PER_UNIT =
            Map.of("ns", 1e-6, "us", 1e-3, "ms", 1.0, "sec", 1e3, "s", 1e3);

    /** Maps AIPerf's latency names to ours. Its inter-token latency is each request's mean gap, which is our TPOT. */
    private static final Map<String, String> LATENCIES = Map.of(
            "time_to_first_token",
            "ttft",
            "ttft",
            "ttft",
            "inter_token_latency",
            "tpot",
            "inter_chunk_latency",
            "itl",
            "request_latency",
            "e2el");

    private AiPerfJson() {}

    static boolean recognizes(Node file) {
        return file.at("request_throughput.avg", "records.request_throughput.avg", "error_request_count.avg")
                .exists();
    }

    static void read(ImportedRun run, Node file) throws IOException {
        Node metrics = file.at("records.request_throughput").exists() ? file.at("records") : file;
        double requests =
                metrics.numberOr(metrics.at("error_request_count").exists() ? 0 : Double.NaN, "request_count.avg");
        double seconds =
                metrics.number("benchmark_duration.avg") * millisIn(metrics.at("benchmark_duration"), "sec") / 1000;
        double input = metrics.numberOr(
                Math.rint(requests * metrics.number("input_sequence_length.avg")),
                "total_isl.avg",
                "total_input_sequence_length.avg");
        // AIPerf's total of "output tokens" leaves out reasoning, so the sequence length is used.
        double output = metrics.numberOr(
                Math.rint(requests * metrics.number("output_sequence_length.avg")),
                "total_osl.avg",
                "total_output_sequence_length.avg");
        run.figure(Metric.SUCCESSFUL_REQUESTS, requests);
        // GenAI-Perf, which gives no duration, does not count errors either.
        run.figure(
                Metric.FAILED_REQUESTS,
                metrics.numberOr(Double.isNaN(seconds) ? Double.NaN : 0, "error_request_count.avg"));
        run.figure(Metric.DURATION, seconds);
        run.figure(Metric.INPUT_TOKENS, input);
        run.figure(Metric.OUTPUT_TOKENS, output);
        run.figure(Metric.REQUEST_THROUGHPUT, metrics.number("request_throughput.avg"));
        run.figure(Metric.OUTPUT_THROUGHPUT, metrics.number("output_token_throughput.avg"));
        run.figure(
                Metric.TOTAL_THROUGHPUT,
                metrics.numberOr(
                        metrics.number("output_token_throughput.avg") * (input + output) / output,
                        "total_token_throughput.avg"));
        for (String tag : new TreeSet<>(LATENCIES.keySet())) {
            metrics.at(tag).addAsLatency(run, requireNonNull(LATENCIES.get(tag)), millisIn(metrics.at(tag), "ms"));
        }
        settings(run, file.at("input_config"));
        run.text("source.date", file.text("start_time"));
        if (file.text("was_cancelled").equals("true")) {
            run.findings.add(Finding.warning(Finding.Kind.INCOMPLETE, "AIPerf's run was cancelled."));
        }
    }

    private static double millisIn(Node metric, String defaultUnit) throws IOException {
        Double millis = MILLIS_PER_UNIT.get(
                metric.at("unit").exists() ? metric.text("unit").toLowerCase(Locale.ROOT) : defaultUnit);
        if (millis == null) {
            throw new IOException("line " + metric.line() + ": the unit of " + metric.path() + " is "
                    + Json.excerpt(metric.text("unit")) + "; expected ns, us, ms or sec");
        }
        return millis;
    }

    private static void settings(ImportedRun run, Node config) throws IOException {
        Node load = config.at("phases").items().stream()
                .filter(phase -> phase.text("kind", "name").equals("profiling"))
                .findFirst()
                .orElse(
                        config.at("loadgen", "perf_analyzer.stimulus").exists()
                                ? config.at("loadgen", "perf_analyzer.stimulus")
                                : config);
        run.setting(MAX_CONCURRENCY, load.number("concurrency"));
        run.setting(REQUEST_RATE, load.number("rate", "request_rate"));
        if (!load.at("concurrency", "rate", "request_rate").exists()) {
            run.markLoadUnknown();
        }
        run.text(
                "endpoint.model",
                config.text("endpoint.model_names.0", "models.items.0.name", "model_names.0", "model.0"));
    }
}
