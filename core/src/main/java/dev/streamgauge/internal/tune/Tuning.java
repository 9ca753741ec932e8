package dev.streamgauge.internal.tune;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.bench.Comparison;
import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Verdict;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.Change;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.engine.FailureCause;
import dev.streamgauge.internal.folder.Verdicts;
import dev.streamgauge.internal.judge.Judge;
import dev.streamgauge.internal.judge.LimitCheck;
import dev.streamgauge.internal.judge.Miss;
import dev.streamgauge.internal.judge.Validity;
import dev.streamgauge.result.Metric;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs the algorithm of the public {@code Tuner}. It explores an {@link Evaluator}'s candidates within a budget, and
 * then measures the winner again beside the baseline, which has the starting settings. A finalist that is not shown to
 * meet the objectives gives way to the next. It then decides which settings to use, and words the answer.
 */
public final class Tuning {
    /** A server with up to this many loads is measured at all of them. With more, an optimizer chooses which to measure. */
    private static final int MAX_LOADS = 12;

    /** A figure within this logarithm of its limit may well miss it on the next server, so confirming it takes more starts. */
    private static final double NEAR_THE_LIMIT = 0.35;

    /** After a finalist is dropped, the next must be below its limit by at least this logarithm, or by more if the servers are noisy. */
    private static final double MIN_MARGIN = 0.02;

    private static final double MAX_MARGIN = 0.22;

    private final TunerSpec spec;
    private final Metric goal;
    private final Evaluator evaluator;

    /** Lists the candidates of each server. Those of one server differ only in their load. */
    private final List<List<Integer>> servers;

    /** The first fork of each candidate that was tried. */
    private final Map<Integer, Point> measured = new HashMap<>();

    /** The candidates whose first fork met the objectives, or looked as if it would. */
    private final Set<Integer> promising = new LinkedHashSet<>();

    private final List<String> remarks = new ArrayList<>();
    private @Nullable Point baselineRuns;

    /** Why the last finalist that was measured again is neither a pass nor a fail; null if there is no such finalist. */
    private @Nullable String undecided;

    /** Maps the index of each server that ran to its best candidate. */
    private final Map<Integer, Integer> bestByServer = new HashMap<>();

    private final int forks;
    /** For each fork that measured a finalist again, the logarithm of its ratio to the limit less that of the finalist's first fork. */
    private final List<Double> shiftsOnRemeasuring = new ArrayList<>();

    private final Set<Integer> dropped = new HashSet<>();
    private int baselineForks = 1;
    private int failedServers;

    /**
     * The winner of a tuning, and the sentences that report it.
     *
     * @param candidate the index of the candidate to use; empty if none met the objectives
     * @param best that candidate's runs, without the fork on which it was chosen if it has other forks
     */
    public record Result(
            Verdicts.Status status,
            OptionalInt candidate,
            Optional<Point> best,
            Optional<Comparison> gain,
            List<String> answer) {}

    /** {@code maxForks} is how many forks each side of the final comparison gets if the budget is large. */
    public Tuning(TunerSpec spec, Evaluator evaluator, int maxForks) {
        if (spec.goal() == null) {
            throw new IllegalStateException(
                    "The tuner has nothing to aim at; add maximize(metric) or minimize(metric)");
        }
        this.spec = spec;
        this.goal = spec.goal();
        this.evaluator = evaluator;
        List<Evaluator.Candidate> candidates = evaluator.candidates();
        this.servers = List.copyOf(IntStream.range(0, candidates.size())
                .boxed()
                .collect(Copies.groupedBy(i -> candidates.get(i).server()))
                .values());
        int spareForks = (spec.starts() - servers.size() + 1) / 2;
        this.forks = Math.min(Math.max(3, maxForks), Math.max(affordableForks(spec.starts()), spareForks));
    }

    private static int affordableForks(int starts) {
        if (starts >= 12) {
            return Math.max(3, starts / 12);
        }
        return starts >= 6 ? 2 : 1;
    }

