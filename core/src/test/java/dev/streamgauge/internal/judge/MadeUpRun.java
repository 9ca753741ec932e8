package dev.streamgauge.internal.judge;

import static dev.streamgauge.internal.plan.ClientSettings.MAX_FAILURE_RATE;
import static dev.streamgauge.internal.plan.ClientSettings.SLO;
import static dev.streamgauge.internal.plan.DatasetSettings.DATASET;
import static dev.streamgauge.internal.plan.DatasetSettings.INPUT_LENGTH;
import static dev.streamgauge.internal.plan.WorkloadSettings.REQUESTS;
import static dev.streamgauge.internal.plan.WorkloadSettings.REQUEST_RATE;

import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.measure.Audit;
import dev.streamgauge.internal.measure.MeasuredRun;
import dev.streamgauge.internal.measure.RunData;
import dev.streamgauge.internal.plan.DatasetKind;
import dev.streamgauge.internal.plan.DistributionSpec;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.protocol.Protocols;
import dev.streamgauge.internal.samples.FailureRow;
import dev.streamgauge.internal.samples.PerSecond;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.samples.Window;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.result.FailureKind;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.function.UnaryOperator;

/** Makes a run from a function of each request's index, with no clock and no server. Times are in milliseconds. */
final class MadeUpRun {
    private final List<RequestRow> rows = new ArrayList<>();
    private Settings workload;
    private Settings client = Settings.NONE;
    private Map<String, String> metadata = Map.of();
    private List<Finding> findings = List.of();
    private static long startedAt;

    /** Requests of 100 tokens in and out, evenly spaced at the rate, whose tokens come 1 ms apart. */
    MadeUpRun(int requests, double rate, IntToDoubleFunction ttftMillis) {
        workload = Settings.of(DATASET, DatasetKind.RANDOM)
                .with(INPUT_LENGTH, DistributionSpec.constant(100))
                .with(REQUEST_RATE, rate)
                .with(REQUESTS, requests);
        for (int i = 0; i < requests; i++) {
            RequestRow row = new RequestRow();
            row.index = i;
            row.dueNanos = Math.round((i + 1) / rate * 1e9);
            row.sentNanos = row.dueNanos;
            row.firstEventNanos = row.firstTokenNanos = row.sentNanos + Math.round(ttftMillis.applyAsDouble(i) * 1e6);
            row.endNanos = row.lastTokenNanos = row.firstTokenNanos + 99_000_000;
            row.plannedInputTokens =
                    row.reportedInputTokens = row.maxOutputTokens = row.outputTokens = row.tokenEvents = 100;
            rows.add(row);
        }
    }

    MadeUpRun each(Consumer<RequestRow> change) {
        rows.forEach(change);
        return this;
    }

    MadeUpRun failing(IntPredicate which) {
        return each(
                row -> row.failure = which.test(row.index) ? new FailureRow(FailureKind.HTTP_STATUS, "refused") : null);
    }

    MadeUpRun workload(UnaryOperator<Settings> change) {
        workload = change.apply(workload);
        return this;
    }

    MadeUpRun unpaced() {
        return workload(settings -> settings.without(REQUEST_RATE)).each(row -> row.dueNanos = RequestRow.ABSENT);
    }

    MadeUpRun objective(Metric metric, double worst) {
        client = client.with(SLO, Map.of(metric, worst));
        return this;
    }

    MadeUpRun allowingFailures(double share) {
        client = client.with(MAX_FAILURE_RATE, share);
        return this;
    }

    MadeUpRun metadata(String key, String value) {
        metadata = Copies.plus(metadata, key, value);
        return this;
    }

    MadeUpRun withSlowClient(double cpuShare, double lagMillis) {
        findings = List.of(Finding.warning(Finding.Kind.CLIENT_BOTTLENECK, "The client fell behind."));
        return metadata("client.loopCpuShare", "" + cpuShare)
                .metadata("client.worstLoopLagMillis", "" + lagMillis)
                .metadata("client.loopStalledShare", "0.06")
                .metadata("client.loopWaitingForCpuShare", "0.0");
    }

    RunResult run() {
        long end = rows.stream().mapToLong(row -> row.endNanos).max().orElseThrow();
        Window window = new Window(0, end, rows, Window.EMPTY.itl(), PerSecond.NONE, Map.of());
        RunData data = RunData.of(
                        Instant.ofEpochSecond(++startedAt),
                        true,
                        window,
                        RunPlan.ofWorkload(workload).withClient(client))
                .plus(metadata, Map.of(), findings);
        return new MeasuredRun(data.plus(Map.of(), Map.of(), Audit.byPart(data, Protocols::factsOf)));
    }

    Point point() {
        return Point.of(run());
    }
}
