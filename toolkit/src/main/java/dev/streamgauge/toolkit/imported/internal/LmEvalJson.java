package dev.streamgauge.toolkit.imported.internal;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.metric.SampledMetric;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Summary;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Imports the results file of lm_eval. Each key of a score in that file joins a metric and a filter, as in
 * {@code exact_match,strict-match}.
 */
public final class LmEvalJson {
    public static final String FORMAT = "lm_eval JSON";

    private LmEvalJson() {}

    public static String metricName(String task, String metric, String filter) {
        return task + "." + metric + "." + filter;
    }

    static Summary convert(ImportedRun run, Map<String, @Nullable Object> fields) {
        ((Map<?, ?>) requireNonNull(fields.get("results"))).forEach((task, scores) -> {
            if (scores instanceof Map<?, ?> byKey) {
                byKey.keySet().forEach(key -> readScore(run, fields, task.toString(), key.toString()));
            }
        });
        if (fields.get("model_name") instanceof String model) {
            run.metadata.put("endpoint.model", model);
        }
        if (fields.get("date") instanceof Number seconds) {
            run.metadata.put(
                    "date",
                    Instant.ofEpochMilli(Math.round(seconds.doubleValue() * 1e3))
                            .toString());
        }
        return run.finish(FORMAT);
    }

    private static void readScore(ImportedRun run, Map<String, @Nullable Object> fields, String task, String key) {
        String[] parts = key.split(",", 2);
        if (parts.length < 2
                || parts[0].endsWith("_stderr")
                || !(Json.at(fields, "results", task, key) instanceof Number score)) {
            return;
        }
        String name = metricName(task, parts[0], parts[1]);
        Metric metric = Boolean.FALSE.equals(Json.at(fields, "higher_is_better", task, parts[0]))
                ? Metric.lowerIsBetter(name, "score")
                : Metric.higherIsBetter(name, "score");
        run.figures.put(metric, score.doubleValue());
        if (Json.at(fields, "results", task, parts[0] + "_stderr," + parts[1]) instanceof Number error) {
            run.figures.put(SampledMetric.standardError(metric), error.doubleValue());
        }
        if (Json.at(fields, "n-samples", task, "effective") instanceof Number questions) {
            run.figures.put(SampledMetric.samples(metric), questions.doubleValue());
            run.task("questions." + task, questions);
        }
        if (Json.at(fields, "n-shot", task) instanceof Number shots) {
            run.task("fewShot." + task, shots);
        }
        if (score.doubleValue() == 0) {
            run.warn(name + " is 0. A filter that wants a fixed answer format does that to a model that answers"
                    + " in another; use another filter.");
        }
    }
}
