package dev.streamgauge.bench;

import static dev.streamgauge.internal.plan.WorkloadSettings.EXTRA_BODY;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Waits;
import dev.streamgauge.internal.deploy.Command;
import dev.streamgauge.internal.measure.ListedSummary;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.result.Scores;
import dev.streamgauge.result.Summary;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.server.Vllm;
import dev.streamgauge.sim.Fault;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Request;
import dev.streamgauge.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An old run, or one of something else, is never taken for the right one. */
class StaleResultsTest {
    private static final Simulator QUICK = Simulator.create().fixedTiming(ofMillis(2), ofMillis(1));
    private static final Workload LOAD = Workload.of(Dataset.random(4, 2)).requests(2);
    private static final Gate LENIENT = Gate.on(Metric.OUTPUT_TOKENS, 0.5);

    @TempDir
    Path folder;

    private final List<String> output = new ArrayList<>();

    private Runner runner(String out, Scenario... scenarios) {
        return Runner.of(List.of(scenarios))
                .forks(1)
                .warmupIterations(0)
                .iterations(1)
                .out(folder.resolve(out))
                .onProgress(output::add);
    }

    private List<Path> files(String out, String names) throws IOException {
        try (Stream<Path> all = Files.walk(folder.resolve(out))) {
            return all.filter(file -> file.getFileName().toString().matches(names))
                    .toList();
        }
    }

    @Test
    void aFinishedSweepIsMeasuredAgainUnlessItsReuseIsAskedFor() throws IOException {
        AtomicReference<Simulator> behind = new AtomicReference<>(QUICK);
        Scenario own = Scenario.of(() -> behind.get().start(), LOAD);
        Gate gate = Gate.on(Metric.FAILURE_RATE, 0).and(Metric.OUTPUT_TOKENS, 0);
        Results baseline = runner("baseline", own).run();
        runner("out", own).run();
        behind.set(QUICK.fault(Fault.errorEvent().every(2)));

        assertThat(gate.check(baseline, runner("out", own).reuse().run()).passed())
                .isTrue();
        assertThat(runner("out", own).runGated(gate, folder.resolve("baseline")).passed())
                .isFalse();
        assertThat(files("out", "fork-.*"))
                .hasSize(2)
                .anyMatch(file -> file.toString().contains("/earlier-"));
    }

    @Test
    void anInterruptedSweepStillResumesUnderAGateAndTheVerdictGivesTheDate() {
        AtomicBoolean interrupt = new AtomicBoolean();
        Scenario first = Scenario.of(QUICK::start, LOAD).named("first").tearDown(server -> {
            if (interrupt.getAndSet(false)) {
                Thread.currentThread().interrupt();
            }
        });
        Scenario second = Scenario.of(QUICK::start, LOAD).named("second");
        runner("baseline", first, second).run();
        interrupt.set(true);
        runner("out", first, second).run();
        Thread.interrupted();

        assertThat(runner("out", first, second)
                        .runGated(LENIENT, folder.resolve("baseline"))
                        .toString())
                .containsPattern("pass first \\(simulated\\) \\(reused from \\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d UTC\\),")
                .contains("pass second (simulated),");
    }

    @Test
    void aSweepThatIsInterruptedAfterAFinishedOneResumesWithNoneOfThatOnesRuns() {
        AtomicBoolean interrupt = new AtomicBoolean();
        Scenario first = Scenario.of(QUICK::start, LOAD).named("first").tearDown(server -> {
            if (interrupt.getAndSet(false)) {
                Thread.currentThread().interrupt();
            }
        });
        Scenario second = Scenario.of(QUICK::start, LOAD).named("second");
        Results finished = runner("out", first, second).run();
        interrupt.set(true);
        Results stopped = runner("out", first).run();
        Thread.interrupted();
        Results resumed = runner("out", first, second).run();
        BiFunction<Results, String, Instant> start =
                (results, name) -> results.point(name).runs().get(0).startedAt();

        assertThat(start.apply(resumed, "first")).isEqualTo(start.apply(stopped, "first"));
        assertThat(start.apply(resumed, "second")).isAfter(start.apply(finished, "second"));
    }