    public Result run() {
        BayesianOptimizer optimizer = new BayesianOptimizer(servers.stream()
                .map(serverCandidates -> evaluator.candidates().get(serverCandidates.get(0)))
                .toList());
        explore(optimizer, Integer.MAX_VALUE);
        // With one server only its load was tuned, so the baseline is the first load.
        int baseline = servers.size() == 1 ? 0 : bestByServer.getOrDefault(0, 0);
        baselineRuns = bestByServer.containsKey(0) ? measured.get(baseline) : null;
        for (Optional<Integer> next = nextFinalist(optimizer, baseline);
                next.isPresent();
                next = nextFinalist(optimizer, baseline)) {
            int finalist = next.get();
            if (finalist == baseline && isBaselineShownToPass(baseline)) {
                return keepBaseline(
                        baseline,
                        remarks.isEmpty()
                                ? "Nothing that was tried was better than the starting settings"
                                : "Nothing held up better than the starting settings");
            }
            Optional<Result> result = finalist == baseline ? Optional.empty() : confirm(finalist, baseline);
            if (result.isPresent()) {
                return result.get();
            }
            dropped.add(finalist);
            // The servers are noisier than the exploring assumed, so it looks again for settings that are further from
            // the limit.
            if (margin() > 0) {
                optimizer.keepMargin(margin());
                explore(optimizer, dropped.size() == 1 ? spec.starts() / 10 : 1);
            }
        }
        if (undecided != null) {
            return result(
                    -1,
                    null,
                    null,
                    "No setting is shown to meet " + spec.objectives() + ", and more starts could decide it: "
                            + undecided);
        }
        return result(
                -1,
                null,
                null,
                "No setting that was tried "
                        + (spec.objectives().hasLimits() ? "met " + spec.objectives() + "." : "ran cleanly."));
    }

    private void explore(BayesianOptimizer optimizer, int maxServers) {
        for (int explored = 0; explored < maxServers; explored++) {
            Optional<Integer> next = optimizer.next();
            if (next.isEmpty() || !mayExplore(servers.get(next.get()).get(0))) {
                return;
            }
            measureServer(next.get(), optimizer);
        }
    }

    /** Returns the best candidate that keeps the margin. If that is the baseline, the safest better one comes first while starts last. */
    private Optional<Integer> nextFinalist(BayesianOptimizer optimizer, int baseline) {
        IntToDoubleFunction expectedLogRatio = expectedLogRatios(optimizer);
        List<Integer> tooNear = new ArrayList<>();
        for (int candidate : ranking(optimizer)) {
            if (dropped.contains(candidate)) {
                continue;
            }
            if (candidate == baseline) {
                return tooNear.stream()
                        .min(Comparator.comparingDouble(expectedLogRatio::applyAsDouble))
                        .filter(safest -> mayMeasure(safest, 2))
                        .or(() -> Optional.of(baseline));
            }
            if (margin() == 0 || expectedLogRatio.applyAsDouble(candidate) <= -margin()) {
                return Optional.of(candidate);
            }
            tooNear.add(candidate);
        }
        return tooNear.stream()
                .min(Comparator.comparingDouble(expectedLogRatio::applyAsDouble))
                .filter(safest -> mayMeasure(safest, 2));
    }

    /** A candidate that leads has often had a lucky run, so the measurements of similar servers have a say in how near its limit it is. */
    private IntToDoubleFunction expectedLogRatios(BayesianOptimizer optimizer) {
        Map<Integer, Double> corrections = new HashMap<>();
        optimizer.smoothedLogRatios().forEach((server, smoothed) -> {
            double correction = Math.max(0, smoothed - logRatioToLimit(requireNonNull(bestByServer.get(server))));
            servers.get(server).forEach(candidate -> corrections.put(candidate, correction));
        });
        return candidate -> logRatioToLimit(candidate) + corrections.getOrDefault(candidate, 0.0);
    }

    /** Returns how far below its limit a finalist must be to be worth measuring again. That follows from the noise that dropped the last ones. */
    private double margin() {
        if (!spec.objectives().hasLimits() || shiftsOnRemeasuring.isEmpty()) {
            return 0;
        }
        double noise = Math.sqrt(shiftsOnRemeasuring.stream()
                .mapToDouble(shift -> shift * shift)
                .average()
                .orElseThrow());
        return Math.min(MAX_MARGIN, 2 * Math.max(MIN_MARGIN, noise));
    }

