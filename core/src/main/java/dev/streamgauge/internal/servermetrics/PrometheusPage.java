package dev.streamgauge.internal.servermetrics;

import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Parses a server's Prometheus text page, and holds the samples that Streamgauge knows by name. A name has one sample for each set of
 * labels. Ranks that serve the same requests are counted once.
 *
 * @param declaresKnownMetric whether the page has a known metric, even if that has no sample yet
 */
record PrometheusPage(Map<String, List<Sample>> samples, boolean declaresKnownMetric) {
    record Sample(String labels, double value) {}

    private static final String COUNTER_CREATED = "vllm:generation_tokens_created";
    private static final String TYPE_LINE = "# TYPE ";
    private static final String CACHE_CONFIG = "vllm:cache_config_info";

    /** Each of these is the time at which a process, or a counter in it, began. Engines that serve from several processes have neither. */
    private static final List<String> START_TIMES = List.of("process_start_time_seconds", COUNTER_CREATED);

    private static final Set<String> METRIC_NAMES = Stream.concat(
                    Series.ALL.stream().flatMap(series -> series.names().stream()),
                    Stream.of(ServerMetric.values()).flatMap(metric -> metric.names().stream()))
            .map(name -> name.split("\\{", -1)[0])
            .collect(Collectors.toUnmodifiableSet());

    private static final Pattern VALUE =
            Pattern.compile("\\s*(-?\\d+(?:\\.\\d*)?(?:[eE][-+]?\\d{1,2})?)(?:\\s+-?\\d+)?\\s*");
    private static final Pattern CACHE_SETTING =
            Pattern.compile("[{,](enable_prefix_caching|block_size|cache_dtype|num_gpu_blocks)=\"([\\w.]{1,40})\"");

    /** Ranks that differ only in these labels serve the same requests, and in SGLang each such rank counts all of them. */
    private static final Pattern SHARED_RANK = Pattern.compile("(?<=[{,])(tp|pp|moe_ep|attn_cp)_rank=\"\\d+\"");

    /** SGLang gives its queue and its batch as a total, with an empty priority, and again for each priority. */
    private static final Pattern ONE_PRIORITY = Pattern.compile("[{,]priority=\"[^\"]");

    /** A page is read every second while the client measures, and most of it is buckets. So a line is only looked at as far as its name. */
    static PrometheusPage parse(String page) {
        Map<String, List<Sample>> samples = new HashMap<>();
        boolean isKnown = false;
        for (String line : page.split("\n", -1)) {
            int start = line.startsWith(TYPE_LINE) ? TYPE_LINE.length() : 0;
            int space = line.indexOf(' ', start);
            int brace = line.indexOf('{', start);
            int nameEnd = brace >= 0 && brace < space ? brace : Math.max(start, space);
            String name = line.substring(start, nameEnd);
            boolean isMetric = METRIC_NAMES.contains(name);
            // Dynamo does not declare its counters until they have counted something.
            isKnown |= isMetric || name.startsWith("dynamo_");
            if (start == 0 && (isMetric || START_TIMES.contains(name) || name.equals(CACHE_CONFIG))) {
                // A label may hold braces and spaces, but nothing after the labels does.
                int end = Math.max(nameEnd, line.lastIndexOf('}') + 1);
                Matcher value = VALUE.matcher(line.substring(end));
                if (value.matches()) {
                    samples.computeIfAbsent(name, key -> new ArrayList<>())
                            .add(new Sample(line.substring(nameEnd, end), Double.parseDouble(value.group(1))));
                }
            }
        }
        return new PrometheusPage(samples, isKnown);
    }

    /** Returns the gauge's values under the first of its names that the page has. Engines and their versions use different names. */
    Optional<DoubleSummaryStatistics> gauge(ServerMetric gauge) {
        return nameOf(Series.of(gauge)).map(name -> select(name, gauge));
    }

    /** Returns how much a series has grown since an earlier page. A counter may be missing from that page, until it first counts. */
    Optional<Double> increaseSince(PrometheusPage earlier, Series series) {
        return nameOf(series)
                .map(name -> select(name, series.metric()).getSum()
                        - earlier.select(name, series.metric()).getSum());
    }

    /** Whether one process can have served both pages, in this order: it has not started again, and none of its counters has fallen. */
    boolean canFollow(PrometheusPage earlier) {
        for (String name : START_TIMES) {
            if (earlier.samples.containsKey(name) && !earlier.samples.get(name).equals(samples.get(name))) {
                return false;
            }
        }
        return Series.ALL.stream()
                .filter(series -> !series.metric().isGauge())
                .noneMatch(series -> earlier.increaseSince(this, series).orElse(0.0) > 1e-6);
    }

    /** Two processes may start in the same tick of the system's clock, but they do not create a counter in the same microsecond. */
    boolean isOfSameProcessAs(PrometheusPage other) {
        return samples.containsKey(COUNTER_CREATED)
                && samples.get(COUNTER_CREATED).equals(other.samples.get(COUNTER_CREATED));
    }

    /** Returns the settings of vLLM's cache, which its page states. Nothing else tells them of a server that someone else started. */
    Map<String, String> cacheSettings() {
        Map<String, String> settings = new TreeMap<>();
        for (Sample sample : samples.getOrDefault(CACHE_CONFIG, List.of())) {
            CACHE_SETTING
                    .matcher(sample.labels())
                    .results()
                    .forEach(found -> settings.put(found.group(1), found.group(2)));
        }
        return settings;
    }

    private Optional<String> nameOf(Series series) {
        return series.names().stream()
                .filter(name -> select(name, series.metric()).getCount() > 0)
                .findFirst();
    }

    /** Summarizes one value for each group of ranks that serves requests of its own. */
    private DoubleSummaryStatistics select(String nameAndLabel, ServerMetric metric) {
        int brace = nameAndLabel.indexOf('{');
        String name = brace < 0 ? nameAndLabel : nameAndLabel.substring(0, brace);
        String label = brace < 0 ? "" : nameAndLabel.substring(brace + 1, nameAndLabel.length() - 1);
        Map<String, Double> byGroup = new HashMap<>();
        for (Sample sample : samples.getOrDefault(name, List.of())) {
            boolean isRepeated =
                    metric.isGauge() && ONE_PRIORITY.matcher(sample.labels()).find();
            if (!isRepeated && sample.labels().contains(label)) {
                byGroup.merge(SHARED_RANK.matcher(sample.labels()).replaceAll(""), sample.value(), Math::max);
            }
        }
        DoubleSummaryStatistics values = new DoubleSummaryStatistics();
        byGroup.values().forEach(values::accept);
        return values;
    }
}
