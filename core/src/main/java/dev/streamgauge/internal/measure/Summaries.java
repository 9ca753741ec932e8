package dev.streamgauge.internal.measure;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.result.Scores;
import dev.streamgauge.result.Summary;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Makes copies of finished results with more metadata, scores or findings, or with another plan. A copy keeps the
 * samples, and never replaces a figure computed from them. This class also counts a run's requests, and picks the
 * finding that best explains why a run was cut short or served nothing.
 */
public final class Summaries {
    private Summaries() {}

    public static RunResult plus(
            RunResult run, Map<String, String> metadata, Map<Metric, Double> scores, List<Finding> findings) {
        RunData data = ((MeasuredRun) run).data();
        Map<Metric, Double> added = new LinkedHashMap<>(scores);
        List<Metric> measured = scores.keySet().stream()
                .filter(metric -> !data.observed().containsKey(metric)
                        && run.scores().get(metric).isPresent())
                .toList();
        measured.forEach(added::remove);
        List<Finding> all = new ArrayList<>(findings);
        if (!measured.isEmpty()) {
            String problem = "Scores for " + measured + " were left out, because the run measures those itself.";
            all.add(Finding.warning(
                    Finding.Kind.OBSERVER_FAILED, problem + " Name your own, starting with \"user.\"."));
        }
        return new MeasuredRun(data.plus(metadata, added, all));
    }

    public static Summary plus(
            Summary run, Map<String, String> metadata, Map<Metric, Double> scores, List<Finding> findings) {
        if (run instanceof RunResult measured) {
            return plus(measured, metadata, scores, findings);
        }
        return new ListedSummary(
                Scores.of(Copies.joined(figures(run.scores()), scores)),
                RunPlan.of(run),
                Copies.joined(run.metadata(), metadata),
                Copies.joined(run.findings(), findings));
    }

    /** Returns the same figures with another plan, which must have been redacted. */
    public static Summary withPlan(Summary run, RunPlan plan) {
        return run instanceof MeasuredRun measured
                ? new MeasuredRun(measured.data().withPlan(plan))
                : new ListedSummary(run.scores(), plan, run.metadata(), run.findings());
    }

    /** Counts the requests that were sent. The list of requests would not do, because a long run keeps only a
     * sample.
     */
    public static long requestsOf(RunResult run) {
        return (long) run.successful() + run.failed() + run.cancelled();
    }

    public static Map<Metric, Double> figures(Scores scores) {
        Map<Metric, Double> figures = new LinkedHashMap<>();
        scores.metrics()
                .forEach(metric -> figures.put(metric, scores.get(metric).orElseThrow()));
        return figures;
    }

    public static Finding reworded(Finding finding, String message) {
        return finding.isWarning() ? Finding.warning(finding.kind(), message) : Finding.note(finding.kind(), message);
    }

    /**
     * Returns the message that best explains why a run was cut short or served nothing. The run's first finding may be
     * about something else.
     */
    public static String causeOf(Summary run) {
        return Stream.of(
                        Finding.Kind.SERVER_DIED,
                        Finding.Kind.INCOMPLETE,
                        Finding.Kind.FAILURES,
                        Finding.Kind.CANCELLED)
                .flatMap(kind ->
                        run.findings().stream().filter(finding -> finding.kind().equals(kind)))
                .map(Finding::message)
                .findFirst()
                .orElse("no request succeeded");
    }
}
