package dev.streamgauge.toolkit.imported.internal;

import dev.streamgauge.internal.Json;
import dev.streamgauge.result.Summary;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads the report that {@code trtllm-bench} prints around its PERFORMANCE OVERVIEW. The rows are rearranged into the
 * layout of its JSON report, which {@link TrtLlmBenchJson} then reads.
 */
final class TrtLlmBenchLog implements TextReader {
    private static final Pattern HEADING =
            Pattern.compile("(?i)= (PYTORCH BACKEND|ENGINE DETAILS|PERFORMANCE OVERVIEW)");
    private static final Pattern ROW = Pattern.compile("([A-Za-z\\[][^:]{0,60}?)\\s*:\\s*(\\S+)[\\s\"]*$");
    private static final Pattern PERCENTILE = Pattern.compile("\\[(latency|ttft|tpot)] (p\\d\\d|maximum|average)$");
    private static final Map<String, String> ROWS = new LinkedHashMap<>();

    static {
        ROWS.put("model", "engine.model");
        ROWS.put("llm version", "engine.version");
        ROWS.put("number of requests", "request_info.num_requests");
        ROWS.put("number of concurrent requests", "request_info.avg_num_concurrent_requests");
        ROWS.put("average input length (tokens)", "request_info.avg_input_length");
        ROWS.put("average output length (tokens)", "request_info.avg_output_length");
        ROWS.put("tp size", "world_info.tp_size");
        ROWS.put("pp size", "world_info.pp_size");
        ROWS.put("request throughput (req/sec)", "performance.request_throughput_req_s");
        ROWS.put("total output throughput (tokens/sec)", "performance.system_output_throughput_tok_s");
        ROWS.put("total token throughput (tokens/sec)", "performance.system_total_throughput_tok_s");
        ROWS.put("token throughput (tokens/sec)", "performance.system_output_throughput_tok_s");
        ROWS.put("total latency (ms)", "performance.total_latency_ms");
        ROWS.put("average request latency (ms)", "performance.request_latency_percentiles_ms.average");
        ROWS.put("[ttft] (ms)", "streaming_metrics.ttft_percentiles.average");
        ROWS.put("[tpot] (ms)", "streaming_metrics.tpot_percentiles.average");
    }

    private final Map<Integer, List<Summary>> found = new HashMap<>();
    private @Nullable Object rows;
    private int overviewLine;

    @Override
    public boolean readLine(String line, int lineNumber) throws IOException {
        Matcher heading = HEADING.matcher(line);
        if (heading.find()) {
            if (HEADING.matcher(line.substring(heading.end())).find()) {
                throw new IOException(
                        "line " + lineNumber + ": two reports stand side by side here; paste one below the other");
            }
            boolean isOverview = heading.group(1).equalsIgnoreCase("PERFORMANCE OVERVIEW");
            try {
                if (overviewLine > 0 || !isOverview) {
                    end(lineNumber);
                }
            } finally {
                if (rows == null) {
                    rows = Json.object();
                }
                overviewLine = isOverview ? lineNumber : 0;
            }
            return true;
        }
        Matcher row = ROW.matcher(line.substring(Math.max(0, line.length() - 300)));
        Optional<String> path = rows != null && row.find()
                ? pathOf(row.group(1).toLowerCase(Locale.ROOT).replaceAll("\\s+", " "))
                : Optional.empty();
        // Keep the first value of each row, because later lines of the log are not part of the report.
        if (path.isPresent() && !new Node(lineNumber, "", rows).at(path.get()).exists()) {
            rows = Json.withNested(rows, path.get(), row.group(2));
        }
        return path.isPresent();
    }

    private static Optional<String> pathOf(String label) {
        Matcher percentile = PERCENTILE.matcher(label);
        if (percentile.find()) {
            String name = percentile.group(1);
            return Optional.of((name.equals("latency")
                            ? "performance.request_latency_percentiles_ms."
                            : "streaming_metrics." + name + "_percentiles.")
                    + percentile.group(2));
        }
        return ROWS.entrySet().stream()
                .filter(known -> label.endsWith(known.getKey()))
                .map(Map.Entry::getValue)
                .findFirst();
    }

    @Override
    public void end(int lineNumber) throws IOException {
        Node block = new Node(overviewLine, "", rows);
        rows = null;
        overviewLine = 0;
        if (block.line() == 0) {
            return;
        } else if (!TrtLlmBenchJson.recognizes(block)) {
            throw new IOException(
                    "line " + block.line() + ": the overview has no request throughput; paste all of its rows");
        }
        ImportedRun run = new ImportedRun(block.line(), Integer.toString(block.line()));
        TrtLlmBenchJson.read(run, block);
        found.put(block.line(), List.of(run.finishPrinted("trtllm-bench log")));
    }

    @Override
    public Map<Integer, List<Summary>> found() {
        return found;
    }
}
