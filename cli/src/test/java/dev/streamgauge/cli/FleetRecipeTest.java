package dev.streamgauge.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamgauge.bench.Results;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Fleets in recipes, with the features beside them. The workers are simulated. */
class FleetRecipeTest {
    private static final String COUNTS = "forks: 1\nwarmup-iterations: 0\niterations: 1\n";

    private static final String SPLITS = COUNTS + """
            matrix: {p: [1, 2], d: [1, 2]}
            servers:
              split:
                max-gpus: 6
                router: {engine: dynamo}
                prefill: {count: "${p}", engine: vllm, model: acme/tiny, platform: rocm, args: -tp 2}
                decode: {count: "${d}", engine: vllm, model: acme/tiny, platform: rocm, args: -tp 2}
            workloads:
              chat: {random-input-len: 64, random-output-len: 8, num-prompts: 12, max-concurrency: 4}
            """;

    @TempDir
    Path folder;

    private Path recipe(String text) throws IOException {
        return Files.writeString(folder.resolve("fleet.yaml"), text);
    }

    private List<RunResult> simulated(String text) throws IOException {
        Call call = Call.of("run --simulate", recipe(text), "--out", folder.resolve("out"));
        assertThat(call.status()).as(call.err()).isZero();
        return Results.load(folder.resolve("out")).points().stream()
                .map(point -> point.runs().get(0))
                .toList();
    }

    @Test
    void aSweepMeasuresTheSplitsThatFitItsBudgetAndCountsEachRequestOnce() throws IOException {
        List<RunResult> runs = simulated(SPLITS);

        assertThat(runs).map(run -> run.metadata().get("server.gpus")).containsExactly("4", "6", "6");
        assertThat(runs).allSatisfy(run -> {
            assertThat(run.scores().get(Metric.SERVER_REQUESTS)).hasValue(12);
            assertThat(run.scores().get(Metric.SERVER_OUTPUT_TOKENS)).hasValue(96);
            assertThat(run.scores().get(Metric.SERVER_REQUESTS.ofRole("prefill")))
                    .hasValue(12);
        });
        assertThat(runs.get(1).scores().get(Metric.SERVER_REQUESTS.ofWorker(3))).hasValue(6);
        assertThat(Call.of("report", folder.resolve("out")).out())
                .contains("Workers and roles")
                .containsPattern("worker 1 \\(prefill\\) +12 ");
        Call capacity = Call.of("capacity --gpu-price 3 --demand 100000 --slo failureRate=0", folder.resolve("out"));
        assertThat(capacity.status()).as(capacity.err()).isZero();
    }

    @Test
    void aStoredFleetCanBeRunAgainAndWrittenAsARecipe() throws IOException {
        Path stored = folder.resolve("run.json");
        simulated(SPLITS.replace("[1, 2]", "[1]")).get(0).save(stored);
        String original = Call.of("run --dry-run", folder.resolve("fleet.yaml")).out();
        Path written = Files.writeString(
                folder.resolve("written.yaml"),
                Call.of("run --dry-run --yaml", folder.resolve("fleet.yaml")).out());

        Call again = Call.of("run --simulate", stored, "--out", folder.resolve("again"));

        assertThat(Results.load(folder.resolve("again"))
                        .points()
                        .get(0)
                        .estimate(Metric.SERVER_REQUESTS.ofRole("decode")))
                .as(again.err())
                .isPresent();
        assertThat(original).contains("# Fleet on 4 GPUs", "HIP_VISIBLE_DEVICES=2,3", "dynamo.frontend");
        assertThat(Call.of("run --dry-run", written).out()).startsWith(original.substring(0, original.indexOf("#   ")));
    }

