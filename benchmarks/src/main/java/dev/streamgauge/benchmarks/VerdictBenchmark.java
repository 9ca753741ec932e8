package dev.streamgauge.benchmarks;

import dev.streamgauge.bench.Search;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.search.Bracket;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Measures how often verdicts are wrong, over many seeded {@link VerdictTrials}. Every figure is simulated. */
public final class VerdictBenchmark {
    private static final double DEMAND = 1000;

    private final int trials;

    VerdictBenchmark(int trials) {
        this.trials = trials;
    }

    /** The arguments are the number of trials, 500 by default, and then any of gates, objectives, searches and tuner. */
    public static void main(String[] arguments) {
        VerdictBenchmark benchmark = new VerdictBenchmark(arguments.length > 0 ? Integer.parseInt(arguments[0]) : 500);
        List<String> parts = Stream.of(arguments).skip(1).toList();
        System.out.println("| Simulated case | Result |\n|---|---|");
        if (parts.isEmpty() || parts.contains("gates")) {
            for (double[] gate : new double[][] {
                {1, 3, 0}, {1, 3, 10}, {1, 5, 0}, {1, 5, 10}, {24, 2, 0}, {24, 3, 0}, {24, 5, 0}, {24, 10, 0}
            }) {
                print(
                        "a 5% gate on " + Text.count((long) gate[0], "point") + ", " + Text.plain(gate[1]) + "% noise, "
                                + (gate[2] == 0 ? "unchanged" : "10% slower"),
                        benchmark.gates((int) gate[0], gate[1] / 100, gate[2] / 100) + " forks");
            }
        }
        if (parts.isEmpty() || parts.contains("objectives")) {
            for (double[] objective : new double[][] {{2, 50}, {2, 85}, {2, 95}, {0.1, 50}, {0.1, 85}}) {
                print(
                        "a p99 objective with " + Text.plain(objective[0]) + "% of requests over it, at "
                                + Text.plain(objective[1]) + "% load",
                        benchmark.objectives(objective[0] / 100, objective[1] / 100) + " requests");
            }
        }
        if (parts.isEmpty() || parts.contains("searches")) {
            for (int seconds : new int[] {1, 5, 25}) {
                Searches found = benchmark.searches(seconds);
                print("a rate search, with replies of " + seconds + " s", found.ofSearch());
                print("`capacity` after that search", found.ofCapacity());
            }
        }
        if (parts.isEmpty() || parts.contains("tuner")) {
            print(
                    "the tuner, with 8% noise in TTFT and a start that is 20% worse than the best",
                    benchmark.tunings().toString());
        }
    }

    private static void print(String name, String result) {
        System.out.println("| " + name + " | " + result + " |");
    }

    /** The shares of trials that passed and failed, and their mean cost. */
    record Rates(double passed, double failed, double meanCost) {
        @Override
        public String toString() {
            return percent(passed) + " pass, " + percent(failed) + " fail, " + percent(1 - passed - failed)
                    + " undecided; on average "
                    + (meanCost < 100 ? Text.decimals(meanCost, 1) : Text.count(Math.round(meanCost)));
        }
    }

    Rates gates(int points, double noise, double loss) {
        return ratesOf(repeat(random -> VerdictTrials.gate(points, noise, loss, random)));
    }

    Rates objectives(double shareOver, double load) {
        SimulatedQueue server = new SimulatedQueue(10, 1);
        double rate = load * server.saturation();
        double limitMillis = server.trueTtftMillis(rate, shareOver);
        return ratesOf(repeat(random -> VerdictTrials.objective(server, rate, limitMillis, random)));
    }

    private static Rates ratesOf(List<VerdictTrials.Judged> all) {
        return new Rates(
                shareOf(all, each -> each.verdicts().passed()),
                shareOf(all, VerdictTrials.Judged::failed),
                all.stream().mapToDouble(VerdictTrials.Judged::cost).average().orElseThrow());
    }

    /** One search's answer, which is 0 if it has none, and the fleet that is sized from it. */
    record Found(double rate, double requests, double replicas) {}

