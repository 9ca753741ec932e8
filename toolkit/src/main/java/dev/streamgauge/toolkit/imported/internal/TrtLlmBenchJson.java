package dev.streamgauge.toolkit.imported.internal;

import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import java.io.IOException;

/** Imports the report that {@code trtllm-bench --report_json} writes. */
final class TrtLlmBenchJson {
    private TrtLlmBenchJson() {}

    static boolean recognizes(Node file) {
        return file.at("performance.request_throughput_req_s").exists();
    }

    static void read(ImportedRun run, Node file) throws IOException {
        double requests = file.number("request_info.num_requests");
        double input = Math.rint(requests * file.number("request_info.avg_input_length"));
        double output = Math.rint(requests * file.number("request_info.avg_output_length"));
        double seconds = file.number("performance.total_latency_ms") / 1000;
        run.figure(Metric.SUCCESSFUL_REQUESTS, requests);
        run.figure(Metric.INPUT_TOKENS, input);
        run.figure(Metric.OUTPUT_TOKENS, output);
        run.figure(Metric.DURATION, seconds);
        run.figure(Metric.REQUEST_THROUGHPUT, file.number("performance.request_throughput_req_s"));
        run.figure(Metric.OUTPUT_THROUGHPUT, file.number("performance.system_output_throughput_tok_s"));
        run.figure(
                Metric.TOTAL_THROUGHPUT,
                file.numberOr((input + output) / seconds, "performance.system_total_throughput_tok_s"));
        file.at("performance.request_latency_percentiles_ms").addAsLatency(run, "e2el", 1);
        file.at("streaming_metrics.ttft_percentiles").addAsLatency(run, "ttft", 1);
        file.at("streaming_metrics.tpot_percentiles").addAsLatency(run, "tpot", 1);
        run.numericMetadata("server.gpus", file.number("world_info.tp_size") * file.numberOr(1, "world_info.pp_size"));
        run.text("endpoint.model", file.text("engine.model"));
        run.text("server.engine", "TensorRT-LLM");
        run.text("server.version", file.text("engine.version"));
        run.text("gpu.model", file.text("machine.name"));
        // The report has the mean number of requests in flight, but not the load that was requested.
        run.markLoadUnknown();
        run.numericMetadata(ResultFiles.MEAN_IN_FLIGHT, file.number("request_info.avg_num_concurrent_requests"));
        run.findings.add(Finding.note(
                Finding.Kind.IMPORTED,
                "trtllm-bench calls the engine with no server between, so its figures leave out HTTP and tokenizing."));
    }
}
