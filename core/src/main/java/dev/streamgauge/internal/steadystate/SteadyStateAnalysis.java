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
 * Finds the steady state of a run at a constant load, which is the period after the ramp-up and any cold start and
 * before the drain. If there is none, it gives the reason, with findings on overload, steps or drift.
 *
 * @param whyNone words that follow "there was no steady state, because"; empty if there was one
 */
public record SteadyStateAnalysis(Optional<TimeRange> steady, String whyNone, List<Finding> findings) {
    private static final int MIN_SECONDS = 3;
    private static final int MIN_REQUESTS = 10;

    /** Smaller changes can be caused by where the operating system happens to schedule the client and the server. */
    private static final Map<RequestLatency, Long> MIN_CHANGE_NANOS =
            Map.of(RequestLatency.TTFT, 2_000_000L, RequestLatency.TPOT, 200_000L, RequestLatency.E2EL, 2_000_000L);

    public static SteadyStateAnalysis none(String because) {
        return new SteadyStateAnalysis(Optional.empty(), because, List.of());
    }

    /**
     * Analyses a run. {@code durations} are those of its conversations, or of its requests if it has no conversations.
     */
    public static SteadyStateAnalysis of(Window window, Latencies durations) {
        Optional<Finding> overload = Overload.in(window.rows());
        if (overload.isPresent()) {
            return new SteadyStateAnalysis(Optional.empty(), "the server was overloaded", List.of(overload.get()));
        }
        if (durations.isEmpty()) {
            return none("nothing succeeded");
        }
        // The load is not full until the first arrivals have finished, and it falls after the last arrival.
        int first = PerSecond.secondOf(durations.percentile(90).toNanos()) + 1;
        int end = PerSecond.secondOf(window.rows().stream()
                .filter(RequestRow::isArrival)
                .mapToLong(RequestRow::beganNanos)
                .max()
                .orElse(0));
        long medianNanos = durations.median().toNanos();
        if (!isLongEnough(window, first, end, medianNanos)) {
            return none("too little was left between the ramp-up and the drain");
        }
        boolean hasTokens = window.rows().stream().anyMatch(row -> row.tpotNanos() > 0);
        List<RequestLatency> latencies =
                hasTokens ? List.of(RequestLatency.TTFT, RequestLatency.TPOT) : List.of(RequestLatency.E2EL);
        TimeBlocks all = TimeBlocks.of(window, first, end, medianNanos);
        TimeBlocks warm = all.skip(latencies.stream()
                .mapToInt(latency -> Trend.coldStartBlocks(all.logMeans(latency::nanosOf)))
                .max()
                .orElseThrow());
        List<Finding> changes = changes(warm, latencies);
        if (!changes.isEmpty()) {
            return new SteadyStateAnalysis(Optional.empty(), "the server's speed changed", changes);
        }
        TimeRange steady = new TimeRange(TimeBlocks.nanos(warm.firstSecond()), TimeBlocks.nanos(end));
        return isLongEnough(window, warm.firstSecond(), end, medianNanos)
                ? new SteadyStateAnalysis(Optional.of(steady), "", List.of())
                : none("too little was left between a cold start and the drain");
    }

    private static boolean isLongEnough(Window window, int first, int end, long medianNanos) {
        TimeRange range = new TimeRange(TimeBlocks.nanos(first), TimeBlocks.nanos(end));
        return end - first >= MIN_SECONDS
                && TimeBlocks.nanos(end - first) >= Math.max(medianNanos, window.durationNanos() / 10)
                && window.count(row -> row.isSuccessful() && range.contains(row)) >= MIN_REQUESTS;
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
        String promptCaveat =
                prompts.trend.shape() == Trend.Shape.FLAT ? "" : " The prompts may be the cause: " + prompts + ".";
        List<Finding> findings = new ArrayList<>();
        List<Change> steps = byShape.getOrDefault(Trend.Shape.STEP, List.of());
        if (!steps.isEmpty()) {
            String time = Text.clock(
                    TimeBlocks.nanos(blocks.startOf(steps.get(0).trend.stepAt())));
            findings.add(Finding.warning(
                    Finding.Kind.STEP,
                    "At about " + time + " the server's speed changed and stayed so: "
                            + Text.join("; ", steps, Change::toString) + ". The run's figures mix the two."
                            + promptCaveat));
        }
        // A block that straddles a step can make another series look like a slope.
        List<Change> drifts = steps.isEmpty() ? byShape.getOrDefault(Trend.Shape.DRIFT, List.of()) : List.of();
        if (!drifts.isEmpty()) {
            TimeRange range = new TimeRange(
                    TimeBlocks.nanos(blocks.firstSecond()), TimeBlocks.nanos(blocks.startOf(blocks.count())));
            findings.add(Finding.warning(
                    Finding.Kind.DRIFT,
                    "The server's speed drifted " + range + ": " + Text.join("; ", drifts, Change::toString)
                            + ". A longer run would give other figures." + promptCaveat));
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
