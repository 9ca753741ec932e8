package dev.streamgauge.cli;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Results;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.process.Programs;
import dev.streamgauge.result.Metric;
import dev.streamgauge.rocm.Rocm;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.server.StandIn;
import dev.streamgauge.server.Vllm;
import dev.streamgauge.sim.Fault;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.toolkit.recipe.Recipe;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Recipes run end to end, on the simulator and on child processes that stand in for engines. */
class RecipeRunTest {
    static final String SIZES = """
            forks: 1
            warmup-iterations: 0
            iterations: 1
            matrix: {tp: [1, 4], concurrency: [1, 8]}
            compare: []
            servers:
              vllm: {engine: vllm, model: m, args: "--tensor-parallel-size ${tp}"}
            workloads:
              short: {random-input-len: 16, random-output-len: 32, max-concurrency: "${concurrency}", num-prompts: "${concurrency * 2}"}
            """;

    private static final String TRT = """
            server_configs:
            - {name: small, model_name: m, tensor_parallel_size: 1, client_configs: [{name: c, iterations: 2, isl: 8, osl: 40}]}
            - {name: large, model_name: m, tensor_parallel_size: 4, client_configs: [{name: c, iterations: 2, isl: 8, osl: 40}]}
            """;

    @TempDir
    Path folder;

    private Path recipe(String text) throws IOException {
        return Files.writeString(folder.resolve("r.yaml"), text);
    }

    /** With the stand-in under this name, and nothing else of this machine's engines. */
    private Call onStandIn(String program, String habits, String words, Object... more) throws IOException {
        StandIn.as(program, Vllm.serve("m"), folder, habits);
        return Call.of(
                words,
                Stream.concat(
                                Arrays.stream(more),
                                Stream.of(
                                        "--env",
                                        "PATH=" + folder + "/bin",
                                        "--env",
                                        "NOTES=" + folder,
                                        "--env",
                                        "HABITS=" + habits,
                                        "--env",
                                        "VERSION=0.35.0",
                                        "--stop-grace",
                                        "1s"))
                        .toArray());
    }

    @Test
    void aSimulatedRunEndsInAReportWithAFrontierAndResumes() throws IOException {
        Path out = folder.resolve("out");
        Call call = Call.of("run --simulate --max-requests 8", recipe(SIZES), "--out", out);

        assertThat(call.status()).as(call.err()).isZero();
        assertThat(call.out()).contains("(simulated)", "Pareto frontier", "was cut to 8 requests");
        assertThat(out.resolve("report.html"))
                .content()
                .contains("Pareto frontier", "--simulate --max-requests 8 --only '^r\\[tp=4, concurrency=8\\]$'");
        assertThat(Results.load(out)
                        .point("tp=4", "concurrency=8")
                        .runs()
                        .get(0)
                        .successful())
                .isEqualTo(8);
        assertThat(Call.of("run --simulate --max-requests 8 --reuse", recipe(SIZES), "--out", out)
                        .err())
                .contains("4 of 4 points need no more");
        assertThat(Call.of(
                                "run --simulate --max-requests 8 --only",
                                "^r\\[tp=4, concurrency=8\\]$",
                                recipe(SIZES),
                                "--dry-run")
                        .out())
                .contains("# 1 point,");
    }

    @Test
    void fromJavaSlosAndGatesDecideTheOutcome() throws IOException {
        Recipe recipe = Recipe.load(recipe(SIZES + "slo: {failureRate: 0}\ngates: {outputTokens: 99}"))
                .simulate()
                .only("tp=1")
                .onProgress(line -> {});
        Recipe.Outcome first = recipe.out(folder.resolve("base")).run();

        assertThat(first.passed()).isFalse();
        assertThat(first.toString())
                .contains(
                        "pass r[tp=1, concurrency=1] (simulated), SLO failureRate at most 0",
                        "FAIL the recipe's gates have no baseline");
        assertThat(recipe.baseline(folder.resolve("base")).run().toString())
                .contains("allowed 99.0% worse")
                .doesNotContain("FAIL");
        Recipe.Outcome widened =
                recipe.only("tp=4").baseline(folder.resolve("base")).run();
        assertThat(widened.passed()).isTrue();
        assertThat(widened.toString()).contains("r[tp=4, concurrency=1] (simulated) is new");
        assertThat(recipe.scenarios()).hasSize(2);
        assertThat(recipe.serverArg("--block-size 32")
                        .env("A", "b c")
                        .devices(3)
                        .startTimeout(ofSeconds(7200))
                        .image("img")
                        .dryRun())
                .contains(
                        "A='b c'",
                        "VISIBLE_DEVICES=3",
                        "TIMEOUT_S=7200",
                        "img serve m --tensor-parallel-size 1 --block-size 32 ");
        assertThat(Recipe.load(recipe(SIZES.replace("[1, 8]", "[1]")))
                        .simulate()
                        .only("tp=1")
                        .onProgress(line -> {})
                        .baseline(folder.resolve("base"))
                        .run()
                        .toString())
                .contains("FAIL r[tp=1, concurrency=8] did not run");
        assertThatThrownBy(Recipe.load(recipe(SIZES + "slo: {outputTokens: 1000000}"))
                        .simulate()
                        .only("tp=1")
                        .onProgress(line -> {})
                        .run()::require)
                .hasMessageContaining("FAIL");
    }

