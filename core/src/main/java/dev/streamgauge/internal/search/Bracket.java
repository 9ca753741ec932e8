package dev.streamgauge.internal.search;

import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Search;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.folder.Verdicts;
import dev.streamgauge.internal.judge.Judge;
import dev.streamgauge.internal.judge.Miss;
import dev.streamgauge.internal.measure.PercentileRule;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.RunResult;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.function.Predicate;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The probes of a search so far. They bracket its answer between a load that passes and one that fails, and decide which load is next. */
public record Bracket(SearchSpec spec, List<MeasuredProbe> measured, boolean isComplete) implements Search.Outcome {
    private static final int MAX_PROBES = 200;

    /**
     * One run at one load.
     *
     * @param misses why the judge does not pass it
     * @param tooFewSamples present if a percentile is within its limit, but on too few samples to be sure of it
     */
    public record MeasuredProbe(
            double load,
            RunResult result,
            List<Miss> misses,
            PercentileRule.@Nullable SampleCount tooFewSamples,
            boolean passed)
            implements Search.Probe {
        /** A run that is too short for any verdict steers by its figures, so that the search can still say how long a run must be. */
        static MeasuredProbe of(SearchSpec spec, double load, RunResult run) {
            Judge judge = new Judge(spec.objectives());
            List<Miss> misses = judge.missesOfProbe(run, spec.kind() == LoadKind.CONCURRENCY ? (int) load : 0);
            List<PercentileRule.SampleCount> tooFew = judge.checksOf(Point.of(run)).stream()
                    .flatMap(check -> check.tooFewSamples().stream())
                    .toList();
            boolean isTooClose = spec.repeats() > 1 && tooFew.stream().anyMatch(samples -> !samples.isTooFewForAny());
            PercentileRule.SampleCount fewest = tooFew.stream()
                    .max(Comparator.comparingLong(PercentileRule.SampleCount::needed))
                    .orElse(null);
            return new MeasuredProbe(load, run, misses, fewest, misses.isEmpty() && !isTooClose);
        }

        @Override
        public String toString() {
            String outcome = misses.isEmpty() ? "too close to the limit to tell" : Text.join(", ", misses, Miss::text);
            return Text.plain(load) + ": " + (passed ? "passed" : outcome)
                    + (result.has(Finding.Kind.CLIENT_BOTTLENECK) ? " (the client fell behind)" : "")
                    + (result.has(Finding.Kind.SIMULATED) ? " (simulated)" : "");
        }
    }

    @Override
    public List<Search.Probe> probes() {
        return List.copyOf(measured);
    }

    /** The search doubles the load until one fails, then halves the gap, and then repeats the loads on either side of it. */
    OptionalDouble nextLoad() {
        if (measured.size() >= MAX_PROBES) {
            return OptionalDouble.empty();
        }
        double passing = highestAlwaysPassing();
        double failing = lowestLoad(probe -> !probe.passed());
        double load;
        if (passing == 0) {
            load = spec.lowest();
        } else if (Double.isInfinite(failing)) {
            load = Math.min(spec.highest(), 2 * passing);
        } else {
            load = spec.kind() == LoadKind.CONCURRENCY ? Math.floor((passing + failing) / 2) : (passing + failing) / 2;
        }
        if (load > passing && load < failing && failing > passing * (1 + spec.precision())) {
            return OptionalDouble.of(load);
        }
        return DoubleStream.of(passing, lowestAlwaysFailing())
                .filter(edge -> edge > 0 && Double.isFinite(edge) && runsAt(edge) < spec.repeats())
                .findFirst();
    }

    /** The highest load up to which every run passed; 0 if there is none. */
    private double highestAlwaysPassing() {
        double failing = lowestLoad(probe -> !probe.passed());
        return highestLoad(probe -> probe.load() < failing);
    }

    /** The highest load at which any run's figures were within the limits. */
    private double highestEverPassing() {
        return highestLoad(probe -> probe.misses().isEmpty());
    }

    private double lowestAlwaysFailing() {
        double passing = highestEverPassing();
        return lowestLoad(probe -> probe.load() > passing);
    }