    @Test
    void aWrittenFleetNamesOnlyThePlatformsThatItsRecipeNamed() throws IOException {
        String oneSplit = SPLITS.replace("[1, 2]", "[1]").replaceFirst("platform: rocm, ", "");

        String written = Call.of("run --dry-run --yaml", recipe(oneSplit)).out();

        assertThat(written.substring(written.indexOf("prefill:"), written.indexOf("decode:")))
                .doesNotContain("platform");
        assertThat(written.substring(written.indexOf("decode:"))).contains("platform: rocm");
    }

    @Test
    void doctorDoesNotTakeAnyPythonForARouter() throws IOException {
        Path python = Files.writeString(folder.resolve("python3"), "#!/bin/sh\nexit 1\n");
        assertThat(python.toFile().setExecutable(true)).isTrue();

        Call call = Call.of("doctor", recipe(SPLITS.replace("engine: dynamo", "engine: dynamo, program: " + python)));

        assertThat(call.out().replaceAll("\\s+", " "))
                .contains("Dynamo is not installed for " + python, "the router's program");
    }

    @Test
    void chosenDevicesAreSharedOutAndSkipTheFleetsThatNeedMore() throws IOException {
        assertThat(Call.of("run --dry-run --devices 4,5,6,7", recipe(SPLITS)).out())
                .contains("HIP_VISIBLE_DEVICES=4,5", "HIP_VISIBLE_DEVICES=6,7", "it needs 6 GPUs", "# 1 point");
    }

    @Test
    void aDeviceMaskSkipsTheFleetsThatNeedMore() throws IOException {
        String masked = SPLITS.replace("platform: rocm", "platform: cuda, env: {CUDA_VISIBLE_DEVICES: '4,5,6,7'}");

        assertThat(Call.of("run --dry-run", recipe(masked)).out())
                .contains(
                        "CUDA_VISIBLE_DEVICES=6,7",
                        "A real run skips this point: the fleet needs 6 GPUs",
                        "# 3 points");
        assertThat(Call.of("doctor", recipe(masked)).out()).contains("a run skips 2 of 3 points");
        assertThat(simulated(masked)).hasSize(3);
    }

    @Test
    void doctorSaysThatEveryFleetIsTooLarge() throws IOException {
        Call call = Call.of("doctor", recipe(SPLITS.replace("max-gpus: 6", "max-gpus: 2")));

        assertThat(call.out()).contains("every point is skipped");
        assertThat(call.status()).isNotZero();
    }

    @Test
    void aDryRunRefusesToProfileAFleet() throws IOException {
        Call call = Call.of("run --dry-run --profiler torch", recipe(SPLITS));

        assertThat(call.status()).isEqualTo(2);
        assertThat(call.err()).contains("needs a single engine");
    }

    @Test
    void submitAsksForTheNodesThatAFleetNeeds() throws IOException {
        Path recipe = recipe(SPLITS.replace("max-gpus: 6", "gpus-per-node: 4"));

        assertThat(Call.of("submit --dry-run -- run", recipe, "--out", folder.resolve("out"))
                        .out())
                .contains("#SBATCH --nodes=2", "#SBATCH --gres=gpu:4");
    }

    @Test
    void doctorChecksTheRouterAndTheWorkers() throws IOException {
        Call call = Call.of(
                "doctor", recipe(SPLITS.replace("{engine: dynamo}", "{engine: vllm-router, program: /absent/router}")));

        assertThat(call.out()).contains("/absent/router", "acme/tiny");
        assertThat(call.status()).isNotZero();
    }

    @ParameterizedTest
    @CsvSource({
        "prefill-ms-per-token: 0.4, max-num-seqs: 64, prefill",
        "prefill-ms-per-token: 0.001, max-num-seqs: 1, decode"
    })
    void theRoleThatHoldsRequestsUpIsNamed(String ofPrefill, String ofDecode, String role) throws IOException {
        RunResult run = simulated(COUNTS + """
                servers:
                  split:
                    router: {engine: vllm-router}
                    prefill: {engine: simulator, max-num-batched-tokens: 256, %s}
                    decode: {engine: simulator, %s}
                workloads:
                  chat: {random-input-len: 256, random-output-len: 24, num-prompts: 8}
                """.formatted(ofPrefill, ofDecode)).get(0);

        assertThat(run.findings())
                .filteredOn(finding -> finding.kind().equals(Finding.Kind.BOTTLENECK_ROLE))
                .singleElement()
                .asString()
                .contains("The " + role + " workers");
    }

