package dev.streamgauge.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamgauge.internal.measure.Summaries;
import dev.streamgauge.load.LoadTest;
import dev.streamgauge.result.Goodput;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.LaunchException;
import dev.streamgauge.server.Launcher;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Fault;
import dev.streamgauge.workload.Conversations;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Rate;
import dev.streamgauge.workload.Workload;
import dev.streamgauge.workload.WorkloadException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What follows from a run's being described by one plan. */
class PlanCompositionTest {
    private static final Workload LOAD = RunnerTest.LOAD;
    private static final Gate LENIENT = Gate.on(Metric.OUTPUT_TOKENS, 0.9);

    @TempDir
    Path folder;

    private Results sweep(Scenario... scenarios) {
        return Runner.of(List.of(scenarios))
                .forks(1)
                .warmupIterations(0)
                .iterations(1)
                .out(folder)
                .reuse()
                .onProgress(line -> {})
                .run();
    }

    private static RunResult run(Workload workload) {
        try (RunningServer server = RunnerTest.QUICK.start()) {
            return server.run(workload);
        }
    }

    private static Workload mixOf(int promptTokens) {
        return Workload.mix()
                .add("a", LOAD)
                .add("b", Workload.of(Dataset.random(promptTokens, 4)).requests(2))
                .build();
    }

    @Test
    void aChangeOfAnySettingMeasuresThePointAgain() {
        Scenario plain = Scenario.of(RunnerTest.QUICK, LOAD);
        List<Scenario> scenarios = List.of(
                plain,
                Scenario.of(RunnerTest.QUICK, LOAD.withoutRepeats()),
                plain.configure(test -> test.deadline(Duration.ofHours(1))),
                plain.configure(test -> test.deadline(Duration.ofHours(2))),
                plain);

        List<Instant> starts = scenarios.stream()
                .map(scenario -> sweep(scenario).point().runs().get(0).startedAt())
                .toList();

        assertThat(starts.subList(0, 4)).doesNotHaveDuplicates();
        assertThat(starts.get(4)).isEqualTo(starts.get(0));
    }

    @Test
    void aReusedRunIsJudgedByTodaysObjectives() throws IOException {
        Scenario plain = Scenario.of(RunnerTest.QUICK, LOAD);
        Point met = sweep(plain.configure(test -> test.slo(Metric.OUTPUT_TOKENS, 1)))
                .point();

        Point missed = sweep(plain.configure(test -> test.slo(Metric.OUTPUT_TOKENS, 1e9)))
                .point();

        assertThat(missed.runs().get(0).startedAt()).isEqualTo(met.runs().get(0).startedAt());
        assertThat(List.of(met, missed, Results.load(folder).point()))
                .map(point -> point.judge().passed())
                .containsExactly(true, false, false);
    }

    @Test
    void aMixWithARandomSeedCanBeGated() {
        assertThat(LENIENT.check(Point.of(run(mixOf(8).randomSeed())), Point.of(run(mixOf(8).randomSeed())))
                        .passed())
                .isTrue();
    }

    @Test
    void twoMixesHaveAFrontierEach() {
        UnaryOperator<LoadTest> onOneGpu = test -> test.metadata("server.gpus", "1");

        Results results = sweep(
                Scenario.of(RunnerTest.QUICK, mixOf(8)).named("short").configure(onOneGpu),
                Scenario.of(RunnerTest.QUICK, mixOf(80)).named("long").configure(onOneGpu));

        assertThat(Frontier.of(results)).hasSize(2);
    }

    @Test
    void twoPartsOfOneRunCanBeCompared() {
        RunResult mix = run(Workload.mix().add("a", LOAD).add("b", LOAD).build());

        assertThat(Comparison.of(Point.of(mix.part("a")), Point.of(mix.part("b")), Metric.OUTPUT_TOKENS)
                        .findings())
                .isEmpty();
    }

    @Test
    void aStageKeepsItsFiguresWhenItIsSaved() throws IOException {
        Duration length = Duration.ofMillis(200);
        RunResult stage = run(Workload.of(Dataset.random(8, 40))
                        .stage(length, Rate.constant(20))
                        .stage(length, Rate.constant(100)))
                .stages()
                .get(1);

        stage.save(folder.resolve("stage.json"));

        assertThat(Summaries.figures(
                        RunResult.load(folder.resolve("stage.json")).scores()))
                .isEqualTo(Summaries.figures(stage.scores()));
    }

    @Test
    void goodputAndTimeToFirstAnswerAreObjectivesLikeAnyOther() throws IOException {
        try (RunningServer server = RunnerTest.QUICK.start()) {
            RunResult result = server.loadTest(
                            LOAD.requests(40).goodput(Goodput.limits().e2el(Duration.ofHours(1))))
                    .slo(Metric.GOODPUT, 1e-9)
                    .slo(Latency.TIME_TO_FIRST_ANSWER.median(), 1e9)
                    .journal(folder.resolve("run.journal"))
                    .run();

            assertThat(Point.of(result).judge().passed()).isTrue();
            assertThat(RunResult.load(folder.resolve("run.journal")).scores().get(Metric.GOODPUT))
                    .isPresent();
        }
    }

    @Test
    void aDatasetOfTheUsersCannotTurnConversationsIntoSingleTurns() {
        Conversations conversations = Dataset.conversations(Dataset.random(8, 2));

        assertThatThrownBy(() -> run(
                        Workload.of(context -> conversations.requests(context)).requests(1)))
                .isInstanceOf(WorkloadException.class);
    }

    @Test
    void aRateCannotDropStages() {
        assertThatThrownBy(() ->
                        LOAD.stage(Duration.ofSeconds(1), Rate.constant(1)).rate(Rate.constant(2)))
                .isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void capacityAndASearchAgreeOnAllowedFailures() {
        Results results = sweep(Scenario.of(
                RunnerTest.QUICK.fault(Fault.httpStatus(500).every(20)),
                LOAD.requests(40).maxConcurrency(2)));
        Capacity capacity = Capacity.of(results).demand(1).gpuPrice(1).gpus(1);

        assertThat(capacity.slo(Metric.FAILURE_RATE, 0.10).options()).hasSize(1);
        assertThat(capacity.slo(Metric.FAILURE_RATE, 0.01).options()).isEmpty();
    }

    @Test
    void aTunerGoesOnToMoreDevicesAfterRunningOutOfMemory() {
        List<Scenario> scenarios = new ArrayList<>();
        for (int devices : List.of(1, 2, 4)) {
            Launcher launcher = () -> {
                if (devices == 1) {
                    throw new LaunchException("HIP out of memory");
                }
                return RunnerTest.QUICK.start();
            };
            scenarios.add(Scenario.of(launcher, LOAD).param("devices", devices));
        }

        Tuner.Outcome outcome = Tuner.of(
                        Runner.of(scenarios).warmupIterations(0).iterations(1).onProgress(line -> {}))
                .maximize(Metric.OUTPUT_THROUGHPUT)
                .run();

        assertThat(outcome.best()).isPresent();
    }
}
