package dev.streamgauge.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.streamgauge.bench.Results;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Waits;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.server.StandIn;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.toolkit.report.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Searches, the tuner and sizing, from the command line. */
class DecidingTest {
    private static final String ONCE = "forks: 1\nwarmup-iterations: 0\niterations: 1\n";

    @TempDir
    Path folder;

    /** A child process that notes each start, runs out of memory above 16 sequences, and is otherwise the simulator. */
    private Path tunedRecipe() throws IOException {
        Path engine = StandIn.script(
                folder,
                "engine",
                "echo \"$1\" >>'" + folder + "/starts'\n"
                        + "[ \"$1\" -le 16 ] || { echo 'torch.OutOfMemoryError: HIP out of memory'; exit 1; }\n"
                        + "exec '" + String.join("' '", StandIn.javaCommand(Main.class))
                        + "' simulate --step-ms 30 --max-num-seqs \"$1\" --port \"$2\"");
        return Files.writeString(folder.resolve("r.yaml"), ONCE + """
                tune: {maximize: outputThroughput, starts: 8}
                matrix: {seqs: [1, 16, 32, 64, 128]}
                servers:
                  s: {engine: command, program: "%s", args: "${seqs} {port}", stop-grace: 1s}
                workloads:
                  w: {random-input-len: 8, random-output-len: 3, num-prompts: 16, max-concurrency: 16}
                """.formatted(engine));
    }

    @Test
    void aKilledTunerResumesWithoutRepeatingAStartAndWritesItsWinner() throws IOException, InterruptedException {
        Path recipe = tunedRecipe();
        Path out = folder.resolve("out");
        Path log = folder.resolve("log");
        Process first = new ProcessBuilder(Copies.joined(
                        StandIn.javaCommand(Main.class), List.of("run", recipe.toString(), "--out", out.toString())))
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            assertThat(Waits.until(() -> StandIn.notes(folder, "starts").size() >= 3, Duration.ofMinutes(2)))
                    .isTrue();
        } finally {
            first.destroyForcibly().waitFor();
        }
        List<String> finished = StandIn.notes(folder, "starts").subList(0, 2);

        Call call = Call.of("run", recipe, "--out", out);

