package dev.streamgauge.internal.tune;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Verdict;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.folder.Unfinished;
import dev.streamgauge.internal.judge.Objectives;
import dev.streamgauge.internal.scenario.RunnerSpec;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Scores;
import dev.streamgauge.result.Summary;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.DoubleBinaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TuningTest {
    private static final Metric GOAL = Metric.OUTPUT_THROUGHPUT;
    private static final Metric TTFT = Latency.TTFT.mean();

    /** A hundred settings, x and y from 1 to 10. A throughput of 0 is out of memory, and TTFT is 10 x. */
    private static final class Grid implements Evaluator {
        final List<Integer> started = new ArrayList<>();
        private final DoubleBinaryOperator throughput;
        private final Map<Integer, List<List<Summary>>> forks = new HashMap<>();
        private final Random noise = new Random(1);

        Grid(DoubleBinaryOperator throughput) {
            this.throughput = throughput;
        }

        @Override
        public List<Candidate> candidates() {
            return IntStream.range(0, 100)
                    .mapToObj(i ->
                            new Candidate(new TreeMap<>(Map.of("x", "" + (1 + i / 10), "y", "" + (1 + i % 10))), i, 0))
                    .toList();
        }

        @Override
        public boolean isStored(int setting, int count) {
            return forks.getOrDefault(setting, List.of()).size() >= count;
        }

        @Override
        public Point measure(int setting, int count) {
            Map<String, String> params = candidates().get(setting).params();
            double figure = throughput.applyAsDouble(1 + setting / 10, 1 + setting % 10);
            List<List<Summary>> own = forks.computeIfAbsent(setting, key -> new ArrayList<>());
            while (own.size() < count) {
                started.add(setting);
                if (figure == 0) {
                    return new PointData("p", params, List.of(), Unfinished.failed("CUDA out of memory"), List.of());
                }
                own.add(List.of(Summary.of(
                        Scores.of(Map.of(
                                GOAL, figure * (1 + 0.02 * noise.nextGaussian()), TTFT, 10.0 * (1 + setting / 10))),
                        Map.of(),
                        List.of())));
            }
            return Point.of("p", params, own);
        }

        @Override
        public int starts() {
            return started.size();
        }

        /** Each start takes a minute. */
        @Override
        public Duration spent() {
            return Duration.ofMinutes(starts());
        }

        Tuning.Result tune(Objectives objectives, int starts, Duration time) {
            return new Tuning(
                            new TunerSpec(RunnerSpec.of(List.of(), List.of()), GOAL, objectives, starts, time), this, 3)
                    .run();
        }
    }

    @Test
    void itClimbsToTheEdgeOfMemoryAndTriesNothingBeyondAFailure() {
        Grid grid = new Grid((x, y) -> x * y > 36 ? 0 : x * y);

        Tuning.Result found = grid.tune(Objectives.NONE, 30, null);

        assertThat(found.best().orElseThrow().estimate(GOAL).orElseThrow().mean())
                .isGreaterThan(33);
        assertThat(found.gain().orElseThrow().verdict()).isEqualTo(Verdict.BETTER);
        assertThat(grid.starts()).isLessThanOrEqualTo(30);
        List<Integer> failed = grid.started.stream()
                .filter(i -> (1 + i / 10) * (1 + i % 10) > 36)
                .toList();
        assertThat(failed)
                .isNotEmpty()
                .allSatisfy(at -> assertThat(failed.subList(failed.indexOf(at) + 1, failed.size()))
                        .noneMatch(later -> later / 10 >= at / 10 && later % 10 >= at % 10));
    }

    @Test
    void theWinnerMeetsTheObjectivesOrThereIsNone() {
        assertThat(new Grid((x, y) -> x * y)
                        .tune(Objectives.NONE.and(TTFT, 45), 30, null)
                        .best()
                        .orElseThrow()
                        .params())
                .containsEntry("x", "4");
        assertThat(new Grid((x, y) -> x * y)
                        .tune(Objectives.NONE.and(TTFT, 5), 10, null)
                        .best())
                .isEmpty();
    }

    @Test
    void noiseAloneIsNoGain() {
        assertThat(new Grid((x, y) -> 100)
                        .tune(Objectives.NONE, 30, null)
                        .answer()
                        .get(0))
                .containsAnyOf("no better", "Nothing");
    }

    @Test
    void aTimeBudgetLeavesRoomToMeasureTheWinnerAgain() {
        Grid grid = new Grid((x, y) -> x * y);

        assertThat(grid.tune(Objectives.NONE, 40, Duration.ofMinutes(15))
                        .gain()
                        .orElseThrow()
                        .error())
                .isPresent();
        assertThat(grid.starts()).isLessThanOrEqualTo(15);
    }
}
