package dev.streamgauge.internal.sweep;

import static dev.streamgauge.internal.plan.ClientSettings.BUDGET_FORKS;

import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Profile;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.deploy.Launchers;
import dev.streamgauge.internal.folder.SweepIndex;
import dev.streamgauge.internal.folder.Unfinished;
import dev.streamgauge.internal.judge.Budget;
import dev.streamgauge.internal.judge.Decision;
import dev.streamgauge.internal.scenario.Counts;
import dev.streamgauge.internal.scenario.Counts.Slot;
import dev.streamgauge.result.Summary;
import dev.streamgauge.server.LaunchPlan;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tracks one point while an {@link Experiment} runs: how many runs it needs, and the runs that it has so far. It also
 * decides whether an undecided point can get more forks or iterations within the user's counts and its budget, and
 * assembles its runs into a {@link Point}.
 */
public final class SweepPoint {
    /** Names its folder. */
    final String id;

    final String benchmark;
    final Map<String, String> params;

    private final Counts declaredCounts;

    /** The counts that the user gave. One that is unset may grow while the point is undecided. */
    private final Counts statedCounts;

    /** How many times as long as its workload says the next runs are. */
    double lengthFactor = 1;

    /** The forks and iterations that have been asked for so far. They grow while a search, a tuner or a gate asks for more. */
    Counts counts;

    final Measurable subject;
    final Map<Slot, Summary> runs = new HashMap<>();
    final List<Profile> profiles = new ArrayList<>();

    /** Once this is set, the point gets no more runs. */
    @Nullable
    Unfinished unfinished;

    /** What its subject threw, if that is why it is unfinished. */
    @Nullable
    Throwable thrown;

    SweepPoint(
            String id,
            String benchmark,
            Map<String, String> params,
            Counts counts,
            Counts statedCounts,
            Measurable subject,
            @Nullable String skipped) {
        this.statedCounts = statedCounts;
        this.id = id;
        this.benchmark = benchmark;
        this.params = params;
        this.declaredCounts = counts;
        this.counts = new Counts(0, counts.warmups(), 0);
        this.subject = subject;
        this.unfinished = skipped == null ? null : new Unfinished(true, skipped);
    }

    public String id() {
        return id;
    }

    public Map<String, String> params() {
        return params;
    }

    /** As its benchmark or its runner declares them. */
    public Counts declaredCounts() {
        return declaredCounts;
    }

    /** Equal for points that share a server. */
    public Object serverKey() {
        return subject.serverKey();
    }

    /** The command that starts its server; empty if it has none, or its launcher does not say. */
    public Optional<LaunchPlan> launchPlan() {
        return subject.launcher().flatMap(Launchers::planOf);
    }

    public boolean isSkipped() {
        return unfinished != null && unfinished.skipped();
    }

    public Optional<Throwable> thrown() {
        return Optional.ofNullable(thrown);
    }

    /** For a point that is known from an earlier attempt to fail, and so is not to be measured again. */
    public void markFailed(String why) {
        unfinished = Unfinished.failed(why);
    }

    /** Makes the runs that are measured from now on this many times as long as the workload says. */
    public void lengthenRuns(double factor) {
        lengthFactor = factor;
    }

    /** A stated count of forks is obeyed, unless a budget of forks is stated too. */
    private boolean canAddForks() {
        return !hasOneServer() && (statedCounts.forks() < 0 || subject.judging().has(BUDGET_FORKS));
    }

    private boolean canAddIterations() {
        return statedCounts.iterations() < 0
                || (hasOneServer() && subject.judging().has(BUDGET_FORKS));
    }

    /** A running server that has several forks is started afresh by the user's own set-up. */
    private boolean hasOneServer() {
        return subject.isAlreadyRunning() && declaredCounts.forks() == 1;
    }

    boolean canBeExtended() {
        return canAddForks() || canAddIterations();
    }

    String announceBudget() {
        Budget budget = Budget.of(subject.judging());
        return budget.announcement(
                "a point",
                canAddForks()
                        ? Text.count(Math.max(budget.forks(), declaredCounts.forks()), "fork")
                        : Text.count(maxRuns(), "run"));
    }

    /** Returns the most runs that the point can get. */
    long maxRuns() {
        int repeats = canBeExtended()
                ? Math.max(declaredCounts.forks(), Budget.of(subject.judging()).forks())
                : declaredCounts.forks();
        return (long) repeats * declaredCounts.iterations();
    }

    /** Returns the counts after one more step of this remedy, or empty if the user's counts or the budget allow none. */
    Optional<Counts> extended(Decision.Remedy remedy) {
        Counts more;
        if (remedy != Decision.Remedy.NONE && canAddForks()) {
            more = new Counts(counts.forks() + 1, counts.warmups(), counts.iterations());
        } else if (canAddIterations()
                && (remedy == Decision.Remedy.REQUESTS || (remedy == Decision.Remedy.FORKS && counts.forks() == 1))) {
            more = new Counts(counts.forks(), counts.warmups(), counts.iterations() + declaredCounts.iterations());
        } else {
            return Optional.empty();
        }
        long runsAfter = more.slots().count();
        boolean isAffordable = runsAfter <= maxRuns()
                && Budget.of(subject.judging()).affords(result(), runsAfter / (double) runs.size() - 1);
        return isAffordable ? Optional.of(more) : Optional.empty();
    }

    /** Returns whether that is more than was planned before. */
    boolean planAtLeast(int forks, int iterations) {
        Counts before = counts;
        counts = new Counts(
                Math.max(forks, before.forks()), before.warmups(), Math.max(iterations, before.iterations()));
        return !counts.equals(before);
    }

    /** The points that are still to be measured, grouped by the server that they share. */
    static Collection<List<SweepPoint>> byServer(List<SweepPoint> points) {
        return points.stream()
                .filter(point -> point.unfinished == null)
                .collect(Copies.groupedBy(point -> point.subject.serverKey()))
                .values();
    }

    /** The iterations of a fork that are still to run. */
    List<Slot> missing(int fork) {
        return counts.slotsOf(fork)
                .filter(slot -> unfinished == null && !runs.containsKey(slot))
                .toList();
    }

    boolean isWhole() {
        return counts.slots().allMatch(runs::containsKey);
    }

    SweepIndex.Entry entry() {
        return new SweepIndex.Entry(id, benchmark, params, counts.forks(), counts.iterations(), unfinished);
    }

    Point result() {
        List<List<Summary>> forks = IntStream.rangeClosed(1, counts.forks())
                .mapToObj(fork -> counts.slotsOf(fork)
                        .flatMap(slot -> Stream.ofNullable(runs.get(slot)))
                        .toList())
                .filter(fork -> !fork.isEmpty())
                .toList();
        Unfinished why = unfinished != null || isWhole() ? unfinished : Unfinished.failed("the sweep was interrupted");
        return new PointData(benchmark, params, forks, why, List.copyOf(profiles));
    }

    @Override
    public String toString() {
        return PointData.nameOf(benchmark, params);
    }
}