        List<String> starts = StandIn.notes(folder, "starts");
        assertThat(call.status()).as(call.err()).isZero();
        assertThat(call.out()).contains("Best outputThroughput: r[seqs=16]", "The best server's command", "engine 16 ");
        assertThat(starts).hasSizeLessThanOrEqualTo(8);
        assertThat(finished.stream().filter(seqs -> Integer.parseInt(seqs) > 16))
                .isNotEmpty()
                .allMatch(seqs -> Collections.frequency(starts, seqs) == 1);
        assertThat(Call.of("run --reuse", recipe, "--out", out).status()).isZero();
        assertThat(StandIn.notes(folder, "starts")).isEqualTo(starts);
        assertThat(Call.of("run --dry-run", out.resolve("best.yaml")).out()).contains("engine 16 ", "# 1 point,");
    }

    @Test
    void aSearchResumesOnlyIfItWasStopped() throws IOException {
        try (RunningServer server = Simulator.create().start()) {
            String search = "bench serve --random-input-len 8 --random-output-len 2 --num-prompts 16"
                    + " --search concurrency=2..8 --slo e2el.mean=60s --out " + folder + " --base-url "
                    + server.endpoint().url();
            String answer = "Highest passing concurrency: 8,";

            Call first = Call.of(search);
            Call again = Call.of(search);
            // This is what a search leaves when it is killed.
            Files.createFile(folder.resolve(".sweep.json.running"));
            Call resumed = Call.of(search);

            assertThat(List.of(first, again, resumed)).allSatisfy(call -> {
                assertThat(call.status()).as(call.err()).isZero();
                assertThat(call.out()).contains(answer);
                assertThat(call.err()).doesNotContain("Starting a server");
            });
            assertThat(again.err()).contains("Iteration 1:");
            assertThat(resumed.err()).doesNotContain("Iteration");
        }
    }

    @Test
    void aRecipesFinishedSearchIsReusedIfThatIsAskedFor() throws IOException {
        Path recipe = Files.writeString(folder.resolve("r.yaml"), ONCE + """
                search: {concurrency: [2, 4]}
                slo: {e2el.mean: 60s}
                servers: {s: {engine: vllm, model: m}}
                workloads: {w: {random-input-len: 8, random-output-len: 2, num-prompts: 4}}
                """);

        Call first = Call.of("run --simulate", recipe, "--out", folder.resolve("out"));
        Call again = Call.of("run --simulate --reuse", recipe, "--out", folder.resolve("out"));

        assertThat(first.err()).contains("Starting a server");
        assertThat(again.err()).doesNotContain("Starting a server");
        assertThat(again.out()).contains("Highest passing concurrency: 4");
    }

    @Test
    void aSearchConfirmsItsAnswerWithAsManyRequestsAsThatTakesAndItsBudgetAllows() throws IOException {
        String search =
                "bench serve --simulate --random-input-len 8 --random-output-len 2 --num-prompts 8 --search concurrency=16..16 --slo ttft.p99=60s";

        assertThat(Call.of(search, "--out", folder).status()).isZero();
        assertThat(PointData.requestsIn(Results.load(folder).point())).isBetween(459L, 2000L);
        assertThat(Call.of(search + " --budget-requests 200").status()).isEqualTo(3);
        assertThat(Call.of(search + " --budget-requests 200 --allow-undecided").status())
                .isZero();
    }

    @Test
    void aLoadOfOpenSizeIsMeasuredUntilItsObjectiveIsDecidedAndAStatedOneIsObeyedOrRefused() throws IOException {
        String load =
                "bench serve --simulate --random-input-len 4 --random-output-len 1 --max-concurrency 64 --slo ttft.p99.8=60s";
        Call open = Call.of(load, "--out", folder);

        assertThat(open.status()).as(open.err()).isZero();
        assertThat(open.err()).startsWith("# Until its verdict is decided");
        assertThat(Report.load(folder).results().points())
                .map(PointData::requestsIn)
                .containsExactlyInAnyOrder(1000L, 2000L);
        assertThat(Call.of(load + " --budget-requests 150 --out", folder.resolve("short"))
                        .status())
                .isEqualTo(3);
        assertThat(PointData.requestsIn(
                        Report.load(folder.resolve("short")).results().point()))
                .isEqualTo(150);
        assertThat(Call.of("report --format junit", folder.resolve("short")).out())
                .contains("failures=\"1\"", "Undecided");
        assertThat(Call.of("report --format junit --slo ttft.p99.8=0.000001", folder.resolve("short"))
                        .out())
                .contains("no load meets");
        assertThat(Call.of(load + " --num-prompts 50").status()).isEqualTo(2);
        assertThat(Call.of(load + " --num-prompts 50 --allow-undecided").status())
                .isZero();
    }

    @Test
    void aSweepAddsForksOnlyWhereTheirNumberIsLeftOpen() throws IOException {
        String recipe = """
            warmup-iterations: 0
            iterations: 1
            slo: {ttft.p90: 60s}
            servers: {s: {engine: simulator}}
            workloads: {w: {random-input-len: 4, random-output-len: 1, num-prompts: 10}}
            """;
        Path file = Files.writeString(folder.resolve("r.yaml"), recipe);

        assertThat(Call.of("run", file, "--out", folder.resolve("out")).status())
                .isZero();
        assertThat(Results.load(folder.resolve("out")).point().forks()).hasSize(5);
        assertThat(Call.of("run --forks 3", file).status()).isEqualTo(2);
        assertThat(Call.of("run --budget-requests 40", file).status()).isEqualTo(3);
    }

    @Test
    void aRecipeSearchesEachServerAndFailsIfNoLoadPasses() throws IOException {
        Call call = Call.of("run --simulate", Files.writeString(folder.resolve("r.yaml"), ONCE + """
                search: {rate: [50, 100]}
                slo: {ttft.mean: 0.00001}
                servers: {s: {engine: vllm, model: m}}
                workloads: {w: {random-input-len: 8, random-output-len: 2, num-prompts: 4}}
                """));

        assertThat(call.status()).as(call.err()).isEqualTo(1);
        assertThat(call.out()).contains("no rate meets ttft.mean");
    }

    @Test
    void aSweepBeginsWithItsBestPoint() {
        assertThat(Call.of("report", Fixtures.sweep(folder, 20)).out().lines().filter(line -> line.startsWith("Best")))
                .singleElement()
                .asString()
                .contains("concurrency 16");
    }

    /** Its p99 TTFT is 50 ms for each request a second, and each request has 10 output tokens. */
    private Path imported() throws IOException {
        return Files.writeString(
                folder.resolve("r.jsonl"),
                Fixtures.row("a", 4, 1000, 1000, 4) + "\n" + Fixtures.row("a", 8, 1000, 1000, 8) + "\n"
                        + Fixtures.row("a", 16, 1000, 1000, 16));
    }

    @ParameterizedTest
    @CsvSource({"0, 13, 26, 78.0", "20%, 16, 32, 96.0"})
    void capacitySizesOnlyFromPointsThatMetTheObjectives(String headroom, int replicas, int gpus, double cost)
            throws IOException {
        Call call = Call.of(
                "capacity --demand 100 --gpu-price 3 --gpus 2 --slo ttft.p99=500 --format json --headroom",
                headroom,
                imported());

        List<?> options = (List<?>) Json.at(Json.parse(call.out()), "options");
        assertThat(options).hasSize(2);
        assertThat(Stream.of("replicas", "gpus", "costPerHour", "costPerMillionOutputTokens")
                        .map(key -> ((Number) Json.at(options.get(0), key)).doubleValue())
                        .limit(3))
                .containsExactly((double) replicas, (double) gpus, cost);
        assertThat(((Number) Json.at(options.get(0), "costPerMillionOutputTokens")).doubleValue())
                .isCloseTo(6 / (80 * 3600 / 1e6), within(1e-6));
    }

    @Test
    void capacityExitsWithOneIfNothingMetTheObjectives() throws IOException {
        assertThat(Call.of("capacity --demand 100 --gpu-price 3 --gpus 2 --slo ttft.p99=10", imported())
                        .status())
                .isEqualTo(1);
        assertThat(Call.of("capacity --demand 100 --gpu-price 3 --slo ttft.mean=1h", imported())
                        .err())
                .contains("--gpus");
        assertThat(Call.of("capacity --demand lots --gpu-price 3", imported()).err())
                .contains("--demand", "lots", "500users");
    }

    @Test
    void theManualGoesFromASearchToAPrice() throws IOException {
        String page = Files.readString(Path.of("../docs/sizing.md"));
        String block = page.substring(page.indexOf("```sh\n") + 6).split("```")[0];

        List<Call> calls = block.replace("\\\n", "")
                .lines()
                .map(line -> line.replaceFirst(" *#.*", "")
                        .replace("./streamgauge ", "")
                        .replace("examples/", "../examples/")
                        // Confirming the answer would take a minute, and depends on how busy this machine is.
                        .replace(" sizing", " " + folder + " --allow-undecided"))
                .map(Call::of)
                .toList();

        assertThat(calls)
                .hasSize(2)
                .allSatisfy(call -> assertThat(call.status()).as(call.err()).isZero());
        assertThat(calls.get(0).out()).doesNotContain("none failed");
        assertThat(calls.get(1).out()).containsPattern("\\d+ GPUs, as .* for [\\d.]+ an hour \\(simulated\\)");
    }

    @ParameterizedTest
    @CsvSource({"rocm, '1,728'", "trtllm, '1,152'"})
    void theReadyMadeSpacesPlan(String name, String settings) {
        assertThat(Call.of("run --dry-run ../examples/recipes/tune-" + name + ".yaml")
                        .out())
                .contains(settings + " settings")
                .doesNotContain("warning");
    }
}
