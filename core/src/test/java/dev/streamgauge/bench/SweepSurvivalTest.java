package dev.streamgauge.bench;

import static dev.streamgauge.bench.RunnerTest.LOAD;
import static dev.streamgauge.bench.RunnerTest.QUICK;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.streamgauge.internal.folder.RunFiles;
import dev.streamgauge.internal.folder.SweepIndex;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Scores;
import dev.streamgauge.result.Summary;
import dev.streamgauge.server.LaunchException;
import dev.streamgauge.server.Launcher;
import dev.streamgauge.server.Place;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.server.StandIn;
import dev.streamgauge.server.Vllm;
import dev.streamgauge.sim.Fault;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Request;
import dev.streamgauge.workload.Workload;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class SweepSurvivalTest {
    @TempDir
    Path folder;

    private final List<String> output = new ArrayList<>();

    private static Runner sweep(Launcher launcher, Workload load, Path folder, int... caps) {
        return Runner.of(Arrays.stream(caps)
                        .mapToObj(cap ->
                                Scenario.of(launcher, load.maxConcurrency(cap)).param("cap", cap))
                        .toList())
                .forks(2)
                .warmupIterations(0)
                .iterations(2)
                .out(folder.resolve("out"));
    }

    @Test
    void runsThatWereCompressedAfterwardsAreLoadedAndReused() throws IOException {
        Runner sweep = sweep(
                        Simulator.create(), Workload.of(Dataset.random(4, 2)).requests(2), folder, 1)
                .onProgress(output::add);
        Point measured = sweep.run().points().get(0);
        for (Path file : savedRuns().keySet()) {
            try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(Path.of(file + ".gz")))) {
                Files.copy(file, out);
            }
            Files.delete(file);
        }
        output.clear();

        assertThat(Results.load(folder.resolve("out")).points().get(0).estimate(Metric.OUTPUT_THROUGHPUT))
                .isEqualTo(measured.estimate(Metric.OUTPUT_THROUGHPUT));
        assertThat(sweep.reuse().run().points().get(0).runs()).hasSize(4);
        assertThat(iterationsRun()).isZero();
    }

    private long iterationsRun() {
        long count =
                output.stream().filter(line -> line.startsWith("Iteration")).count();
        output.clear();
        return count;
    }

    private Map<Path, String> savedRuns() throws IOException {
        Map<Path, String> runs = new HashMap<>();
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.filter(each -> each.getFileName().toString().startsWith("fork-"))
                    .toList()) {
                runs.put(file, Files.readString(file));
            }
        }
        return runs;
    }

    @Test
    void aWidenedSweepRunsOnlyItsNewPointsAndTheFolderLoadsWhole() throws IOException {
        sweep(QUICK, LOAD, folder, 4, 8).onProgress(line -> {}).run();

        Results widened = sweep(QUICK, LOAD, folder, 1, 4, 8)
                .reuse()
                .onProgress(output::add)
                .run();

        assertThat(output).contains("# Reusing 8 iterations; 2 of 3 points need no more");
        assertThat(iterationsRun()).isEqualTo(4);
        assertThat(Results.load(folder.resolve("out")))
                .hasToString(widened.toString().replaceAll(".*reused from.*\n", ""));
    }

    @Test
    void failedIterationsRunAgainAndAreKept() throws IOException {
        AtomicReference<Simulator> behind =
                new AtomicReference<>(QUICK.fault(Fault.errorEvent().every(7)));
        Launcher launcher = () -> behind.get().start();
        assertThat(sweep(launcher, LOAD, folder, 1)
                        .onProgress(line -> {})
                        .run()
                        .point()
                        .isClean())
                .isFalse();
        behind.set(QUICK);
        assertThat(sweep(launcher, LOAD, folder, 1)
                        .reuse()
                        .onProgress(output::add)
                        .run()
                        .point()
                        .isClean())
                .isTrue();
        assertThat(iterationsRun()).isEqualTo(2);
        assertThat(savedRuns().keySet().iterator().next().getParent().toFile().list())
                .filteredOn(name -> name.startsWith("failed-"))
                .hasSize(2);
    }

    static final class Victim {
        static final Simulator SLOW = Simulator.create().fixedTiming(ofMillis(150), Duration.ZERO);

        public static void main(String[] args) {
            sweep(SLOW, LOAD, Path.of(args[0]), 4, 8).run();
        }
    }

    @Test
    void aSweepKilledWithSigkillResumesWithNothingLostOrRepeated() throws Exception {
        Process victim = new ProcessBuilder(
                        Stream.concat(StandIn.javaCommand(Victim.class).stream(), Stream.of(folder.toString()))
                                .toList())
                .redirectErrorStream(true)
                .start();
        victim.inputReader()
                .lines()
                .filter(line -> line.startsWith("Iteration"))
                .skip(2)
                .findFirst()
                .orElseThrow();
        victim.destroyForcibly().waitFor();
        Map<Path, String> saved = savedRuns();
        assertThat(saved).hasSizeGreaterThanOrEqualTo(3);

        Results results =
                sweep(Victim.SLOW, LOAD, folder, 4, 8).onProgress(output::add).run();

        assertThat(iterationsRun()).isEqualTo(8 - saved.size());
        assertThat(savedRuns()).hasSize(8).containsAllEntriesOf(saved);
        assertThat(results.points()).allMatch(Point::isClean);
    }

    @Test
    void twoSweepsCannotShareAFolder() throws IOException {
        try (Closeable first = SweepIndex.lock(folder.resolve("out/sweep.json"))) {
            assertThatThrownBy(sweep(QUICK, LOAD, folder, 1)::run).hasMessageContaining("another sweep");
        }
    }

    @Test
    void aServerThatWillNotStartFailsOnlyItsOwnPointsAndIsNotTriedAgain() {
        AtomicInteger tries = new AtomicInteger();
        Launcher broken = () -> {
            throw new LaunchException("no GPU, try " + tries.incrementAndGet());
        };

        Results results = Runner.of(List.of(
                        Scenario.of(broken, LOAD).named("broken"),
                        Scenario.of(QUICK, LOAD).named("fine")))
                .onProgress(output::add)
                .run();

        assertThat(results.toString()).contains("FAILED broken: no GPU, try 1");
        assertThat(results.point("fine").isClean()).isTrue();
        assertThat(tries).hasValue(1);
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void whenTheServerDiesThatPointFailsAndANewServerTakesTheRest() throws IOException {
        Launcher diesAtTheThirdRequest =
                StandIn.as("vllm", Vllm.serve("/no/model").version("0.17.0"), folder, "die-serving");

        Results results = Runner.of(List.of(
                        Scenario.of(diesAtTheThirdRequest, StandIn.hello(5)).named("heavy"),
                        Scenario.of(diesAtTheThirdRequest, StandIn.hello(2)).named("light")))
                .forks(1)
                .warmupIterations(0)
                .iterations(1)
                .onProgress(output::add)
                .run();

        assertThat(results.point("heavy").failure().orElseThrow()).contains("out of memory");
        assertThat(results.point("heavy").runs().get(0).successful()).isEqualTo(2);
        assertThat(results.point("heavy").estimate(Metric.OUTPUT_THROUGHPUT)).isEmpty();
        assertThat(results.point("light").isClean()).isTrue();
        assertThat(StandIn.notes(folder, "pids")).hasSize(2);
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aNewerEngineInTheSameFolderIsRefusedByName() throws IOException {
        Vllm vllm = StandIn.as("vllm", Vllm.serve("/no/model"), folder, "");
        Runner nightly = sweep(vllm, StandIn.hello(1), folder, 1).forks(1).onProgress(output::add);
        StandIn.script(folder, "vllm", "export VERSION=0.17.0\n" + StandIn.shellCommand());
        nightly.run();
        StandIn.script(folder, "vllm", "export VERSION=0.18.0\n" + StandIn.shellCommand());

        assertThatThrownBy(nightly.reuse()::run)
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("server.version was \"0.17.0\" and is now \"0.18.0\"");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aComparisonIsRefusedWhenTranslationDroppedTheOnlyDifference() throws IOException {
        Vllm vllm = StandIn.as("vllm", Vllm.serve("/no/model").version("0.11.0"), folder, "");
        List<Scenario> sides = Stream.of("0", "1")
                .map(on -> Scenario.of(vllm.env("VLLM_ROCM_USE_AITER_TRITON_GEMM", on), StandIn.hello(1))
                        .param("gemm", on))
                .toList();

        Results results = Runner.of(sides)
                .forks(1)
                .warmupIterations(0)
                .iterations(1)
                .onProgress(output::add)
                .run();

        assertThatThrownBy(
                        () -> Comparison.of(results.point("gemm=0"), results.point("gemm=1"), Metric.OUTPUT_THROUGHPUT))
                .hasMessageContainingAll("ran the same command", "TRITON_GEMM=1");
    }

    @Test
    void otherPromptsAreAnotherPointAndAnotherWorkload() {
        Function<String, Results> sending =
                prompt -> sweep(QUICK, Workload.of(Dataset.of(List.of(Request.ofText(prompt, 2)))), folder, 1)
                        .onProgress(output::add)
                        .run();
        Results first = sending.apply("one");
        Results second = sending.apply("two");

        assertThat(iterationsRun()).isEqualTo(8);
        assertThat(Gate.on(Metric.OUTPUT_THROUGHPUT, 0.99).check(first, second).toString())
                .contains("FAIL", "dataset-digest");
        assertThat(second.toString()).contains("[repeated-prompts]");
    }

    @Test
    void pointsThatDifferOnlyInTheirOwnCodeKeepTheirOwnRuns() {
        List<Scenario> sides = Stream.of("a", "b")
                .map(side -> Scenario.of(QUICK, LOAD).named(side).configure(test -> test.metadata("side", side)))
                .toList();
        Runner runner = Runner.of(sides).forks(1).out(folder).onProgress(output::add);
        runner.run();

        assertThat(runner.only("b").run().point().forks().get(0).get(0).metadata())
                .containsEntry("side", "b");
    }

    @Test
    void aRerunWithoutTheEngineLeavesAFinishedFolderAsItWas() throws IOException {
        sweep(() -> QUICK.start(), LOAD, folder, 1).onProgress(output::add).run();
        Launcher gone = new Launcher() {
            @Override
            public RunningServer start() {
                throw LaunchException.missing("gone");
            }

            @Override
            public Map<String, String> identify() {
                throw LaunchException.missing("gone");
            }
        };

        assertThat(sweep(gone, LOAD, folder, 1)
                        .onProgress(output::add)
                        .run()
                        .point()
                        .failure())
                .hasValue("gone");
        assertThat(Results.load(folder.resolve("out")).point().isClean()).isTrue();
    }

    @Test
    void aWrongBaselineIsFoundBeforeAnyServerStarts() {
        Path baseline = folder.resolve("out");
        sweep(QUICK, LOAD, folder, 1, 2).onProgress(line -> {}).run();
        Gate gate = Gate.on(Metric.OUTPUT_TOKENS, 0.5);
        Runner nightly = sweep(QUICK, LOAD, folder.resolve("nightly"), 1, 2, 3).onProgress(output::add);

        assertThatThrownBy(() -> nightly.runGated(gate, folder.resolve("none"))).hasMessageContaining("no such file");
        assertThatThrownBy(() -> nightly.only("cap=3").runGated(gate, baseline))
                .hasMessageContaining("no clean runs of [scenario[cap=3]]");
        assertThatThrownBy(() -> nightly.out(baseline).runGated(gate, baseline))
                .hasMessageContaining("compared with themselves");
        assertThat(output).isEmpty();
        assertThat(nightly.only("cap=1").runGated(gate, baseline).toString())
                .startsWith("pass scenario[cap=1] (simulated)")
                .hasLineCount(1);
    }

    @Test
    void aRunThatItsFolderWillNotTakeGoesToTheTemporaryFolder() throws IOException {
        Path blocked = Files.createFile(folder.resolve("point")).resolve("fork-1-iteration-1.json");
        Summary run = Summary.of(Scores.of(Map.of(Metric.DURATION, 2.0)), Map.of(), List.of());

        String message = catchThrowable(() -> RunFiles.save(blocked, run)).getMessage();

        Path rescued = Path.of(message.replaceFirst(".*The run is in (.*), and belongs at .*", "$1"));
        assertThat(Summary.load(rescued).scores().get(Metric.DURATION)).hasValue(2.0);
        Files.delete(rescued);
    }

    @Test
    void aSweepThatCannotFindItsEngineLeavesAnEarlierOneAndSaysSo() throws IOException {
        sweep(QUICK, LOAD, folder, 1).forks(1).onProgress(line -> {}).run();

        sweep(Vllm.serve("m").in(Place.program(folder.resolve("absent"))), LOAD, folder, 1)
                .onProgress(output::add)
                .run();

        assertThat(Results.load(folder.resolve("out")).points()).singleElement().matches(Point::isClean);
        assertThat(output).anyMatch(line -> line.contains("still holds the results of an earlier sweep"));
    }
}