    @Test
    void aMapWithNoOrderOfItsOwnIsSortedAndOneWithAnOrderKeepsIt() {
        Map<String, Object> unordered =
                Map.of("h", 8, "g", 7, "f", 6, "e", 5, "d", 4, "c", 3, "b", Set.of(9, 8, 7, 6, 5), "a", 1);
        Map<String, Object> ordered = new LinkedHashMap<>(Map.of("z", unordered));
        ordered.put("y", 0);
        Map<String, String> texts = Map.of("h", "", "g", "", "f", "", "e", "", "d", "", "c", "", "b", "", "a", "");

        assertThat(Json.toText(Specs.of(LOAD.extraBody("x", Collections.unmodifiableMap(ordered)))
                        .first()
                        .body()))
                .isEqualTo(
                        "{\"x\":{\"z\":{\"a\":1,\"b\":[5,6,7,8,9],\"c\":3,\"d\":4,\"e\":5,\"f\":6,\"g\":7,\"h\":8},\"y\":0}}");
        assertThat(Point.of("p", texts, List.of()).name()).isEqualTo("p[a=, b=, c=, d=, e=, f=, g=, h=]");
        assertThat(new Command(List.of("serve"), texts, Map.of()).environment().keySet())
                .containsExactly("a", "b", "c", "d", "e", "f", "g", "h");
    }

    @Test
    void aSettingIsNotTakenForASecretByItsName() {
        assertThat(Stream.of("addBosToken", "prompt_cache_key", "cacheKey", "max_token", "skip-special-token"))
                .noneMatch(Secrets::isSecretName);
        assertThat(Stream.of("accessToken", "HF_TOKEN", "x-key", "api_cache_key_secret", "authToken", "supertoken"))
                .allMatch(Secrets::isSecretName);
        Function<Boolean, Scenario> scenario =
                on -> Scenario.of(QUICK, LOAD.extraBody("useFancyToken", on)).param("useFancyToken", on);
        runner("out", scenario.apply(true)).run();

        assertThat(runner("out", scenario.apply(false))
                        .run()
                        .point("useFancyToken=false")
                        .runs()
                        .get(0)
                        .metadata())
                .containsEntry("workload.extraBody", "{\"useFancyToken\":false}");
    }

    @Test
    void aBaselineWhoseBodyWasInAnotherOrderOrPartlyHiddenIsStillAlike() {
        Function<String, Point> sent = body -> Point.of(new ListedSummary(
                Scores.of(Map.of(Metric.OUTPUT_TOKENS, 1.0)),
                RunPlan.ofWorkload(Settings.NONE.withWritten(EXTRA_BODY, "the body", body)),
                Map.of(),
                List.of()));
        Point old = sent.apply("{\"x\":{\"b\":2,\"a\":1},\"prompt_cache_key\":\"<redacted>\"}");

        assertThat(LENIENT.check(old, sent.apply("{\"x\":{\"a\":1,\"b\":2},\"prompt_cache_key\":\"k\"}"))
                        .passed())
                .isTrue();
        assertThat(LENIENT.check(old, sent.apply("{\"x\":{\"a\":1,\"b\":3},\"prompt_cache_key\":\"k\"}"))
                        .passed())
                .isFalse();
    }

    @Test
    void aRunIsNotReusedOnceItsCountOfGpusHasChanged() {
        IntFunction<RunResult> on =
                gpus -> runner("out", Scenario.of(Vllm.serve("m").gpus(gpus), LOAD))
                        .reuse()
                        .simulate()
                        .run()
                        .point()
                        .runs()
                        .get(0);
        RunResult one = on.apply(1);
        RunResult eight = on.apply(8);

        assertThat(eight.scores().get(Metric.TOKENS_PER_GPU)).hasValue(eight.totalThroughput() / 8);
        assertThat(on.apply(8).startedAt()).isEqualTo(eight.startedAt()).isNotEqualTo(one.startedAt());
    }

