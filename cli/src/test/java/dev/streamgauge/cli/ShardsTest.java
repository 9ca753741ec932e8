package dev.streamgauge.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamgauge.bench.Comparison;
import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Results;
import dev.streamgauge.internal.Waits;
import dev.streamgauge.internal.plan.Shard;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RequestResult;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.result.Scores;
import dev.streamgauge.result.Summary;
import dev.streamgauge.server.StandIn;
import dev.streamgauge.toolkit.cluster.internal.ShardFiles;
import dev.streamgauge.toolkit.report.Report;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShardsTest {
    private static final String LOAD =
            "bench serve --seed 0 --num-prompts 20 --num-warmups 2 --max-concurrency 4 --request-rate 100 --random-input-len 16 --random-output-len 9 --random-range-ratio 0.5 --goodput ttft:600000";

    @TempDir
    Path folder;

    private Path recipe(String text) throws IOException {
        return Files.writeString(folder.resolve("r.yaml"), text);
    }

    private Path baseline() {
        Call.of("run --simulate", folder.resolve("r.yaml"), "--out", folder.resolve("baseline"));
        return folder.resolve("baseline");
    }

    private static List<Call> together(int count, IntFunction<Call> shard) {
        List<CompletableFuture<Call>> started = IntStream.range(0, count)
                .mapToObj(index ->
                        CompletableFuture.supplyAsync(() -> shard.apply(index), work -> new Thread(work).start()))
                .toList();
        return started.stream().map(CompletableFuture::join).toList();
    }

    @Test
    void loadShardsSendBetweenThemWhatOneClientWouldAndAFaultySetIsNamed() throws IOException {
        Path out = folder.resolve("out");
        List<String> alone;
        try (RecordingServer server = new RecordingServer()) {
            Call.of(LOAD, "--base-url", server.url(), "--out", folder.resolve("alone"));
            alone = List.copyOf(server.prompts);
        }
        try (RecordingServer server = new RecordingServer()) {
            // What a killed shard left must not count as ready.
            Files.writeString(Files.createDirectories(out.resolve("shards")).resolve("shard-2-of-3.ready"), "stale 7");
            assertThat(together(
                            3,
                            index -> Call.of(LOAD, "--base-url", server.url(), "--out", out, "--shard", index + "/3")))
                    .allSatisfy(call -> assertThat(call.status()).as(call.err()).isZero());
            assertThat(server.prompts).doesNotHaveDuplicates().containsExactlyInAnyOrderElementsOf(alone);
            assertThat(server.mostInFlight).hasValueLessThanOrEqualTo(4);
            assertThat(Call.of(LOAD, "--base-url", server.url(), "--out", out, "--shard", "1/3")
                            .err())
                    .contains("never run again");
        }
        Call merged = Call.of("merge", out);
        RunResult whole = RunResult.load(out.resolve("result.json"));
        RunResult single = Report.load(folder.resolve("alone"))
                .results()
                .points()
                .get(0)
                .runs()
                .get(0);

        assertThat(merged.status()).as(merged.err()).isZero();
        assertThat(merged.out()).contains("3 shards on", "started within");
        Function<RequestResult, Object> planned = request -> List.of(
                request.index(),
                request.outputTokens(),
                request.sentAt().minus(request.sendDelay().orElseThrow()));
        assertThat(whole.requests())
                .map(planned)
                .isEqualTo(single.requests().stream().map(planned).toList());
        assertThat(Report.load(out).results().points()).hasSize(1);
        assertThat(whole.scores().get(Metric.GOODPUT)).hasValue(whole.requestThroughput());

        Path first = out.resolve("shards/shard-0-of-3.json");
        Files.copy(first, out.resolve("shards/copy of the first shard.json"));
        Path second = out.resolve("shards/shard-1-of-3.json");
        Files.writeString(second, Files.readString(second).replace("\"seed\":0", "\"seed\":1"));
        Call faulty = Call.of("merge", out);

        assertThat(faulty.status()).isEqualTo(1);
        assertThat(faulty.out().replaceAll("\\s+", " "))
                .contains(
                        "Shard 0/3 is repeated", "Shard 1/3 is missing", "its workload.seed is \"1\" and theirs \"0\"");
        assertThat(RunResult.load(out.resolve("result.json")).isComplete()).isFalse();
        assertThat(RunResult.load(out.resolve("result.json")).successful()).isEqualTo(13);
    }

    @Test
    void aShardThatWouldBeLateOrAloneSendsNothing() throws IOException {
        try (RecordingServer server = new RecordingServer()) {
            String load = "bench serve --num-prompts 4 --base-url " + server.url();
            assertThat(Call.of(load + " --shard 0/2 --start-at 2020-01-01T00:00:00Z --out", folder)
                            .err())
                    .contains("after the start", "sent nothing");
            assertThat(Call.of(load + " --shard 0/2 --shard-timeout 1s --out", folder)
                            .err())
                    .contains("for the shards [1]");
            assertThat(Call.of(load + " --shard 0/2 --max-concurrency 1 --out", folder)
                            .err())
                    .contains("use fewer shards");
            assertThat(Call.of(load + " --shard 0/2 --seed random --out", folder)
                            .err())
                    .contains("give them all one number");
            assertThat(Call.of(load + " --shard 2/2 --out", folder).err()).contains("index is 2; use 0 to 1");
            assertThat(server.prompts).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "auto | SLURM_ARRAY_TASK_ID=3 SLURM_ARRAY_TASK_MIN=1 SLURM_ARRAY_TASK_MAX=4 SLURM_ARRAY_TASK_COUNT=4 SLURM_PROCID=0 SLURM_NTASKS=1 | 2/4",
                "auto/9 | SLURM_ARRAY_TASK_ID=5 SLURM_ARRAY_TASK_COUNT=2 | 5/9",
                "auto | SLURM_PROCID=1 SLURM_NTASKS=2 | 1/2",
                "auto/3 | JOB_COMPLETION_INDEX=2 | 2/3",
                "auto | JOB_COMPLETION_INDEX=2 | use auto/N",
                "auto | SLURM_ARRAY_TASK_ID=5 SLURM_ARRAY_TASK_MIN=0 SLURM_ARRAY_TASK_MAX=5 SLURM_ARRAY_TASK_COUNT=2 | has gaps",
                "auto | A=1 | found neither"
            })
    void autoReadsTheSchedulersVariables(String flag, String variables, String expected) {
        Map<String, String> environment = SettingValues.pairs("", List.of(variables.split(" ")));
        Supplier<Shard> parsed = () -> ShardFiles.parse(flag, name -> Optional.ofNullable(environment.get(name)));

        if (expected.matches("\\d/\\d")) {
            assertThat(parsed.get()).hasToString(expected);
        } else {
            assertThatThrownBy(parsed::get).hasMessageContaining(expected);
        }
    }

    @Test
    void serversAreSharedOutButComparedOnesStayTogether() throws IOException {
        assertThat(Call.of("run --dry-run --shard 1/2", recipe(RecipeRunTest.SIZES))
                        .out())
                .contains("2 points", "tp=4, concurrency=1", "tp=4, concurrency=8")
                .doesNotContain("tp=1");
        Path compared = recipe(RecipeRunTest.SIZES.replace("compare: []", ""));
        assertThat(Call.of("run --dry-run --shard 0/2", compared).out()).contains("4 points");
        assertThat(Call.of("run --simulate --shard 1/2", compared, "--out", folder.resolve("out"))
                        .status())
                .isZero();
    }

    @Test
    void recipeShardsMergeIntoAnOrdinarySweepThatNamesWhatIsMissing() throws IOException {
        Path recipe = recipe(RecipeRunTest.SIZES);
        Path out = folder.resolve("out");
        assertThat(Call.of("run --simulate --shard 0/2", recipe, "--out", out).status())
                .isZero();
        assertThat(Call.of("report", out).err()).contains("streamgauge merge");

        Call half = Call.of("merge", out);
        assertThat(half.status()).isEqualTo(1);
        assertThat(half.out()).contains("shard 1/2 is missing");
        assertThat(Call.of("submit --dry-run -- run --simulate", recipe, "--out", out)
                        .out())
                .contains("--array=1\n", "--gres=gpu:4")
                .doesNotContain("gpu:1");

        Call.of("run --simulate --max-requests 3 --shard 1/2", recipe, "--out", out);
        assertThat(Call.of("merge", out).out()).contains("does not match the others", "its plan is");

        Call.of("run --simulate --shard 1/2", recipe, "--out", out);
        assertThat(Call.of("merge", out).status()).isZero();
        assertThat(Results.load(out).points()).hasSize(4).allMatch(Point::isClean);
        assertThat(Call.of("submit --dry-run -- run --simulate", recipe, "--out", out)
                        .err())
                .contains("2 of 2 shards to run");
        assertThat(Call.of("submit -- run --simulate --reuse", recipe, "--out", out, "--baseline", baseline())
                        .err())
                .contains("0 of 2 shards to run");
        assertThat(Call.of("run --simulate --reuse", recipe, "--out", out).err())
                .contains("4 of 4 points need no more");
    }

    @Test
    void aComparisonAcrossHostsSaysSo() {
        Function<String, Point> on = host ->
                Point.of(Summary.of(Scores.of(Map.of(Metric.OUTPUT_THROUGHPUT, 5.0)), Map.of("host", host), List.of()));

        assertThat(Comparison.of(on.apply("n1"), on.apply("n2"), Metric.OUTPUT_THROUGHPUT)
                        .findings())
                .extracting(Finding::kind)
                .containsExactly(Finding.Kind.DIFFERENT_HOSTS);
        assertThat(Comparison.of(on.apply("n1"), on.apply("n1"), Metric.OUTPUT_THROUGHPUT)
                        .findings())
                .isEmpty();
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void onASharedNodeAJobAsksForCpusUpToWhatANodeHas() throws IOException {
        Object[] run = {"--", "run", recipe(RecipeRunTest.SIZES), "--out", folder};
        StandIn.script(folder, "sinfo", "printf '4 (null)\\n12 gpu:8\\n96 gpu:8\\n'");

        assertThat(Call.of("submit --dry-run --no-exclusive", run).out())
                .contains("--cpus-per-task=8\n", "--cpus-per-task=14\n");
        assertThat(Call.in(Map.of("PATH", folder + "/bin"), false, "submit --dry-run --no-exclusive", run)
                        .out())
                .contains("--cpus-per-task=8\n", "--cpus-per-task=12\n");
        assertThat(Call.of("submit --dry-run --no-exclusive -c 3", run).out()).doesNotContain("--cpus-per-task");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aUsersFiltersForSqueueDoNotHideOurJobs() throws IOException {
        StandIn.script(folder, "sbatch", "echo 7");
        StandIn.script(
                folder,
                "squeue",
                "[ -n \"$SQUEUE_PARTITION\" ] || [ -e \"$0.asked\" ] || echo RUNNING; : > \"$0.asked\"");
        Map<String, String> environment = Map.of("PATH", folder + "/bin", "SQUEUE_PARTITION", "other");

        assertThat(Call.in(environment, false, "submit -- bench serve --out", folder.resolve("out"))
                        .err())
                .contains("1 RUNNING");
    }

    @Test
    void theBatchScriptKeepsTextAsTextAndShowsNoSecret() throws IOException {
        Call run = Call.of(
                "submit --dry-run --program sg --partition big --time=30 --gres=tmp:1G -- run --env HF_TOKEN=hf_planted --only",
                "tp=1|$(x)",
                "--server-arg=--api-key planted",
                recipe(RecipeRunTest.SIZES),
                "--out",
                folder);
        Call load = Call.of(
                "submit --dry-run --no-exclusive --program sg -N 3 -- bench serve --header x-team=planted --out",
                folder);

        assertThat(run.out())
                .startsWith("#!/bin/sh\n")
                .contains(
                        "#SBATCH --gres=gpu:1\n#SBATCH --exclusive\n",
                        "--partition big --time=30 --gres tmp:1G,gpu:1",
                        "--only 'tp=1|$(x)'",
                        "--shard \"$SLURM_ARRAY_TASK_ID/1\"")
                .doesNotContain("planted");
        assertThat(load.out())
                .contains("--nodes=3", "--no-requeue", "exec srun", "--shard auto/3")
                .doesNotContain("--exclusive", "--gres", "planted");
        assertThat(Call.of("submit -- bench serve").err()).contains("add --out");
        assertThat(Call.of("submit -- bench serve --num-promts 5").err()).contains("did you mean --num-prompts?");
        assertThat(Call.of("submit -- bench serve --out", folder).err()).contains("sbatch is not on the PATH");
    }

    @Test
    void ctrlCCancelsTheJobs() throws IOException {
        StandIn.script(folder, "sbatch", "echo '41;cluster'");
        StandIn.script(
                folder,
                "squeue",
                "[ -e '" + folder + "/cancelled' ] || { echo 'PENDING (Resources)'; : > '" + folder + "/asked'; }");
        StandIn.script(folder, "scancel", "echo \"$@\" > '" + folder + "/cancelled'");
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        PrintStream stream = new PrintStream(output, true, UTF_8);
        Terminal terminal = new Terminal(stream, stream, Map.of("PATH", folder + "/bin"), false);
        new Thread(() -> terminal.interrupt()
                        .complete(Waits.until(() -> Files.exists(folder.resolve("asked")), ofSeconds(60))))
                .start();

        assertThat(Commands.run(terminal, "submit", "--", "bench", "serve", "--out", folder + "/out"))
                .isEqualTo(1);
        assertThat(folder.resolve("cancelled")).hasContent("41");
        assertThat(output.toString(UTF_8)).contains("1 PENDING (Resources)", "Cancelling 41");
    }
}
