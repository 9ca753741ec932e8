package dev.streamgauge.internal.compare;

import static dev.streamgauge.internal.plan.WorkloadSettings.*;

import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.deploy.LaunchRecord;
import dev.streamgauge.internal.measure.MeasuredRun;
import dev.streamgauge.internal.measure.Summaries;
import dev.streamgauge.internal.metric.LatencyStatistic;
import dev.streamgauge.internal.metric.Metrics;
import dev.streamgauge.internal.metric.SampledMetric;
import dev.streamgauge.internal.plan.CustomApiSettings;
import dev.streamgauge.internal.plan.PlanSettings;
import dev.streamgauge.internal.plan.PlanText;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.plan.WorkloadSettings;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Summary;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the reasons why two points may not be comparable, such as different workloads, failed requests or other
 * hardware. It also refuses a comparison of two launches that differ only in settings with no effect.
 */
public final class Comparability {
    /** The metadata key that describes the evaluations whose scores a run holds. */
    public static final String EVALUATED = "evaluated";

    /** The metadata key of an imported run whose file does not say at what rate or concurrency it was sent. */
    public static final String LOAD_UNKNOWN = "source.loadUnknown";

    /** The metadata key of an imported run that was read from a table, whose figures are rounded. */
    public static final String PRINTED = "source.printed";

    /** Other tools leave these out of a result when they were not set. */
    private static final List<Setting<?>> LOAD = List.of(MAX_CONCURRENCY, REQUEST_RATE, RAMP);

    /** These say how a load is written, so they differ between a service and its model although the load is the same. */
    private static final List<Setting<?>> OF_AN_API =
            List.of(WorkloadSettings.API, WorkloadSettings.EXTRA_BODY, WorkloadSettings.WITHOUT_STREAMING);

    private static final List<String> HARDWARE = List.of("gpu.model", "client.cpu", "client.cores", "client.system");

    private Comparability() {}

    /** Both points must have a run. Each may have lost up to {@code allowedFailureRate} of its requests. */
    public static List<Finding> findings(Point a, Point b, Metric metric, double allowedFailureRate) {
        List<Finding> findings = new ArrayList<>();
        caveats(a, b, metric, allowedFailureRate)
                .forEach(caveat -> findings.add(Finding.warning(Finding.Kind.NOT_COMPARABLE, caveat)));
        Stream<Summary> runs = Stream.of(a, b).flatMap(PointData::runsOf);
        List<String> checks = valuesOf(
                EVALUATED,
                runs.filter(
                        run -> run.scores().get(SampledMetric.samples(metric)).isPresent()));
        if (checks.size() > 1) {
            findings.add(Finding.warning(
                    Finding.Kind.NOT_COMPARABLE, "the checks differ: " + String.join(" against ", checks)));
        }
        if (isServiceAgainstModel(a, b)) {
            findings.addAll(ofServiceAgainstModel(a, b, metric));
        }
        if (hasUnknownLoad(a) || hasUnknownLoad(b)) {
            findings.add(
                    hasUnknownLoad(a) == hasUnknownLoad(b)
                            ? Finding.note(
                                    Finding.Kind.NOT_COMPARABLE,
                                    "neither side says its rate or concurrency, so they may differ")
                            : Finding.warning(
                                    Finding.Kind.NOT_COMPARABLE, "only one side says its rate and concurrency"));
        }
        List<String> models = valuesOf("endpoint.model", Stream.of(firstRun(a), firstRun(b)));
        if (models.size() > 1) {
            findings.add(
                    Finding.note(Finding.Kind.NOT_COMPARABLE, "the models are called " + String.join(" and ", models)));
        }
        String hardware = HARDWARE.stream()
                .filter(key ->
                        valuesOf(key, Stream.of(firstRun(a), firstRun(b))).size() > 1)
                .map(key -> key + " is " + PointData.metadata(a, key) + " against " + PointData.metadata(b, key))
                .collect(Collectors.joining("; "));
        if (!hardware.isEmpty()) {
            findings.add(
                    Finding.note(Finding.Kind.DIFFERENT_HOSTS, "the baseline is from other hardware: " + hardware));
        }
        List<String> hostsOfA = hosts(a);
        List<String> hostsOfB = hosts(b);
        if (!hostsOfA.isEmpty() && !hostsOfB.isEmpty() && (hostsOfA.size() > 1 || !hostsOfA.equals(hostsOfB))) {
            String where = "measured on " + hostsOfA + " against " + hostsOfB;
            findings.add(Finding.note(
                    Finding.Kind.DIFFERENT_HOSTS, where + "; machines can differ by more than this change"));
        }
        return List.copyOf(findings);
    }

    /** Whether one point's load went to a custom API and the other's to an engine's own, as when a service's cost is measured. */
    public static boolean isServiceAgainstModel(Point a, Point b) {
        return isService(a) != isService(b);
    }

    public static boolean isService(Point point) {
        return PointData.planOf(point).workloads().values().stream().anyMatch(CustomApiSettings::isCustom);
    }

