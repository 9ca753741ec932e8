package dev.streamgauge.internal.measure;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.TextTable;
import dev.streamgauge.internal.metric.Metrics;
import dev.streamgauge.internal.metric.Role;
import dev.streamgauge.internal.metric.Slice;
import dev.streamgauge.internal.metric.TimePart;
import dev.streamgauge.internal.steadystate.SteadyStateAnalysis;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.result.Scores;
import dev.streamgauge.result.Summary;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Formats the lines of a {@link ResultTable} that break a run down by turn, part, replica, adapter, stage and steady
 * state. It also gives the totals for conversations, throttling and cache hits.
 */
public final class BreakdownTables {
    /** The figures of a replica, an adapter or a stage that a run lists. Any other figure can be asked for by name. */
    public static final List<Metric> LISTED_FOR_A_TARGET = List.of(
            Metric.SUCCESSFUL_REQUESTS,
            Metric.FAILED_REQUESTS,
            Metric.OUTPUT_THROUGHPUT,
            Metric.INPUT_THROUGHPUT,
            Latency.TTFT.median(),
            Latency.TTFT.percentile(99),
            Latency.TPOT.median(),
            Latency.E2EL.percentile(99));

    public static final List<Metric> LISTED_FOR_STEADY_STATE = List.of(
            Metric.DURATION,
            Metric.REQUEST_THROUGHPUT,
            Metric.OUTPUT_THROUGHPUT,
            Metric.TOTAL_THROUGHPUT,
            Metric.INPUT_THROUGHPUT,
            Metric.TOKENS_PER_USER,
            Metric.TOKENS_PER_GPU,
            Latency.TTFT.median(),
            Latency.TTFT.percentile(99),
            Latency.TPOT.median(),
            Latency.TPOT.percentile(99),
            Latency.E2EL.median(),
            Latency.E2EL.percentile(99));

    /** The figures of a fleet's workers and roles that tables show. */
    public static final List<Metric> SHOWN_FOR_A_WORKER = List.of(
            Metric.SERVER_REQUESTS,
            Metric.SERVER_OUTPUT_TOKENS,
            Metric.PREFIX_CACHE_HIT_RATE,
            Metric.QUEUE_TIME,
            Metric.PEAK_QUEUE,
            Metric.PEAK_RUNNING,
            Metric.PREEMPTIONS);

    private static final int MAX_TURNS_SHOWN = 12;
    private static final int SECONDS_TO_SETTLE = 10;

    private static final Map<String, Metric> COLUMNS = new LinkedHashMap<>();

    static {
        COLUMNS.put("Done", Metric.SUCCESSFUL_REQUESTS);
        COLUMNS.put("Failed", Metric.FAILED_REQUESTS);
        COLUMNS.put("Cancelled", Metric.CANCELLED_REQUESTS);
        COLUMNS.put("Out tok/s", Metric.OUTPUT_THROUGHPUT);
        COLUMNS.put("Inputs/s", Metric.INPUT_THROUGHPUT);
        COLUMNS.put("TTFT p50", Latency.TTFT.median());
        COLUMNS.put("TTFT p99", Latency.TTFT.percentile(99));
        COLUMNS.put("TPOT p50", Latency.TPOT.median());
        COLUMNS.put("E2EL p99", Latency.E2EL.percentile(99));
        COLUMNS.put("Cached", Metric.CACHE_HIT_RATE);
        COLUMNS.put("Ideal", Metric.IDEAL_CACHE_HIT_RATE);
    }

    private BreakdownTables() {}

    /**
     * Returns the turn numbers to show. If there are more than {@code maxShown}, it picks evenly spaced turns,
     * including the first and the last.
     */
    public static List<Integer> turnsOf(RunResult run, int maxShown) {
        int[] all = run.requests().stream()
                .flatMapToInt(request -> request.turn().stream())
                .distinct()
                .sorted()
                .toArray();
        int shown = Math.min(maxShown, all.length);
        return IntStream.range(0, shown)
                .mapToObj(i -> all[(int) ((long) i * (all.length - 1) / Math.max(1, shown - 1))])
                .toList();
    }

    /** Returns the extra totals that apply to this run, keyed by their labels. */
    static Map<String, String> totals(RunResult run, TurnFigures figures, long retries) {
        Map<String, String> totals = new LinkedHashMap<>();
        if (OptionalFigures.throttled(run) > 0) {
            totals.put("Throttled attempts:", Long.toString(OptionalFigures.throttled(run)));
            totals.put("Retries:", Long.toString(retries));
        }
        if (!figures.conversations().isEmpty()) {
            totals.put("Conversations started:", Long.toString(figures.started()));
            totals.put("Conversations completed:", Long.toString(figures.completed()));
            OptionalInt peak = figures.peakConversations();
            totals.put("Peak concurrent conversations:", peak.isPresent() ? Integer.toString(peak.getAsInt()) : "n/a");
            totals.put("Turns never sent:", Long.toString(figures.unsentTurns()));
        }
        figures.idealHitRate().ifPresent(ideal -> {
            OptionalDouble reached = run.scores().get(Metric.CACHE_HIT_RATE);
            if (reached.isEmpty()) {
                reached = run.scores().get(Metric.PREFIX_CACHE_HIT_RATE);
            }
            totals.put(
                    "Cache hit rate reached (%):",
                    reached.isPresent() ? Text.decimals(100 * reached.getAsDouble(), 2) : "n/a");
            totals.put("Cache hit rate ideal (%):", Text.decimals(100 * ideal, 2));
        });
        run.scores()
                .get(Metric.RECOVERY_TIME)
                .ifPresent(seconds -> totals.put("Recovery after a spike (s):", Text.decimals(seconds, 2)));
        return totals;
    }

