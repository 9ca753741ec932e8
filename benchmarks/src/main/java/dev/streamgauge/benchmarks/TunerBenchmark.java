package dev.streamgauge.benchmarks;

import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.folder.Unfinished;
import dev.streamgauge.internal.judge.Objectives;
import dev.streamgauge.internal.scenario.RunnerSpec;
import dev.streamgauge.internal.tune.Evaluator;
import dev.streamgauge.internal.tune.TunerSpec;
import dev.streamgauge.internal.tune.Tuning;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Scores;
import dev.streamgauge.result.Summary;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** How near the best the tuner ends on made-up engines, beside a random search with as many starts. Every figure is simulated. */
public final class TunerBenchmark {
    private static final int STARTS = 40;
    private static final double NOISE = 0.02;
    private static final double NEAR = 0.95;
    private static final double LIMIT_MILLIS = 500;
    private static final Metric TTFT = Latency.TTFT.mean();

    /** Each function takes the value of every variable. A throughput of 0 is out of memory. */
    private record Engine(
            String name,
            Map<String, List<Double>> variables,
            ToDoubleFunction<double[]> throughput,
            ToDoubleFunction<double[]> ttftMillis) {}

    private TunerBenchmark() {}

    /** The one argument is the number of seeds, 100 by default. */
    public static void main(String[] arguments) {
        int seeds = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 100;
        System.out.println(
                "| Simulated engine | Settings | Near the best | Tuner ends there | Random search does |\n|---|---|---|---|---|");
        for (Engine engine : engines()) {
            MadeUpEvaluator all = new MadeUpEvaluator(engine, 0);
            long tuned = IntStream.range(0, seeds)
                    .filter(seed -> all.isNear(tuned(new MadeUpEvaluator(engine, seed))))
                    .count();
            long random = IntStream.range(0, seeds)
                    .filter(seed -> all.isNear(new MadeUpEvaluator(engine, seed).randomSearch()))
                    .count();
            long near =
                    IntStream.range(0, all.values.size()).filter(all::isNear).count();
            System.out.printf(
                    "| %s | %d | %d | %d of %d | %d |%n", engine.name, all.values.size(), near, tuned, seeds, random);
        }
    }

    /** A tuner's choice, which is -1 if it made none, and its true throughput as a share of the best. That is 0 if it misses the objective. */
    record Tuned(int candidate, double shareOfBest) {}

    /** Tunes the engine whose best settings are near its objective, from a start that meets it safely and is worse by this share. */
    static Tuned tuneNearAnObjective(double ttftNoise, double shortfallOfStart, int seed) {
        MadeUpEvaluator evaluator = new MadeUpEvaluator(engines().get(2), seed);
        double best = IntStream.range(0, evaluator.values.size())
                .mapToDouble(evaluator::truth)
                .max()
                .orElseThrow();
        evaluator.ttftNoise = ttftNoise;
        evaluator.startFrom(IntStream.range(0, evaluator.values.size())
                .boxed()
                .filter(setting ->
                        evaluator.engine.ttftMillis.applyAsDouble(evaluator.values.get(setting)) < 0.7 * LIMIT_MILLIS)
                .min(Comparator.comparingDouble(
                        setting -> Math.abs(evaluator.truth(setting) - (1 - shortfallOfStart) * best)))
                .orElseThrow());
        int chosen = tuned(evaluator);
        return new Tuned(chosen, evaluator.truth(chosen) / best);
    }

    private static int tuned(MadeUpEvaluator evaluator) {
        TunerSpec spec = new TunerSpec(
                RunnerSpec.of(List.of(), List.of()),
                Metric.OUTPUT_THROUGHPUT,
                Objectives.NONE.and(TTFT, LIMIT_MILLIS),
                STARTS,
                null);
        return new Tuning(spec, evaluator, 3).run().candidate().orElse(-1);
    }

    private static double peak(double value, double best, double width) {
        return Math.exp(-Math.pow(Math.log(value / best) / width, 2));
    }

    private static Map<String, List<Double>> variables(String text) {
        Map<String, List<Double>> all = new LinkedHashMap<>();
        for (String variable : text.split("; ", -1)) {
            List<String> words = List.of(variable.split(" ", -1));
            all.put(
                    words.get(0),
                    words.subList(1, words.size()).stream().map(Double::valueOf).toList());
        }
        return all;
    }

