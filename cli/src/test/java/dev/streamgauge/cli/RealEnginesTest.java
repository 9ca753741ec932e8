package dev.streamgauge.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Profile;
import dev.streamgauge.bench.Profiler;
import dev.streamgauge.bench.Results;
import dev.streamgauge.bench.Runner;
import dev.streamgauge.bench.Scenario;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import dev.streamgauge.server.RealEngines;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.workload.Api;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The real vLLM with a worker that sleeps in place of a model, and llama.cpp with a real one. */
@Tag("vllm")
@Timeout(value = 15, unit = TimeUnit.MINUTES)
class RealEnginesTest {
    @TempDir
    Path folder;

    @Test
    void aRaceRunsFromOneFile() throws IOException {
        Path recipe = Files.writeString(folder.resolve("race.yaml"), """
                forks: 1
                warmup-iterations: 0
                iterations: 1
                matrix: {concurrency: [1, 2]}
                servers:
                  llama: {engine: llama.cpp, model: "%s", program: "%s", args: -c 1024 -np 2 -t 1 --offline --no-cache-prompt}
                  vllm: {engine: vllm, model: %s, program: "%s"}
                workloads:
                  short: {random-input-len: 16, random-output-len: 8, max-concurrency: "${concurrency}", num-prompts: 4}
                """.formatted(
                        RealEngines.installed("gguf/smol.gguf"),
                        RealEngines.installed("llama/bin/llama-server"),
                        RealEngines.MODEL,
                        RealEngines.installed("vllm/bin/vllm")));
        Call call = Call.of("run", recipe, "--out", folder.resolve("out"));
        System.out.println(call.out());

        assertThat(call.status()).as(call.err()).isZero();
        assertThat(Results.load(folder.resolve("out")).points())
                .hasSize(4)
                .allSatisfy(point -> assertThat(
                                RealEngines.checked(point.runs().get(0)).outputTokens())
                        .isEqualTo(32));
        assertThat(call.out())
                .contains("engine is llama.cpp in A and vllm in B", "At concurrency 2: Output throughput went from");
        assertThat(folder.resolve("out/comparison.html")).exists();
    }

    @Test
    void theTorchProfilersTracesAreCollectedAndHaveNoKernels() throws IOException {
        Point point = Runner.of(List.of(Scenario.of(
                        RealEngines.vllm().logFolder(folder),
                        Workload.of(Dataset.random(64, 64))
                                .requests(8)
                                .maxConcurrency(4)
                                .ignoreEos())))
                .forks(1)
                .warmupIterations(0)
                .iterations(1)
                .profiler(Profiler.torch())
                .out(folder.resolve("out"))
                .run()
                .point();
        Profile profile = point.profiles().get(0);

        assertThat(point.isClean()).isTrue();
        assertThat(profile.findings()).noneMatch(Finding::isWarning);
        assertThat(profile.files())
                .anyMatch(file -> file.getFileName().toString().matches(".*rank0.*\\.pt\\.trace\\.json\\.gz"));
        assertThat(Call.of("kernels", profile.folder()).out()).contains("It has no GPU kernels");
        assertThat(Call.of("report", folder.resolve("out")).out()).contains("It has no GPU kernels");
    }

    @Test
    void offlineThroughputRunsTheLengthsThatWereAskedFor() throws IOException {
        Call call = Call.of(
                "bench throughput --num-prompts 32 --input-len 256 --output-len 256 --forks 1 --profile --model",
                RealEngines.MODEL,
                "--place",
                "program:" + RealEngines.installed("vllm/bin/vllm"),
                "--out",
                folder);
        System.out.println(call.out());

        assertThat(call.status()).as(call.err()).isZero();
        Point point = Results.load(folder).point();
        assertThat(point.estimate(Metric.INPUT_TOKENS).orElseThrow().mean()).isEqualTo(8192);
        assertThat(point.estimate(Metric.OUTPUT_TOKENS).orElseThrow().mean()).isEqualTo(8192);
        assertThat(point.profiles().get(0).files()).isNotEmpty();
    }

    @Test
    void conversationsAndTracesHitThePrefixCacheAndOtherApisCountAlike() throws IOException {
        try (RunningServer server = RealEngines.vllm()
                .prefixCaching(true)
                .args("--enable-prompt-tokens-details")
                .logFolder(folder)
                .start()) {
            RealEngines.checkPrefixReuse(server, folder);
            RealEngines.checkRepeatedTests(server, folder);
            for (Api api : List.of(Api.RESPONSES, Api.MESSAGES)) {
                RealEngines.checkApi(server, api);
                RealEngines.checkToolHistory(server.endpoint(), api);
            }
        }
    }
}
