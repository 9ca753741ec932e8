package dev.streamgauge.internal.search;

import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Search;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.folder.Verdicts;
import dev.streamgauge.internal.judge.Budget;
import dev.streamgauge.internal.judge.Judge;
import dev.streamgauge.internal.judge.Miss;
import dev.streamgauge.internal.judge.Validity;
import dev.streamgauge.internal.measure.Summaries;
import dev.streamgauge.internal.spec.SampleSizes;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.RunResult;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.function.Predicate;

/**
 * Judges each probe of a search, and chooses what it measures next within its budget. {@link SearchAnswer} words the outcome.
 * Short probes bracket the answer by doubling and halving. Only the highest load that looks good is then measured until
 * it is shown to pass. If it is not, the search steps down.
 */
public record Bracket(SearchSpec spec, Budget budget, List<MeasuredProbe> measured, boolean isComplete)
        implements Search.Outcome {
    private static final int MAX_PROBES = 200;

    /** A load gets up to this many runs to show whether it looks good, besides those that confirm it. */
    private static final int MAX_STEERING_RUNS = 4;

    /** A load is given up if confirming it would take more than this share of what is left, since a lower one then needs the rest. */
    private static final double MAX_SHARE_OF_BUDGET = 0.4;

    /** Once this share of the budget is spent, a sure answer comes before a precise one. */
    private static final double MAX_SHARE_WITHOUT_AN_ANSWER = 0.6;

    /** Even a load that passes easily takes some budget to confirm. The search keeps this many times that budget in reserve. */
    private static final double RESERVED_CONFIRMATIONS = 1.5;

    /** The safe load, which is confirmed when the budget runs low, is this share of the lowest load that is ruled out. */
    private static final double SAFE_SHARE_OF_LOAD = 0.92;

    /** A load that has already been probed is used as the safe load if it is at least this share of it. */
    private static final double MIN_SHARE_OF_SAFE_LOAD = 0.9;

    /** With no answer yet, a new load is tried as the safe one only if the budget has room for so many full probes. */
    private static final int MIN_PROBES_LEFT_TO_RISK = 10;

    private static final int MIN_REQUESTS_TO_STEER = 100;

    /** What is known of one load. */
    public enum State {
        PASSED,
        /** It needs more requests even to show whether it looks good. */
        TOO_EARLY,
        /** It looks good, and has yet to be confirmed. */
        PROMISING,
        /** It was given up with no verdict, and so is not a pass. */
        UNDECIDED,
        FAILED
    }

    /** One more run at a load, which is {@code lengthFactor} times as long as the workload says. */
    public record Step(double load, int run, double lengthFactor) {}

    /** All the runs at one load, judged together. {@code confirmations} counts those made after it looked good. */
    public record MeasuredProbe(double load, Point point, List<Miss> misses, State state, int confirmations)
            implements Search.Probe {
        @Override
        public RunResult result() {
            return point.runs().get(point.runs().size() - 1);
        }

        @Override
        public boolean passed() {
            return state == State.PASSED || state == State.PROMISING;
        }

        /** Whether it missed no objective, in runs that were long enough for a queue to build. */
        private boolean hasLookedGood() {
            return misses.stream().allMatch(miss -> miss.looksGood() && miss.reason() != Miss.Reason.TOO_SHORT);
        }

        boolean isRuledOut() {
            return state == State.UNDECIDED || state == State.FAILED;
        }

        long requests() {
            return PointData.requestsIn(point);
        }

        private double requestsNeeded() {
            return requests() * misses.stream().mapToDouble(Miss::growth).max().orElse(1);
        }

        /** Returns by what factor its runs must grow before any load can count as an answer, however good its figures are. */
        private double growthForAnyLoad() {
            return misses.stream()
                    .filter(miss -> miss.reason() == Miss.Reason.UNCONFIRMED)
                    .mapToDouble(Miss::growth)
                    .max()
                    .orElse(1);
        }

        @Override
        public String toString() {
            String outcome = switch (state) {
                case PASSED -> "passed";
                case PROMISING -> "looks good";
                case TOO_EARLY -> "too short to tell";
                case UNDECIDED, FAILED -> misses.get(0).text().replaceFirst("\\.$", "");
            };
            return Text.plain(load) + ": " + outcome + " (" + Text.count(requests(), "request") + ")"
                    + (Validity.isClientLimited(point) ? " (the client fell behind)" : "")
                    + (PointData.isSimulated(point) ? " (simulated)" : "");
        }
    }

    public static Bracket start(SearchSpec spec, Budget budget) {
        return new Bracket(spec, budget, List.of(), false);
    }

    /** Returns the search with all the runs that this load now has. {@code canBeLengthened} says whether a later run may be longer. */
    public Bracket with(double load, Point point, boolean canBeLengthened) {
        List<MeasuredProbe> others =
                measured.stream().filter(probe -> probe.load != load).toList();
        int confirmations = probeAt(load)
                .map(before -> before.confirmations
                        + (before.state == State.PROMISING
                                        && (before.requests() >= requestsToSteer() || !canBeLengthened)
                                ? 1
                                : 0))
                .orElse(0);
        List<Miss> misses =
                new Judge(spec.objectives()).missesOfProbe(point, spec.kind() == LoadKind.CONCURRENCY ? (int) load : 0);
        MeasuredProbe unjudged = new MeasuredProbe(load, point, misses, State.TOO_EARLY, confirmations);
        Bracket soFar = new Bracket(spec, budget, Copies.plus(others, unjudged), false);
        State state = soFar.stateOf(unjudged, canBeLengthened);
        return new Bracket(
                spec, budget, Copies.plus(others, new MeasuredProbe(load, point, misses, state, confirmations)), false);
    }

    private State stateOf(MeasuredProbe probe, boolean canBeLengthened) {
        if (probe.misses.isEmpty()) {
            return State.PASSED;
        }
        if (!probe.misses.stream().allMatch(Miss::isUndecided)) {
            return State.FAILED;
        }
        if (probe.point.failure().isPresent()
                || probe.misses.stream().anyMatch(miss -> miss.growth() == 0)
                || probe.confirmations >= budget.forks()) {
            return State.UNDECIDED;
        }
        boolean hasFewRequests = probe.requests() < requestsToSteer();
        boolean looksGood = probe.misses.stream().allMatch(Miss::looksGood);
        boolean isTooShort = probe.misses.stream().anyMatch(miss -> miss.reason() == Miss.Reason.TOO_SHORT);
        double left = requestsLeft(probe);
        // One slow request among a few says little, so a load is not ruled out on its looks until it has enough.
        if (isTooShort || (!looksGood && hasFewRequests)) {
            return probe.point.runs().size() < MAX_STEERING_RUNS && left >= probe.requests()
                    ? State.TOO_EARLY
                    : State.UNDECIDED;
        }
        double more = probe.requestsNeeded() - probe.requests();
        double affordable = probe.load == spec.lowest()
                ? left
                : Math.min(left, Math.max(MAX_SHARE_OF_BUDGET * left, 2.0 * requestsToSteer()));
        if (!canBeLengthened) {
            affordable = Math.min(
                    affordable, (double) (budget.forks() - probe.confirmations) * Summaries.requestsOf(probe.result()));
        }
        // A lower load would take as long to confirm, so only what this load needs beyond that can make it too dear.
        double forAnyLoad = probe.requests() * (probe.growthForAnyLoad() - 1);
        return looksGood
                        && (more <= Math.max(affordable, Math.min(left, forAnyLoad))
                                || (hasFewRequests && left >= probe.requests()))
                ? State.PROMISING
                : State.UNDECIDED;
    }

    private long requestsToSteer() {
        return Math.max(
                MIN_REQUESTS_TO_STEER,
                3 * SampleSizes.minimumFor(spec.objectives().limits().keySet()) / 2);
    }

    private double requestsLeft(MeasuredProbe alike) {
        return spec.kind() == LoadKind.RATE
                ? budget.requestsLeftAtRate(points(), alike.point, alike.load)
                : budget.requestsLeft(points(), alike.point);
    }

    private List<Point> points() {
        return measured.stream().map(MeasuredProbe::point).toList();
    }

    /** Returns empty when the search is over. */
    public Optional<Step> next() {
        if (measured.isEmpty()) {
            return Optional.of(new Step(spec.lowest(), 1, 1));
        }
        MeasuredProbe top = highestOpen().orElse(null);
        if (top == null || requestsLeft(top) < 1) {
            return Optional.empty();
        }
        return stepFrom(top)
                .map(step -> isBudgetLowAfter(step) ? stepAtSafeLoad(top).orElse(step) : step);
    }

    /** Whether so much is spent, or would be after this step, that one more load given up could leave the search with no good answer. */
    private boolean isBudgetLowAfter(Step step) {
        double spent = budget.shareSpentOn(points());
        double ofStep = probeAt(step.load)
                .map(probe -> budget.shareSpentOn(List.of(probe.point))
                        * step.lengthFactor
                        * Summaries.requestsOf(probe.point.runs().get(0))
                        / probe.requests())
                .orElse(0.0);
        double toConfirmAnyLoad = measured.stream()
                .filter(probe -> probe.growthForAnyLoad() > 1)
                .mapToDouble(probe -> probe.growthForAnyLoad() * budget.shareSpentOn(List.of(probe.point)))
                .min()
                .orElse(0);
        return spent > MAX_SHARE_WITHOUT_AN_ANSWER
                || (toConfirmAnyLoad > 0 && spent + ofStep + RESERVED_CONFIRMATIONS * toConfirmAnyLoad > 1);
    }

    /** Returns the step that narrows the bracket above this load, or else confirms this load. */
    private Optional<Step> stepFrom(MeasuredProbe top) {
        // Near the limit a few requests say little, so the halving starts from loads that have had enough.
        boolean isTooRough =
                top.state == State.PROMISING && top.requests() < requestsToSteer() && Double.isFinite(lowestRuledOut());

        if (top.state == State.TOO_EARLY || isTooRough) {
            return Optional.of(longerRun(top));
        }
        OptionalDouble higher = loadAbove(top.load);
        if (higher.isPresent()) {
            return Optional.of(new Step(higher.getAsDouble(), 1, 1));
        }
        return top.state == State.PASSED ? Optional.empty() : Optional.of(longerRun(top));
    }

    /**
     * Returns a step at a load that is clearly below the lowest one ruled out, unless a load near that has
     * passed. Loads close to the limit take the longest to confirm, so trying one after another would leave only a far lower answer.
     */
    private Optional<Step> stepAtSafeLoad(MeasuredProbe top) {
        double ruledOut = lowestRuledOut();
        double safeLoad = Math.max(
                spec.lowest(), Double.isFinite(ruledOut) ? roundedDown(SAFE_SHARE_OF_LOAD * ruledOut, 3) : top.load);
        double nearby = MIN_SHARE_OF_SAFE_LOAD * safeLoad;
        if (highestPassed().filter(probe -> probe.load >= nearby).isPresent() || measured.size() >= MAX_PROBES) {
            return Optional.empty();
        }
        // The safe load is tried only if a load as high has looked good, and a failure would still leave an answer.
        // Otherwise the search confirms a lower load that it has already probed.
        boolean canAffordFailure =
                highestPassed().isPresent() || requestsLeft(top) >= MIN_PROBES_LEFT_TO_RISK * requestsToSteer();
        boolean isWorthTrying = canAffordFailure
                && measured.stream()
                        .anyMatch(probe -> probe.load >= safeLoad
                                && probe.requests() >= requestsToSteer()
                                && probe.hasLookedGood());
        Optional<MeasuredProbe> probed =
                highest(probe -> probe.load <= safeLoad && (probe.load >= nearby || !isWorthTrying));
        if (probed.isEmpty()) {
            return Optional.of(new Step(safeLoad, 1, 1));
        }
        return probed.filter(probe -> probe.state != State.PASSED).map(this::longerRun);
    }

    /** A load is part of a point's name, so it gets few digits. A concurrency is a whole number. */
    private double roundedDown(double load, int digits) {
        // The small factor keeps a product such as 45.99999999999999 from being rounded down to 45.9.
        return spec.kind() == LoadKind.CONCURRENCY
                ? Math.floor(load)
                : new BigDecimal(load * (1 + 1e-12), new MathContext(digits, RoundingMode.DOWN)).doubleValue();
    }

    /** Returns the next load to probe, or empty if this one is within the precision of the lowest that is ruled out. */
    private OptionalDouble loadAbove(double open) {
        double ruledOut = lowestRuledOut();
        double load = Double.isInfinite(ruledOut)
                ? Math.min(spec.highest(), 2 * open)
                : roundedDown((open + ruledOut) / 2, 6);
        boolean isWide = load > open && load < ruledOut && ruledOut > open * (1 + spec.precision());
        return isWide && measured.size() < MAX_PROBES ? OptionalDouble.of(load) : OptionalDouble.empty();
    }

    /** The need is estimated from few samples, so a run aims somewhat past it, and grows in steps unless it is the last allowed. */
    private Step longerRun(MeasuredProbe probe) {
        double requests = Math.max(probe.requests() / 2.0, 1.2 * probe.requestsNeeded() - probe.requests());
        Miss last = probe.misses.get(probe.misses.size() - 1);
        if (last.reason() == Miss.Reason.TOO_SHORT) {
            requests = 1.2 * probe.requests() * (last.growth() - 1);
        } else if (probe.requests() < requestsToSteer()) {
            requests = requestsToSteer();
        } else if (probe.confirmations + 1 < budget.forks()) {
            requests = Math.min(requests, 3.0 * probe.requests());
        }
        double ofFirstRun = Summaries.requestsOf(probe.point.runs().get(0));
        return new Step(
                probe.load,
                probe.point.runs().size() + 1,
                Math.max(1, Math.min(requests, requestsLeft(probe)) / ofFirstRun));
    }

    /** Returns the search as it ends after its last step. A server that died only once may have died of anything, so its load is no limit. */
    public Bracket finished() {
        Predicate<MeasuredProbe> killedItsServer = probe -> probe.result().has(Finding.Kind.SERVER_DIED);
        boolean restsOnOneDeath =
                probeAt(lowestRuledOut()).filter(killedItsServer).isPresent()
                        && measured.stream().filter(killedItsServer).count() == 1;
        boolean ranOutOfBudget = highestOpen()
                .filter(top -> top.state != State.PASSED || loadAbove(top.load).isPresent())
                .isPresent();
        return new Bracket(spec, budget, measured, !restsOnOneDeath && !ranOutOfBudget);
    }

    Optional<MeasuredProbe> probeAt(double load) {
        return measured.stream().filter(probe -> probe.load == load).findFirst();
    }

    double lowestRuledOut() {
        return measured.stream()
                .filter(MeasuredProbe::isRuledOut)
                .mapToDouble(MeasuredProbe::load)
                .min()
                .orElse(Double.POSITIVE_INFINITY);
    }

    private Optional<MeasuredProbe> highestOpen() {
        double ruledOut = lowestRuledOut();
        return highest(probe -> probe.load < ruledOut);
    }

    private Optional<MeasuredProbe> highest(Predicate<MeasuredProbe> test) {
        return measured.stream().filter(test).max(Comparator.comparingDouble(MeasuredProbe::load));
    }

    Optional<MeasuredProbe> highestPassed() {
        double ruledOut = lowestRuledOut();
        return highest(probe -> probe.state == State.PASSED && probe.load < ruledOut);
    }

    /** Returns the highest load above the answer that looked good and has no verdict. */
    private Optional<MeasuredProbe> highestUndecided() {
        double passed = highestPassed().map(MeasuredProbe::load).orElse(0.0);
        double failed = measured.stream()
                .filter(probe -> probe.state == State.FAILED)
                .mapToDouble(MeasuredProbe::load)
                .min()
                .orElse(Double.POSITIVE_INFINITY);
        return highest(probe -> probe.load > passed && probe.load < failed && probe.hasLookedGood());
    }

    @Override
    public List<Search.Probe> probes() {
        return List.copyOf(measured);
    }

    @Override
    public Optional<Search.Probe> best() {
        return highestPassed().map(Search.Probe.class::cast);
    }

    @Override
    public OptionalDouble upTo() {
        return highestUndecided().stream().mapToDouble(MeasuredProbe::load).findFirst();
    }

    @Override
    public OptionalLong requestsNeeded() {
        return lowestUndecided().stream()
                .mapToLong(probe -> (long) Math.ceil(probe.requestsNeeded()))
                .filter(needed -> needed > 0)
                .findFirst();
    }

    /** Returns the load that is easiest to decide, if no load passed and one has no verdict. */
    Optional<MeasuredProbe> lowestUndecided() {
        return probeAt(spec.lowest()).filter(probe -> probe.state != State.FAILED && best().isEmpty());
    }

    boolean isSimulated() {
        return measured.stream().anyMatch(probe -> PointData.isSimulated(probe.point));
    }

    boolean isBudgetSpent() {
        return highestOpen().filter(top -> requestsLeft(top) < 1).isPresent();
    }

    Optional<Verdicts.Winner> winner() {
        return highestPassed().map(probe -> new Verdicts.Winner(probe.point.name(), Map.of()));
    }

    @Override
    public String toString() {
        return Text.join("", measured, probe -> probe + "\n") + new SearchAnswer(this).text("load");
    }
}