    @Test
    void twoDatasetsOfOnesOwnAreComparedByWhatTheySent() {
        try (RunningServer server = QUICK.start()) {
            IntFunction<Point> of = words -> Point.of(server.run(Workload.of(context -> Stream.generate(
                                    () -> Request.ofText("word ".repeat(words), 2))
                            .iterator())
                    .requests(3)));

            assertThat(LENIENT.check(of.apply(10), of.apply(2000)).toString()).contains("FAIL", "the prompts differ");
            assertThat(LENIENT.check(of.apply(10), of.apply(10)).passed()).isTrue();
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aRefusalInThisProcessLeavesTheFolderLockedToOthers() throws IOException {
        List<String> locks = new ArrayList<>();
        Scenario intruding = Scenario.of(QUICK, LOAD).setUp(server -> {
            assertThatThrownBy(runner("out", Scenario.of(QUICK, LOAD))::run).hasMessageContaining("another sweep");
            System.gc();
            Waits.sleep(ofMillis(300));
            Object inode = Uncheck.get(() -> Files.getAttribute(folder.resolve("out/.sweep.json.lock"), "unix:ino"));
            Uncheck.get(() -> Files.readAllLines(Path.of("/proc/locks"))).stream()
                    .filter(line -> line.contains(":" + inode + " "))
                    .forEach(locks::add);
        });

        assertThat(runner("out", intruding).run().point().isClean()).isTrue();
        assertThat(locks).hasSize(1);
    }

    @Test
    void aFigureThatWasZeroPassesWhileItStaysWithinItsAllowance() {
        BiFunction<Metric, Double, Point> with =
                (metric, value) -> Point.of(Summary.of(Scores.of(Map.of(metric, value)), Map.of(), List.of()));
        BiPredicate<Metric, Double> passes = (metric, value) -> Gate.on(metric, 0.01)
                .check(with.apply(metric, 0.0), with.apply(metric, value))
                .passed();

        assertThat(Stream.of(0.0, 0.01, 0.02).map(rate -> passes.test(Metric.FAILURE_RATE, rate)))
                .containsExactly(true, true, false);
        assertThat(Stream.of(0.0, 1.0).map(count -> passes.test(Metric.PREEMPTIONS, count)))
                .containsExactly(true, false);
    }

    @Test
    void aPointsCauseIsItsFailuresAndNotItsFirstWarning() {
        Workload repeated =
                Workload.of(Dataset.of(List.of(Request.ofText("hi", 2)))).requests(3);

        assertThat(runner("out", Scenario.of(QUICK.fault(Fault.httpStatus(500)), repeated))
                        .run()
                        .point()
                        .failure()
                        .orElseThrow())
                .contains("3 of 3 requests failed", "500");
    }

    @Test
    void aSearchWhoseLastProbeWasCutOffIsNotComplete() {
        Scenario interrupted = Scenario.of(QUICK, LOAD)
                .configure(test -> test.observe(run -> {
                    if (Specs.of(test).plan().maxConcurrency().orElseThrow() == 2) {
                        Thread.currentThread().interrupt();
                    }
                    return result -> {};
                }));

        Search.Outcome outcome =
                Search.concurrency(1, 2).slo(Latency.TTFT.mean(), 1e9).run(interrupted);
        Thread.interrupted();

        assertThat(outcome.probes()).map(Search.Probe::load).containsExactly(1.0);
        assertThat(outcome.isComplete()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{\"kind\": \"streamgauge-run\", \"sche"})
    void aDamagedRunIsLeftOutAndMeasuredAgain(String contents) throws IOException {
        Runner runner = runner("out", Scenario.of(QUICK, LOAD)).iterations(2);
        runner.run();
        Path damaged = Files.writeString(files("out", "fork-1-iteration-2.json").get(0), contents);
        Files.createFile(damaged.resolveSibling("." + UUID.randomUUID() + ".part"));
        Point loaded = Results.load(folder.resolve("out")).point();

        assertThat(loaded.runs()).hasSize(1);
        assertThat(loaded.failure().orElseThrow()).contains(damaged + " is empty or cut short");
        assertThat(runner.run().point().runs()).hasSize(2);
        assertThat(output).anyMatch(line -> line.startsWith("# WARNING: " + damaged));
        assertThat(files("out", ".*\\.part")).isEmpty();
    }

    @Test
    void anErrorFromOnePointsOwnCodeCostsOnlyThatPoint() {
        Scenario broken = Scenario.of(QUICK, LOAD).named("broken").tearDown(server -> {
            throw new NoClassDefFoundError("Helper");
        });
        Results results =
                runner("out", broken, Scenario.of(QUICK, LOAD).named("sound")).run();

        assertThat(results.point("broken").runs()).hasSize(1);
        assertThat(results.point("sound").isClean()).isTrue();
    }
}