    /** A service decides how long its replies are, and only the time to the first token does not depend on that. */
    private static List<Finding> ofServiceAgainstModel(Point a, Point b, Metric metric) {
        LatencyStatistic statistic = Specs.of(metric).unsliced().statistic();
        double first = figure(a, Metric.OUTPUT_TOKENS) / figure(a, Metric.SUCCESSFUL_REQUESTS);
        double second = figure(b, Metric.OUTPUT_TOKENS) / figure(b, Metric.SUCCESSFUL_REQUESTS);
        if ((statistic != null && List.of(Latency.TTFT, Latency.TTFT_FROM_DUE).contains(statistic.latency()))
                || !SentRequests.areDifferentLengths(first, second)) {
            return List.of();
        }
        return List.of(
                Finding.warning(
                        Finding.Kind.NOT_COMPARABLE,
                        "the replies differ: they average " + Math.round(first) + " tokens against "
                                + Math.round(second)
                                + "; have the service pass the token limit on, or ask the model for the length that the service gets"));
    }

    private static List<String> hosts(Point point) {
        return valuesOf("host", PointData.runsOf(point));
    }

    private static List<String> valuesOf(String key, Stream<Summary> runs) {
        return runs.map(run -> run.metadata().get(key))
                .filter(Objects::nonNull)
                .distinct()
                .toList();
    }

    private static List<String> caveats(Point a, Point b, Metric metric, double allowedFailureRate) {
        List<String> caveats = new ArrayList<>();
        if (isImported(a) || isImported(b)) {
            caveats.addAll(differentAmounts(a, b));
        }
        List<String> differences = workloadDifferences(a, b, metric);
        if (!differences.isEmpty()) {
            caveats.add("the workloads differ: " + String.join("; ", differences));
        } else {
            caveats.addAll(SentRequests.differences(a, b));
        }
        for (Point side : List.of(a, b)) {
            long failed = PointData.failedIn(side);
            side.failure().ifPresent(why -> caveats.add(side.name() + " is incomplete: " + Text.oneLine(why, 200)));
            if (failed > allowedFailureRate * PointData.requestsIn(side) && !Metrics.countsFailures(metric)) {
                caveats.add(
                        side.name() + " had " + Text.count(failed, "failed request") + ", which its figures leave out");
            }
        }
        Set<Object> runsOfA =
                PointData.runsOf(a).map(Comparability::fingerprint).collect(Collectors.toSet());
        if (PointData.runsOf(b).map(Comparability::fingerprint).anyMatch(runsOfA::contains)
                || isPrintOf(firstRun(a), firstRun(b))
                || isPrintOf(firstRun(b), firstRun(a))) {
            caveats.add("both sides hold the very same runs, as when a baseline is also the output folder, or a copy");
        }
        if (firstRun(a).has(Finding.Kind.SIMULATED) != firstRun(b).has(Finding.Kind.SIMULATED)) {
            caveats.add("only one side is simulated");
        }
        return List.copyOf(caveats);
    }

    private static List<String> workloadDifferences(Point a, Point b, Metric metric) {
        RunPlan planOfA = PointData.planOf(a);
        RunPlan planOfB = PointData.planOf(b);
        if (!planOfA.workloads().keySet().equals(planOfB.workloads().keySet())) {
            return List.of(PlanText.workload(planOfA) + " against " + PlanText.workload(planOfB));
        }
        boolean knowsLoads = !hasUnknownLoad(a) && !hasUnknownLoad(b);
        boolean isAboutGoodput = Specs.of(metric).unsliced().name().equals(Metric.GOODPUT.name());
        List<String> differences = new ArrayList<>();
        planOfA.workloads().forEach((part, first) -> {
            Settings second = planOfB.workloadOf(part);
            for (Setting<?> setting : PlanSettings.WORKLOAD_SETTINGS) {
                boolean bothHaveIt = first.has(setting) && second.has(setting);
                boolean matters = setting.effect() == Setting.Effect.WORKLOAD
                        || (isAboutGoodput && bothHaveIt && setting.equals(GOODPUT_LIMITS));
                // Other tools record little of their workload, so what one of them leaves out is not known.
                boolean isKnown =
                        !(isImported(a) || isImported(b)) || bothHaveIt || (knowsLoads && LOAD.contains(setting));
                Object valueOfA = first.find(setting).isPresent() ? first.written(setting) : null;
                Object valueOfB = second.find(setting).isPresent() ? second.written(setting) : null;
                boolean isOfApi = (OF_AN_API.contains(setting)
                                || CustomApiSettings.CUSTOM_API.all().contains(setting))
                        && CustomApiSettings.isCustom(first) != CustomApiSettings.isCustom(second);
                if (matters && isKnown && !isOfApi && !areSame(valueOfA, valueOfB)) {
                    differences.add(setting + (part.isEmpty() ? "" : " of " + part) + " is " + PlanText.value(valueOfA)
                            + " against " + PlanText.value(valueOfB));
                }
            }
        });
        return differences;
    }

