package dev.streamgauge.toolkit.document.internal;

import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.compare.Mean;
import dev.streamgauge.internal.compare.PointData;
import java.util.List;
import java.util.Map;

/**
 * Writes the figures of a {@link Document} as JMH's JSON, for its viewers and CI plug-ins. Those read a figure's direction from its mode,
 * and draw one chart for each class, so each metric is written as a class of its own, with a method for each benchmark.
 */
final class JmhJson {
    /** The release of JMH whose format this is. */
    private static final String JMH_VERSION = "1.37";

    private static final List<String> PERCENTILES =
            List.of("0.0", "50.0", "90.0", "95.0", "99.0", "99.9", "99.99", "99.999", "99.9999", "100.0");

    private JmhJson() {}

    static String of(Document document) {
        return Json.toIndentedText(
                CiFormats.figuresOf(document).stream().map(JmhJson::benchmark).toList());
    }

    private static Json.Fields benchmark(Document.Figure figure) {
        Point point = figure.data();
        List<List<Double>> byFork = point.forks().stream()
                .map(fork -> fork.stream()
                        .flatMap(run ->
                                run.scores().get(figure.metric()).stream().boxed())
                        .toList())
                .filter(fork -> !fork.isEmpty())
                .toList();
        String method = point.params().isEmpty()
                ? figure.point()
                : point.benchmark() + (PointData.isSimulated(point) ? " (simulated)" : "");
        Json.Fields fields = Json.object()
                .with("jmhVersion", JMH_VERSION)
                .with("benchmark", "streamgauge." + identifier(figure.metric().name()) + "." + identifier(method))
                .with("mode", figure.metric().isHigherBetter() ? "thrpt" : "avgt")
                .with("threads", PointData.planOf(point).maxConcurrency().orElse(1))
                .with("forks", byFork.size())
                .with("jvmArgs", List.of())
                .with("jdkVersion", PointData.metadata(point, "client.java"))
                // A run does not record its warm-up iterations or have a fixed time, but readers require these fields.
                .with("warmupIterations", 0)
                .with("warmupTime", "single-shot")
                .with("warmupBatchSize", 1)
                .with(
                        "measurementIterations",
                        byFork.stream().mapToInt(List::size).max().orElse(0))
                .with("measurementTime", "single-shot")
                .with("measurementBatchSize", 1);
        if (!point.params().isEmpty()) {
            fields.put("params", point.params());
        }
        return fields.with("primaryMetric", metric(figure, byFork)).with("secondaryMetrics", Map.of());
    }

    /** JMH's error is that of a 99.9% interval, and its readers label it so. A single run has the text NaN in its place, as in JMH. */
    private static Json.Fields metric(Document.Figure figure, List<List<Double>> byFork) {
        Mean mean = Specs.of(figure.estimate());
        double error = mean.errorAt(0.999).orElse(Double.NaN);
        double[] scores = byFork.stream()
                .flatMap(List::stream)
                .mapToDouble(Double::doubleValue)
                .sorted()
                .toArray();
        Json.Fields percentiles = Json.object();
        for (String percent : PERCENTILES) {
            percentiles.put(percent, scores[(int) Math.round(Double.parseDouble(percent) / 100 * (scores.length - 1))]);
        }
        return Json.object()
                .with("score", mean.mean())
                .with("scoreError", numberOrNaN(error))
                .with("scoreConfidence", List.of(numberOrNaN(mean.mean() - error), numberOrNaN(mean.mean() + error)))
                .with("scorePercentiles", percentiles)
                .with("scoreUnit", figure.metric().unit())
                .with("rawData", byFork);
    }

    private static Object numberOrNaN(double value) {
        return Double.isNaN(value) ? "NaN" : value;
    }

    private static String identifier(String name) {
        return name.replaceAll("[^\\p{L}\\p{N}]+", "_").replaceAll("^_|_$", "");
    }
}