    /** Returns the promising candidates, best first. The lighter loads of a server follow its best load by as much as they lose to it. */
    private List<Integer> ranking(BayesianOptimizer optimizer) {
        Map<Integer, Double> ranks = new LinkedHashMap<>();
        optimizer.rankingScores().forEach((server, rank) -> {
            double bestScore = score(requireNonNull(bestByServer.get(server)));
            servers.get(server).stream()
                    .filter(promising::contains)
                    .forEach(candidate -> ranks.put(candidate, rank + score(candidate) - bestScore));
        });
        return ranks.entrySet().stream()
                .sorted(Map.Entry.<Integer, Double>comparingByValue().reversed())
                .map(Map.Entry::getKey)
                .toList();
    }

    /** Whether the budget allows exploring the candidate. Stored results do not use the budget, and must always be replayed. */
    private boolean mayExplore(int candidate) {
        boolean isLeaderNearItsLimit = promising.stream()
                .max(Comparator.comparingDouble(this::score))
                .filter(leader -> logRatioToLimit(leader) > -NEAR_THE_LIMIT)
                .isPresent();
        int reservedStarts = 2 * forks - 1 + (isLeaderNearItsLimit && dropped.isEmpty() ? spec.starts() * 3 / 10 : 0);
        boolean hasTime = spec.time() == null
                || evaluator
                                .spent()
                                .multipliedBy((long) evaluator.starts() + 1 + reservedStarts)
                                .dividedBy(Math.max(1, evaluator.starts()))
                                .compareTo(spec.time())
                        <= 0;
        return !isInterrupted()
                && (evaluator.isStored(candidate, 1)
                        || evaluator.starts() == 0
                        || (evaluator.starts() + reservedStarts < spec.starts() && hasTime));
    }

    private boolean mayMeasure(int candidate, int fork) {
        return !isInterrupted()
                && (evaluator.isStored(candidate, fork)
                        || (evaluator.starts() < spec.starts()
                                && (spec.time() == null || evaluator.spent().compareTo(spec.time()) < 0)));
    }

    /** Measures one server at its loads. It stops at the first failure, since going on would take another server start. */
    private void measureServer(int server, BayesianOptimizer serverOptimizer) {
        List<Integer> serverCandidates = servers.get(server);
        BayesianOptimizer loadOptimizer = new BayesianOptimizer(
                serverCandidates.stream().map(evaluator.candidates()::get).toList());
        int maxLoads = servers.size() == 1 ? Math.max(MAX_LOADS, spec.starts()) : MAX_LOADS;
        List<Integer> ran = new ArrayList<>();
        String failure = null;
        boolean isUp = false;
        while (failure == null && ran.size() < Math.min(maxLoads, serverCandidates.size())) {
            int load = serverCandidates.size() <= maxLoads
                    ? ran.size()
                    : loadOptimizer.next().orElseThrow();
            int candidate = serverCandidates.get(load);
            boolean isNew = !evaluator.isStored(candidate, 1);
            if (isInterrupted() || (isNew && !isUp && !ran.isEmpty() && !mayExplore(candidate))) {
                break;
            }
            isUp |= isNew;
            Point point = evaluator.measure(candidate, 1);
            measured.put(candidate, point);
            failure = point.failure().orElse(point.estimate(goal).isEmpty() ? "it has no " + goal : null);
            if (failure == null) {
                ran.add(candidate);
                if (judgeOf(candidate).isPromising(point)) {
                    promising.add(candidate);
                }
                loadOptimizer.measured(load, score(candidate), logRatioToLimit(candidate), meetsObjectives(candidate));
            }
        }
        Optional<Integer> best = ran.stream()
                .max(Comparator.comparing(this::meetsObjectives)
                        .thenComparingDouble(candidate ->
                                meetsObjectives(candidate) ? score(candidate) : -logRatioToLimit(candidate)));
        if (best.isPresent()) {
            bestByServer.put(server, best.get());
            serverOptimizer.measured(
                    server, score(best.get()), logRatioToLimit(best.get()), meetsObjectives(best.get()));
        } else {
            failedServers++;
            serverOptimizer.failed(server, FailureCause.isOutOfMemory(Objects.toString(failure, "")));
        }
    }