    /** The order of a map's fields does not count, nor does a value that one side has redacted. */
    private static boolean areSame(@Nullable Object first, @Nullable Object second) {
        if (first instanceof Map<?, ?> a && second instanceof Map<?, ?> b) {
            return a.keySet().equals(b.keySet())
                    && a.keySet().stream().allMatch(key -> areSame(a.get(key), b.get(key)));
        }
        if (first instanceof Number a && second instanceof Number b) {
            return a.doubleValue() == b.doubleValue();
        }
        return Json.toText(first).equals(Json.toText(second))
                || Secrets.REDACTED.equals(first)
                || Secrets.REDACTED.equals(second);
    }

    /** Whether one run is what a tool printed of the other, to two decimals. */
    public static boolean isPrintOf(Summary printed, Summary saved) {
        Set<Metric> shared = new HashSet<>(printed.scores().metrics());
        shared.retainAll(saved.scores().metrics());
        // These are worked out from rounded figures.
        shared.removeAll(Set.of(Metric.TOKENS_PER_USER, Metric.TOKENS_PER_GPU, Metric.TOTAL_THROUGHPUT));
        return printed.metadata().containsKey(PRINTED)
                && !saved.metadata().containsKey(PRINTED)
                && shared.contains(Metric.DURATION)
                && shared.size() > 3
                && shared.stream()
                        .allMatch(
                                metric -> Math.abs(printed.scores().get(metric).orElseThrow()
                                                - saved.scores().get(metric).orElseThrow())
                                        <= 0.00501);
    }

    /** Equal for two copies of one run. No two real runs have the same timings, though they may have the same accuracy. */
    private static Object fingerprint(Summary run) {
        if (run instanceof MeasuredRun measured) {
            return List.of(
                    measured.startedAt(), measured.slice(), measured.plan().canonicalWorkload());
        }
        Map<Metric, Double> figures = Summaries.figures(run.scores());
        boolean isFromAFile =
                run.metadata().containsKey("source.format") || run.metadata().containsKey("server.log");
        boolean isTimed =
                figures.keySet().stream().anyMatch(metric -> metric.unit().matches("m?s|.*/s"));
        String date = run.metadata().getOrDefault("date", "");
        return isFromAFile && (isTimed || !date.isEmpty()) ? List.of(figures, isTimed ? "" : date) : new Object();
    }

    /** An A/B whose one difference has no effect would measure noise, and pass it off as an answer. */
    public static void requireDifferentLaunches(Point a, Point b) {
        Set<String> idle = new LaunchRecord(firstRun(a).metadata())
                .ineffectiveDifferences(new LaunchRecord(firstRun(b).metadata()));
        if (!idle.isEmpty()) {
            Stream<Finding> findings = Stream.of(a, b).flatMap(side -> firstRun(side).findings().stream());
            throw new IllegalArgumentException(a.name() + " and " + b.name()
                    + " ran the same command, because what they differ in was dropped or ignored: "
                    + LaunchRecord.reasons(idle, findings)
                    + " Use a version of the engine and a card that have the setting");
        }
    }

    private static boolean hasUnknownLoad(Point point) {
        return firstRun(point).metadata().containsKey(LOAD_UNKNOWN);
    }

    private static boolean isImported(Point point) {
        return firstRun(point).metadata().containsKey("source.format");
    }

    /** Other tools' totals are all that there is to go by. */
    private static List<String> differentAmounts(Point a, Point b) {
        List<String> caveats = new ArrayList<>();
        for (Metric total : List.of(Metric.INPUT_TOKENS, Metric.OUTPUT_TOKENS)) {
            double first = figure(a, total) / figure(a, Metric.SUCCESSFUL_REQUESTS);
            double second = figure(b, total) / figure(b, Metric.SUCCESSFUL_REQUESTS);
            if (SentRequests.areDifferentLengths(first, second)) {
                caveats.add("the " + (total.equals(Metric.INPUT_TOKENS) ? "prompts" : "replies")
                        + " differ: they average " + Math.round(first) + " tokens against " + Math.round(second));
            }
        }
        long[] completed = Stream.of(a, b)
                .flatMap(PointData::runsOf)
                .flatMapToDouble(run -> run.scores().get(Metric.SUCCESSFUL_REQUESTS).stream())
                .mapToLong(Math::round)
                .distinct()
                .toArray();
        if (completed.length > 1
                && Double.isNaN(figure(a, Metric.FAILED_REQUESTS) + figure(b, Metric.FAILED_REQUESTS))) {
            caveats.add(
                    "the runs completed " + Arrays.toString(completed) + " requests, and do not say how many failed");
        }
        return caveats;
    }

    /** NaN if it is not known. */
    private static double figure(Point point, Metric metric) {
        return firstRun(point).scores().get(metric).orElse(Double.NaN);
    }

    private static Summary firstRun(Point point) {
        return PointData.runsOf(point).findFirst().orElseThrow();
    }
}