    private static List<Engine> engines() {
        return List.of(
                new Engine(
                        "batches that peak inside their range",
                        variables(
                                "seqs 8 16 32 64 128 256 512 1024; tokens 1024 2048 4096 8192 16384 32768; block 8 16 32 64 128; aiter 0 1; graphs 0 1"),
                        x -> x[0] * x[1] > 4e6
                                ? 0
                                : peak(x[0], 128, 2)
                                        * peak(x[1], 60 * x[0], 3)
                                        * peak(x[2], 16 + 48 * x[3], 4)
                                        * (1 + 0.2 * x[3])
                                        * (1 + 0.08 * x[4]),
                        x -> 100),
                new Engine(
                        "the best is at the edge of memory",
                        variables(
                                "tp 1 2 4 8; seqs 16 32 64 128 192 256 384 512; tokens 2048 4096 8192 16384 32768; fp8 0 1; async 0 1"),
                        x -> x[1] * (2 - x[3]) + x[2] / 64 > 200 * x[0]
                                ? 0
                                : x[1]
                                        / (x[1] + 90)
                                        * x[2]
                                        / (x[2] + 1500)
                                        / Math.pow(x[0], 0.22)
                                        * (1 - 0.04 * x[3])
                                        * (1 + 0.1 * x[4]),
                        x -> 100),
                new Engine(
                        "an objective cuts the slope",
                        variables(
                                "seqs 8 16 24 32 48 64 96 128 192 256; tokens 512 1024 2048 4096 8192 16384; draft 0 1 2 3 5; aiter 0 1"),
                        x -> x[0] * x[1] > 2e6
                                ? 0
                                : x[0]
                                        / (x[0] + 60)
                                        * x[1]
                                        / (x[1] + 700)
                                        * (1 + 0.2 * x[2] * 32 / (32 + x[0]) - 0.02 * x[2] * x[2])
                                        * (1 + 0.15 * x[3]),
                        x -> 40 + 4.5 * x[0] * (1 - 0.2 * x[3]) + x[1] / 80),
                new Engine(
                        "switches that help only together",
                        variables(
                                "seqs 32 64 128 256 512; tokens 4096 8192 16384; a 0 1; b 0 1; c 0 1; d 0 1; e 0 1; f 0 1"),
                        x -> x[0] * x[1] > 3e6
                                ? 0
                                : peak(x[0], 200, 2.5)
                                        * peak(x[1], 8192, 3)
                                        * (1 + x[2] * (0.1 + 0.15 * x[3] + 0.08 * x[4] - 0.1 * x[5]))
                                        * (1 - 0.12 * x[3] * x[6] + 0.07 * x[6])
                                        * (1 - 0.05 * x[7]),
                        x -> 100),
                new Engine(
                        "a narrow ridge, with a lesser hill",
                        variables(
                                "seqs 4 8 16 32 64 128 256 512 1024 2048; tokens 256 512 1024 2048 4096 8192 16384 32768 65536 131072; pages 1 4 16 64 256; graphs 0 1"),
                        x -> x[0] * x[1] > 2e7
                                ? 0
                                : (0.3
                                                + peak(x[1] / x[0], 32, 1.5) * peak(x[0], 256, 2.5)
                                                + 0.6 * peak(x[0], 8, 1) * peak(x[1], 16384, 1.5))
                                        * peak(x[2], 16, 6)
                                        * (1 + 0.1 * x[3]),
                        x -> 100));
    }

    private static final class MadeUpEvaluator implements Evaluator {
        final List<double[]> values;
        private final Engine engine;
        private final SplittableRandom random;
        private final List<Candidate> settings;
        private final Map<Integer, List<List<Summary>>> forks = new HashMap<>();
        private double ttftNoise = NOISE;
        private int starts;

        MadeUpEvaluator(Engine engine, int seed) {
            List<Map<String, String>> all = List.of(Map.of());
            for (Map.Entry<String, List<Double>> variable : engine.variables.entrySet()) {
                all = Copies.combined(
                        all,
                        variable.getKey(),
                        variable.getValue().stream().map(Text::plain).toList());
            }
            this.engine = engine;
            this.random = new SplittableRandom(seed);
            this.settings = new ArrayList<>(
                    all.stream().map(params -> new Candidate(params, params, 0)).toList());
            this.values = new ArrayList<>(all.stream()
                    .map(params -> params.values().stream()
                            .mapToDouble(Double::parseDouble)
                            .toArray())
                    .toList());
        }

        void startFrom(int setting) {
            Collections.swap(settings, 0, setting);
            Collections.swap(values, 0, setting);
        }

        private double truth(int setting) {
            return setting < 0 || engine.ttftMillis.applyAsDouble(values.get(setting)) > LIMIT_MILLIS
                    ? 0
                    : engine.throughput.applyAsDouble(values.get(setting));
        }

        boolean isNear(int setting) {
            return truth(setting)
                    >= NEAR
                            * IntStream.range(0, values.size())
                                    .mapToDouble(this::truth)
                                    .max()
                                    .orElseThrow();
        }

        int randomSearch() {
            Map<Integer, Double> seen = new HashMap<>();
            random.ints(0, values.size())
                    .distinct()
                    .limit(STARTS)
                    .forEach(setting -> seen.put(setting, noisy(truth(setting))));
            return Collections.max(seen.entrySet(), Map.Entry.comparingByValue())
                    .getKey();
        }

        private double noisy(double figure) {
            return figure * (1 + NOISE * random.nextGaussian());
        }

        @Override
        public List<Candidate> candidates() {
            return settings;
        }

        @Override
        public boolean isStored(int setting, int count) {
            return forks.getOrDefault(setting, List.of()).size() >= count;
        }

        @Override
        public Point measure(int setting, int count) {
            double throughput = engine.throughput.applyAsDouble(values.get(setting));
            List<List<Summary>> own = forks.computeIfAbsent(setting, key -> new ArrayList<>());
            starts += count - own.size();
            if (throughput == 0) {
                return new PointData(
                        "made-up",
                        settings.get(setting).params(),
                        List.of(),
                        Unfinished.failed("HIP out of memory"),
                        List.of());
            }
            while (own.size() < count) {
                Scores scores = Scores.of(Map.of(
                        Metric.OUTPUT_THROUGHPUT,
                        noisy(throughput),
                        TTFT,
                        engine.ttftMillis.applyAsDouble(values.get(setting))
                                * Math.exp(ttftNoise * random.nextGaussian())));
                own.add(List.of(Summary.of(scores, Map.of(), List.of())));
            }
            return Point.of("made-up", settings.get(setting).params(), own);
        }

        @Override
        public int starts() {
            return starts;
        }

        @Override
        public Duration spent() {
            return Duration.ZERO;
        }
    }
}