    /** A server's accuracy is evaluated with the first fork of its first candidate, so the judge is given that point too. */
    private Judge judgeOf(int candidate) {
        List<Point> withAccuracy = servers.stream()
                .filter(serverCandidates -> serverCandidates.contains(candidate))
                .flatMap(serverCandidates -> Stream.of(serverCandidates.get(0), candidate))
                .distinct()
                .flatMap(each -> Stream.ofNullable(measured.get(each)))
                .toList();
        return new Judge(spec.objectives(), withAccuracy);
    }

    private boolean meetsObjectives(int candidate) {
        return promising.contains(candidate);
    }

    private double score(int candidate) {
        double figure = Math.log(Math.max(
                1e-9,
                requireNonNull(measured.get(candidate))
                        .estimate(goal)
                        .orElseThrow()
                        .mean()));
        return goal.isHigherBetter() ? figure : -figure;
    }

    /**
     * Returns the logarithm of the largest ratio of a metric to its limit. It is positive for every miss, even for lost requests and other
     * misses that no limit shows.
     */
    private double logRatioToLimit(int candidate) {
        double worst = logRatioToLimit(candidate, requireNonNull(measured.get(candidate)));
        return meetsObjectives(candidate) || worst > 0 ? worst : 0.5;
    }

    private double logRatioToLimit(int candidate, Point runs) {
        return judgeOf(candidate).checksOf(runs).stream()
                .mapToDouble(LimitCheck::ratioToLimit)
                .filter(ratio -> ratio > 0)
                .map(Math::log)
                .max()
                .orElse(-1);
    }

    /**
     * Measures a finalist again until it is shown to pass, and returns empty if it is not. The fork on which it was chosen is left out,
     * because choosing the best result biases that fork.
     */
    private Optional<Result> confirm(int finalist, int baseline) {
        Point firstFork = requireNonNull(measured.get(finalist));
        Point remeasured = null;
        List<Miss> misses = judgeOf(finalist).missesOf(firstFork);
        for (int fork = 2; (fork <= forks + 1 || !misses.isEmpty()) && mayMeasure(finalist, fork); fork++) {
            Point all = evaluator.measure(finalist, fork);
            if (isInterrupted()) {
                break;
            }
            if (all.failure().isPresent()) {
                remarks.add(firstFork.name() + " led, but failed when it was measured again.");
                return Optional.empty();
            }
            remeasured = withoutFirstFork(all);
            misses = judgeOf(finalist).missesOf(remeasured);
            Point lastFork =
                    Point.of(all.benchmark(), all.params(), List.of(all.forks().get(fork - 1)));
            shiftsOnRemeasuring.add(logRatioToLimit(finalist, lastFork) - logRatioToLimit(finalist));
            if (!misses.stream().allMatch(Miss::looksGood)) {
                remarks.add(firstFork.name() + " led, but missed an objective when it was measured again.");
                return Optional.empty();
            }
            if (fork > 2 && isHopeless(misses, fork - 1)) {
                break;
            }
            // The baseline's forks go between the finalist's, so that a drifting machine favours neither.
            measureBaseline(baseline, Math.min(fork, forks));
        }
        if (!misses.isEmpty()) {
            undecided = "for " + firstFork.name() + ", " + misses.get(0);
            if (remeasured != null) {
                remarks.add(firstFork.name() + " led, but was too near an objective to be confirmed.");
            }
            return Optional.empty();
        }
        if (remeasured == null) {
            return Optional.of(result(
                    finalist,
                    firstFork,
                    null,
                    describe(firstFork) + " It could not be measured again, so that figure may be luck."));
        }
        Point before = baselineRuns;
        if (before == null
                || before.estimate(goal).filter(figure -> figure.mean() != 0).isEmpty()) {
            return Optional.of(result(
                    finalist,
                    remeasured,
                    null,
                    describe(remeasured) + " The starting settings gave no figure to compare it with."));
        }
        return Optional.of(compare(finalist, remeasured, baseline, before));
    }

    /** Whether confirming would take more forks than the first few and half of the starts that the budget keeps for near misses. */
    private boolean isHopeless(List<Miss> misses, int forksSoFar) {
        return misses.stream()
                .anyMatch(miss -> miss.growth() == 0 || miss.growth() * forksSoFar > forks + spec.starts() / 10.0);
    }

    private static Point withoutFirstFork(Point all) {
        return Point.of(
                all.benchmark(),
                all.params(),
                all.forks().subList(1, all.forks().size()));
    }