    record Searches(List<Found> all, double saturation, double trueRate) {
        double shareAbove(double rate) {
            return shareOf(all, found -> found.rate > rate);
        }

        /** Returns the share of searches whose answer is over a quarter below the true rate. */
        double shareFarBelow() {
            return shareAbove(0) - shareAbove(0.75 * trueRate);
        }

        double medianShortfall() {
            return 1 - medianOf(all, Found::rate) / trueRate;
        }

        double medianRequests() {
            return medianOf(all, Found::requests);
        }

        double shareOfSufficientFleets() {
            return shareOf(all, found -> found.replicas >= DEMAND / trueRate);
        }

        private double excessOf(Found found) {
            return found.replicas / Math.ceil(DEMAND / trueRate) - 1;
        }

        String ofSearch() {
            return percent(shareAbove(saturation)) + " above saturation, " + percent(shareAbove(trueRate))
                    + " above the true rate, " + percent(shareFarBelow()) + " over a quarter below it, "
                    + percent(1 - shareAbove(0)) + " with no answer; the median is "
                    + percent(medianShortfall()) + " low, after " + Text.count(Math.round(medianRequests()))
                    + " requests";
        }

        String ofCapacity() {
            return percent(shareOfSufficientFleets()) + " of fleets meet the objective; the median is "
                    + percent(medianOf(all, this::excessOf)) + " too large, and "
                    + percent(shareOf(all, found -> excessOf(found) > 0.15)) + " are over 15% too large";
        }
    }

    /** Each server can serve 10 requests a second, so one with longer replies has more slots. */
    Searches searches(int replySeconds) {
        SimulatedQueue server = new SimulatedQueue(10 * replySeconds, replySeconds);
        List<Found> all = repeat(random -> {
            Bracket search = VerdictTrials.search(server, random);
            return new Found(
                    search.best().map(Search.Probe::load).orElse(0.0),
                    search.measured().stream()
                            .mapToLong(probe -> PointData.requestsIn(probe.point()))
                            .sum(),
                    VerdictTrials.replicasFor(DEMAND, search).orElse(0));
        });
        return new Searches(all, server.saturation(), server.trueRate(VerdictTrials.SEARCH_LIMIT_MILLIS));
    }

    /** The shares of tunings that kept the start, found nothing, and chose a setting that misses its objective. */
    record Tunings(double keptStart, double foundNothing, double missesObjective, double medianShortfall) {
        @Override
        public String toString() {
            return percent(keptStart) + " keep the start, " + percent(foundNothing) + " have no answer, "
                    + percent(missesObjective) + " choose a setting that misses its objective; the median is "
                    + percent(medianShortfall) + " below the best";
        }
    }

    Tunings tunings() {
        List<TunerBenchmark.Tuned> all =
                repeat(random -> TunerBenchmark.tuneNearAnObjective(0.08, 0.2, random.nextInt()));
        return new Tunings(
                shareOf(all, tuned -> tuned.candidate() == 0),
                shareOf(all, tuned -> tuned.candidate() < 0),
                shareOf(all, tuned -> tuned.candidate() >= 0 && tuned.shareOfBest() == 0),
                1 - medianOf(all, TunerBenchmark.Tuned::shareOfBest));
    }

    private <T> List<T> repeat(Function<SplittableRandom, T> trial) {
        return IntStream.rangeClosed(1, trials)
                .parallel()
                .mapToObj(seed -> trial.apply(new SplittableRandom(seed)))
                .toList();
    }

    private static <T> double shareOf(List<T> all, Predicate<T> test) {
        return all.stream().filter(test).count() / (double) all.size();
    }

    private static <T> double medianOf(List<T> all, ToDoubleFunction<T> figure) {
        return all.stream()
                .mapToDouble(figure)
                .sorted()
                .skip(all.size() / 2)
                .findFirst()
                .orElseThrow();
    }

    private static String percent(double share) {
        return Text.decimals(Math.abs(share) < 1e-9 ? 0 : 100 * share, 1) + "%";
    }
}
