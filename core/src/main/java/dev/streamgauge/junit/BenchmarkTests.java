package dev.streamgauge.junit;

import dev.streamgauge.bench.Gate;
import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Runner;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.compare.ResultsData;
import dev.streamgauge.internal.folder.Verdicts;
import dev.streamgauge.internal.judge.Baseline;
import dev.streamgauge.internal.scenario.RunnerSpec;
import dev.streamgauge.internal.sweep.ScenarioSweep;
import dev.streamgauge.result.Metric;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.DynamicTest;
import org.opentest4j.TestAbortedException;

/**
 * Makes each of a runner's points a JUnit test. Return them from a {@code @TestFactory} method.
 *
 * <pre>{@code
 * return BenchmarkTests.of(Runner.of(Serving.class), Gate.on(Metric.OUTPUT_THROUGHPUT, 0.05), Path.of("baseline.json"));
 * }</pre>
 *
 * <p>The first test measures all the points, so that they share their servers. Each then prints its own scores, and passes or
 * fails by itself. Without an output folder, the runs are saved under the build's. If this machine lacks the engine or the GPUs,
 * the tests fail if the variable {@code CI} is set, and are otherwise skipped. The system property {@code streamgauge.failOnSkip}
 * overrides that.
 */
public final class BenchmarkTests {
    private final RunnerSpec runner;
    private final List<Metric> shown;
    private final Function<ScenarioSweep, ScenarioSweep.Judged> runSweep;
    private ScenarioSweep.@Nullable Judged measured;
    private @Nullable RuntimeException sweepFailure;
    private String missingRequirement = "";

    private BenchmarkTests(
            RunnerSpec runner, List<Metric> shown, Function<ScenarioSweep, ScenarioSweep.Judged> runSweep) {
        this.runner = runner;
        this.shown = shown;
        this.runSweep = runSweep;
    }

    /** A point fails if it does not finish, loses more requests than its scenario allows, or misses one of its objectives. */
    public static Stream<DynamicTest> of(Runner runner) {
        return new BenchmarkTests(Specs.of(runner), Specs.of(runner).metrics(), ScenarioSweep::runJudged).tests();
    }

    /** A point also fails if the gate does. {@link Runner#runGated} says how a baseline is recorded. */
    public static Stream<DynamicTest> of(Runner runner, Gate gate, Path baseline) {
        RunnerSpec spec = Specs.of(runner);
        List<Metric> shown = Copies.joined(
                        spec.metrics(), Specs.of(gate).allowedLosses().keySet())
                .stream()
                .distinct()
                .toList();
        return new BenchmarkTests(spec, shown, sweep -> sweep.runGated(Specs.of(gate), Baseline.at(baseline))).tests();
    }

    private Stream<DynamicTest> tests() {
        List<String> names = new ScenarioSweep(runner).names();
        return names.stream().map(name -> DynamicTest.dynamicTest(name, () -> judge(name, names)));
    }

    private synchronized ScenarioSweep.Judged measured() throws IOException {
        if (measured == null && sweepFailure == null) {
            ScenarioSweep sweep = new ScenarioSweep(
                    runner.folder().path() != null
                            ? runner
                            : runner.withFolder(runner.folder().at(ReportFiles.newFolder())));
            try {
                measured = Measurements.inTurn(() -> runSweep.apply(sweep));
                missingRequirement = sweep.missingRequirement().orElse("");
            } catch (RuntimeException e) {
                sweepFailure = e;
            }
        }
        if (sweepFailure != null) {
            throw sweepFailure;
        }
        return Objects.requireNonNull(measured);
    }

    private void judge(String name, List<String> names) throws IOException {
        ScenarioSweep.Judged all = measured();
        Point point = all.results().find(name).orElseThrow();
        boolean lacksRequirement = point.forks().isEmpty() && !missingRequirement.isEmpty();
        boolean isSkipped = point.isSkipped()
                ? !Boolean.getBoolean(SkipPolicy.PROPERTY)
                : lacksRequirement
                        && !SkipPolicy.failsOnMissingRequirement(
                                Optional.ofNullable(System.getProperty(SkipPolicy.PROPERTY)), System.getenv());
        if (isSkipped) {
            throw new TestAbortedException(point.failure().orElse(missingRequirement));
        }
        // A failure that belongs to no point, such as a baseline that cannot be written, fails every test.
        List<Verdicts.Line> lines = new ArrayList<>(all.verdicts().lines());
        lines.removeIf(line -> !line.point().equals(name) && names.contains(line.point()));
        if (point.isSkipped()) {
            point.failure().ifPresent(why -> lines.add(Verdicts.Line.failure(name, name + ": " + why)));
        }
        Verdicts own = new Verdicts(lines);
        System.out.print(new ResultsData(List.of(point), shown));
        if (own.passed()) {
            own.lines().stream().filter(line -> !line.point().isEmpty()).forEach(System.out::println);
        }
        own.require();
    }
}
