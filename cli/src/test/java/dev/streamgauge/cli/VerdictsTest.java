package dev.streamgauge.cli;

import static dev.streamgauge.internal.plan.ClientSettings.SHARD;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamgauge.internal.AtomicFile;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.plan.Shard;
import dev.streamgauge.internal.run.LoadSpec;
import dev.streamgauge.load.LoadTest;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.toolkit.internal.OutputFiles;
import dev.streamgauge.toolkit.recipe.Recipe;
import dev.streamgauge.toolkit.report.Report;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Rate;
import dev.streamgauge.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.commons.io.function.IOBiFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the commands say of a result must be so. */
class VerdictsTest {
    private static final String ONCE = "forks: 1\nwarmup-iterations: 0\niterations: 1\n";
    private static final String SHORT = "random-input-len: 4, random-output-len: 2, num-prompts: 2";

    @TempDir
    Path folder;

    private Path file(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text);
    }

    @Test
    void aCopyOfAnImportedFileDoesNotPassAgainstIt() throws IOException {
        Call.of(
                "bench serve --simulate --num-prompts 2 --random-output-len 2 --save-result --result-filename a.json --result-dir",
                folder);
        Path copy = Files.copy(folder.resolve("a.json"), folder.resolve("b.json"));
        Call call = Call.of("compare --fail-on-regression 5", folder.resolve("a.json"), copy);

        assertThat(call.status()).isEqualTo(1);
        assertThat(call.err()).contains("the very same runs");
        assertThat(Report.load(copy).against(Report.load(copy)).gate(0.05).passed())
                .isFalse();
    }

    @Test
    void aRecipeWithNoFailuresPassesItsGateOnThemAndItsVerdictIsFresh() throws IOException {
        try (RecordingServer server = new RecordingServer()) {
            Path recipe = file(
                    "r.yaml",
                    ONCE + "servers: {up: {url: '" + server.url() + "'}}\nworkloads: {w: {" + SHORT
                            + "}}\ngates: {failureRate: 1%}");
            Call.of("run", recipe, "--out", folder.resolve("baseline"));
            Call.of("run", recipe, "--out", folder.resolve("out"));
            Call call =
                    Call.of("run", recipe, "--out", folder.resolve("out"), "--baseline", folder.resolve("baseline"));

            assertThat(call.status()).as(call.err()).isZero();
            assertThat(server.prompts).hasSize(6);
        }
    }

    @Test
    void aFinishedSweepIsReusedOnlyWhenAskedAndOnlyWithTheSameGoodputLimits() throws IOException {
        String recipe = ONCE + "servers: {s: {engine: vllm, model: m}}\nslo: {outputTokens: 1}\nworkloads: {w: {"
                + SHORT + ", goodput: {ttft: %s}}}";
        IOBiFunction<String, String, String> told = (limit, flags) -> Call.of(
                        "run --simulate " + flags,
                        file("r.yaml", recipe.formatted(limit)),
                        "--out",
                        folder.resolve("out"))
                .err();
        told.apply("1s", "");

        assertThat(told.apply("1s", "--reuse")).containsPattern("pass r \\(simulated\\) \\(reused from .* UTC\\), SLO");
        assertThat(told.apply("2s", "--reuse")).contains("Iteration 1").doesNotContain("reused");
        assertThat(told.apply("2s", ""))
                .contains("Iteration 1", "its earlier runs are now in")
                .doesNotContain("reused");
    }

    @Test
    void goodputOnRepliesThatWereNotStreamedIsExplained() {
        assertThat(Call.of(
                                "bench serve --simulate --num-prompts 2 --random-output-len 2 --goodput ttft:1 --extra-body {\"stream\":false,\"stream_options\":null}")
                        .out())
                .containsIgnoringWhitespaces("2 of 2 replies were not streamed");
    }

    @Test
    void aShardsTableShowsItsOwnCapAndRate() {
        Call call;
        try (RunningServer server = Simulator.create().start()) {
            Workload load = Workload.of(Dataset.random(4, 2))
                    .requests(6)
                    .maxConcurrency(7)
                    .rate(Rate.poisson(300));
            LoadSpec shard = Specs.of(server.loadTest(load)).with(SHARD, new Shard(1, 3));
            call = new Call(0, Specs.wrap(shard, LoadTest.class).run().toString(), "");
        }

        assertThat(call.row("Maximum request concurrency")).isEqualTo("2");
        assertThat(call.row("Request rate configured (RPS)")).isEqualTo("100.00");
    }

    @Test
    void aNameThatIsClaimedForAResultIsNoFileYet() throws IOException {
        Path first = OutputFiles.unused(folder, "run");

        assertThat(first).doesNotExist();
        assertThat(OutputFiles.unused(folder, "run")).hasFileName("run-2.json");
        AtomicFile.writeText(first, "{}");
        AtomicFile.writeText(folder.resolve("run-2.json"), "{}");
        assertThat(folder.toFile().list()).containsExactlyInAnyOrder("run.json", "run-2.json");
        assertThat(OutputFiles.unused(folder, "run")).hasFileName("run-3.json");
    }

    @ParameterizedTest
    @ValueSource(strings = {"--port 80", "--host my_box", "--host my_box --port 443"})
    void aNotesClientFindsItsServerAtAnyAddress(String address) throws IOException {
        Call call = Call.of("run --dry-run", file("n.sh", "vllm serve m " + address + "\nvllm bench serve " + address));

        assertThat(call.status()).as(call.err()).isZero();
        assertThat(call.out()).contains("1 server start").doesNotContain("is taken for this machine");
    }

    @Test
    void aWaitMayBeZeroWhereverItIsGiven() throws IOException {
        Path recipe = file(
                "r.yaml",
                "servers: {s: {engine: vllm, model: m, memory-wait: 0, stop-grace: 0ms}}\nworkloads: {w: {}}");

        assertThat(Recipe.load(recipe)
                        .memoryWait(Duration.ZERO)
                        .stopGrace(Duration.ZERO)
                        .dryRun())
                .contains("1 point");
        assertThat(Call.of("run --dry-run --memory-wait 0 --stop-grace 0s", recipe)
                        .status())
                .isZero();
    }
}
