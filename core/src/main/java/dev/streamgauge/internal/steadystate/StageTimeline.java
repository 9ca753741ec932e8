package dev.streamgauge.internal.steadystate;

import dev.streamgauge.internal.plan.Stage;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.samples.Samples;
import dev.streamgauge.internal.samples.TimeRange;
import dev.streamgauge.internal.samples.Window;
import dev.streamgauge.result.Finding;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/**
 * Places the stages of a run's load on the run's clock. It finds the stages that overloaded the server, and how long
 * the server took to recover from each spike.
 */
public record StageTimeline(List<Stage> stages) {
    private static final int LOOKAHEAD_REQUESTS = 10;
    private static final int MAX_SLOW_IN_LOOKAHEAD = 2;
    private static final double ALLOWANCE = 1.1;
    private static final double BASELINE_PERCENTILE = 95;
    private static final long MIN_WAIT_ALLOWANCE_NANOS = 5_000_000;
    private static final long MIN_TPOT_ALLOWANCE_NANOS = 500_000;

    /** A spike is a stage, counted from 1, whose rate is above that of both its neighbours. */
    public record Recovery(int spike, OptionalLong nanos) {}

    /** Returns the time range of a stage, counted from 1. */
    public TimeRange rangeOf(int stage) {
        long end = stages.stream()
                .limit(stage)
                .mapToLong(each -> each.length().toNanos())
                .sum();
        return new TimeRange(end - stages.get(stage - 1).length().toNanos(), end);
    }

    public List<Finding> findings(Window window) {
        List<Finding> findings = new ArrayList<>();
        for (int stage = 1; stage <= stages.size(); stage++) {
            String name = "stage " + stage;
            Overload.growthIn(begunIn(stage, window), 0)
                    .ifPresent(growth -> findings.add(Finding.note(
                            Finding.Kind.OVERLOADED, "In " + name + " the server was overloaded: " + growth + ".")));
        }
        for (Recovery recovery : recoveries(window)) {
            if (recovery.nanos().isEmpty()) {
                findings.add(Finding.warning(
                        Finding.Kind.OVERLOADED,
                        "The server had not recovered from the spike of stage " + recovery.spike()
                                + " when the next stage ended. Make that longer to see when it does."));
            }
        }
        return findings;
    }

    /** Returns the recovery from each spike that had requests before and after it. */
    public List<Recovery> recoveries(Window window) {
        List<Recovery> recoveries = new ArrayList<>();
        for (int stage = 2; stage < stages.size(); stage++) {
            double around =
                    Math.max(stages.get(stage - 2).meanRate(), stages.get(stage).meanRate());
            if (stages.get(stage - 1).meanRate() > around) {
                List<RequestRow> before = begunIn(stage - 1, window).stream()
                        .filter(RequestRow::isSuccessful)
                        .toList();
                List<RequestRow> after = begunIn(stage + 1, window);
                if (!before.isEmpty() && !after.isEmpty()) {
                    recoveries.add(new Recovery(
                            stage, recovery(before, after, rangeOf(stage).toNanos())));
                }
            }
        }
        return recoveries;
    }

    private List<RequestRow> begunIn(int stage, Window window) {
        return window.rows().stream()
                .filter(rangeOf(stage)::contains)
                .sorted(Comparator.comparingLong(RequestRow::beganNanos))
                .toList();
    }

    /**
     * Returns the time from the spike's end to the last slow request that precedes a series served as fast as before
     * the spike. It returns empty if there is no such series.
     */
    private static OptionalLong recovery(List<RequestRow> before, List<RequestRow> after, long spikeEndNanos) {
        long maxWait = limit(before, RequestRow::waitNanos, MIN_WAIT_ALLOWANCE_NANOS);
        long maxTpot = limit(before, RequestRow::tpotNanos, MIN_TPOT_ALLOWANCE_NANOS);
        Predicate<RequestRow> isSlow =
                row -> row.failure().isPresent() || row.waitNanos() > maxWait || row.tpotNanos() > maxTpot;
        int ahead = Math.min(LOOKAHEAD_REQUESTS, after.size());
        for (int i = 0; i + ahead <= after.size(); i++) {
            if (!isSlow.test(after.get(i))
                    && after.subList(i, i + ahead).stream().filter(isSlow).count() <= MAX_SLOW_IN_LOOKAHEAD) {
                return OptionalLong.of(i == 0 ? 0 : after.get(i - 1).beganNanos() - spikeEndNanos);
            }
        }
        return OptionalLong.empty();
    }

    private static long limit(List<RequestRow> rows, ToLongFunction<RequestRow> nanos, long minAllowance) {
        Samples baseline = Samples.of("latency", rows.stream().mapToLong(nanos));
        long high = baseline.isEmpty()
                ? 0
                : baseline.percentile(BASELINE_PERCENTILE).toNanos();
        return Math.max(Math.round(ALLOWANCE * high), high + minAllowance);
    }
}
