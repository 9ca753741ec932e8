package dev.streamgauge.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.streamgauge.bench.Comparison;
import dev.streamgauge.bench.Gate;
import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Results;
import dev.streamgauge.bench.Verdict;
import dev.streamgauge.junit.RunResultAssert;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Summary;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.server.StandIn;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.toolkit.StandInPrograms;
import dev.streamgauge.toolkit.accuracy.LmEval;
import dev.streamgauge.toolkit.report.Report;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Shell scripts stand in for {@code vllm bench throughput} and lm_eval. */
class OfflineAndAccuracyTest {
    private static final Metric FLEXIBLE = LmEval.metric("sums", "exact_match", "flexible");
    private static final Metric STRICT = LmEval.metric("sums", "exact_match", "strict");

    @TempDir
    Path folder;

    @Test
    void theFlagsReachTheEngineAndTheResultsAreSaved() throws IOException {
        Call call = Call.of(
                "bench throughput --model m --num-prompts 2 --input_len 10 --output-len 20 -tp 2 --dtype float16 --forks 2 --place",
                "program:" + StandInPrograms.vllm(folder, "0.35.0"),
                "--out",
                folder.resolve("out"),
                "--output-json",
                folder.resolve("v.json"));

        assertThat(call.status()).as(call.err()).isZero();
        assertThat(StandIn.notes(folder, "calls"))
                .hasSize(2)
                .allSatisfy(line -> assertThat(line)
                        .startsWith("bench throughput --model m -tp 2 --dtype float16")
                        .contains("--input-len 10 --output-len 20 --num-prompts 2"));
        assertThat(Results.load(folder.resolve("out")).point().forks()).hasSize(2);
        assertThat(Report.load(folder.resolve("v.json")).results().points()).hasSize(2);
    }

    @Test
    void anOfflineFailureHasItsCauseAndAMisfitStartsNothing() throws IOException {
        Call call = Call.of(
                "bench throughput --model m --env FAIL=1 --place",
                "program:" + StandInPrograms.vllm(folder, "0.35.0"),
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
            Summary before = StandInPrograms.lmEval(folder, 0.84)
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
            Summary after = StandInPrograms.lmEval(folder, 0.70).chatTemplate().run(server);

            assertThat(before.standardError(FLEXIBLE)).hasValue(0.02);
            assertThat(before.standardError(STRICT)).isEmpty();
            assertThat(folder.resolve("before.json")).content().doesNotContain("sk-planted");
            Comparison comparison = Comparison.of(Point.of(before), Point.of(after), FLEXIBLE);
            assertThat(comparison.verdict()).isEqualTo(Verdict.WORSE);
            // Two errors of 0.02, each as a share of its own score, at about 480 degrees of freedom.
            assertThat(comparison.upperBound().orElseThrow())
                    .isCloseTo(0.70 / 0.84 * Math.exp(1.965 * Math.hypot(0.02 / 0.84, 0.02 / 0.70)) - 1, within(1e-4));
            RunResultAssert.assertThat(after)
                    .hasAtLeast(FLEXIBLE, 0.6)
                    .hasNoRegressionFrom(folder.resolve("before.json"), FLEXIBLE, 0.3);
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
}
