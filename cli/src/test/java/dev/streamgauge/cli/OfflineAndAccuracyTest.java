package dev.streamgauge.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.streamgauge.bench.Comparison;
import dev.streamgauge.bench.Gate;
import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Profiler;
import dev.streamgauge.bench.Results;
import dev.streamgauge.bench.Runner;
import dev.streamgauge.bench.Scenario;
import dev.streamgauge.bench.Verdict;
import dev.streamgauge.junit.RunResultAssert;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Summary;
import dev.streamgauge.rocm.Aiter;
import dev.streamgauge.rocm.Rocm;
import dev.streamgauge.server.Place;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.server.StandIn;
import dev.streamgauge.server.Vllm;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.toolkit.accuracy.LmEval;
import dev.streamgauge.toolkit.offline.OfflineThroughput;
import dev.streamgauge.toolkit.report.Report;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Request;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Shell scripts stand in for {@code vllm bench throughput} and lm_eval. */
class OfflineAndAccuracyTest {
    private static final Metric FLEXIBLE = LmEval.metric("sums", "exact_match", "flexible");
    private static final Metric STRICT = LmEval.metric("sums", "exact_match", "strict");

    @TempDir
    Path folder;

    private Path vllm(String version) throws IOException {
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

    private LmEval lmEval(double score) throws IOException {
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

    @ParameterizedTest
    @CsvSource({"0.13.0, false", "0.14.0, true", "0.35.0, true", "0.1.dev1, true"})
    void theLengthFlagsAreThoseThatTheVersionObeys(String version, boolean both) throws IOException {
        Call call = Call.of(
                "bench throughput --model m --num-prompts 2 --input_len 10 --output-len 20 -tp 2 --dtype float16 --forks 2 --place",
                "program:" + vllm(version),
                "--out",
                folder.resolve("out"),
                "--output-json",
                folder.resolve("v.json"));

        assertThat(call.status()).as(call.err()).isZero();
        assertThat(StandIn.notes(folder, "calls")).hasSize(2).allSatisfy(line -> {
            assertThat(line)
                    .startsWith("bench throughput --model m -tp 2 --dtype float16")
                    .contains("--input-len 10 --output-len 20 --num-prompts 2");
            assertThat(line.contains("--random-input-len 10 --random-output-len 20"))
                    .isEqualTo(both);
        });
        Point point = Results.load(folder.resolve("out")).point();
        assertThat(point.estimate(Metric.OUTPUT_THROUGHPUT).orElseThrow()).hasToString("10.00 +/- 0.00 tok/s");
        assertThat(point.estimate(Metric.TOKENS_PER_GPU).orElseThrow().mean()).isEqualTo(7.5);
        assertThat(Report.load(folder.resolve("v.json")).results().points()).hasSize(2);
    }

    @Test
    void aProfiledRunIsSmallExtraAndSpelledForAnOldVllm() throws IOException {
        Vllm engine = Vllm.serve("m").port(1234).in(Place.program(vllm("0.11.0")));
        Path file = Files.writeString(folder.resolve("chats.json"), "[]");
        Point point = OfflineThroughput.of(engine, Dataset.shareGpt(file))
                .requests(100)
                .forks(1)
                .profiler(Profiler.torch())
                .out(folder.resolve("out"))
                .onProgress(line -> {})
                .run();

        assertThat(point.forks()).hasSize(1);
        assertThat(point.profiles().get(0).files()).hasSize(1);
        assertThat(StandIn.notes(folder, "calls").get(0))
                .contains("--dataset-name sharegpt --dataset-path " + file)
                .doesNotContain("-len", "--port");
        assertThat(StandIn.notes(folder, "calls").get(1))
                .contains("--output-len 32 --num-prompts 8", "--profile ", "STACK=0")
                .doesNotContain("--profiler-config");
    }

    @Test
    void anOfflineFailureHasItsCauseAndAMisfitStartsNothing() throws IOException {
        Call call = Call.of(
                "bench throughput --model m --env FAIL=1 --place",
                "program:" + vllm("0.35.0"),
                "--out",
                folder.resolve("out"));

        assertThat(call.status()).isEqualTo(1);
        assertThat(call.out()).contains("Likely cause: out of memory");
        assertThat(Call.of("bench throughput --model m --max-model-len 1000").err())
                .contains("needs a context of 1152");
        assertThat(StandIn.notes(folder, "calls")).hasSize(1);
    }

    @Test
    void anAccuracyHasItsErrorAndIsComparedGatedAndAsserted() throws IOException {
        try (RunningServer server =
                Simulator.create().apiKey("sk-planted").maxModelLen(4096).start()) {
            Summary before = lmEval(0.84)
                    .fewShot(5)
                    .limit(250)
                    .chatTemplate()
                    .maxOutputTokens(2048)
                    .run(server);
            assertThat(folder.resolve("calls"))
                    .content()
                    .contains(
                            "--model local-chat-completions",
                            "base_url=" + server.endpoint() + "/v1/chat/completions",
                            "max_length=4096",
                            "--num_fewshot 5 --limit 250 --gen_kwargs max_gen_toks=2048 --apply_chat_template KEY=sk-planted");
            before.save(folder.resolve("before.json"));
            Summary after = lmEval(0.70).chatTemplate().run(server);

            assertThat(before.standardError(FLEXIBLE)).hasValue(0.02);
            assertThat(before.standardError(STRICT)).isEmpty();
            assertThat(folder.resolve("before.json")).content().doesNotContain("sk-planted");
            Comparison comparison = Comparison.of(Point.of(before), Point.of(after), FLEXIBLE);
            assertThat(comparison.verdict()).isEqualTo(Verdict.WORSE);
            // Two errors of 0.02, at 498 degrees of freedom, as a share of 0.84.
            assertThat(comparison.error().orElseThrow()).isCloseTo(1.9647 * Math.sqrt(2) * 0.02 / 0.84, within(1e-4));
            RunResultAssert.assertThat(after)
                    .hasAtLeast(FLEXIBLE, 0.7)
                    .hasNoRegressionFrom(folder.resolve("before.json"), FLEXIBLE, 0.2);
            assertThatThrownBy(() -> RunResultAssert.assertThat(after)
                            .hasNoRegressionFrom(folder.resolve("before.json"), FLEXIBLE, 0.1))
                    .isInstanceOf(AssertionError.class);

            // Zero against zero must not pass, and a gate must name its filter.
            assertThat(Gate.on(STRICT, 0.1)
                            .check(Point.of(before), Point.of(after))
                            .toString())
                    .contains("FAIL", "is zero");
            after.save(folder.resolve("after.json"));
            assertThat(Call.of(
                                    "compare --fail-on-regression 5",
                                    folder.resolve("before.json"),
                                    folder.resolve("after.json"))
                            .err())
                    .contains("must name its metric");
        }
    }

    @Test
    void theContextIsCheckedBeforeLmEvalStarts() throws IOException {
        try (RunningServer server = Simulator.create().maxModelLen(2048).start()) {
            LmEval tooLong = lmEval(0.5).fewShot(5).maxOutputTokens(2048);
            assertThatThrownBy(() -> tooLong.run(server))
                    .hasMessageContainingAll("about 3248 tokens", "the server's is 2048");
        }
        assertThat(folder.resolve("calls")).doesNotExist();
    }

    @Test
    void anEvaluationJoinsItsPointOnce() throws IOException {
        LmEval check = lmEval(0.84);
        Results results = Runner.of(List.of(
                        Scenario.of(Simulator.create(), StandIn.hello(2)).evaluate(check)))
                .forks(2)
                .warmupIterations(0)
                .iterations(1)
                .out(folder.resolve("out"))
                .onProgress(line -> {})
                .run();

        assertThat(results.point().runs())
                .extracting(run -> run.scores().get(FLEXIBLE).isPresent())
                .containsExactly(true, false);
        assertThat(Results.load(folder.resolve("out"))
                        .point()
                        .estimate(FLEXIBLE)
                        .orElseThrow())
                .hasToString("0.840 +/- 0.039 score");

        LmEval harder = lmEval(0.5).fewShot(5);
        Results again = Runner.of(List.of(
                        Scenario.of(Simulator.create(), StandIn.hello(2)).evaluate(harder)))
                .forks(2)
                .warmupIterations(0)
                .iterations(1)
                .out(folder.resolve("out"))
                .onProgress(line -> {})
                .run();
        assertThat(again.point().estimate(FLEXIBLE).orElseThrow().mean()).isEqualTo(0.5);
        assertThat(Comparison.of(results.point(), again.point(), FLEXIBLE).findings())
                .asString()
                .contains("the checks differ");
    }

    @Test
    void withItsOwnModelItRunsBesideTheEngineOnItsDevicesWithItsSettings() throws IOException {
        lmEval(0.5);
        Vllm engine = Vllm.serve("org/m")
                .maxModelLen(4096)
                .prefixCaching(false)
                .args("--async-scheduling")
                .logFolder(folder)
                .onProgress(line -> {})
                .in(Place.program(vllm("0.35.0")))
                .on(Rocm.devices(7).aiter(Aiter.enabled().unifiedAttention(true)));
        Summary accuracy = LmEval.task("sums")
                .maxOutputTokens(2048)
                .modelArg("dtype", "half")
                .runOffline(engine);

        assertThat(folder.resolve("calls"))
                .content()
                .contains(
                        "--model vllm --model_args pretrained=org/m,max_model_len=4096,enable_prefix_caching=False,attention_backend=ROCM_AITER_UNIFIED_ATTN,max_gen_toks=2048,dtype=half ",
                        "HIP=7 AITER=1");
        assertThat(accuracy.findings()).asString().contains("without --async-scheduling");
    }

    @Test
    void aDatasetThatTheEngineCannotMakeIsRefused() {
        for (Dataset dataset : List.of(
                Dataset.random(8, 4).inputTokens(4, 8),
                Dataset.random(8, 4).sharedPrefix(2),
                Dataset.jsonl(folder),
                Dataset.shareGpt(folder).inFileOrder(),
                Dataset.of(List.of(Request.ofText("a", 1))))) {
            assertThatThrownBy(() -> OfflineThroughput.of(Vllm.serve("m"), dataset))
                    .hasMessageContainingAll(dataset.description(), "takes only");
        }
        assertThat(OfflineThroughput.of(
                                Vllm.serve("m"), Dataset.shareGpt(folder).outputTokens(7))
                        .plan()
                        .command())
                .containsSequence("--output-len", "7");
    }
}
