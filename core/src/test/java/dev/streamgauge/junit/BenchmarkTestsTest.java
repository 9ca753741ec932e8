package dev.streamgauge.junit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.streamgauge.bench.Gate;
import dev.streamgauge.bench.Results;
import dev.streamgauge.bench.Runner;
import dev.streamgauge.bench.Scenario;
import dev.streamgauge.result.Metric;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BenchmarkTestsTest {
    private static final Metric SCORE = Metric.higherIsBetter("score", "points");
    private static final Gate GATE = Gate.on(SCORE, 0.05);

    @TempDir
    Path folder;

    private final AtomicInteger runs = new AtomicInteger();

    /** Each run of the point is given the next of these scores, so no clock has a say. */
    private Scenario scoring(String name, double... scores) {
        AtomicInteger own = new AtomicInteger();
        return Scenario.of(Simulator.create(), Workload.of(Dataset.random(8, 2)).requests(1))
                .named(name)
                .configure(test ->
                        test.observe(run -> result -> run.score(SCORE, scores[own.getAndIncrement() % scores.length])));
    }

    private List<String> outcomes(Gate gate, boolean records, Scenario... points) {
        Runner runner = Runner.of(List.of(points))
                .forks(2)
                .warmupIterations(0)
                .iterations(1)
                .out(folder.resolve("out" + runs.incrementAndGet()))
                .onProgress(line -> {});
        System.setProperty("streamgauge.record", "" + records);
        try {
            return BenchmarkTests.of(runner, gate, folder.resolve("baseline.json"))
                    .map(test -> test.getDisplayName() + ": "
                            + Optional.ofNullable(catchThrowable(test.getExecutable()::execute))
                                    .map(Throwable::getMessage)
                                    .orElse("ok"))
                    .toList();
        } finally {
            System.clearProperty("streamgauge.record");
        }
    }

    @Test
    void eachPointIsATestThatPassesOrFailsByItself() {
        assertThat(outcomes(GATE, false, scoring("a", 100)))
                .singleElement()
                .asString()
                .contains("There is no baseline", "STREAMGAUGE_RECORD=1");
        assertThat(outcomes(GATE, true, scoring("a", 100), scoring("b", 100))).containsExactly("a: ok", "b: ok");

        List<String> slower = outcomes(GATE, false, scoring("a", 100), scoring("b", 90));

        assertThat(slower.get(0)).isEqualTo("a: ok");
        assertThat(slower.get(1).lines().findFirst().orElseThrow()).contains("score is 10.0% worse than its baseline");
        assertThat(slower.get(1)).contains("The runs are saved in " + folder, "accept it");
        assertThat(outcomes(GATE, true, scoring("a", 100), scoring("b", 90))).containsExactly("a: ok", "b: ok");
        assertThat(outcomes(GATE, false, scoring("a", 100), scoring("b", 90))).containsExactly("a: ok", "b: ok");
    }

    @Test
    void beyondNoiseOnlyAnUndecidedPointGetsMoreForks() throws IOException {
        outcomes(GATE, true, scoring("clear", 100, 100.1), scoring("noisy", 100, 100.1));

        List<String> outcomes =
                outcomes(GATE.beyondNoise(6), false, scoring("clear", 100, 100.1), scoring("noisy", 76, 84));

        assertThat(outcomes.get(0)).isEqualTo("clear: ok");
        assertThat(outcomes.get(1)).contains("worse than its baseline");
        assertThat(Results.load(folder.resolve("out2")).points())
                .extracting(point -> point.forks().size())
                .containsExactly(2, 4);
    }
}
