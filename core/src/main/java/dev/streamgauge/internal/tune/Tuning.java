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

/** Explores a lab's settings within a budget, and then measures the winner again beside the starting settings. */
public final class Tuning {
    /** Of the loads that one server is tried at. Up to so many are all measured. */
    private static final int MAX_LOADS = 12;

    private static final int MAX_FINALISTS = 3;

    private final TunerSpec spec;
    private final Metric goal;
    private final Evaluator lab;
    private final List<List<Integer>> servers;
    private final Map<Integer, Point> measured = new HashMap<>();

    /** By server, the best of its settings. */
    private final Map<Integer, Integer> leaders = new HashMap<>();

    private final int forks;
    private int failedServers;

    /**
     * What was found.
     *
     * @param candidate the one to use; empty if none met the objectives
     * @param best that one's runs, without the one that it was picked on if it has others
     */
    public record Result(OptionalInt candidate, Optional<Point> best, Optional<Comparison> gain, List<String> answer) {}

    /** {@code maxForks} is how many the sides of the last comparison get, if the budget is large. */
    public Tuning(TunerSpec spec, Evaluator lab, int maxForks) {
        if (spec.goal() == null) {
            throw new IllegalStateException(
                    "The tuner has nothing to aim at; add maximize(metric) or minimize(metric)");
        }
        this.spec = spec;
        this.goal = spec.goal();
        this.lab = lab;
        List<Evaluator.Candidate> settings = lab.candidates();
        this.servers = List.copyOf(IntStream.range(0, settings.size())
                .boxed()
                .collect(Copies.groupedBy(i -> settings.get(i).server()))
                .values());
        int spare = (spec.starts() - servers.size() + 1) / 2;
        int affordable = spec.starts() >= 12 ? Math.max(3, spec.starts() / 12) : spec.starts() >= 6 ? 2 : 1;
        this.forks = Math.min(Math.max(3, maxForks), Math.max(affordable, spare));
    }

    public Result run() {
        BayesianOptimizer explorer = new BayesianOptimizer(
                servers.stream().map(own -> lab.candidates().get(own.get(0))).toList());
        for (Optional<Integer> next = explorer.next();
                next.isPresent() && mayExplore(servers.get(next.get()).get(0));
                next = explorer.next()) {
            visit(next.get(), explorer);
        }
        // With one server only its load was tuned, so the start is the first load.
        int start = servers.size() == 1 ? 0 : leaders.getOrDefault(0, 0);
        List<Integer> finalists = explorer.ranked().stream()
                .limit(MAX_FINALISTS)
                .map(server -> requireNonNull(leaders.get(server)))
                .toList();
        List<String> remarks = new ArrayList<>();
        for (int winner : finalists) {
            Optional<Result> result = winner == start
                    ? Optional.of(
                            keeping(start, "Nothing that was tried was better than the starting settings", remarks))
                    : confirmed(winner, start, remarks);
            if (result.isPresent()) {
                return result.get();
            }
        }
        return meets(start)
                ? keeping(start, "Nothing held up better than the starting settings", remarks)
                : result(
                        -1,
                        null,
                        null,
                        "No setting that was tried "
                                + (spec.objectives().hasLimits() ? "met " + spec.objectives() + "." : "ran cleanly."),
                        remarks);
    }

    /** What is on record costs nothing, and must be replayed whatever has been spent since. */
    private boolean mayExplore(int setting) {
        int reserve = 2 * forks - 1;
        boolean hasTime = spec.time() == null
                || lab.spent()
                                .multipliedBy((long) lab.starts() + 1 + reserve)
                                .dividedBy(Math.max(1, lab.starts()))
                                .compareTo(spec.time())
                        <= 0;
        return !isInterrupted()
                && (lab.isStored(setting, 1)
                        || lab.starts() == 0
                        || (lab.starts() + reserve < spec.starts() && hasTime));
    }

    private boolean mayMeasure(int setting, int fork) {
        return !isInterrupted()
                && (lab.isStored(setting, fork)
                        || (lab.starts() < spec.starts()
                                && (spec.time() == null || lab.spent().compareTo(spec.time()) < 0)));
    }

    /** Measures one server at its loads. A failure ends its turn, since going on would take another start. */
    private void visit(int server, BayesianOptimizer among) {
        List<Integer> own = servers.get(server);
        BayesianOptimizer loads =
                new BayesianOptimizer(own.stream().map(lab.candidates()::get).toList());
        int most = servers.size() == 1 ? Math.max(MAX_LOADS, spec.starts()) : MAX_LOADS;
        List<Integer> ran = new ArrayList<>();
        String failure = null;
        boolean isUp = false;
        while (failure == null && ran.size() < Math.min(most, own.size())) {
            int load = own.size() <= most ? ran.size() : loads.next().orElseThrow();
            int setting = own.get(load);
            boolean isNew = !lab.isStored(setting, 1);
            if (isInterrupted() || (isNew && !isUp && !ran.isEmpty() && !mayExplore(setting))) {
                break;
            }
            isUp |= isNew;
            Point point = lab.measure(setting, 1);
            measured.put(setting, point);
            failure = point.failure().orElse(point.estimate(goal).isEmpty() ? "it has no " + goal : null);
            if (failure == null) {
                ran.add(setting);
                loads.measured(load, merit(setting), strain(setting), meets(setting));
            }
        }
        Optional<Integer> leader = ran.stream()
                .max(Comparator.comparing(this::meets)
                        .thenComparingDouble(setting -> meets(setting) ? merit(setting) : -strain(setting)));
        if (leader.isPresent()) {
            leaders.put(server, leader.get());
            among.measured(server, merit(leader.get()), strain(leader.get()), meets(leader.get()));
        } else {
            failedServers++;
            among.failed(server, FailureCause.isOutOfMemory(Objects.toString(failure, "")));
        }
    }

