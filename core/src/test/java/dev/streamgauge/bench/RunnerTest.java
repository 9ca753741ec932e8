package dev.streamgauge.bench;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.measure.ListedSummary;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Scores;
import dev.streamgauge.server.Launcher;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.server.ServerCommand;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RunnerTest {
    static final Workload LOAD = Workload.of(Dataset.random(8, 4)).requests(4);
    static final Simulator QUICK = Simulator.create().fixedTiming(ofMillis(1), ofMillis(1));
    private static final List<String> CALLS = new ArrayList<>();

    private final List<String> output = new ArrayList<>();

    @Fork(2)
    @Warmup(iterations = 1)
    @Measurement(iterations = 2)
    public static class Sweeping {
        @Param({"1", "2"})
        int concurrency;

        @Param
        boolean bundled;

        @Benchmark
        public Scenario serve() {
            CALLS.add("plan");
            return Scenario.of(QUICK.streamInterval(bundled ? 2 : 1), LOAD.maxConcurrency(concurrency));
        }

        @Setup
        public void before(RunningServer server) {
            CALLS.add((bundled ? "B" : "A") + concurrency + (server.isAlive() ? "" : " dead"));
        }

        @TearDown
        public void after() {
            CALLS.add(".");
        }
    }

    @BeforeEach
    void forgetCalls() {
        CALLS.clear();
    }

    @Test
    void pointsWithEqualServersShareForksAndTheSidesAlternate() {
        Results results = Runner.of(Sweeping.class).onProgress(output::add).run();

        assertThat(String.join(" ", CALLS)).isEqualTo("plan plan plan plan A1 . A2 . B1 . B2 . A1 . A2 . B1 . B2 .");
        assertThat(output)
                .filteredOn(line -> line.startsWith("# Starting a server"))
                .hasSize(4);
        assertThat(output)
                .filteredOn(line -> line.startsWith("# Warmup Iteration 1: "))
                .hasSize(8);
        assertThat(output).anyMatch(line -> line.matches("# Run progress: 50.00% complete, ETA \\d\\d:\\d\\d:\\d\\d"));
        Point point = results.point("serve", "concurrency=2", "bundled=true");
        assertThat(point.forks().stream().flatMap(List::stream))
                .map(run -> run.metadata().get("fork") + "/" + run.metadata().get("iteration"))
                .containsExactly("1/1", "1/2", "2/1", "2/2");
        assertThat(results.toString())
                .containsPattern(
                        "Benchmark +\\(concurrency\\) +\\(bundled\\) +Metric +Cnt +Score +Error +Units +Failed")
                .containsPattern("Sweeping.serve +2 +true +outputThroughput +2 +[\\d.]+ +\\+/- [\\d.]+ +tok/s +0")
                .contains("simulated");
        assertThatThrownBy(() -> results.point("bundled=true")).hasMessageContaining("matches 2 points");
    }

    @Test
    void theRunnerFiltersPointsAndOverridesAnnotations() {
        Runner runner = Runner.of(Sweeping.class)
                .onProgress(output::add)
                .forks(1)
                .warmupIterations(0)
                .iterations(1);

        assertThat(runner.param("concurrency", "3", "4")
                        .only("bundled=false")
                        .exclude("=4")
                        .run()
                        .points())
                .map(Point::name)
                .containsExactly("Sweeping.serve[concurrency=3, bundled=false]");
        assertThat(CALLS).containsExactly("plan", "A3", ".");
        assertThatThrownBy(runner.only("nothing")::run)
                .hasMessageContainingAll("No point is left", "Sweeping.serve[concurrency=1");
        assertThatThrownBy(runner.param("conc", "1")::run).hasMessageContaining("[concurrency, bundled]");
        assertThatThrownBy(runner.param("concurrency", "many")::run)
                .hasMessage("Sweeping.concurrency: the value \"many\" is not a valid int");
    }

    public static class WrongReturn {
        @Benchmark
        public void serve() {}
    }

    public static class Hidden {
        @Benchmark
        Scenario serve() {
            return null;
        }
    }

    public static class WrongSetup extends Sweeping {
        @Setup
        public void prepare(String text) {}
    }

    public static class WrongParam extends Sweeping {
        @Param("1")
        List<Integer> sizes;
    }

    @Fork(0)
    public static class NoForks extends Sweeping {}

    public class Inner extends Sweeping {}

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            WrongReturn | WrongReturn.serve: a @Benchmark method must take nothing and return a Scenario
            Hidden      | Hidden.serve: a @Benchmark method must be public
            WrongSetup  | WrongSetup.prepare: a @Setup method must take nothing or a RunningServer
            WrongParam  | WrongParam.sizes: a @Param field must be an int
            NoForks     | @Fork on NoForks is 0
            Inner       | not an inner class
            """)
    void aWronglyWrittenClassNamesTheMemberAndTheRule(String name, String message) throws ClassNotFoundException {
        assertThatThrownBy(Runner.of(Class.forName(RunnerTest.class.getName() + "$" + name))::run)
                .hasMessageContaining(message);
    }

    @Test
    void aBadDatasetTokenizerOrFolderIsFoundBeforeAnyServerStarts() {
        Launcher never = () -> {
            throw new AssertionError("started");
        };
        Function<Workload, Runner> after = bad -> Runner.of(List.of(
                Scenario.of(never, LOAD).named("good"), Scenario.of(never, bad).named("bad")));

        assertThatThrownBy(after.apply(Workload.of(Dataset.shareGpt(Path.of("none.json"))))::run)
                .hasMessageContaining("none.json");
        assertThatThrownBy(after.apply(LOAD.tokenizer("/no/tokenizer"))::run).hasMessageContaining("/no/tokenizer");
        assertThatThrownBy(after.apply(LOAD).out(Path.of("pom.xml/results"))::run)
                .hasMessageContaining("out is pom.xml");
    }

    @Test
    void anExistingEndpointHasOneForkAndSaysSo() {
        try (RunningServer server = QUICK.start()) {
            Results results = Runner.of(List.of(Scenario.of(server.endpoint(), LOAD)))
                    .onProgress(output::add)
                    .run();

            assertThat(results.point().forks())
                    .singleElement()
                    .satisfies(fork -> assertThat(fork).hasSize(3));
            assertThat(results.toString()).contains("* Within one server");
        }
    }

    /** Given figures, since a short reply that a busy machine reads all at once has no tokens/s/user. */
    private static Point pointOf(String name, int inputTokens, double failed) {
        RunPlan plan = Specs.of(Workload.of(Dataset.random(inputTokens, 4))).plan();
        return Point.of(new ListedSummary(
                Scores.of(Map.of(
                        Metric.TOKENS_PER_USER, 100.0, Metric.TOKENS_PER_GPU, 50.0, Metric.FAILED_REQUESTS, failed)),
                plan,
                Map.of("benchmark", name, "server.gpus", "2"),
                List.of(Finding.note(Finding.Kind.SIMULATED, "made up"))));
    }

    @Test
    void eachDatasetHasItsOwnFrontierWithoutThePointsThatFailed() {
        Results results = Results.of(List.of(pointOf("short", 8, 0), pointOf("long", 9, 0), pointOf("flaky", 7, 1)));

        assertThat(Frontier.of(results))
                .extracting(Frontier::dataset, frontier -> frontier.points().toString())
                .containsExactly(tuple("random, 8 in, 4 out", "[short]"), tuple("random, 9 in, 4 out", "[long]"));
        assertThat(Frontier.of(results).get(0).toString())
                .isEqualTo("Frontier of random, 8 in, 4 out (simulated)\nshort  100.00 tok/s/user  50.00 tok/s/GPU\n");
    }

    @Test
    void twoPointsOnOneServerNeverSendTheSameRandomPrompts() {
        try (RunningServer server = QUICK.prefixCaching(true).start()) {
            Scenario scenario = Scenario.of(
                    server.endpoint(), Workload.of(Dataset.random(64, 1)).requests(4));

            assertThat(Runner.of(List.of(scenario.named("A"), scenario.named("B")))
                            .onProgress(output::add)
                            .run()
                            .toString())
                    .doesNotContain("prefix-cache");
        }
    }

    @Test
    void aFailingStepCostsOnlyItsPointAndShowsNoPassword() {
        Scenario scenario = Scenario.of(QUICK, LOAD);
        Scenario broken = scenario.param("url", "http://me:hunter@host").tearDown(server -> {
            throw new AssertionError("cannot reach http://me:hunter@host");
        });

        Results results = Runner.of(List.of(broken, scenario.named("fine")))
                .forks(1)
                .onProgress(output::add)
                .run();

        assertThat(results.point("fine").isClean()).isTrue();
        assertThat(String.join("\n", output))
                .contains("FAILED scenario[url=http://host]: cannot reach")
                .doesNotContain("hunter");
        assertThatThrownBy(() -> Frontier.of(results)).hasMessageContaining("fine has no GPU count");
    }

    @Test
    void aSimulatedRunStartsNoEngineAndItsFolderIsRefusedForARealRun(@TempDir Path out) {
        Launcher real = new Launcher() {
            @Override
            public RunningServer start() {
                throw new AssertionError("started");
            }
        };
        Runner runner = Runner.of(List.of(Scenario.of(real, LOAD).evaluate(Evaluation.of("never", server -> {
                    throw new AssertionError("evaluated");
                }))))
                .forks(1)
                .warmupIterations(0)
                .iterations(1)
                .out(out)
                .onProgress(line -> {});

        Point point = runner.simulate().profiler(Profiler.torch()).run().point();

        assertThat(point.isClean()).isTrue();
        assertThat(point.runs().get(0).findings())
                .extracting(Finding::kind)
                .contains(Finding.Kind.SIMULATED)
                .doesNotContain(Finding.Kind.EVALUATION_FAILED);
        assertThatThrownBy(runner.reuse()::run).hasMessageContaining("cannot be mixed");
    }

    @Test
    void aLauncherReportsToTheRunnerUnlessItHasItsOwnListenerAndFolder(@TempDir Path out) {
        List<String> runners = new ArrayList<>();
        List<String> own = new ArrayList<>();
        Runner.of(List.of(
                        Scenario.of(ServerCommand.of("sh", "-c", "exit 1", "{port}"), LOAD)
                                .named("plain"),
                        Scenario.of(
                                        ServerCommand.of("sh", "-c", "exit 2", "{port}")
                                                .onProgress(own::add)
                                                .logFolder(out.resolve("mine")),
                                        LOAD)
                                .named("own")))
                .out(out)
                .onProgress(runners::add)
                .run();

        assertThat(runners)
                .filteredOn(line -> line.matches("# Starting .* on port .*"))
                .singleElement()
                .asString()
                .contains(out.resolve("logs").toString());
        assertThat(own).anyMatch(line -> line.contains(out.resolve("mine").toString()));
    }
}
