package dev.streamgauge.benchmarks;

import dev.streamgauge.bench.Capacity;
import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Results;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.folder.Verdicts;
import dev.streamgauge.internal.judge.Budget;
import dev.streamgauge.internal.judge.Criteria;
import dev.streamgauge.internal.judge.Decision;
import dev.streamgauge.internal.judge.GateSpec;
import dev.streamgauge.internal.judge.Judge;
import dev.streamgauge.internal.judge.Objectives;
import dev.streamgauge.internal.scenario.Counts;
import dev.streamgauge.internal.search.Bracket;
import dev.streamgauge.internal.search.LoadKind;
import dev.streamgauge.internal.search.SearchSpec;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.result.Scores;
import dev.streamgauge.result.Summary;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.SplittableRandom;

/**
 * Runs one seeded trial of each kind of verdict on simulated noise or a {@link SimulatedQueue}. The product's own judge, budget and
 * search decide what is measured, with their default settings.
 */
final class VerdictTrials {
    static final Metric P99 = Latency.TTFT.percentile(99);
    static final double SEARCH_LIMIT_MILLIS = 2000;

    private static final GateSpec GATE = new GateSpec(Map.of(Metric.OUTPUT_THROUGHPUT, 0.05));
    private static final Budget BUDGET = Budget.of(Settings.NONE);
    private static final int DEFAULT_REQUESTS = 1000;

    /** A search starts with this few requests a probe, which is the least that it is told to send. */
    private static final int PROBE_REQUESTS = 64;

    private VerdictTrials() {}

    /** A verdict, and how many forks a point or how many requests it took. */
    record Judged(Verdicts verdicts, double cost) {
        boolean failed() {
            return !verdicts.having(Verdicts.Status.FAIL).isEmpty();
        }
    }

    /** Records a baseline and then gates a build whose throughput is lower by {@code loss}. Servers differ by log-normal noise. */
    static Judged gate(int points, double noise, double loss, SplittableRandom random) {
        Results baseline = sweep(points, noise, 1000, new Criteria(GATE, null), random);
        Results current = sweep(points, noise, 1000 * (1 - loss), new Criteria(GATE, baseline), random);
        return new Judged(
                GATE.check(baseline, current),
                current.points().stream()
                        .mapToInt(point -> point.forks().size())
                        .average()
                        .orElseThrow());
    }

    private static Results sweep(
            int count, double noise, double throughput, Criteria criteria, SplittableRandom random) {
        List<Point> points = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            List<List<Summary>> forks = new ArrayList<>();
            Point point;
            do {
                Scores scores = Scores.of(
                        Map.of(Metric.OUTPUT_THROUGHPUT, throughput * Math.exp(noise * random.nextGaussian())));
                forks.add(List.of(Summary.of(scores, Map.of(), List.of())));
                point = Point.of("point-" + i, Map.of(), forks);
            } while (forks.size() < Counts.DEFAULT.forks()
                    || (forks.size() < BUDGET.forks()
                            && criteria.remedyFor(point, Collections.nCopies(count, point)) != Decision.Remedy.NONE));
            points.add(point);
        }
        return Results.of(points);
    }

    /** Measures one load with a p99 objective and no stated size, as {@code bench serve} does. */
    static Judged objective(SimulatedQueue server, double rate, double limitMillis, SplittableRandom random) {
        Settings client = new Objectives(Map.of(P99, limitMillis)).settings();
        List<RunResult> runs = new ArrayList<>();
        OptionalDouble factor = OptionalDouble.of(1);
        Point point;
        do {
            runs.add(server.run(
                    rate, (int) Math.round(DEFAULT_REQUESTS * factor.orElseThrow()), client, Map.of(), random));
            point = Point.of("load", Map.of(), List.of(runs));
            factor = Criteria.nextLengthFactor(point);
        } while (factor.isPresent());
        return new Judged(Judge.byStoredObjectives(List.of(point)), PointData.requestsIn(point));
    }

    /** Searches for the highest rate that keeps the p99 of TTFT within two seconds. */
    static Bracket search(SimulatedQueue server, SplittableRandom random) {
        return search(server, new Objectives(Map.of(P99, SEARCH_LIMIT_MILLIS)), BUDGET, random);
    }

    static Bracket search(SimulatedQueue server, Objectives objectives, Budget budget, SplittableRandom random) {
        // The start varies, so that the probes do not always fall at the same distance from the true rate.
        double lowest = server.saturation() / 10 * Math.pow(2, random.nextDouble());
        Bracket bracket = Bracket.start(
                SearchSpec.of(LoadKind.RATE, lowest, 5 * server.saturation()).withObjectives(objectives), budget);
        Map<Double, List<RunResult>> runsByRate = new HashMap<>();
        for (Optional<Bracket.Step> next = bracket.next(); next.isPresent(); next = bracket.next()) {
            double rate = next.get().load();
            List<RunResult> runs = runsByRate.computeIfAbsent(rate, key -> new ArrayList<>());
            runs.add(server.run(
                    rate,
                    (int) Math.ceil(PROBE_REQUESTS * next.get().lengthFactor()),
                    objectives.settings(),
                    Map.of(Judge.SEARCHED_LOAD, LoadKind.RATE.toString()),
                    random));
            bracket = bracket.with(rate, Point.of("rate " + rate, Map.of(), List.of(runs)), true);
        }
        return bracket.finished();
    }

    /** Returns how many replicas {@code capacity} asks for, from all the points of a search. It is empty if no point passed. */
    static OptionalLong replicasFor(double demand, Bracket search) {
        Results all = Results.of(
                search.measured().stream().map(Bracket.MeasuredProbe::point).toList());
        return Capacity.of(all).demand(demand).gpus(1).gpuPrice(1).options().stream()
                .mapToLong(Capacity.Option::replicas)
                .findFirst();
    }
}