    @Test
    void aConfigurationThatNeedsMoreGpusIsSkippedAndFailsAGate() throws IOException {
        StandIn.script(
                folder,
                "nvidia-smi",
                "case \"$1\" in --query-gpu*) echo 'index, uuid, pci.bus_id, name, memory.total [MiB], memory.used [MiB], utilization.gpu [%], power.draw [W]';"
                        + " echo '0, GPU-a, 00000000:01:00.0, NVIDIA H100, 81559 MiB, 0 MiB, 0 %, 70 W';; esac");
        Call call = onStandIn("trtllm-serve", "trt", "run", recipe(TRT), "--out", folder.resolve("out"));

        assertThat(call.status()).as(call.err()).isZero();
        assertThat(call.err()).contains("Skipped large-c: it needs 4 GPUs, and this machine offers 1");
        Results results = Results.load(folder.resolve("out"));
        assertThat(results.point("small-c").runs().get(0).outputTokens()).isEqualTo(80);
        assertThat(results.point("large-c").failure())
                .hasValueSatisfying(why -> assertThat(why).startsWith("skipped"));
        assertThat(folder.resolve("out/logs")).isNotEmptyDirectory();
        assertThat(StandIn.survivors(folder)).isEmpty();

        assertThat(onStandIn("trtllm-serve", "trt", "run --simulate", recipe(TRT), "--out", folder.resolve("simulated"))
                        .err())
                .doesNotContain("Skipped");
        Call gated = onStandIn("trtllm-serve", "trt", "run", recipe(TRT), "--baseline", folder.resolve("simulated"));
        assertThat(gated.status()).isEqualTo(1);
        assertThat(gated.err())
                .contains(
                        "FAIL large-c, it has no outputThroughput, because it failed: skipped",
                        "only one side is simulated");
        assertThat(onStandIn("trtllm-serve", "trt", "run --reuse", recipe(TRT), "--out", folder.resolve("simulated"))
                        .err())
                .contains("cannot be mixed with new ones");
    }

    @Test
    void aPlantedKeyAndTokenReachNoOutputOrFile() throws IOException {
        Path note = recipe(
                "HF_TOKEN=hf_planted vllm serve m --api-key sk-planted\nvllm bench serve --num-prompts 2 --input-len 4 --output-len 4 --header x-team=planted");
        Path out = folder.resolve("out");
        List<Call> calls = List.of(
                onStandIn(
                        "vllm",
                        "",
                        "run --server-arg=--hf-token=hf_planted2 --env",
                        "OTHER_KEY=planted3",
                        note,
                        "--out",
                        out),
                onStandIn("vllm", "", "run --dry-run", note),
                onStandIn("vllm", "", "run --dry-run --json", note),
                Call.of("report --format json", out));

        assertThat(StandIn.notes(folder, "env")).contains("HF_TOKEN=hf_planted");
        assertThat(calls).allMatch(call -> call.status() == 0).asString().doesNotContain("planted");
        try (Stream<Path> files = Files.walk(out)) {
            assertThat(files.filter(Files::isRegularFile))
                    .hasSizeGreaterThan(4)
                    .allSatisfy(file -> assertThat(file).content().doesNotContain("planted"));
        }
    }

