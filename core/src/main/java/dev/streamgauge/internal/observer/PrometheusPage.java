package dev.streamgauge.internal.observer;

import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses a server's Prometheus text page for {@link MetricsMonitor}, and holds its samples by name. A name has one
 * sample for each set of labels. It also finds a metric under the name that the engine gives it, and summarizes its
 * values without counting twice the ranks that serve the same requests.
 */
record PrometheusPage(Map<String, List<Sample>> samples) {
    record Sample(String labels, double value) {}

    private static final Pattern VALUE =
            Pattern.compile("\\s*(-?\\d+(?:\\.\\d*)?(?:[eE][-+]?\\d{1,2})?)(?:\\s+-?\\d+)?\\s*");
    private static final Pattern NAME = Pattern.compile("\\s*([A-Za-z_:][\\w:]*)");

    /**
     * Ranks that differ only in these labels serve the same requests, and in SGLang each such rank counts all of them.
     */
    private static final Pattern SHARED_RANK = Pattern.compile("(?<=[{,])(tp|pp|moe_ep|attn_cp)_rank=\"\\d+\"");

    /** SGLang gives its queue as a total, with an empty priority, and again for each priority. */
    private static final Pattern ONE_PRIORITY = Pattern.compile("[{,]priority=\"[^\"]");

    static PrometheusPage parse(String page) {
        Map<String, List<Sample>> samples = new HashMap<>();
        page.lines().forEach(line -> {
            Matcher name = NAME.matcher(line);
            if (name.lookingAt()) {
                // A label may hold braces and spaces, but nothing after the labels does.
                int end = Math.max(name.end(), line.lastIndexOf('}') + 1);
                Matcher value = VALUE.matcher(line.substring(end));
                if (value.matches()) {
                    samples.computeIfAbsent(name.group(1), key -> new ArrayList<>())
                            .add(new Sample(line.substring(name.end(), end), Double.parseDouble(value.group(1))));
                }
            }
        });
        return new PrometheusPage(samples);
    }

    /**
     * Returns the values under the first of the metric's names that the page has. Engines and their versions use
     * different names.
     */
    Optional<DoubleSummaryStatistics> first(ServerMetric metric) {
        return nameOf(metric).map(name -> select(name, metric));
    }

    Optional<String> nameOf(ServerMetric metric) {
        return metric.names().stream()
                .filter(name -> select(name, metric).getCount() > 0)
                .findFirst();
    }

    /** Summarizes one value for each group of ranks that serves requests of its own. */
    DoubleSummaryStatistics select(String nameAndLabel, ServerMetric metric) {
        String[] parts = nameAndLabel.split("[{}]", -1);
        Map<String, Double> byGroup = new HashMap<>();
        for (Sample sample : samples.getOrDefault(parts[0], List.of())) {
            boolean isRepeated = metric == ServerMetric.QUEUE
                    && ONE_PRIORITY.matcher(sample.labels()).find();
            if (!isRepeated && (parts.length == 1 || sample.labels().contains(parts[1]))) {
                byGroup.merge(SHARED_RANK.matcher(sample.labels()).replaceAll(""), sample.value(), Math::max);
            }
        }
        return byGroup.values().stream().mapToDouble(Double::doubleValue).summaryStatistics();
    }
}
