package dev.streamgauge.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Results;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Waits;
import dev.streamgauge.internal.process.Programs;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.RealEngines;
import dev.streamgauge.server.StandIn;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A real Slurm of two nodes, n1 and n2, which .ci/real starts. */
@Tag("slurm")
@Timeout(value = 6, unit = TimeUnit.MINUTES)
class RealSlurmTest {
    @TempDir
    Path folder;

    private static Call submit(String words, Object... more) {
        return Call.in(System.getenv(), false, "submit --time=5 " + words, more);
    }

    private static String slurm(String... command) {
        try {
            return Programs.output(System.getenv(), command).strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static boolean isSecondTask(ProcessHandle process, Path out) {
        try {
            return Files.readString(Path.of("/proc/" + process.pid() + "/cmdline"), ISO_8859_1)
                            .contains("\0" + out + "\0")
                    && Files.readString(Path.of("/proc/" + process.pid() + "/environ"), ISO_8859_1)
                            .contains("\0SLURM_PROCID=1\0");
        } catch (IOException gone) {
            return false;
        }
    }

    @Test
    void aRecipeRunsAcrossBothNodesAndAgainOnlyWhereItIsMissing() throws IOException {
        Path out = folder.resolve("my results");
        Path recipe =
                Files.writeString(folder.resolve("r.yaml"), RecipeRunTest.SIZES.replace("[1, 4]", "[1, 2, 4, 8]"));
        Call call = submit("-- run --simulate", recipe, "--out", out);

        assertThat(call.status()).as(call.err()).isZero();
        assertThat(call.err()).contains("--gres=gpu:1 ", "--gres=gpu:8 ");
        assertThat(call.out()).contains("Pareto frontier");
        assertThat(Results.load(out).points())
                .hasSize(8)
                .allMatch(Point::isClean)
                .extracting(point -> point.runs().get(0).metadata().get("host"))
                .containsOnly("n1", "n2");

        Files.delete(out.resolve("shards/shard-2-of-4.json"));
        Call again = submit("-- run --simulate", recipe, "--out", out);
        assertThat(again.status()).as(again.err()).isZero();
        assertThat(again.err()).contains("1 of 4 shards to run", "--array=2 ");
    }

    @Test
    void oneLoadFromBothNodesAddsUpToWhatTheServerSaw() throws IOException {
        try (RecordingServer server = new RecordingServer()) {
            Call call = submit(
                    "--nodes 2 -- bench serve --num-prompts 401 --request-rate 100 --max-concurrency 16 --random-input-len 32 --random-output-len 20 --random-range-ratio 0.5",
                    "--base-url",
                    server.url(),
                    "--out",
                    folder);
            System.out.println(call.out());

            assertThat(call.status()).as(call.err()).isZero();
            RunResult result = RunResult.load(folder.resolve("result.json"));
            assertThat(server.prompts).hasSize(401).hasSize(result.successful()).doesNotHaveDuplicates();
            assertThat(result.outputTokens()).isEqualTo(server.outputTokens.get());
            assertThat(result.metadata()).containsEntry("host", "n1, n2").containsKey("start.skewMillis");
            assertThat(submit("-- bench serve --base-url", server.url(), "--out", folder)
                            .err())
                    .contains("never run again");
        }
    }

    /** Three workers of four GPUs each need both nodes. Each is the simulator in a process of its own, behind the real vllm-router. */
    private Path fleetRecipe(String load) throws IOException {
        List<String> java = StandIn.javaCommand(Main.class);
        List<String> arguments = Copies.joined(
                java.subList(1, java.size()),
                List.of("simulate", "--host", "{host}", "--port", "{port}", "--model", "of-" + folder.getFileName()));
        return Files.writeString(folder.resolve("fleet.yaml"), """
        forks: 1
        warmup-iterations: 0
        iterations: 1
        servers:
          fleet:
            gpus-per-node: 8
            router: {engine: vllm-router, policy: round_robin, program: "%s"}
            workers: {count: 3, engine: command, gpus: 4, program: "%s", args: %s}
        workloads:
          chat: {random-input-len: 32, random-output-len: 16, max-concurrency: 3, %s}
        """.formatted(
                        RealEngines.installed("router/bin/vllm-router"), java.get(0), Json.toText(arguments), load));
    }

    private static String commandLineOf(ProcessHandle process) {
        try {
            return Files.readString(Path.of("/proc/" + process.pid() + "/cmdline"), ISO_8859_1);
        } catch (IOException gone) {
            return "";
        }
    }

    private static List<String> nodesOfSteps() {
        return slurm("squeue", "--noheader", "--steps", "--format=%j %N")
                .lines()
                .filter(step -> step.startsWith("env "))
                .map(step -> step.substring(4))
                .sorted()
                .toList();
    }

    @Test
    void aFleetRunsAcrossBothNodes() throws IOException {
        Call call = submit("-- run", fleetRecipe("num-prompts: 30"), "--out", folder.resolve("out"));
        System.out.println(call.out());

        assertThat(call.status()).as(call.err()).isZero();
        RunResult run =
                Results.load(folder.resolve("out")).points().get(0).runs().get(0);
        assertThat(run.metadata()).containsEntry("fleet.nodes", "2").containsEntry("server.gpus", "12");
        assertThat(run.scores().get(Metric.SERVER_REQUESTS)).hasValue(30);
        assertThat(run.scores().get(Metric.SERVER_REQUESTS.ofWorker(3))).hasValue(10);
    }

    @Test
    void cancellingAFleetsJobLeavesNothing() throws IOException {
        Path recipe = fleetRecipe("duration: 4min");
        CompletableFuture<Call> call =
                CompletableFuture.supplyAsync(() -> submit("-- run", recipe, "--out", folder.resolve("out")));
        Supplier<List<String>> members = () -> ProcessHandle.allProcesses()
                .map(RealSlurmTest::commandLineOf)
                .filter(line -> line.contains("of-" + folder.getFileName()) || line.contains("vllm::router"))
                .toList();

        assertThat(Waits.until(() -> members.get().toString().contains("vllm::router"), ofSeconds(120)))
                .isTrue();
        assertThat(nodesOfSteps()).containsExactly("n1", "n1", "n2");
        slurm("scancel", "--name=streamgauge");

        assertThat(call.join().status()).isNotZero();
        assertThat(Waits.until(() -> members.get().isEmpty() && nodesOfSteps().isEmpty(), ofSeconds(60)))
                .as("%s", members.get())
                .isTrue();
    }

    @Test
    void aCancelledArrayTaskIsNamed() throws IOException {
        Path recipe = Files.writeString(
                folder.resolve("r.yaml"),
                RecipeRunTest.SIZES.replace("\"${concurrency * 2}\"", "1000").replace("[1, 8]", "[1]"));
        CompletableFuture<Call> call =
                CompletableFuture.supplyAsync(() -> submit("-- run --simulate", recipe, "--out", folder));
        assertThat(Waits.until(() -> Files.exists(folder.resolve("shards/shard-1-of-2.json")), ofSeconds(120)))
                .isTrue();
        slurm(
                "scancel",
                slurm("squeue", "--noheader", "--format=%i")
                        .lines()
                        .filter(id -> id.endsWith("_1"))
                        .findFirst()
                        .orElseThrow());

        assertThat(call.join().status()).isEqualTo(1);
        assertThat(call.join().out()).contains("shard 1/2 did not finish");
        assertThat(Results.load(folder).points()).extracting(Point::isClean).containsExactly(true, false);
    }

    @Test
    void aLoadTaskThatIsEndedIsNamedAndTheOtherIsKept() throws IOException {
        try (RecordingServer server = new RecordingServer()) {
            CompletableFuture<Call> call = CompletableFuture.supplyAsync(() -> submit(
                    "-- bench serve --num-prompts 200 --request-rate 20 --random-input-len 8 --random-output-len 4 --base-url",
                    server.url(),
                    "--out",
                    folder));
            assertThat(Waits.until(() -> server.prompts.size() > 20, ofSeconds(120)))
                    .isTrue();
            // Slurm signals whole steps, so the one task is found by this test's folder and its rank.
            ProcessHandle.allProcesses()
                    .filter(process -> isSecondTask(process, folder))
                    .findFirst()
                    .orElseThrow()
                    .destroy();

            assertThat(call.join().status()).isEqualTo(1);
            RunResult result = RunResult.load(folder.resolve("result.json"));
            assertThat(result.isComplete()).isFalse();
            assertThat(result.findings()).asString().contains("Shard 1/2: The run is incomplete");
            assertThat(result.successful()).isBetween(100, 199);
        }
    }
}
