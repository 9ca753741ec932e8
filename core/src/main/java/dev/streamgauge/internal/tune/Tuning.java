package dev.streamgauge.internal.tune;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.bench.Comparison;
import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Verdict;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.engine.FailureCause;
import dev.streamgauge.internal.judge.Judge;
import dev.streamgauge.internal.judge.LimitCheck;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs the algorithm of the public {@code Tuner}. It explores an {@link Evaluator}'s candidates within a budget, and then measures the
 * winner again beside the baseline, which has the starting settings.
 */
public final class Tuning {
    /** A server with up to this many loads is measured at all of them. With more, an optimizer chooses which to measure. */
    private static final int MAX_LOADS = 12;

    private static final int MAX_FINALISTS = 3;

    private final TunerSpec spec;
    private final Metric goal;
    private final Evaluator evaluator;

    /** Lists the candidates of each server. Those of one server differ only in their load. */
    private final List<List<Integer>> servers;

    private final Map<Integer, Point> measured = new HashMap<>();

    /** Maps the index of each server that ran to its best candidate. */
    private final Map<Integer, Integer> bestByServer = new HashMap<>();

    private final int forks;
    private int failedServers;

    /**
     * The winner of a tuning, and the sentences that report it.
     *
     * @param candidate the index of the candidate to use; empty if none met the objectives
     * @param best that candidate's runs, without the fork on which it was chosen if it has other forks
     */
    public record Result(OptionalInt candidate, Optional<Point> best, Optional<Comparison> gain, List<String> answer) {}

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
        for (Optional<Integer> next = optimizer.next();
                next.isPresent() && mayExplore(servers.get(next.get()).get(0));
                next = optimizer.next()) {
            measureServer(next.get(), optimizer);
        }
        // With one server only its load was tuned, so the baseline is the first load.
        int baseline = servers.size() == 1 ? 0 : bestByServer.getOrDefault(0, 0);
        List<Integer> finalists = optimizer.ranked().stream()
                .limit(MAX_FINALISTS)
                .map(server -> requireNonNull(bestByServer.get(server)))
                .toList();
        List<String> remarks = new ArrayList<>();
        for (int winner : finalists) {
            if (winner == baseline) {
                return keepBaseline(baseline, "Nothing that was tried was better than the starting settings", remarks);
            }
            Optional<Result> result = confirm(winner, baseline, remarks);
            if (result.isPresent()) {
                return result.get();
            }
        }
        if (meetsObjectives(baseline)) {
            return keepBaseline(baseline, "Nothing held up better than the starting settings", remarks);
        }
        String requirement = spec.objectives().hasLimits() ? "met " + spec.objectives() + "." : "ran cleanly.";
        return result(-1, null, null, "No setting that was tried " + requirement, remarks);
    }

    /** Whether the budget allows exploring the candidate. Stored results do not use the budget, and must always be replayed. */
    private boolean mayExplore(int candidate) {
        int reservedStarts = 2 * forks - 1;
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

    /** Returns the point that holds the accuracy of this candidate's server, which is evaluated with the server's first candidate. */
    private List<Point> accuracyPointsOf(int candidate) {
        return servers.stream()
                .filter(serverCandidates -> serverCandidates.contains(candidate))
                .flatMap(serverCandidates -> Stream.ofNullable(measured.get(serverCandidates.get(0))))
                .toList();
    }

    private boolean meetsObjectives(int candidate) {
        Point point = measured.get(candidate);
        return point != null
                && point.estimate(goal).isPresent()
                && new Judge(spec.objectives(), accuracyPointsOf(candidate)).isSustained(point);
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
        double worst = new Judge(spec.objectives(), accuracyPointsOf(candidate))
                .checksOf(requireNonNull(measured.get(candidate))).stream()
                        .mapToDouble(LimitCheck::ratioToLimit)
                        .filter(ratio -> ratio > 0)
                        .map(Math::log)
                        .max()
                        .orElse(-1);
        return meetsObjectives(candidate) || worst > 0 ? worst : 0.5;
    }

    /**
     * Measures the winner again, and returns empty if it then fails or misses an objective. The fork on which the winner was chosen is left
     * out, because choosing the best result biases that fork.
     */
    private Optional<Result> confirm(int winner, int baseline, List<String> remarks) {
        Point firstFork = requireNonNull(measured.get(winner));
        Point remeasured = null;
        Point baselineRuns = bestByServer.containsKey(0) ? measured.get(baseline) : null;
        for (int fork = 2; fork <= forks + 1 && mayMeasure(winner, fork); fork++) {
            Point all = evaluator.measure(winner, fork);
            if (isInterrupted()) {
                break;
            }
            remeasured = Point.of(
                    all.benchmark(),
                    all.params(),
                    all.forks()
                            .subList(
                                    Math.min(1, all.forks().size()), all.forks().size()));
            if (all.failure().isPresent()
                    || !new Judge(spec.objectives(), Copies.plus(accuracyPointsOf(winner), firstFork))
                            .isSustained(remeasured)) {
                remarks.add(firstFork.name() + " led, but "
                        + all.failure().map(why -> "failed").orElse("missed an objective")
                        + " when it was measured again.");
                return Optional.empty();
            }
            if (baselineRuns != null && fork <= forks && mayMeasure(baseline, fork)) {
                baselineRuns = evaluator.measure(baseline, fork);
            }
        }
        if (remeasured == null) {
            return Optional.of(result(
                    winner,
                    firstFork,
                    null,
                    describe(firstFork) + " It could not be measured again, so that figure may be luck.",
                    remarks));
        } else if (baselineRuns == null
                || baselineRuns
                        .estimate(goal)
                        .filter(figure -> figure.mean() != 0)
                        .isEmpty()) {
            return Optional.of(result(
                    winner,
                    remeasured,
                    null,
                    describe(remeasured) + " The starting settings gave no figure to compare it with.",
                    remarks));
        }
        return Optional.of(compare(winner, remeasured, baseline, baselineRuns, remarks));
    }

    private Result compare(int winner, Point remeasured, int baseline, Point baselineRuns, List<String> remarks) {
        Comparison gain;
        try {
            gain = Comparison.of(baselineRuns, remeasured, goal);
        } catch (IllegalArgumentException sameLaunch) {
            return keepBaseline(
                    baseline,
                    "The winner is no better than the starting settings: " + Text.reason(sameLaunch),
                    remarks);
        }
        String change = Text.change(gain.change())
                + (gain.error().isPresent()
                        ? " +/- " + Text.decimals(100 * gain.error().getAsDouble(), 1) + "%"
                        : ", with too few starts for an interval");
        String against = "the starting settings (" + baselineRuns.estimate(goal).orElseThrow()
                + (meetsObjectives(baseline) ? "" : ", which miss an objective") + "): " + change + ".";
        boolean isAhead = gain.change() > 0 == goal.isHigherBetter();
        if (!isAhead && meetsObjectives(baseline)) {
            return result(
                    baseline,
                    baselineRuns,
                    gain,
                    "Measured again, " + remeasured.name() + " is no better than " + against + " Keep "
                            + baselineRuns.name() + ".",
                    remarks);
        }
        return result(
                winner,
                remeasured,
                gain,
                describe(remeasured) + " Measured again, it is "
                        + (gain.verdict().equals(Verdict.BETTER)
                                ? "better than "
                                : "no better, as far as can be told, than ")
                        + against,
                remarks);
    }

    private Result keepBaseline(int baseline, String why, List<String> remarks) {
        Point point = requireNonNull(measured.get(baseline));
        return result(baseline, point, null, why + ". " + describe(point), remarks);
    }

    private String describe(Point point) {
        return "Best " + goal + (spec.objectives().hasLimits() ? " with " + spec.objectives() : "") + ": "
                + point.name()
                + ", at " + point.estimate(goal).orElseThrow()
                + (PointData.isSimulated(point) ? " (simulated)." : ".");
    }

    private Result result(
            int candidate, @Nullable Point best, @Nullable Comparison gain, String headline, List<String> remarks) {
        List<String> answer = new ArrayList<>(Copies.joined(List.of(headline), remarks));
        if (best != null) {
            for (LimitCheck check : new Judge(spec.objectives()).checksOf(best)) {
                check.tooFewSamples().ifPresent(samples -> answer.add("For " + check.metric() + ", " + samples + "."));
            }
            if (PointData.warns(best, Finding.Kind.CLIENT_BOTTLENECK)) {
                answer.add("The client was the bottleneck there, so better settings could not show.");
            }
        }
        answer.add("It tried " + Text.count(measured.size()) + " of "
                + Text.count(evaluator.candidates().size(), "setting") + " in "
                + Text.count(evaluator.starts(), "start")
                + (failedServers > 0 ? ", of which " + failedServers + " failed" : "")
                + (isInterrupted() ? ", and was interrupted." : "."));
        return new Result(
                candidate < 0 ? OptionalInt.empty() : OptionalInt.of(candidate),
                Optional.ofNullable(best),
                Optional.ofNullable(gain),
                answer);
    }

    private static boolean isInterrupted() {
        return Thread.currentThread().isInterrupted();
    }
}