    /** An accuracy is checked with a server's first setting. */
    private List<Point> checkedWith(int setting) {
        return servers.stream()
                .filter(own -> own.contains(setting))
                .flatMap(own -> Stream.ofNullable(measured.get(own.get(0))))
                .toList();
    }

    private boolean meets(int setting) {
        Point point = measured.get(setting);
        return point != null
                && point.estimate(goal).isPresent()
                && new Judge(spec.objectives(), checkedWith(setting)).isSustained(point);
    }

    private double merit(int setting) {
        double figure = Math.log(Math.max(
                1e-9,
                requireNonNull(measured.get(setting))
                        .estimate(goal)
                        .orElseThrow()
                        .mean()));
        return goal.isHigherBetter() ? figure : -figure;
    }

    /** Above 0 for a miss, also for one that no figure shows, such as lost requests. */
    private double strain(int setting) {
        double most = new Judge(spec.objectives(), checkedWith(setting))
                .checksOf(requireNonNull(measured.get(setting))).stream()
                        .mapToDouble(LimitCheck::ratioToLimit)
                        .filter(share -> share > 0)
                        .map(Math::log)
                        .max()
                        .orElse(-1);
        return meets(setting) || most > 0 ? most : 0.5;
    }

    /** Empty if the winner does not hold up. The run that it was picked on is left out, since it was picked for being high. */
    private Optional<Result> confirmed(int winner, int start, List<String> remarks) {
        Point picked = requireNonNull(measured.get(winner));
        Point again = null;
        Point before = leaders.containsKey(0) ? measured.get(start) : null;
        for (int fork = 2; fork <= forks + 1 && mayMeasure(winner, fork); fork++) {
            Point all = lab.measure(winner, fork);
            if (isInterrupted()) {
                break;
            }
            again = Point.of(
                    all.benchmark(),
                    all.params(),
                    all.forks()
                            .subList(
                                    Math.min(1, all.forks().size()), all.forks().size()));
            if (all.failure().isPresent()
                    || !new Judge(spec.objectives(), Copies.plus(checkedWith(winner), picked)).isSustained(again)) {
                remarks.add(picked.name() + " led, but "
                        + all.failure().map(why -> "failed").orElse("missed an objective")
                        + " when it was measured again.");
                return Optional.empty();
            }
            before = before != null && fork <= forks && mayMeasure(start, fork) ? lab.measure(start, fork) : before;
        }
        if (again == null) {
            return Optional.of(result(
                    winner,
                    picked,
                    null,
                    describe(picked) + " It could not be measured again, so that figure may be luck.",
                    remarks));
        } else if (before == null
                || before.estimate(goal).filter(figure -> figure.mean() != 0).isEmpty()) {
            return Optional.of(result(
                    winner,
                    again,
                    null,
                    describe(again) + " The starting settings gave no figure to compare it with.",
                    remarks));
        }
        return Optional.of(compared(winner, again, start, before, remarks));
    }

    private Result compared(int winner, Point again, int start, Point before, List<String> remarks) {
        Comparison gain;
        try {
            gain = Comparison.of(before, again, goal);
        } catch (IllegalArgumentException sameLaunch) {
            return keeping(
                    start, "The winner is no better than the starting settings: " + Text.reason(sameLaunch), remarks);
        }
        String change = Text.change(gain.change())
                + (gain.error().isPresent()
                        ? " +/- " + Text.decimals(100 * gain.error().getAsDouble(), 1) + "%"
                        : ", with too few starts for an interval");
        String against = "the starting settings (" + before.estimate(goal).orElseThrow()
                + (meets(start) ? "" : ", which miss an objective") + "): " + change + ".";
        boolean isAhead = gain.change() > 0 == goal.isHigherBetter();
        if (!isAhead && meets(start)) {
            return result(
                    start,
                    before,
                    gain,
                    "Measured again, " + again.name() + " is no better than " + against + " Keep " + before.name()
                            + ".",
                    remarks);
        }
        return result(
                winner,
                again,
                gain,
                describe(again) + " Measured again, it is "
                        + (gain.verdict().equals(Verdict.BETTER)
                                ? "better than "
                                : "no better, as far as can be told, than ")
                        + against,
                remarks);
    }

    private Result keeping(int start, String why, List<String> remarks) {
        Point point = requireNonNull(measured.get(start));
        return result(start, point, null, why + ". " + describe(point), remarks);
    }

    private String describe(Point point) {
        return "Best " + goal + (spec.objectives().hasLimits() ? " with " + spec.objectives() : "") + ": "
                + point.name()
                + ", at " + point.estimate(goal).orElseThrow()
                + (PointData.isSimulated(point) ? " (simulated)." : ".");
    }

    private Result result(
            int setting, @Nullable Point best, @Nullable Comparison gain, String headline, List<String> remarks) {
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
                + Text.count(lab.candidates().size(), "setting") + " in " + Text.count(lab.starts(), "start")
                + (failedServers > 0 ? ", of which " + failedServers + " failed" : "")
                + (isInterrupted() ? ", and was interrupted." : "."));
        return new Result(
                setting < 0 ? OptionalInt.empty() : OptionalInt.of(setting),
                Optional.ofNullable(best),
                Optional.ofNullable(gain),
                answer);
    }

    private static boolean isInterrupted() {
        return Thread.currentThread().isInterrupted();
    }
}
