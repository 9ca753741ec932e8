package dev.streamgauge.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamgauge.bench.Results;
import dev.streamgauge.internal.Json;
import dev.streamgauge.result.Finding;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Fault;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.toolkit.report.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Features that once went wrong where they met. */
class ComposedFeaturesTest {
    private static final String SMALL = " --random-input-len 8 --random-output-len 2 ";

    @TempDir
    Path folder;

    private Path file(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text);
    }

    private Path trace() throws IOException {
        return Files.write(
                folder.resolve("trace.jsonl"),
                IntStream.range(0, 8)
                        .mapToObj(i -> "{\"timestamp\": " + i + ", \"input_length\": 8, \"output_length\": 2}")
                        .toList());
    }

    @Test
    void mergeHoldsARecipesShardsToTheirObjectives() throws IOException {
        Path recipe = file("r.yaml", """
                forks: 1
                iterations: 1
                servers: {sim: {engine: simulator, step-ms: 0.1}}
                workloads: {w: {input-tokens: 8, output-tokens: 2, requests: 2}}
                slo: {outputTokens: 5}
                """);
        Call.of("run --shard 0/1", recipe, "--out", folder.resolve("out"));

        assertThat(Call.of("merge", folder.resolve("out")).status()).isEqualTo(1);
        assertThat(Call.of("merge --slo outputTokens=4", folder.resolve("out")).status())
                .isZero();
    }

    @Test
    void mergeHoldsALoadsShardsToTheirObjectives() {
        Call.of("bench serve --simulate --shard 0/1 --num-prompts 2 --slo outputTokens=5" + SMALL + "--out", folder);

        Call merged = Call.of("merge", folder);

        assertThat(merged.status()).isEqualTo(1);
        assertThat(merged.err()).contains("outputTokens");
    }

    @Test
    void aSearchAllowsFailuresAndSavesVllmsFilesWhenAskedTo() throws IOException {
        try (RunningServer server =
                Simulator.create().fault(Fault.httpStatus(500).every(10)).start()) {
            String search = "bench serve --search concurrency=1..2 --num-runs 1 --slo e2el.mean=1h --num-prompts 20"
                    + SMALL + "--base-url " + server.endpoint();

            assertThat(Call.of(search).status()).isEqualTo(1);
            assertThat(Call.of(
                                    search
                                            + " --max-failure-rate 20% --save-result --result-filename r.json --result-dir",
                                    folder)
                            .status())
                    .isZero();
            assertThat(folder.toFile().list()).containsExactlyInAnyOrder("r-concurrency1.json", "r-concurrency2.json");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "--search rate=1..400 --slo ttft.p50=1h --dataset-name timed_trace --dataset-path",
                "--search rate=1..400 --slo ttft.p50=1h --self-timed --trace",
                "--sweep-request-rate 1,2 --dataset-name timed_trace --dataset-path",
                "--search trace-speed=1..4 --slo ttft.p50=1h --request-rate 4 --trace"
            })
    void aLoadThatWouldNotBeSentAsVariedIsRefused(String flags) throws IOException {
        Call call = Call.of("bench serve --simulate " + flags, trace());

        assertThat(call.status()).isEqualTo(2);
        assertThat(call.err()).contains("cannot be varied");
    }

    @Test
    void theFactorOfASweepCountsRequestsWhateverTheBatchSize() throws IOException {
        Call.of(
                "bench serve --simulate --backend openai-embeddings --random-input-len 4 --random-batch-size 16 --sweep-max-concurrency 4"
                        + " --sweep-num-prompts-factor 8 --out",
                folder);

        assertThat(Results.load(folder).point().runs().get(0).successful()).isEqualTo(32);
    }

    @Test
    void aRecipeWhoseRouteHasChangedDoesNotReuseItsRuns() throws IOException {
        try (EchoingServer server = new EchoingServer()) {
            for (String route : List.of("/a/v1/completions", "/b/v1/completions")) {
                Call.of("run", file("r.yaml", """
                        warmup-iterations: 0
                        iterations: 1
                        servers: {s: {url: "%s", model: m, endpoint: %s}}
                        workloads: {w: {input-tokens: 8, output-tokens: 2, requests: 1, skip-checks: true}}
                        """.formatted(server.url(), route)), "--out", folder.resolve("out"));
            }

            assertThat(server.requests())
                    .map(request -> request.substring(0, "POST /a".length()))
                    .containsExactly("POST /a", "POST /b");
        }
    }

    @Test
    void theBestRecipeOfAServerWithAKeyLoadsWithoutTheKey() throws IOException {
        Path recipe = file("r.yaml", """
                warmup-iterations: 0
                iterations: 1
                matrix: {seqs: [1]}
                servers: {s: {engine: vllm, model: m, platform: none, args: "--api-key hunter2hunter2 --max-num-seqs ${seqs}"}}
                workloads: {w: {input-tokens: 8, output-tokens: 2, requests: 2}}
                tune: {maximize: outputThroughput, starts: 1}
                """);
        Call.of("run --simulate", recipe, "--out", folder.resolve("out"));

        Call best = Call.of("run --dry-run", folder.resolve("out/best.yaml"));

        assertThat(best.out()).as(best.err()).contains("--max-num-seqs 1");
        assertThat(folder.resolve("out/best.yaml"))
                .content()
                .contains("--api-key")
                .doesNotContain("hunter2");
    }

    @Test
    void aDryRunRefusesWhatTheRunWould() {
        assertThat(Call.of("bench serve --dry-run --max-failure-rate 5").status())
                .isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            request-rate: 2\\n    label: --stages\\n    stages: 1s:5       | 6
            seed: 1\\n    seed-of: 2                                       | 5
            requests: 2\\n    multi-turn-delay-ms: 5                       | 5
            mix:\\n      a: {requests: 1}\\n      b:\\n        duration: 5s | 7
            """)
    void aRecipesErrorHasTheLineOfItsKey(String keys, int line) throws IOException {
        Path recipe =
                file("r.yaml", "servers: {s: {engine: simulator}}\nworkloads:\n  w:\n    " + keys.replace("\\n", "\n"));

        assertThat(Call.of("run --dry-run", recipe).err()).contains("line " + line + ":");
    }

    @Test
    void aFlagWithNoEffectIsNoted() throws IOException {
        Call.of(
                "bench serve --simulate --num-prompts 1 --sharegpt-output-len 9 --trust-remote-code" + SMALL + "--out",
                folder);

        assertThat(Report.load(folder).results().point().runs().get(0).findings())
                .filteredOn(finding -> finding.kind().equals(Finding.Kind.SETUP))
                .map(finding -> finding.message().split(" ")[0])
                .contains("--sharegpt-output-len", "--trust-remote-code");
    }

    @Test
    void theSchemaHasEveryKeyOfAWorkloadAndOfAServer() throws IOException {
        Object schema = Json.at(Json.parse(Call.of("schema").out()), "properties");

        assertThat(Json.copyOf(Json.at(schema, "workloads", "additionalProperties", "properties")))
                .containsKeys("max-concurrency", "num-prompts", "idle-timeout", "mix");
        assertThat(Json.toText(Json.at(schema, "servers"))).contains("\"url\"", "\"args\"", "\"step-ms\"");
    }
}
