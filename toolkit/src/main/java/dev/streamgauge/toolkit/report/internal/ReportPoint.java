package dev.streamgauge.toolkit.report.internal;

import static dev.streamgauge.internal.plan.DatasetSettings.DATASET_PATH;
import static dev.streamgauge.internal.plan.DatasetSettings.TRACE_SPEED;
import static dev.streamgauge.internal.plan.WorkloadSettings.*;

import dev.streamgauge.bench.Estimate;
import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.Comparability;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.judge.Sizing;
import dev.streamgauge.internal.measure.MeasuredRun;
import dev.streamgauge.internal.measure.Summaries;
import dev.streamgauge.internal.plan.Arrivals;
import dev.streamgauge.internal.plan.PlanText;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Scores;
import dev.streamgauge.result.Summary;
import dev.streamgauge.toolkit.document.internal.Table.Cell;
import dev.streamgauge.toolkit.imported.internal.ResultFiles;
import dev.streamgauge.toolkit.imported.internal.ResultFiles.Found;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Wraps one measured point for a report. It adds the traits by which points are grouped and paired, such as their
 * parameters, model and engine, and the panel and series that {@link ReportLayout} assigns. It also names the point and
 * its load, joins repeated runs, and gives the point's estimates, its throughput per GPU and its cost.
 */
final class ReportPoint {

    static final String ALL_AT_ONCE = "all at once";
    private static final String UNKNOWN_LOAD = "load unknown";

    final Found found;
    final Point data;

    /** This is the metadata of the point's first run. It is empty if the point has no runs. */
    final Map<String, String> metadata;

    final RunPlan plan;
    final Map<String, String> traits = new LinkedHashMap<>();
    private final Map<Metric, Optional<Estimate>> estimates = new HashMap<>();

    /** This describes the lengths of the prompts and replies, or the dataset. It is empty if they are not known. */
    String lengths = "";

    /**
     * This names the panel, which is the group of points that share a chart. It is empty if the report has only one.
     */
    String panel = "";

    String series = "";

    /** This describes the load, such as "concurrency 64" or "10 req/s". It is empty for work that no server does. */
    final String load;

    /** The request rate and the concurrency limit are each infinite if the run set no limit. */
    final double rate;

    final double maxConcurrency;

    ReportPoint(Found found, int statedGpus) {
        this.found = found;
        Point given = found.point();
        boolean needsGpus = statedGpus > 0
                && given.failure().isEmpty()
                && given.estimate(Metric.TOKENS_PER_GPU).isEmpty();
        this.data = needsGpus ? withGpus(given, statedGpus) : given;
        this.metadata = runs().findFirst().map(Summary::metadata).orElse(Map.of());
        if (found.sweep() != null) {
            traits.put("benchmark", data.benchmark());
        }
        traits.putAll(data.params());
        addTrait("label", "label");
        metadata.keySet().stream()
                .filter(key -> key.startsWith("user."))
                .forEach(key -> addTrait(key.substring("user.".length()), key));
        addTrait("engine", "server.engine");
        addTrait("version", "server.version");
        addTrait("model", "model");
        addTrait("model", "endpoint.model");
        addTrait("gpus", "server.gpus");
        addTrait("gpu", "gpu.model");
        addTrait("backend", "backend");
        Path folder = found.file().resolveSibling("");
        if (found.sweep() == null && folder.startsWith(found.input()) && !folder.equals(found.input())) {
            traits.put("folder", found.input().relativize(folder).toString());
        }
        this.plan = PointData.planOf(data);
        this.rate = plan.workload().get(REQUEST_RATE) / plan.shard().count();
        this.maxConcurrency = plan.maxConcurrency().isPresent()
                ? plan.shard().shareOf(plan.maxConcurrency().getAsInt())
                : Double.POSITIVE_INFINITY;
        this.load = describeLoad();
    }

    /**
     * Joins repeated runs into one point. Nothing says that each had a fresh server, so they count as iterations of one
     * fork.
     */
    static ReportPoint ofRepeats(List<ReportPoint> repeats) {
        ReportPoint first = repeats.get(0);
        if (repeats.size() == 1) {
            return first;
        }
        List<Summary> runs = repeats.stream().flatMap(ReportPoint::runs).toList();
        Point all = Point.of(first.data.benchmark(), Map.of(), List.of(runs));
        ReportPoint joined = new ReportPoint(new Found(all, first.found.input(), first.found.file(), null), 0);
        joined.lengths = first.lengths;
        return joined;
    }

    /**
     * Returns the value of a trait, of {@code input}, {@code file} or {@code run}, or of any metadata key. It is empty
     * if the point has none.
     */
    String value(String key) {
        return traits.getOrDefault(
                key,
                switch (key) {
                    case "input" -> found.input().toString();
                    case "file" -> found.file().toString();
                    case "run" -> data.name();
                    default -> metadata.getOrDefault(key, "");
                });
    }

    Map<String, ?> workload() {
        return plan.canonicalWorkload();
    }

    /** Returns the dataset as the run's plan describes it, with the name of its file. */
    String statedDataset() {
        String file = plan.workload()
                .find(DATASET_PATH)
                .map(path -> ", " + path.getFileName())
                .orElse("");
        return PlanText.datasets(plan).replaceFirst("^random, ", "") + file;
    }

    boolean hasUnknownLoad() {
        return load.startsWith(UNKNOWN_LOAD);
    }

    /** Returns the mean number of requests in flight that another tool recorded, or infinity if it recorded none. */
    double meanInFlight() {
        return numberOrInfinity(ResultFiles.MEAN_IN_FLIGHT);
    }