    @Test
    void followingTheCacheGivesMoreHitsAndCanLoadTheWorkersUnevenly() throws IOException {
        List<RunResult> runs = simulated(COUNTS + """
                matrix: {policy: [round_robin, cache_aware]}
                servers:
                  replicas:
                    router: {engine: vllm-router, policy: "${policy}"}
                    workers: {count: 4, engine: simulator, enable-prefix-caching: true, step-ms: 1}
                workloads:
                  shared: {random-prefix-len: 256, random-input-len: 16, random-output-len: 2, num-prompts: 40, max-concurrency: 1}
                """);

        assertThat(runs).map(run -> run.has(Finding.Kind.UNEVEN_LOAD)).containsExactly(false, true);
        assertThat(runs)
                .map(run -> run.scores().get(Metric.PREFIX_CACHE_HIT_RATE).orElseThrow())
                .isSorted()
                .doesNotHaveDuplicates();
        assertThat(Call.of("compare", folder.resolve("out")).out())
                .contains("router policy is round_robin in A and cache_aware in B");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "count: \"${p}\" | count: \"${p}000\" | line 9: count is 1000",
                "engine: dynamo | engine: dinamo | line 8: engine is",
                "engine: dynamo | engine: dynamo, model: m | line 8: model is not known here",
                "engine: dynamo | engine: dynamo, policy: roundrobbin | for dynamo use one of round-robin",
                "engine: dynamo | engine: command, program: r, args: \"{port} {prefill} {decode} {policy}\" | has no policy",
                "prefill: | workers: | either workers, or prefill and decode"
            })
    void aMistakeIsNamedWithItsLine(String right, String wrong, String message) throws IOException {
        Call call = Call.of("run --dry-run", recipe(SPLITS.replace(right, wrong)));

        assertThat(call.status()).isEqualTo(2);
        assertThat(call.err()).contains(message);
    }

    @Test
    void agenticEntriesReplayTheGivenSessionsAndTheRestSayWhyNot() throws IOException {
        Path master = Files.writeString(folder.resolve("master.yaml"), """
                agents:
                  {image: i, model: m, framework: vllm, runner: b200, precision: fp8, scenarios: {agentic-coding: [{dram-utilization: 0.8, search-space:
                    [{tp: 2, kv-offloading: none, conc-list: [2]}, {tp: 2, kv-offloading: dram, conc-list: [2]}]}]}}
                split:
                  {multinode: true, scenarios: {fixed-seq-len: [{search-space: [{prefill: {additional-settings: ["CONFIG_FILE=recipes/a.yaml"]}}]}]}}
                """);
        Path sessions = Files.writeString(folder.resolve("session.json"), """
                {"id": "s", "block_size": 64, "requests": [
                  {"t": 0, "type": "n", "in": 128, "out": 4, "hash_ids": [1, 2]}, {"t": 200, "type": "n", "in": 192, "out": 4, "hash_ids": [1, 2, 3]}]}
                """);

        assertThat(Call.of("run --dry-run", master).out())
                .contains("give those with --trace", "the recipe file recipes/a.yaml");
        Call call = Call.of("run --simulate", master, "--trace", sessions, "--out", folder.resolve("out"));
        assertThat(call.err()).contains("offloads the KV cache to dram");
        assertThat(Results.load(folder.resolve("out"))
                        .points()
                        .get(0)
                        .runs()
                        .get(0)
                        .successful())
                .isEqualTo(2);
        assertThat(Call.of("run --dry-run", recipe(SPLITS), "--trace", sessions).status())
                .isEqualTo(2);
    }
}
