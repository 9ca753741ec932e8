package dev.streamgauge.toolkit.imported.internal;

import static dev.streamgauge.internal.plan.DatasetSettings.TASKS;
import static dev.streamgauge.internal.plan.WorkloadSettings.REQUESTS;
import static dev.streamgauge.internal.plan.WorkloadSettings.REQUEST_RATE;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.Comparability;
import dev.streamgauge.internal.measure.Summaries;
import dev.streamgauge.internal.metric.MetricNames;
import dev.streamgauge.internal.plan.PlanText;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Scores;
import dev.streamgauge.result.Summary;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Collects the metrics, settings and findings of one run that another tool measured. Each importer fills in an
 * instance, and {@link #finish} derives the missing metrics, counts and warns of failed requests, and builds a
 * {@link Summary}. This class also parses the findings that Streamgauge itself printed.
 */
final class ImportedRun {
    private static final Pattern OUR_FINDING = Pattern.compile("(?s)(?:^|\\s)(warning|note) \\[([\\w-]+)] (.*)");

    final Map<Metric, Double> figures = new LinkedHashMap<>();
    final Map<String, String> metadata = new LinkedHashMap<>();
    final List<Finding> findings = new ArrayList<>();
    final int line;

    /** The workload settings that the file gives, which may be incomplete. */
    Settings workload = Settings.NONE;

    ImportedRun(int line, String position) {
        this.line = line;
        metadata.put("source.place", position);
    }

    /**
     * Records a latency statistic, named as in a JSON key or a table row. Callers must not pass a standard deviation,
     * which is not a metric.
     */
    void latency(String statistic, String name, double millis) {
        String metric = name.replaceFirst("e2e.latency", "e2el") + "." + statistic.replaceFirst("max|p100.*", "p100");
        // These tools write 0 for a latency with no samples, and TensorRT-LLM a negative TTFT without streaming.
        if (millis > 0) {
            figures.put(MetricNames.find(metric, List.of()).orElseThrow(), millis);
        }
    }

    /** Parses a finding that Streamgauge printed, or wrote into a file in vLLM's format. */
    static Optional<Finding> ourFinding(String line) {
        Matcher parts = OUR_FINDING.matcher(line);
        if (!parts.find()) {
            return Optional.empty();
        }
        Finding.Kind kind = Finding.Kind.named(parts.group(2));
        String message = parts.group(3);
        return Optional.of(
                parts.group(1).equals("note") ? Finding.note(kind, message) : Finding.warning(kind, message));
    }

    /** Records a workload setting. Zero and infinity both mean that there was no limit, and are not recorded. */
    void setting(Setting<? extends Number> setting, double value) {
        if (value > 0 && value <= Integer.MAX_VALUE && (setting.equals(REQUEST_RATE) || value == Math.rint(value))) {
            workload = workload.withWritten(setting, setting.key(), Text.plain(value));
        }
    }

    /** Records a number that is no setting of the workload, such as a count of GPUs, if the file gives it. */
    void numericMetadata(String key, double value) {
        if (value > 0 && Double.isFinite(value)) {
            metadata.put(key, Text.plain(value));
        }
    }

    /** Adds a fact about an accuracy check's task, so that scores on different questions are not compared. */
    void task(String key, Number value) {
        workload = workload.with(TASKS, Copies.plus(workload.get(TASKS), key, value.toString()));
    }

    void text(String key, @Nullable Object value) {
        if (value instanceof String text && !text.isBlank()) {
            metadata.put(key, Secrets.redactInline(text));
        }
    }

    /** Records a metric. NaN means that the file lacks the metric, and is not recorded. */
    void figure(Metric metric, double value) {
        if (Double.isFinite(value)) {
            figures.put(metric, value);
        }
    }

    void markLoadUnknown() {
        metadata.put(Comparability.LOAD_UNKNOWN, "true");
    }

    /** Builds the summary of a run that was read from printed text, and marks it as printed. */
    Summary finishPrinted(String format) {
        metadata.put(Comparability.PRINTED, "true");
        return finish(format);
    }

    Summary finish(String format) {
        metadata.put("source.format", format);
        Double tpot = figures.get(Latency.TPOT.median());
        if (tpot != null) {
            figures.put(Metric.TOKENS_PER_USER, 1000 / tpot);
        }
        Double total = figures.get(Metric.TOTAL_THROUGHPUT);
        String gpus = metadata.get("server.gpus");
        if (total != null && gpus != null) {
            figures.putIfAbsent(Metric.TOKENS_PER_GPU, total / Double.parseDouble(gpus));
        }
        countFailures();
        figures.values().removeIf(value -> !Double.isFinite(value));
        RunPlan plan = RunPlan.ofWorkload(workload);
        workload.canonical(Setting.Effect.WORKLOAD)
                .forEach((key, value) -> metadata.put(PlanText.metadataKey("", key), PlanText.value(value)));
        return Summaries.withPlan(Summary.of(Scores.of(figures), metadata, findings), plan);
    }

    private void countFailures() {
        Double successful = figures.get(Metric.SUCCESSFUL_REQUESTS);
        Integer planned = workload.find(REQUESTS).orElse(null);
        boolean stated = figures.containsKey(Metric.FAILED_REQUESTS);
        if (successful == null) {
            return;
        }
        // Older tools count only successful requests. Requests that a stopped run never sent are not failures.
        if (planned != null && hasNoFinding(Finding.Kind.INCOMPLETE)) {
            figures.merge(Metric.FAILED_REQUESTS, Math.max(0, planned - successful), Math::max);
        }
        Double failed = figures.get(Metric.FAILED_REQUESTS);
        if (failed == null) {
            findings.add(Finding.note(Finding.Kind.IMPORTED, "The result does not say how many requests failed."));
            return;
        }
        if (planned == null) {
            setting(REQUESTS, successful + failed);
        }
        figures.put(Metric.FAILURE_RATE, failed / Math.max(1, successful + failed));
        if (failed > 0 && hasNoFinding(Finding.Kind.FAILURES)) {
            findings.add(Finding.warning(
                    Finding.Kind.FAILURES,
                    "Only " + Text.count(Math.round(successful)) + " of "
                            + Text.count(Math.round(successful + failed), "request") + " completed"
                            + " (line " + line + ")" + (stated ? "" : ", and the tool reported no failure")
                            + ". The figures leave out the rest."));
        }
    }

    private boolean hasNoFinding(Finding.Kind kind) {
        return findings.stream().noneMatch(finding -> finding.kind().equals(kind));
    }

    void warn(String message) {
        findings.add(Finding.warning(Finding.Kind.IMPORTED, message));
    }
}
