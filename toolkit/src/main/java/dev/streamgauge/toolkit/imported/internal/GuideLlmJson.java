package dev.streamgauge.toolkit.imported.internal;

import static dev.streamgauge.internal.plan.WorkloadSettings.MAX_CONCURRENCY;
import static dev.streamgauge.internal.plan.WorkloadSettings.REQUEST_RATE;

import dev.streamgauge.internal.Text;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Summary;
import java.io.IOException;
import java.time.Instant;
import java.util.Locale;

/** Imports one benchmark from the JSON report of GuideLLM 0.2 to 0.8. */
final class GuideLlmJson {
    private GuideLlmJson() {}

    static boolean recognizes(Node benchmark) {
        return benchmark.at("metrics.requests_per_second").exists();
    }

    static Summary convert(ImportedRun run, Node benchmark) throws IOException {
        Node metrics = benchmark.at("metrics");
        Node totals = benchmark.at("metrics.request_totals", "request_totals");
        run.figure(Metric.SUCCESSFUL_REQUESTS, totals.number("successful"));
        run.figure(Metric.FAILED_REQUESTS, totals.number("errored"));
        run.figure(Metric.DURATION, benchmark.number("duration"));
        run.figure(Metric.REQUEST_THROUGHPUT, metrics.number("requests_per_second.successful.mean"));
        run.figure(Metric.OUTPUT_THROUGHPUT, metrics.number("output_tokens_per_second.successful.mean"));
        run.figure(Metric.TOTAL_THROUGHPUT, metrics.number("tokens_per_second.successful.mean"));
        run.figure(Metric.INPUT_TOKENS, metrics.number("prompt_token_count.successful.total_sum"));
        run.figure(Metric.OUTPUT_TOKENS, metrics.number("output_token_count.successful.total_sum"));
        metrics.at("time_to_first_token_ms.successful").addAsLatency(run, "ttft", 1);
        // GuideLLM's ITL is each request's mean gap, which is our TPOT. Its own TPOT counts the first token too.
        metrics.at("inter_token_latency_ms.successful").addAsLatency(run, "tpot", 1);
        metrics.at("request_latency.successful").addAsLatency(run, "e2el", 1000);
        if (totals.number("incomplete") > 0) {
            run.findings.add(Finding.note(
                    Finding.Kind.IMPORTED,
                    "GuideLLM cut off " + Text.count(Math.round(totals.number("incomplete")), "request")
                            + " at its time limit, and the figures leave them out."));
        }
        load(run, benchmark.at("config.strategy", "args.strategy"));
        run.text("endpoint.model", benchmark.text("config.backend.model", "worker.backend_model"));
        if (benchmark.number("start_time") > 0 && benchmark.number("start_time") < 1e11) {
            run.text(
                    "source.date",
                    Instant.ofEpochSecond((long) benchmark.number("start_time")).toString());
        }
        return run.finish("GuideLLM JSON");
    }

    private static void load(ImportedRun run, Node strategy) throws IOException {
        switch (strategy.text("type_").strip().toLowerCase(Locale.ROOT)) {
            case "synchronous" -> run.setting(MAX_CONCURRENCY, 1);
            case "concurrent" -> run.setting(MAX_CONCURRENCY, strategy.number("streams"));
            case "throughput" -> run.setting(MAX_CONCURRENCY, strategy.number("max_concurrency"));
            case "constant", "poisson" -> run.setting(REQUEST_RATE, Math.rint(strategy.number("rate") * 1000) / 1000);
            default -> run.markLoadUnknown();
        }
    }
}