    @Test
    void aRunnerThatIsNotThisGpuIsAFinding() throws IOException {
        StandIn.script(
                folder,
                "nvidia-smi",
                "echo 'index, uuid, pci.bus_id, name, memory.total [MiB], memory.used [MiB], utilization.gpu [%], power.draw [W]';"
                        + " echo '0, GPU-a, 00000000:01:00.0, NVIDIA H100, 81559 MiB, 0 MiB, 0 %, 70 W'");
        String entry =
                "e: {image: i, model: m, runner: %s, framework: vllm, seq-len-configs: [{isl: 8, osl: 8, search-space: [{tp: 1, conc-list: [1]}]}]}";

        assertThat(onStandIn("vllm", "", "run --place path", recipe(entry.formatted("b200")))
                        .out())
                .contains("The entry is for the b200, and this GPU is NVIDIA H100");
        assertThat(onStandIn("vllm", "", "run --place path", recipe(entry.formatted("h100")))
                        .out())
                .contains("Output throughput")
                .doesNotContain("The entry is for");
    }

    @Test
    void profiledForksAreExtraAndTheirKernelsAreCompared() throws IOException {
        Path out = folder.resolve("out");
        Path recipe = recipe("""
                forks: 1
                warmup-iterations: 0
                iterations: 1
                matrix: {micros: [4000, 6000]}
                servers: {a: {engine: vllm, model: m, env: {KERNEL_MICROS: "${micros}"}}}
                workloads: {w: {random-input-len: 8, random-output-len: 100, max-concurrency: 2, num-prompts: 6}}
                """);
        Call call = onStandIn("vllm", "", "run --profiler torch", recipe, "--out", out);

        assertThat(call.status()).as(call.err()).isZero();
        Point point = Results.load(out).point("micros=4000");
        assertThat(point.runs())
                .singleElement()
                .satisfies(
                        run -> assertThat(run.metadata().get("server.command")).doesNotContain("profiler"));
        assertThat(point.profiles().get(0).files()).hasSize(2);
        assertThat(point.profiles().get(0).findings()).asString().contains("2 requests with 64 output tokens");
        assertThat(StandIn.notes(folder, "args"))
                .anyMatch(argument -> argument.contains("\"torch_profiler_with_stack\":false"));
        assertThat(String.join(" ", StandIn.notes(folder, "calls")))
                .containsPattern("/start_profile( /(v1/completions|metrics))+ /stop_profile");
        assertThat(call.out())
                .containsPattern("gemm +4.000 ms +6.000 ms +\\+2.000 ms")
                .contains("one of 2 ranks");
        assertThat(out.resolve("report.html")).content().contains("Kernel time", "gemm");

        int starts = StandIn.notes(folder, "pids").size();
        assertThat(onStandIn("vllm", "", "run --profiler torch --reuse", recipe, "--out", out)
                        .status())
                .isZero();
        assertThat(StandIn.notes(folder, "pids")).hasSize(starts);
    }

    @Test
    void aFailedProfilerOrEvaluationLosesNoMeasurementAndAMissingOneIsFoundFirst() throws IOException {
        String text = SIZES.replace("[1, 4]", "[1]").replace("[1, 8]", "[1]") + "accuracy: {task: t, program: " + folder
                + "/bin/lm_eval}";
        assertThat(onStandIn("vllm", "", "run", recipe(text)).err()).contains("pip install 'lm_eval[api]'");
        StandIn.script(folder, "lm_eval", "echo no such task; exit 1");
        assertThat(onStandIn("vllm", "", "run --profiler rocprofv3", recipe(text))
                        .err())
                .contains("rocprofv3 is not on the PATH", "rocprofiler-sdk");
        assertThat(StandIn.notes(folder, "pids")).isEmpty();

        Call call = onStandIn(
                "vllm", "no-profile-routes", "run --profiler torch", recipe(text), "--out", folder.resolve("out"));

        assertThat(call.status()).isEqualTo(1);
        assertThat(call.err()).contains("The profiler did not start", "lm_eval exited with status 1");
        assertThat(Results.load(folder.resolve("out")).point().isClean()).isTrue();

        Path sharded = folder.resolve("sharded");
        onStandIn("vllm", "", "run --shard 0/1", recipe(text), "--out", sharded);
        assertThat(Call.of("merge", sharded).status()).isEqualTo(1);
        assertThat(onStandIn("vllm", "", "submit --dry-run -- run", recipe(text), "--out", sharded)
                        .err())
                .contains("1 of 1 shard to run");
    }