    private void measureBaseline(int baseline, int fork) {
        if (baselineRuns != null && fork > baselineForks && mayMeasure(baseline, fork)) {
            Point all = evaluator.measure(baseline, fork);
            baselineForks = fork;
            baselineRuns =
                    evaluator.lengthensLaterForks(baseline) && all.failure().isEmpty() ? withoutFirstFork(all) : all;
        }
    }

    /** Measures the starting settings more if that is what it takes to show that they pass. */
    private boolean isBaselineShownToPass(int baseline) {
        while (baselineRuns != null) {
            List<Miss> misses = judgeOf(baseline).missesOf(baselineRuns);
            if (misses.isEmpty() || !misses.stream().allMatch(Miss::looksGood)) {
                return misses.isEmpty();
            }
            if (!mayMeasure(baseline, baselineForks + 1) || misses.stream().anyMatch(miss -> miss.growth() == 0)) {
                undecided = "for " + baselineRuns.name() + ", " + misses.get(0);
                return false;
            }
            measureBaseline(baseline, baselineForks + 1);
        }
        return false;
    }

    private Result compare(int winner, Point remeasured, int baseline, Point before) {
        Comparison gain;
        try {
            gain = Comparison.of(before, remeasured, goal);
        } catch (IllegalArgumentException sameLaunch) {
            return keepBaseline(
                    baseline, "The winner is no better than the starting settings: " + Text.reason(sameLaunch));
        }
        String change = gain.error().isPresent()
                ? Change.between(
                                Specs.of(before.estimate(goal).orElseThrow()),
                                Specs.of(remeasured.estimate(goal).orElseThrow()))
                        .toString()
                : Text.change(gain.change()) + ", with too few starts for an interval";
        String against = "the starting settings (" + before.estimate(goal).orElseThrow()
                + (meetsObjectives(baseline) ? "" : ", which miss an objective") + "): " + change + ".";
        boolean isAhead = gain.change() > 0 == goal.isHigherBetter();
        if (!isAhead && judgeOf(baseline).isSustained(before)) {
            return result(
                    baseline,
                    before,
                    gain,
                    "Measured again, " + remeasured.name() + " is no better than " + against + " Keep " + before.name()
                            + ".");
        }
        String relation =
                gain.verdict().equals(Verdict.BETTER) ? "better than " : "no better, as far as can be told, than ";
        return result(winner, remeasured, gain, describe(remeasured) + " Measured again, it is " + relation + against);
    }

    private Result keepBaseline(int baseline, String why) {
        Point point = requireNonNull(baselineRuns);
        return result(baseline, point, null, why + ". " + describe(point));
    }

    private String describe(Point point) {
        return "Best " + goal + (spec.objectives().hasLimits() ? " with " + spec.objectives() : "") + ": "
                + point.name()
                + ", at " + point.estimate(goal).orElseThrow()
                + (PointData.isSimulated(point) ? " (simulated)." : ".");
    }

    private Result result(int candidate, @Nullable Point best, @Nullable Comparison gain, String headline) {
        List<String> answer = new ArrayList<>(Copies.joined(List.of(headline), remarks));
        if (best != null && Validity.isClientLimited(best)) {
            answer.add("The client was the bottleneck there, so better settings could not show.");
        }
        answer.add("It tried " + Text.count(measured.size()) + " of "
                + Text.count(evaluator.candidates().size(), "setting") + " in "
                + Text.count(evaluator.starts(), "start")
                + (failedServers > 0 ? ", of which " + failedServers + " failed" : "")
                + (isInterrupted() ? ", and was interrupted." : "."));
        Verdicts.Status status = undecided == null ? Verdicts.Status.FAIL : Verdicts.Status.UNDECIDED;
        if (best != null) {
            status = spec.objectives().allowsUndecided() ? Verdicts.Status.ALLOWED : Verdicts.Status.PASS;
        }
        return new Result(
                status,
                candidate < 0 ? OptionalInt.empty() : OptionalInt.of(candidate),
                Optional.ofNullable(best),
                Optional.ofNullable(gain),
                answer);
    }

    private static boolean isInterrupted() {
        return Thread.currentThread().isInterrupted();
    }
}
