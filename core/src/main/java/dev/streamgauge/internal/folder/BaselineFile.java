package dev.streamgauge.internal.folder;

import static dev.streamgauge.internal.plan.WorkloadSettings.GOODPUT_LIMITS;

import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.AtomicFile;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.JsonFields;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.measure.ListedSummary;
import dev.streamgauge.internal.measure.Summaries;
import dev.streamgauge.internal.measure.WithinRunError;
import dev.streamgauge.internal.metric.SampledMetric;
import dev.streamgauge.internal.metric.TimePart;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.internal.store.StoredFormat;
import dev.streamgauge.internal.store.SummaryFile;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Scores;
import dev.streamgauge.result.Summary;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Reads and writes a baseline file, which holds only what a gate needs from a sweep and is meant for version control. Each metric has a
 * line of its own with the values of its forks.
 */
public final class BaselineFile {
    public static final String KIND = "streamgauge-baseline";

    private static final Pattern KEPT_METADATA = Pattern.compile(
            "workload\\.dataset|endpoint\\.model|server\\.(engine|version|gpus)|gpu\\.model|client\\.(cpu|cores|system)|evaluated|source\\.(format|loadUnknown)");
    private static final List<Metric> DEFAULT_METRICS = List.of(
            Metric.OUTPUT_THROUGHPUT,
            Metric.REQUEST_THROUGHPUT,
            Metric.TOTAL_THROUGHPUT,
            Metric.INPUT_THROUGHPUT,
            Latency.TTFT.median(),
            Latency.TTFT.percentile(99),
            Latency.TPOT.median(),
            Latency.TPOT.percentile(99),
            Latency.E2EL.median(),
            Latency.E2EL.percentile(99),
            Metric.SUCCESSFUL_REQUESTS,
            Metric.FAILED_REQUESTS,
            Metric.FAILURE_RATE,
            Metric.INPUT_TOKENS,
            Metric.OUTPUT_TOKENS);
    /** A gate on a throughput also holds these medians at a set rate, and a gate that fails is explained by these means. */
    private static final List<Metric> WITH_ERRORS = List.of(
            Latency.TTFT.median(),
            Latency.TPOT.median(),
            Latency.E2EL.median(),
            Latency.TTFT.mean(),
            Latency.E2EL.mean());

    /** The cause of a failed gate is worked out from these. */
    private static final List<Metric> EXPLAINING_METRICS = Copies.joined(
            List.of(Latency.TTFT.mean(), Latency.TPOT.mean(), Latency.E2EL.mean()),
            TimePart.METRICS,
            List.of(
                    Metric.PREEMPTIONS,
                    Metric.PEAK_KV_CACHE_USE,
                    Metric.PREFIX_CACHE_HIT_RATE,
                    Metric.PEAK_RUNNING,
                    Metric.BATCH_SIZE,
                    Metric.PEAK_QUEUE,
                    Metric.ACCEPTANCE_LENGTH,
                    Metric.GPU_POWER));

    private static final MathContext DIGITS = new MathContext(6);

    private BaselineFile() {}

    public static boolean recognizes(Path file) {
        return Files.isRegularFile(file) && KIND.equals(SummaryFile.kindOf(file));
    }

    /** Every point must have a run. */
    public static void write(Path file, List<Point> points, Collection<Metric> gated) throws IOException {
        AtomicFile.writeText(
                file,
                "{\n  \"kind\": \"" + KIND + "\",\n  \"schemaVersion\": " + StoredFormat.VERSION + ",\n  \"points\": ["
                        + Text.join(",", points, point -> written(point, gated)) + "\n  ]\n}\n");
    }

    private static String written(Point measured, Collection<Metric> gated) {
        Point point = withErrorsOfFewRuns(measured, gated);
        List<Summary> runs = point.forks().stream().flatMap(List::stream).toList();
        Map<String, String> metadata = new TreeMap<>(runs.get(0).metadata());
        metadata.keySet().removeIf(key -> !KEPT_METADATA.matcher(key).matches());
        if (!measured.runs().isEmpty()) {
            metadata.put(
                    "source.date", measured.runs().get(0).startedAt().toString().substring(0, "2026-01-31".length()));
        }
        // These say whether a warning about the client was serious.
        runs.stream()
                .filter(run -> run.has(Finding.Kind.CLIENT_BOTTLENECK))
                .findFirst()
                .ifPresent(run -> run.metadata().forEach((key, value) -> {
                    if (key.matches("client\\.(loop\\w+Share|worstLoopLagMillis)")) {
                        metadata.put(key, value);
                    }
                }));
        Set<Finding.Kind> seenKinds = new HashSet<>();
        List<Finding> findings = runs.stream()
                .flatMap(run -> run.findings().stream())
                .filter(finding -> (finding.isWarning() || finding.kind().equals(Finding.Kind.SIMULATED))
                        && seenKinds.add(finding.kind()))
                .toList();
        List<Metric> companions = Copies.joined(gated, WITH_ERRORS).stream()
                .flatMap(metric -> Stream.of(SampledMetric.standardError(metric), SampledMetric.samples(metric)))
                .toList();
        List<String> scores = Copies.joined(gated, companions, DEFAULT_METRICS, EXPLAINING_METRICS).stream()
                .distinct()
                .filter(metric ->
                        runs.stream().anyMatch(run -> run.scores().get(metric).isPresent()))
                .map(metric -> Json.toText(Json.object()
                        .with("name", metric.name())
                        .with("forks", valuesOf(point, metric))
                        .with("unit", metric.unit())
                        .with("higherIsBetter", metric.isHigherBetter())))
                .toList();
        return "\n    {\n      \"benchmark\": " + Json.toText(point.benchmark()) + ",\n      \"params\": "
                + Json.toText(point.params())
                + ",\n      \"plan\": " + Json.toText(workloadOf(runs.get(0)).fields()) + ",\n      \"metadata\": {"
                + lines(metadata.entrySet().stream()
                        .map(entry -> Json.toText(entry.getKey()) + ": " + Json.toText(entry.getValue()))
                        .toList())
                + "},\n      \"findings\": ["
                + lines(SummaryFile.findingsAsJson(findings).stream()
                        .map(Json::toText)
                        .toList())
                + "],\n      \"scores\": [" + lines(scores) + "]\n    }";
    }