    @Test
    void rocprofGetsTimeToFlushAndNeverWritesTheEnvironment() throws IOException {
        // As the real one does, it takes TERM in the engine's place, passes it to no child, and writes once they have
        // all ended.
        StandIn.script(folder, "rocprofv3", """
                echo "$@" > "$NOTES/rocprof"
                while [ "$1" != -- ]; do [ "$1" = -d ] && out=$2; shift; done; shift
                trap 'wait; sleep 3; printf "Name,Calls,TotalDurationNs\\\\ngemm,2,500\\\\n" > "$out/1_kernel_stats.csv"; exit' TERM
                "$@" & wait""");
        Call call = onStandIn(
                "vllm",
                "",
                "run --profiler rocprofv3 --only",
                "tp=1, concurrency=1",
                recipe(SIZES),
                "--out",
                folder.resolve("out"));

        assertThat(call.status()).as(call.err()).isZero();
        assertThat(call.out()).containsPattern("gemm +2 +0.500 us");
        assertThat(folder.resolve("rocprof"))
                .content()
                .contains("--kernel-trace --stats --output-format csv", "-o %pid% -- vllm serve")
                .doesNotContain("--output-config");
        assertThatThrownBy(() -> Rocm.profiler("--output-config")).hasMessageContaining("every variable");
        assertThat(StandIn.survivors(folder)).isEmpty();
    }

    @Test
    void benchServeStartsAndStopsTheProfilerOfARunningServer() throws IOException {
        Vllm engine = StandIn.as("vllm", Vllm.serve("m"), folder, "")
                .args("--profiler-config", Json.toText(Map.of("torch_profiler_dir", folder.toString())));
        try (RunningServer server = engine.start()) {
            Call call = Call.of(
                    "bench serve --profile --num-prompts 2 --random-input-len 4 --random-output-len 4 --base-url",
                    server.endpoint());
            assertThat(call.out()).contains("The torch profiler was on");
        }
        assertThat(folder.resolve("rank0.pt.trace.json")).exists();
        Call without = Call.of("bench serve --profile --num-prompts 2 --random-output-len 4 --simulate");
        assertThat(without.status()).isEqualTo(1);
        assertThat(without.out()).contains("Successful requests", "--profiler-config");
    }

    @Test
    void aJobsOverheadCountsItsWholeTreeAfterAnUnprofiledWarmUp() throws IOException {
        Path python = Programs.find("python3", System.getenv()).orElse(null);
        assumeTrue(python != null, "the stand-in's worker needs Python");
        StandIn.script(
                folder,
                "work",
                "echo \"run $TRACED\" >> \"$NOTES/runs\"\n"
                        + "'" + python
                        + "' -c \"import os, time; held = b'x' * (150 << 20); end = time.process_time() + (0.6 if os.getenv('TRACED') else 0.2)\nwhile time.process_time() < end: pass\"\n"
                        + "echo 'Throughput: 2.00 requests/s, 1024.00 total tokens/s, 512.00 output tokens/s'; echo 'Total num prompt tokens:  2048'");
        StandIn.script(
                folder, "rocprofv3", "while [ \"$1\" != -- ]; do shift; done; shift; export TRACED=1; exec \"$@\"");
        Path jobs = recipe(
                "jobs: [{name: j, command: [work, --num-prompts=2, --input-len, '256'], benchmark: [baseline, tool-runtime-overhead], rocprofv3: [[--kernel-trace]]}]");
        Call call = Call.of(
                "run --iterations 2",
                jobs,
                "--out",
                folder.resolve("out"),
                "--env",
                "NOTES=" + folder,
                "--env",
                "PATH=" + folder + "/bin:" + System.getenv("PATH"));

        assertThat(call.status()).as(call.err()).isZero();
        assertThat(StandIn.notes(folder, "runs")).containsExactly("run ", "run ", "run 1", "run ", "run 1");
        Results results = Results.load(folder.resolve("out"));
        Point traced = results.point("mode=tool-runtime-overhead");
        assertThat(traced.estimate(Metric.PROCESS_CPU_TIME).orElseThrow().mean())
                .isGreaterThan(0.55);
        assertThat(traced.estimate(Metric.PROCESS_PEAK_MEMORY).orElseThrow().mean())
                .isGreaterThan(150);
        assertThat(traced.estimate(Metric.OUTPUT_THROUGHPUT).orElseThrow().mean())
                .isEqualTo(512);
        assertThat(call.out())
                .contains("Overhead against the baseline", "2,048 input tokens where 512 were asked for")
                .containsPattern("CPU time \\(s\\) .*% (\\+/- |\\[)");
    }

    @Test
    void aGateThatLooksLikeAShareIsRefused() throws IOException {
        assertThat(Call.of("run --dry-run", recipe(SIZES + "gates: {outputThroughput: 0.05}"))
                        .err())
                .contains("write 5% or 0.05%");
        assertThat(Call.of("run --dry-run", recipe(SIZES + "gates: {outputThroughput: 0.05%}"))
                        .status())
                .isZero();
    }

