package dev.streamgauge.internal.tune;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.commons.statistics.distribution.NormalDistribution;

/** Chooses which setting to measure next. The same results always lead to the same choices, which is how a tuning resumes. */
final class BayesianOptimizer {
    private static final double TYPICAL_NOISE = 0.02;

    /** How much worse than the best a setting is does not matter past this, in logarithms, and would blur the rest. */
    private static final double MAX_DEPTH = 1;

    private static final NormalDistribution NORMAL = NormalDistribution.of(0, 1);

    private final ParameterSpace space;
    private final List<Evaluator.Candidate> candidates;
    private final Map<Integer, Double> merits = new LinkedHashMap<>();
    private final Map<Integer, Double> strains = new LinkedHashMap<>();
    private final Map<Integer, Double> failures = new LinkedHashMap<>();
    private final Set<Integer> acceptable = new LinkedHashSet<>();
    private final List<Integer> outOfMemory = new ArrayList<>();

    BayesianOptimizer(List<Evaluator.Candidate> candidates) {
        this.space = new ParameterSpace(
                candidates.stream().map(Evaluator.Candidate::params).toList());
        this.candidates = candidates;
    }

    /** Both are logarithms: of the figure, signed so that higher is better, and of how far over its tightest limit the setting is. */
    void measured(int setting, double merit, double strain, boolean meetsObjectives) {
        strains.put(setting, Math.max(-2 * MAX_DEPTH, Math.min(2 * MAX_DEPTH, strain)));
        merits.put(setting, merit);
        failures.put(setting, 0.0);
        if (meetsObjectives) {
            acceptable.add(setting);
        }
    }

    void failed(int setting, boolean ranOutOfMemory) {
        failures.put(setting, 1.0);
        if (ranOutOfMemory) {
            outOfMemory.add(setting);
        }
    }

    /**
     * The candidates that have not been tried, without those that need more memory than one that ran out of it. What a
     * parameter does to memory is only a guess, so nothing is ruled out once a run has disproved that guess, or if nothing
     * else is left and nothing has run yet.
     */
    List<Integer> untried() {
        List<Integer> untried = IntStream.range(0, space.size())
                .filter(setting -> !failures.containsKey(setting))
                .boxed()
                .toList();
        List<Integer> tooLarge = outOfMemory.stream()
                .filter(failed -> merits.keySet().stream().noneMatch(ran -> needsMoreMemory(ran, failed)))
                .toList();
        List<Integer> mayFit = untried.stream()
                .filter(setting -> tooLarge.stream().noneMatch(failed -> needsMoreMemory(setting, failed)))
                .toList();
        return mayFit.isEmpty() && merits.isEmpty() ? untried : mayFit;
    }

    /** A server with more GPUs has more memory, whatever its parameter is called. */
    private boolean needsMoreMemory(int setting, int other) {
        return space.isBeyond(setting, other)
                && candidates.get(setting).gpus() <= candidates.get(other).gpus();
    }

    /** The first setting, then the middle, and then whichever is expected to gain the most on the best so far. */
    Optional<Integer> next() {
        List<Integer> open = untried();
        if (failures.size() < 2) {
            return failures.isEmpty()
                    ? open.stream().findFirst()
                    : open.stream().min(Comparator.comparingDouble(space::distanceFromMiddle));
        }
        GaussianProcess merit = merit();
        GaussianProcess failure = new GaussianProcess(space, failures, 0.1);
        GaussianProcess strain = new GaussianProcess(space, strains, TYPICAL_NOISE);
        double best = acceptable.stream()
                .mapToDouble(setting -> merit.at(setting).value())
                .max()
                .orElse(0);
        double[] promise = open.stream()
                .mapToDouble(setting -> {
                    GaussianProcess.Guess guess = merit.at(setting);
                    double lead = (guess.value() - best) / Math.max(1e-9, guess.doubt());
                    double gain = guess.doubt() * (lead * NORMAL.cumulativeProbability(lead) + NORMAL.density(lead));
                    // Until something is acceptable, all that counts is to find one that is.
                    double worth = acceptable.isEmpty() ? guess.doubt() : gain;
                    return worth * chanceBelow(0.5, failure.at(setting)) * chanceBelow(0, strain.at(setting));
                })
                .toArray();
        return IntStream.range(0, open.size())
                .boxed()
                .max(Comparator.comparingDouble(i -> promise[i]))
                .map(open::get);
    }

    private static double chanceBelow(double limit, GaussianProcess.Guess guess) {
        return NORMAL.cumulativeProbability((limit - guess.value()) / Math.max(1e-9, guess.doubt()));
    }

    /** Those that met the objectives, best first. Their neighbours have a say, so that one lucky run does not win. */
    List<Integer> ranked() {
        GaussianProcess merit = merit();
        Map<Integer, Double> believed = new HashMap<>();
        acceptable.forEach(
                setting -> believed.put(setting, merit.at(setting).value() + merits.getOrDefault(setting, 0.0)));
        return acceptable.stream()
                .sorted(Comparator.comparingDouble(setting -> -believed.getOrDefault(setting, 0.0)))
                .toList();
    }

    private GaussianProcess merit() {
        double floor =
                merits.values().stream().mapToDouble(Double::doubleValue).max().orElse(0) - MAX_DEPTH;
        Map<Integer, Double> bounded = new LinkedHashMap<>(merits);
        // Below the floor the order is kept, so that there is still a slope to climb.
        bounded.replaceAll((setting, merit) -> merit >= floor ? merit : floor - Math.log1p(floor - merit) / 3);
        return new GaussianProcess(space, bounded, TYPICAL_NOISE);
    }
}