    private double highestLoad(Predicate<MeasuredProbe> test) {
        return measured.stream().filter(test).mapToDouble(MeasuredProbe::load).reduce(0, Math::max);
    }

    private double lowestLoad(Predicate<MeasuredProbe> test) {
        return measured.stream()
                .filter(test)
                .mapToDouble(MeasuredProbe::load)
                .reduce(Double.POSITIVE_INFINITY, Math::min);
    }

    private Stream<MeasuredProbe> probesAt(double load) {
        return measured.stream().filter(probe -> probe.load() == load);
    }

    long runsAt(double load) {
        return probesAt(load).count();
    }

    @Override
    public Optional<Search.Probe> best() {
        return probesAt(highestAlwaysPassing()).map(Search.Probe.class::cast).findFirst();
    }

    @Override
    public OptionalDouble upTo() {
        return highestEverPassing() > highestAlwaysPassing()
                ? OptionalDouble.of(highestEverPassing())
                : OptionalDouble.empty();
    }

    @Override
    public OptionalLong requestsNeeded() {
        return probesAt(highestAlwaysPassing())
                .flatMap(probe -> Stream.ofNullable(probe.tooFewSamples()))
                .mapToLong(PercentileRule.SampleCount::needed)
                .max();
    }

    boolean isSimulated() {
        return measured.stream().anyMatch(probe -> probe.result().has(Finding.Kind.SIMULATED));
    }

    /** A search passes if it finished, found a load, and had enough requests to be sure of that load. */
    Verdicts.Line verdict(String point) {
        String fault = "";
        if (!isComplete) {
            fault = "the search did not finish";
        } else if (best().isEmpty()) {
            fault = "no " + spec.kind() + " meets " + spec.objectives() + "; at " + measured.get(0);
        } else if (requestsNeeded().isPresent()) {
            fault = "not enough requests for " + spec.objectives() + "; send "
                    + Text.count(requestsNeeded().getAsLong()) + " or more in a run";
        }
        String text = fault.isEmpty() ? "a " + spec.kind() + " meets " + spec.objectives() : fault;
        return Verdicts.Line.of(fault.isEmpty(), point, "search", point + ": " + text);
    }

    /** {@code loadName} is what was searched, such as "concurrency". */
    String answer(String loadName) {
        StringBuilder answer = new StringBuilder();
        requestsNeeded()
                .ifPresent(needed -> answer.append(
                        "There were not enough requests to be sure: a run needs " + Text.count(needed) + ". "));
        double passing = highestAlwaysPassing();
        double failing = lowestAlwaysFailing();
        answer.append(passing == 0 ? "No " + loadName + " passed" : highestPassing(loadName, passing, failing));
        if (probesAt(failing)
                .flatMap(probe -> probe.misses().stream())
                .anyMatch(miss -> miss.reason() == Miss.Reason.CONCURRENCY_NOT_REACHED)) {
            answer.append(". The workload could not keep more in flight, so the server may take more");
        }
        if (measured.stream()
                .anyMatch(probe -> probe.load() >= passing
                        && probe.load() <= failing
                        && PointData.warns(Point.of(probe.result()), Finding.Kind.CLIENT_BOTTLENECK))) {
            answer.append(". The client was the bottleneck there, so the server may take more");
        }
        if (!isComplete) {
            answer.append(" (the search stopped early: the server was lost, or it was interrupted)");
        }
        return answer.toString();
    }

    private String highestPassing(String loadName, double passing, double failing) {
        String text = "Highest passing " + loadName + ": " + Text.plain(passing);
        if (upTo().isPresent()) {
            text += " to " + Text.plain(highestEverPassing())
                    + ", since noise allows no better; the first passed every time";
        } else if (measured.stream().allMatch(MeasuredProbe::passed)) {
            text += ", and none failed";
        }
        if (spec.repeats() > 1) {
            text += ", in " + Text.count(runsAt(passing), "run");
            if (Double.isFinite(failing)) {
                text += ". At " + Text.plain(failing) + " none of " + runsAt(failing) + " passed";
            }
        }
        return text;
    }

    @Override
    public String toString() {
        return Text.join("", measured, probe -> probe + "\n") + answer("load");
    }
}