    boolean isPasted() {
        return metadata.containsKey(Comparability.PRINTED);
    }

    /** Returns a name that stays the same when the point is measured again on another night. */
    String stableName() {
        String name =
                found.sweep() != null ? data.name() : joined(value("label"), value("model"), statedDataset(), load);
        return name.isEmpty() ? "run" : name;
    }

    String description() {
        return joined(series, panel, load);
    }

    private static Point withGpus(Point point, int gpus) {
        List<List<Summary>> forks = point.forks().stream()
                .map(fork -> fork.stream().map(run -> withGpus(run, gpus)).toList())
                .toList();
        return Point.of(point.benchmark(), point.params(), forks);
    }

    private static Summary withGpus(Summary run, int gpus) {
        // A copy with its samples would keep them all in memory.
        if (run instanceof MeasuredRun measured) {
            return measured.onGpus(gpus);
        }
        Map<Metric, Double> perGpu = new HashMap<>();
        run.scores().get(Metric.TOTAL_THROUGHPUT).ifPresent(total -> perGpu.put(Metric.TOKENS_PER_GPU, total / gpus));
        return Summaries.plus(run, Map.of("server.gpus", Integer.toString(gpus)), perGpu, List.of());
    }

    private void addTrait(String name, String key) {
        if (metadata.containsKey(key)) {
            traits.putIfAbsent(name, metadata.get(key));
        }
    }

    Stream<Summary> runs() {
        return PointData.runsOf(data);
    }

    boolean hasRuns() {
        return !data.forks().isEmpty();
    }

    /**
     * Returns a metric's estimate, even for a run that was stopped. A caller that judges it must check that the point
     * is clean.
     */
    Optional<Estimate> estimate(Metric metric) {
        return estimates.computeIfAbsent(metric, key -> PointData.shown(data, key));
    }

    /** Returns the metric's mean, or NaN if the point does not have the metric. */
    double mean(Metric metric) {
        return estimate(metric).map(Estimate::mean).orElse(Double.NaN);
    }

    boolean has(Metric metric) {
        return estimate(metric).isPresent();
    }

    /** Returns the means from which the Pareto frontier is drawn. */
    Scores means() {
        return Scores.of(Stream.of(Metric.TOKENS_PER_USER, Metric.TOKENS_PER_GPU)
                .filter(this::has)
                .collect(Collectors.toMap(metric -> metric, this::mean)));
    }

    private String describeLoad() {
        List<String> parts = new ArrayList<>();
        Settings workload = plan.workload();
        if (Double.isFinite(rate)) {
            parts.add(Text.plain(rate) + " req/s");
        } else if (workload.has(STAGES)) {
            parts.add("stages " + workload.written(STAGES));
        } else if (workload.has(RAMP)) {
            parts.add(workload.has(RAMP_START) ? Arrivals.of(workload).toString() : workload.get(RAMP) + " ramp");
        }
        if (speed() != 1 || workload.get(SELF_TIMED)) {
            parts.add(Text.plain(speed()) + "x speed");
        }
        for (String name : plan.parts().keySet()) {
            Settings part = plan.workloadOf(name).withoutDefaults();
            part.find(MAX_CONCURRENCY).ifPresent(partLimit -> parts.add(name + " concurrency " + partLimit));
            if (part.has(REQUEST_RATE)) {
                parts.add(name + " " + Text.plain(part.get(REQUEST_RATE)) + " req/s");
            }
            if (part.has(TRACE_SPEED)) {
                parts.add(name + " " + Text.plain(part.get(TRACE_SPEED)) + "x speed");
            }
        }
        if (Double.isFinite(maxConcurrency)) {
            parts.add("concurrency " + Text.plain(maxConcurrency));
        }
        if (!parts.isEmpty()) {
            return String.join(", ", parts);
        }
        if (metadata.containsKey(Comparability.LOAD_UNKNOWN)) {
            return UNKNOWN_LOAD
                    + (Double.isFinite(meanInFlight()) ? " (" + Text.decimals(meanInFlight(), 1) + " in flight)" : "");
        }
        return has(Latency.TTFT.mean()) || has(Latency.E2EL.mean()) ? ALL_AT_ONCE : "";
    }

    /** Returns the speed at which a trace is replayed, or 1 for any other load. */
    double speed() {
        return plan.workload().get(TRACE_SPEED);
    }

    private double numberOrInfinity(String key) {
        String value = metadata.getOrDefault(key, "");
        return value.matches("\\d{1,99}(\\.\\d+)?") ? Double.parseDouble(value) : Double.POSITIVE_INFINITY;
    }

    /**
     * Returns the cost of a million output tokens. It is not finite if the GPU count or the output throughput is
     * unknown.
     */
    double cost(double gpuPrice) {
        return Sizing.costPerMillion(gpuPrice * numberOrInfinity("server.gpus"), mean(Metric.OUTPUT_THROUGHPUT));
    }

    Cell cell(Metric metric) {
        return Cell.of(estimate(metric));
    }

    boolean isSimulated() {
        return runs().anyMatch(run -> run.has(Finding.Kind.SIMULATED));
    }

    /** Joins parts of a name with commas, and repeats none. */
    static String joined(String... parts) {
        return Arrays.stream(parts)
                .flatMap(part -> Arrays.stream(part.split(", ", -1)))
                .filter(part -> !part.isEmpty())
                .distinct()
                .collect(Collectors.joining(", "));
    }
}