    @Test
    void aStalledStreamEndsAtTheIdleTimeout() throws IOException {
        try (RunningServer server = Simulator.create().fault(Fault.stall()).start()) {
            Call call = Call.of(
                    "run --idle-timeout 200ms",
                    recipe("warmup-iterations: 0\nservers: {s: {url: \"" + server.endpoint()
                            + "\"}}\nworkloads: {w: {num-prompts: 1, random-input-len: 4, random-output-len: 8}}"));

            assertThat(call.status()).isEqualTo(1);
            assertThat(call.err()).contains("silent for the idle timeout");
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void tensorRtLlmsGateCoversTheAcceptedLengthWhereTheBaselineHasOne() throws IOException {
        Path recipe = recipe(TRT.lines()
                .limit(2)
                .collect(Collectors.joining("\n"))
                .replace("tensor_parallel_size: 1", "speculative_config: {decoding_type: MTP}"));
        Map<String, String> pages = Map.of(
                "old",
                "up 1",
                "long",
                "trtllm_spec_decode_acceptance_length 3",
                "short",
                "trtllm_spec_decode_acceptance_length 0.01");
        for (String name : List.of("old", "long")) {
            onStandIn(
                    "trtllm-serve",
                    "trt",
                    "run",
                    recipe,
                    "--out",
                    folder.resolve(name),
                    "--env",
                    "METRICS=" + pages.get(name));
        }
        IOFunction<String, Call> against = baseline -> onStandIn(
                "trtllm-serve",
                "trt",
                "run --fail-on-regression 99 --forks 1 --allow-undecided",
                recipe,
                "--env",
                "METRICS=" + pages.get("short"),
                "--baseline",
                folder.resolve(baseline));

        assertThat(against.apply("long").err())
                .containsPattern("FAIL .*" + Metric.ACCEPTANCE_LENGTH)
                .contains("The run failed.");
        assertThat(against.apply("old").err()).contains("The run passed.");
    }

    private static final String TWO_SERVERS = """
        forks: 1
        warmup-iterations: 0
        iterations: 1
        matrix: {seqs: [1, 2, 3, 4, 5, 6]}
        servers:
          vllm: {engine: vllm, model: m, args: "--max-num-seqs ${seqs}"}
        workloads:
          short: {random-input-len: 4, random-output-len: 4, num-prompts: 2}
        """;

    @Test
    void oneProgramIsAskedForItsVersionOnce() throws IOException {
        Path program = StandIn.script(
                folder,
                "counting",
                "[ \"$1\" != --version ] || echo asked >> \"$NOTES/versions\"\n" + StandIn.shellCommand());

        Call call = onStandIn("vllm", "", "run --only seqs=[12] --place program:" + program, recipe(TWO_SERVERS));

        assertThat(call.status()).as(call.err()).isZero();
        assertThat(StandIn.notes(folder, "versions")).hasSize(1);
    }

    @Test
    void aTuningThatLacksATokenStopsAtOnceAndRunsOnceItHasOne() throws IOException {
        Path recipe = recipe(TWO_SERVERS + "tune: {maximize: outputThroughput, starts: 4}");
        Path out = folder.resolve("out");

        Call without = onStandIn(
                "vllm",
                "die-starting",
                "run",
                recipe,
                "--out",
                out,
                "--env",
                "SAY=GatedRepoError: Cannot access gated repo");
        assertThat(without.status()).isNotZero();
        assertThat(without.err()).contains("HF_TOKEN");
        assertThat(StandIn.notes(folder, "pids")).hasSize(1);

        Call with = onStandIn("vllm", "", "run", recipe, "--out", out);
        assertThat(with.status()).as(with.err()).isZero();
        assertThat(out.resolve("best.yaml")).exists();

        Files.writeString(out.resolve("tuning.json"), "{\"kind\": \"streamg");
        Call resumed = onStandIn("vllm", "", "run --reuse", recipe, "--out", out);
        assertThat(resumed.status()).as(resumed.err()).isZero();
        assertThat(resumed.err()).contains("tuning.json is empty or cut short");
    }

    @Test
    void sglangsOwnCapOnRunningRequestsIsWarnedOf() throws IOException {
        Call call = onStandIn(
                "python3",
                "",
                "run --only seqs=1",
                recipe(TWO_SERVERS.replace("engine: vllm", "engine: sglang")),
                "--env",
                "SAY=Max running requests is reset to 48 for speculative decoding.");

        assertThat(call.out()).as(call.err()).contains("runs at most 48 requests at once");
    }
}
