package dev.streamgauge.toolkit;

import dev.streamgauge.server.Place;
import dev.streamgauge.server.StandIn;
import dev.streamgauge.toolkit.accuracy.LmEval;
import java.io.IOException;
import java.nio.file.Path;

/** Shell scripts that stand in for other programs. Each notes how it was called in the file {@code calls}. */
public final class StandInPrograms {
    private StandInPrograms() {}

    public static Path vllm(Path folder, String version) throws IOException {
        return StandIn.script(folder, "vllm", """
                [ "$1" = --version ] && echo %s && exit
                echo "$* STACK=$VLLM_TORCH_PROFILER_WITH_STACK" >> '%s/calls'
                [ -n "$VLLM_TORCH_PROFILER_DIR" ] && echo '{"traceEvents": []}' > "$VLLM_TORCH_PROFILER_DIR/r.pt.trace.json" && exit
                [ -n "$FAIL" ] && echo 'HIP out of memory' && exit 1
                while [ "$1" != --output-json ]; do shift; done
                echo '{"elapsed_time": 4.0, "num_requests": 2, "total_num_tokens": 60, "requests_per_second": 0.5, "tokens_per_second": 15.0}' > "$2"
                printf 'Throughput: 0.50 requests/s, 15.00 total tokens/s, 10.00 output tokens/s\\nTotal num prompt tokens:  20\\nTotal num output tokens:  40\\n'
                """.formatted(version, folder));
    }

    public static LmEval lmEval(Path folder, double score) throws IOException {
        return LmEval.task("sums")
                .logFolder(folder)
                .onProgress(line -> {})
                .in(Place.program(StandIn.script(folder, "lm_eval", """
                echo "$* KEY=$OPENAI_API_KEY HIP=$HIP_VISIBLE_DEVICES AITER=$VLLM_ROCM_USE_AITER" > '%s/calls'
                while [ "$1" != --output_path ]; do shift; done; mkdir "$2/org__m"
                echo '{"results": {"sums": {"alias": "sums", "exact_match,strict": 0.0, "exact_match_stderr,strict": "N/A", "exact_match,flexible": %s, "exact_match_stderr,flexible": 0.02}},
                  "n-shot": {"sums": 5}, "n-samples": {"sums": {"original": 900, "effective": 250}}}' > "$2/org__m/results_2026.json"
                """.formatted(folder, score))));
    }
}
