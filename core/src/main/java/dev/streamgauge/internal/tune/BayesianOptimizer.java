package dev.streamgauge.internal.tune;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.commons.statistics.distribution.NormalDistribution;

/**
 * Chooses the candidate that {@link Tuning} measures next, by Bayesian optimization with constraints. It also rules out
 * candidates that would run out of memory, and smooths the scores by which finalists are ranked. The same results
 * always lead to the same choices, so a tuning can resume by replaying its stored runs.
 */
final class BayesianOptimizer {
    private static final double TYPICAL_NOISE = 0.02;

    /** Scores that are further than this below the best are compressed, since they would blur the differences among good scores. */
    private static final double MAX_SCORE_GAP = 1;

    private static final NormalDistribution NORMAL = NormalDistribution.of(0, 1);

    private final ParameterSpace space;
    private final List<Evaluator.Candidate> candidates;
    private final Map<Integer, Double> scores = new LinkedHashMap<>();
    private final Map<Integer, Double> logRatiosToLimit = new LinkedHashMap<>();

    /** Holds 1 for each candidate that failed, and 0 for each that ran. */
    private final Map<Integer, Double> failures = new LinkedHashMap<>();

    private final Set<Integer> feasible = new LinkedHashSet<>();
    private final List<Integer> outOfMemory = new ArrayList<>();

    private double margin;

    BayesianOptimizer(List<Evaluator.Candidate> candidates) {
        this.space = new ParameterSpace(
                candidates.stream().map(Evaluator.Candidate::params).toList());
        this.candidates = candidates;
    }

    /**
     * Records a measurement. {@code score} is the logarithm of the goal metric, signed so that higher is better. {@code logRatioToLimit} is
     * the logarithm of the largest ratio of a metric to its limit, so it is positive for a miss.
     */
    void measured(int candidate, double score, double logRatioToLimit, boolean meetsObjectives) {
        logRatiosToLimit.put(candidate, Math.max(-2 * MAX_SCORE_GAP, Math.min(2 * MAX_SCORE_GAP, logRatioToLimit)));
        scores.put(candidate, score);
        failures.put(candidate, 0.0);
        if (meetsObjectives) {
            feasible.add(candidate);
        }
    }

    void failed(int candidate, boolean ranOutOfMemory) {
        failures.put(candidate, 1.0);
        if (ranOutOfMemory) {
            outOfMemory.add(candidate);
        }
    }

    /**
     * Returns the candidates that have not been tried, without those that need more memory than a candidate that ran out of it. A
     * parameter's effect on memory is only a guess, so nothing is ruled out once a run has disproved that guess, or if nothing else is left
     * and nothing has run yet.
     */
    List<Integer> untried() {
        List<Integer> untried = IntStream.range(0, space.size())
                .filter(candidate -> !failures.containsKey(candidate))
                .boxed()
                .toList();
        List<Integer> tooLarge = outOfMemory.stream()
                .filter(failed -> scores.keySet().stream().noneMatch(ran -> needsMoreMemory(ran, failed)))
                .toList();
        List<Integer> mayFit = untried.stream()
                .filter(candidate -> tooLarge.stream().noneMatch(failed -> needsMoreMemory(candidate, failed)))
                .toList();
        return mayFit.isEmpty() && scores.isEmpty() ? untried : mayFit;
    }

    /** A server with more GPUs has more memory, whatever its parameter is called. */
    private boolean needsMoreMemory(int candidate, int other) {
        return space.needsMoreMemory(candidate, other)
                && candidates.get(candidate).gpus() <= candidates.get(other).gpus();
    }

    /** From now on, prefers candidates whose logarithm of the ratio to the limit is below minus this much. */
    void keepMargin(double logMargin) {
        margin = logMargin;
    }

    /** * Returns the first candidate, then the most central one, and from then on the one with the highest expected improvement, weighted by
     * the probability that it runs and meets the objectives.
     */
    Optional<Integer> next() {
        List<Integer> remaining = untried();
        if (failures.isEmpty()) {
            return remaining.stream().findFirst();
        }
        if (failures.size() == 1) {
            return remaining.stream().min(Comparator.comparingDouble(space::distanceFromMiddle));
        }
        GaussianProcess scoreModel = scoreModel();
        GaussianProcess failureModel = new GaussianProcess(space, failures, 0.1);
        GaussianProcess limitModel = new GaussianProcess(space, logRatiosToLimit, Math.max(TYPICAL_NOISE, margin / 2));
        List<Integer> safe = feasible.stream()
                .filter(candidate ->
                        margin == 0 || limitModel.predict(candidate).mean() <= -margin)
                .toList();
        double best = safe.stream()
                .mapToDouble(candidate -> scoreModel.predict(candidate).mean())
                .max()
                .orElse(0);
        double[] acquisition = remaining.stream()
                .mapToDouble(candidate -> {
                    GaussianProcess.Prediction score = scoreModel.predict(candidate);
                    // Until a candidate meets the objectives there is nothing to improve on, so uncertain candidates
                    // are preferred.
                    double utility = safe.isEmpty() ? score.standardDeviation() : expectedImprovement(score, best);
                    return utility
                            * probabilityBelow(0.5, failureModel.predict(candidate))
                            * probabilityBelow(-margin, limitModel.predict(candidate));
                })
                .toArray();
        return IntStream.range(0, remaining.size())
                .boxed()
                .max(Comparator.comparingDouble(i -> acquisition[i]))
                .map(remaining::get);
    }

    private static double expectedImprovement(GaussianProcess.Prediction score, double best) {
        double z = (score.mean() - best) / Math.max(1e-9, score.standardDeviation());
        return score.standardDeviation() * (z * NORMAL.cumulativeProbability(z) + NORMAL.density(z));
    }

    private static double probabilityBelow(double limit, GaussianProcess.Prediction prediction) {
        return NORMAL.cumulativeProbability(
                (limit - prediction.mean()) / Math.max(1e-9, prediction.standardDeviation()));
    }

    /**
     * Returns a score by which to rank each candidate that met the objectives. It is the mean of the measured score and the model's
     * prediction, which takes similar candidates into account, so that one lucky run does not win.
     */
    Map<Integer, Double> rankingScores() {
        GaussianProcess scoreModel = scoreModel();
        Map<Integer, Double> rankingScores = new LinkedHashMap<>();
        feasible.forEach(candidate -> rankingScores.put(
                candidate, (scoreModel.predict(candidate).mean() + scores.getOrDefault(candidate, 0.0)) / 2));
        return rankingScores;
    }

    /** Returns each feasible candidate's logarithm of its ratio to the limit, as the model sees it. */
    Map<Integer, Double> smoothedLogRatios() {
        GaussianProcess limitModel = new GaussianProcess(space, logRatiosToLimit, Math.max(TYPICAL_NOISE, margin / 2));
        Map<Integer, Double> smoothed = new LinkedHashMap<>();
        feasible.forEach(candidate ->
                smoothed.put(candidate, limitModel.predict(candidate).mean()));
        return smoothed;
    }

    private GaussianProcess scoreModel() {
        double floor =
                scores.values().stream().mapToDouble(Double::doubleValue).max().orElse(0) - MAX_SCORE_GAP;
        Map<Integer, Double> bounded = new LinkedHashMap<>(scores);
        // Below the floor the order is kept, so that there is still a slope to climb.
        bounded.replaceAll((candidate, score) -> score >= floor ? score : floor - Math.log1p(floor - score) / 3);
        return new GaussianProcess(space, bounded, TYPICAL_NOISE);
    }
}
