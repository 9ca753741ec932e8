package dev.streamgauge.internal.search;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Search;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.judge.Budget;
import dev.streamgauge.internal.judge.Miss;
import dev.streamgauge.internal.measure.MeasuredRun;
import dev.streamgauge.internal.measure.RunData;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.samples.PerSecond;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.samples.Window;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.result.Metric;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BracketTest {
    /** Searches a made-up server whose queue follows from the load. */
    private static Bracket search(Search search, DoubleUnaryOperator queue) {
        Bracket bracket = Bracket.start(Specs.of(search), Budget.of(Settings.NONE));
        for (Optional<Bracket.Step> next = bracket.next(); next.isPresent(); next = bracket.next()) {
            double load = next.get().load();
            List<RequestRow> rows = Stream.generate(RequestRow::new).limit(256).toList();
            Window window = new Window(0, 1, rows, Window.EMPTY.itl(), PerSecond.NONE, Map.of());
            RunData run = RunData.of(Instant.EPOCH, true, window, RunPlan.UNKNOWN)
                    .withObserved(Map.of(Metric.PEAK_QUEUE, queue.applyAsDouble(load)));
            bracket = bracket.with(load, Point.of(new MeasuredRun(run)), true);
        }
        return bracket.finished();
    }

    @Test
    void itFindsTheKneeAtAServersSequenceLimit() {
        Bracket outcome = search(Search.concurrency(8, 256).slo(Metric.PEAK_QUEUE, 0), load -> Math.max(0, load - 16));

        assertThat(outcome.best().orElseThrow().load()).isEqualTo(16);
        assertThat(outcome.probes()).map(Search.Probe::load).containsExactly(8.0, 16.0, 32.0, 24.0, 20.0, 18.0, 17.0);
    }

    @Test
    void aRateIsNarrowedToThePrecisionInFewRuns() {
        Bracket outcome =
                search(Search.rate(1, 10_000).slo(Metric.PEAK_QUEUE, 333).precision(0.02), load -> load);

        assertThat(outcome.best().orElseThrow().load()).isBetween(333 / 1.02, 333.0);
        assertThat(outcome.probes()).hasSizeLessThanOrEqualTo(16);
    }

    @Test
    void theTopOfTheRangeIsTheAnswerIfNothingFails() {
        assertThat(search(Search.rate(3, 10).slo(Metric.PEAK_QUEUE, 5), load -> 0)
                        .best()
                        .orElseThrow()
                        .load())
                .isEqualTo(10);
    }

    @Test
    void nothingPassesIfTheLowestLoadMissesItsLimit() {
        Bracket outcome = search(Search.rate(3, 10).slo(Metric.PEAK_QUEUE, 5), load -> 9);

        assertThat(outcome.best()).isEmpty();
        assertThat(outcome.measured())
                .flatMap(Bracket.MeasuredProbe::misses)
                .map(Miss::reason)
                .containsExactly(Miss.Reason.LIMIT);
    }

    @Test
    void aFigureThatARunLacksIsAMiss() {
        assertThat(search(Search.rate(3, 10).slo(Metric.GPU_POWER, 5), load -> 0)
                        .best())
                .isEmpty();
    }
}