    /**
     * Returns a table of the parts of a mix, or else of the turns, and one table each for the replicas, the adapters,
     * the stages and the steady state. Times are in milliseconds.
     */
    static Stream<String> tables(RunResult run, SteadyStateAnalysis analysis) {
        List<RunResult> stages = run.stages();
        // A run of a few seconds is not expected to settle.
        boolean explainsNone = analysis.steady().isEmpty()
                && stages.isEmpty()
                && run.duration().toSeconds() >= SECONDS_TO_SETTLE;
        Stream<String> whyNone =
                explainsNone ? Stream.of("No steady state, because " + analysis.whyNone() + ".") : Stream.empty();
        return Stream.of(
                        timeSplit(run),
                        workers(run),
                        run.parts().isEmpty()
                                ? table("Turn", turnsOf(run, MAX_TURNS_SHOWN), run::turn, false)
                                : table("Part", run.parts(), run::part, true),
                        table("Replica", OptionalFigures.replicas(run), run::replica, true),
                        table("Adapter", OptionalFigures.adapters(run), run::adapter, true),
                        table(
                                "Stage",
                                IntStream.rangeClosed(1, stages.size()).boxed().toList(),
                                stage -> stages.get(stage - 1),
                                true),
                        table(
                                "Steady state",
                                analysis.steady().stream().toList(),
                                range -> run.steady().orElseThrow(),
                                true),
                        whyNone)
                .flatMap(lines -> lines);
    }

    private static Stream<String> workers(RunResult run) {
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of(
                "Fleet", "Requests", "Tokens", "Cached", "Queue (ms)", "Peak queue", "Peak running", "Preemptions"));
        run.scores().metrics().stream()
                .flatMap(metric -> Metrics.sliceOf(metric).stream())
                .filter(slice -> slice.kind() == Slice.Kind.WORKER || slice.kind() == Slice.Kind.ROLE)
                .distinct()
                .forEach(slice -> rows.add(Copies.joined(
                        List.of(nameOf(slice, run)),
                        SHOWN_FOR_A_WORKER.stream()
                                .map(metric -> cell(run.scores().get(Metrics.of(slice, metric)), metric))
                                .toList())));
        return rows.size() == 1 ? Stream.empty() : TextTable.align(rows, column -> column == 0);
    }

    /** Returns a slice's name in a table. That of a worker says whether it does prefill or decode. */
    public static String nameOf(Slice slice, Summary run) {
        String role = run.metadata().getOrDefault(slice.prefix() + "role", Role.WORKER.toString());
        return slice.kind() != Slice.Kind.WORKER || role.equals(Role.WORKER.toString())
                ? slice.toString()
                : slice + " (" + role + ")";
    }

    private static Stream<String> timeSplit(RunResult run) {
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("Where the time went (mean, ms)", "Queue", "Prefill", "Decode", "Outside", "Other"));
        for (Latency latency : TimePart.LATENCIES) {
            Map<TimePart, Double> parts = TimePart.split(run.scores(), latency);
            if (!parts.isEmpty()) {
                rows.add(Copies.joined(
                        List.of(latency.toString().toUpperCase(Locale.ROOT)),
                        Stream.of(TimePart.values())
                                .map(part -> parts.containsKey(part) ? Text.decimals(parts.get(part), 2) : "n/a")
                                .toList()));
            }
        }
        return rows.size() == 1 ? Stream.empty() : TextTable.align(rows, column -> column == 0);
    }

    private static <K> Stream<String> table(
            String title, List<K> keys, Function<K, RunResult> slice, boolean withThroughput) {
        if (keys.isEmpty()) {
            return Stream.empty();
        }
        List<Scores> scores =
                keys.stream().map(key -> slice.apply(key).scores()).toList();
        Map<String, Metric> columns = new LinkedHashMap<>(COLUMNS);
        columns.put("Goodput", Metric.GOODPUT);
        columns.values()
                .removeIf(metric ->
                        scores.stream().allMatch(each -> each.get(metric).isEmpty())
                                || (!withThroughput && metric.equals(Metric.OUTPUT_THROUGHPUT)));
        List<List<String>> rows = new ArrayList<>();
        rows.add(Copies.joined(List.of(title + " (times in ms)"), columns.keySet()));
        for (K key : keys) {
            Scores own = scores.get(rows.size() - 1);
            rows.add(Copies.joined(
                    List.of(Text.oneLine(key.toString(), 40)),
                    columns.values().stream()
                            .map(metric -> cell(own.get(metric), metric))
                            .toList()));
        }
        return TextTable.align(rows, column -> column == 0);
    }

    private static String cell(OptionalDouble figure, Metric metric) {
        if (figure.isEmpty()) {
            return "n/a";
        }
        return metric.unit().equals("share")
                ? Text.decimals(100 * figure.getAsDouble(), 1) + "%"
                : Text.decimals(figure.getAsDouble(), Specs.of(metric).isCount() ? 0 : 2);
    }
}