    /** Keeps only the settings that a comparison uses. A baseline is committed, so it must hold no address, path or seed. */
    private static RunPlan workloadOf(Summary run) {
        return RunPlan.of(run)
                .changingWorkloads(part -> part.only(
                        setting -> setting.effect() == Setting.Effect.WORKLOAD || setting.equals(GOODPUT_LIMITS)))
                .withServer(Settings.NONE)
                .withClient(Settings.NONE);
    }

    private static List<List<Double>> valuesOf(Point point, Metric metric) {
        return point.forks().stream()
                .map(fork -> fork.stream()
                        .flatMapToDouble(run -> run.scores().get(metric).stream())
                        .mapToObj(
                                value -> BigDecimal.valueOf(value).round(DIGITS).doubleValue())
                        .toList())
                .toList();
    }

    private static String lines(List<String> items) {
        return items.isEmpty() ? "" : Text.join(",", items, item -> "\n        " + item) + "\n      ";
    }

    public static List<Point> read(Path file) throws IOException {
        List<Point> points = new ArrayList<>();
        for (JsonFields point :
                JsonFields.load(file).ofKind(KIND, StoredFormat.VERSION).objects("points")) {
            Map<String, String> metadata = point.texts("metadata");
            List<Finding> findings = SummaryFile.findings(point);
            RunPlan plan = StoredFormat.planIn(point);
            List<List<Summary>> forks = scoresOf(point).stream()
                    .map(fork -> fork.stream()
                            .<Summary>map(figures -> new ListedSummary(Scores.of(figures), plan, metadata, findings))
                            .toList())
                    .toList();
            points.add(Point.of(point.text("benchmark"), point.texts("params"), forks));
        }
        return points;
    }

    /** Returns the scores of each run, indexed by fork and then by iteration. */
    private static List<List<Map<Metric, Double>>> scoresOf(JsonFields point) throws IOException {
        List<List<Map<Metric, Double>>> forks = new ArrayList<>();
        for (JsonFields score : point.objects("scores")) {
            Metric metric = SummaryFile.metricOf(score);
            List<?> values = score.list("forks");
            for (int fork = 0; fork < values.size(); fork++) {
                if (!(values.get(fork) instanceof List<?> iterations
                        && iterations.stream()
                                .allMatch(value ->
                                        value instanceof Number number && Double.isFinite(number.doubleValue())))) {
                    throw score.wrong("forks", "a list of numbers for each fork");
                }
                if (fork == forks.size()) {
                    forks.add(new ArrayList<>());
                }
                for (int iteration = 0; iteration < iterations.size(); iteration++) {
                    if (iteration == forks.get(fork).size()) {
                        forks.get(fork).add(new LinkedHashMap<>());
                    }
                    forks.get(fork).get(iteration).put(metric, ((Number) iterations.get(iteration)).doubleValue());
                }
            }
        }
        return forks;
    }

    /** One or two runs show no spread between them, so the file keeps the error within each, for which it will have no requests. */
    private static Point withErrorsOfFewRuns(Point point, Collection<Metric> gated) {
        if (point.forks().size() > 1 || point.forks().get(0).size() > 2) {
            return point;
        }
        List<Summary> runs = new ArrayList<>();
        for (Summary run : point.forks().get(0)) {
            Map<Metric, Double> errors = new LinkedHashMap<>();
            for (Metric metric : Copies.joined(gated, WITH_ERRORS)) {
                WithinRunError.of(run, metric)
                        .ifPresent(error -> errors.put(SampledMetric.standardError(metric), error));
            }
            runs.add(Summaries.plus(run, Map.of(), errors, List.of()));
        }
        return Point.of(point.benchmark(), point.params(), List.of(runs));
    }
}
