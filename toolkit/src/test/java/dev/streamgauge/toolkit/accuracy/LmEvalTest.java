package dev.streamgauge.toolkit.accuracy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamgauge.bench.Comparison;
import dev.streamgauge.bench.Results;
import dev.streamgauge.bench.Runner;
import dev.streamgauge.bench.Scenario;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Summary;
import dev.streamgauge.rocm.Aiter;
import dev.streamgauge.rocm.Rocm;
import dev.streamgauge.server.Place;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.server.StandIn;
import dev.streamgauge.server.Vllm;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.toolkit.StandInPrograms;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A shell script stands in for lm_eval. */
class LmEvalTest {
    private static final Metric FLEXIBLE = LmEval.metric("sums", "exact_match", "flexible");

    @TempDir
    Path folder;

    @Test
    void theContextIsCheckedBeforeLmEvalStarts() throws IOException {
        try (RunningServer server = Simulator.create().maxModelLen(2048).start()) {
            LmEval tooLong = StandInPrograms.lmEval(folder, 0.5).fewShot(5).maxOutputTokens(2048);
            assertThatThrownBy(() -> tooLong.run(server))
                    .hasMessageContainingAll("about 3248 tokens", "the server's is 2048");
        }
        assertThat(folder.resolve("calls")).doesNotExist();
    }

    @Test
    void anEvaluationJoinsItsPointOnce() throws IOException {
        LmEval check = StandInPrograms.lmEval(folder, 0.84);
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

        LmEval harder = StandInPrograms.lmEval(folder, 0.5).fewShot(5);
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
                .filteredOn(finding -> finding.kind().equals(Finding.Kind.NOT_COMPARABLE))
                .anyMatch(finding -> finding.message().contains("fewShot=5"));
    }

    @Test
    void withItsOwnModelItRunsBesideTheEngineOnItsDevicesWithItsSettings() throws IOException {
        StandInPrograms.lmEval(folder, 0.5);
        Vllm engine = Vllm.serve("org/m")
                .maxModelLen(4096)
                .prefixCaching(false)
                .args("--async-scheduling")
                .logFolder(folder)
                .onProgress(line -> {})
                .in(Place.program(StandInPrograms.vllm(folder, "0.35.0")))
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
        assertThat(accuracy.findings())
                .filteredOn(finding -> finding.kind().equals(Finding.Kind.SETUP))
                .anyMatch(finding -> finding.message().contains("--async-scheduling"));
    }
}
