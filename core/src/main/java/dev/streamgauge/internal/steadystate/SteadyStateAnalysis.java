package dev.streamgauge.internal.steadystate;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.samples.PerSecond;
import dev.streamgauge.internal.samples.RequestLatency;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.samples.TimeRange;
import dev.streamgauge.internal.samples.Window;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Latencies;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.DoubleFunction;

/**
 * Whether a run at a level load settled, and what it did if it did not.
 *
 * @param whyNone words that follow "there was no steady state, because"; empty if there was one
 */
public record SteadyStateAnalysis(Optional<TimeRange> steady, String whyNone, List<Finding> findings) {
    private static final int MIN_SECONDS = 3;
    private static final int MIN_REQUESTS = 10;

    /** Smaller changes can come of where two processes happen to run. */
    private static final Map<RequestLatency, Long> MIN_CHANGE_NANOS =
            Map.of(RequestLatency.TTFT, 2_000_000L, RequestLatency.TPOT, 200_000L, RequestLatency.E2EL, 2_000_000L);

    public static SteadyStateAnalysis none(String because) {
        return new SteadyStateAnalysis(Optional.empty(), because, List.of());
    }

    /** {@code arrivals} are how long each conversation lasted, or else each request. */
    public static SteadyStateAnalysis of(Window window, Latencies arrivals) {
        Optional<Finding> overload = Overload.in(window.rows());
        if (overload.isPresent()) {
            return new SteadyStateAnalysis(Optional.empty(), "the server was overloaded", List.of(overload.get()));
        }
        if (arrivals.isEmpty()) {
            return none("nothing succeeded");
        }
        // The load is not whole until the first arrivals have left, and it falls once the last has come.
        int first = PerSecond.secondOf(arrivals.percentile(90).toNanos()) + 1;
        int end = PerSecond.secondOf(window.rows().stream()
                .filter(RequestRow::isArrival)
                .mapToLong(RequestRow::beganNanos)
                .max()
                .orElse(0));
        long usualNanos = arrivals.median().toNanos();
        if (!isLongEnough(window, first, end, usualNanos)) {
            return none("too little was left between the ramp-up and the drain");
        }
        boolean hasTokens = window.rows().stream().anyMatch(row -> row.tpotNanos() > 0);
        List<RequestLatency> latencies =
                hasTokens ? List.of(RequestLatency.TTFT, RequestLatency.TPOT) : List.of(RequestLatency.E2EL);
        TimeBlocks all = TimeBlocks.of(window, first, end, usualNanos);
        TimeBlocks warm = all.without(latencies.stream()
                .mapToInt(span -> Trend.highAtFirst(all.logMeans(span::nanosOf)))
                .max()
                .orElseThrow());
        List<Finding> changes = changes(warm, latencies);
        if (!changes.isEmpty()) {
            return new SteadyStateAnalysis(Optional.empty(), "the server's speed changed", changes);
        }
        TimeRange steady = new TimeRange(TimeBlocks.nanos(warm.firstSecond()), TimeBlocks.nanos(end));
        return isLongEnough(window, warm.firstSecond(), end, usualNanos)
                ? new SteadyStateAnalysis(Optional.of(steady), "", List.of())
                : none("too little was left between a cold start and the drain");
    }

    private static boolean isLongEnough(Window window, int first, int end, long usualNanos) {
        TimeRange stretch = new TimeRange(TimeBlocks.nanos(first), TimeBlocks.nanos(end));
        return end - first >= MIN_SECONDS
                && TimeBlocks.nanos(end - first) >= Math.max(usualNanos, window.durationNanos() / 10)
                && window.count(row -> row.isSuccessful() && stretch.holds(row)) >= MIN_REQUESTS;
    }

    private static List<Finding> changes(TimeBlocks blocks, List<RequestLatency> latencies) {
        List<Change> changes = new ArrayList<>();
        for (RequestLatency latency : latencies) {
            Trend trend = Trend.of(blocks.logMeans(latency::nanosOf));
            if (Math.abs(Math.exp(trend.to()) - Math.exp(trend.from()))
                    >= requireNonNull(MIN_CHANGE_NANOS.get(latency))) {
                changes.add(new Change(latency.title, trend, nanos -> Text.time(Math.round(nanos))));
            }
        }
        changes.add(new Change(
                "output throughput", Trend.of(blocks.logThroughputs()), rate -> Text.figure(rate) + " tok/s"));
        Map<Trend.Shape, List<Change>> byShape =
                changes.stream().collect(Copies.groupedBy(change -> change.trend.shape()));
        Change prompts = new Change(
                "their length",
                Trend.of(blocks.logMeans(row -> row.inputTokens().orElse(0))),
                Text::figure);
        String doubt =
                prompts.trend.shape() == Trend.Shape.FLAT ? "" : " The prompts may be the cause: " + prompts + ".";
        List<Finding> findings = new ArrayList<>();
        List<Change> steps = byShape.getOrDefault(Trend.Shape.STEP, List.of());
        if (!steps.isEmpty()) {
            String time = Text.clock(
                    TimeBlocks.nanos(blocks.startOf(steps.get(0).trend.stepAt())));
            findings.add(Finding.warning(
                    Finding.Kind.STEP,
                    "At about " + time + " the server's speed changed and stayed so: "
                            + Text.join("; ", steps, Change::toString) + ". The run's figures mix the two." + doubt));
        }
        // A block that straddles a step can make another series look like a slope.
        List<Change> drifts = steps.isEmpty() ? byShape.getOrDefault(Trend.Shape.DRIFT, List.of()) : List.of();
        if (!drifts.isEmpty()) {
            TimeRange stretch = new TimeRange(
                    TimeBlocks.nanos(blocks.firstSecond()), TimeBlocks.nanos(blocks.startOf(blocks.count())));
            findings.add(Finding.warning(
                    Finding.Kind.DRIFT,
                    "The server's speed drifted " + stretch + ": " + Text.join("; ", drifts, Change::toString)
                            + ". A longer run would give other figures." + doubt));
        }
        return findings;
    }

    private record Change(String name, Trend trend, DoubleFunction<String> level) {
        @Override
        public String toString() {
            double share = Math.expm1(trend.to() - trend.from());
            return name + (share > 0 ? " rose " : " fell ") + Text.percent(Math.abs(share)) + ", from "
                    + level.apply(Math.exp(trend.from())) + " to " + level.apply(Math.exp(trend.to()));
        }
    }
}
