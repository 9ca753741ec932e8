package dev.streamgauge.internal.measure;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.metric.Metrics;
import dev.streamgauge.internal.metric.TimePart;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.steadystate.SteadyStateAnalysis;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Latencies;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Formats a result as vLLM's benchmark does, so that scripts which read that table still work. Streamgauge's own
 * figures and findings follow the table. It also checks whether the run has enough requests for the highest percentile
 * shown, and adds a note if not.
 */
public record ResultTable(List<Latency> metrics, List<Double> percentiles) {
    /** The latencies that vLLM's table can show, in its order. */
    public static final List<Latency> LATENCIES = List.of(Latency.TTFT, Latency.TPOT, Latency.ITL, Latency.E2EL);

    private static final List<String> TITLES = List.of(
            "Time to First Token",
            "Time per Output Token (excl. 1st token)",
            "Inter-token Latency",
            "End-to-end Latency");
    private static final List<Metric> SHOWN_ELSEWHERE = Copies.joined(
            List.of(Metric.GOODPUT, Metric.SPECULATIVE_ACCEPTANCE, Metric.ACCEPTANCE_LENGTH), TimePart.METRICS);

    private static final int WIDTH = 50;
    private static final int FINDING_WIDTH = 100;

    /** {@code observed} are the scores that observers added. */
    String render(
            RunResult result,
            TurnFigures turns,
            long retries,
            SteadyStateAnalysis analysis,
            Map<Metric, Double> observed) {
        List<String> lines = new ArrayList<>();
        lines.add(rule(" Serving Benchmark Result ", '='));
        addTotals(result, lines);
        for (Latency metric : OptionalFigures.isPooling(result) ? List.of(Latency.E2EL) : metrics) {
            lines.add(rule(TITLES.get(LATENCIES.indexOf(metric)), '-'));
            addLatencies(metric.toString().toUpperCase(Locale.ROOT), metric.of(result), lines);
        }
        addAcceptance(observed, lines);
        lines.add(rule("", '='));
        addExtras(result, BreakdownTables.totals(result, turns, retries), observed, lines);
        BreakdownTables.tables(result, analysis).forEach(lines::add);
        for (Finding finding : findings(result)) {
            lines.add(wrap(finding.toString()));
        }
        return String.join("\n", lines) + "\n";
    }

    private void addTotals(RunResult result, List<String> lines) {
        lines.add(row("Successful requests:", Integer.toString(result.successful())));
        lines.add(row("Failed requests:", Integer.toString(result.failed())));
        if (result.scores().get(Metric.CANCELLED_REQUESTS).isPresent()) {
            lines.add(row("Cancelled requests:", Integer.toString(result.cancelled())));
        }
        // One shard of a load has its share of the cap and of the rate.
        RunPlan plan = RunPlan.of(result);
        plan.maxConcurrency()
                .ifPresent(cap -> lines.add(row(
                        "Maximum request concurrency:",
                        Integer.toString(plan.shard().shareOf(cap)))));
        plan.requestRate()
                .ifPresent(rate -> lines.add(row(
                        "Request rate configured (RPS):", rate / plan.shard().count())));
        lines.add(row("Benchmark duration (s):", result.duration().toNanos() / 1e9));
        lines.add(row("Total input tokens:", Long.toString(result.inputTokens())));
        boolean hasOutput = !OptionalFigures.isPooling(result);
        if (hasOutput) {
            lines.add(row("Total generated tokens:", Long.toString(result.outputTokens())));
        }
        lines.add(row("Request throughput (req/s):", result.requestThroughput()));
        result.scores().get(Metric.GOODPUT).ifPresent(goodput -> lines.add(row("Request goodput (req/s):", goodput)));
        result.scores()
                .get(Metric.INPUT_THROUGHPUT)
                .ifPresent(inputs -> lines.add(row("Input throughput (inputs/s):", inputs)));
        if (hasOutput) {
            lines.add(row("Output token throughput (tok/s):", result.outputThroughput()));
            lines.add(row("Peak output token throughput (tok/s):", (double) result.peakOutputThroughput()));
        }
        lines.add(row("Peak concurrent requests:", result.peakConcurrency()));
        lines.add(row("Total token throughput (tok/s):", result.totalThroughput()));
    }

    private void addLatencies(String name, Latencies latencies, List<String> lines) {
        lines.add(millis("Mean " + name, latencies, Latencies::mean));
        lines.add(millis("Median " + name, latencies, Latencies::median));
        for (double percent : percentiles) {
            lines.add(
                    millis("P" + Text.plain(percent) + " " + name, latencies, samples -> samples.percentile(percent)));
        }
    }

    private static void addAcceptance(Map<Metric, Double> observed, List<String> lines) {
        Double rate = observed.get(Metric.SPECULATIVE_ACCEPTANCE);
        Double length = observed.get(Metric.ACCEPTANCE_LENGTH);
        if (rate != null || length != null) {
            lines.add(rule("Speculative Decoding", '-'));
            lines.add(row("Acceptance rate (%):", rate == null ? "n/a" : Text.decimals(100 * rate, 2)));
            lines.add(row("Acceptance length:", length == null ? "n/a" : Text.decimals(length, 2)));
        }
    }

    /** These labels avoid vLLM's own, so that a search for "Mean TTFT" still finds one line. */
    private void addExtras(
            RunResult result, Map<String, String> totals, Map<Metric, Double> observed, List<String> lines) {
        int before = lines.size();
        totals.forEach((label, value) -> lines.add(row(label, value)));
        if (!result.conversationTime().isEmpty()) {
            addLatencies("conversation time", result.conversationTime(), lines);
        }
        if (result.achievedRate().isPresent()) {
            lines.add(row("Rate reached (RPS):", result.achievedRate().getAsDouble()));
            addLatencies("wait to be sent", result.sendDelay(), lines);
            addLatencies("due to first token", result.ttftFromDue(), lines);
        }
        if (OptionalFigures.hasReasoning(result)) {
            addLatencies("time to first answer", result.timeToFirstAnswer(), lines);
        }
        observed.forEach((metric, value) -> {
            // A part's figures have their own table.
            if (!SHOWN_ELSEWHERE.contains(metric) && Metrics.sliceOf(metric).isEmpty()) {
                lines.add(row(Text.oneLine(metric.name() + " (" + metric.unit() + "):", 80), value));
            }
        });
        if (lines.size() > before) {
            lines.add(rule("", '='));
        }
    }

    /**
     * Returns the findings with the note on too few samples recomputed, because the run checked for p99 and this table
     * may show other percentiles.
     */
    public List<Finding> findings(RunResult result) {
        List<Finding> findings = new ArrayList<>(result.findings());
        findings.removeIf(finding -> finding.kind().equals(Finding.Kind.FEW_SAMPLES));
        percentiles.stream()
                .max(Comparator.comparingDouble(percent -> percent == 100 ? 0 : percent))
                .flatMap(highest -> fewSamples(result, highest))
                .ifPresent(findings::add);
        return findings;
    }

    private static String millis(String label, Latencies latencies, Function<Latencies, Duration> statistic) {
        return latencies.isEmpty()
                ? row(label + " (ms):", "n/a")
                : row(label + " (ms):", statistic.apply(latencies).toNanos() / 1e6);
    }

    private static String row(String label, double value) {
        return row(label, Text.decimals(value, 2));
    }

    private static String row(String label, String value) {
        return String.format(Locale.ROOT, "%-40s %-10s", label, value);
    }

    private static String rule(String title, char fill) {
        int left = (WIDTH - title.length()) / 2;
        return String.valueOf(fill).repeat(left) + title + String.valueOf(fill).repeat(WIDTH - title.length() - left);
    }

    private static String wrap(String text) {
        StringBuilder wrapped = new StringBuilder();
        int lineStart = 0;
        for (String word : Text.oneLine(text, Integer.MAX_VALUE).split(" ", -1)) {
            if (wrapped.length() - lineStart + word.length() >= FINDING_WIDTH) {
                lineStart = wrapped.append('\n').length();
                wrapped.append("    ");
            } else if (!wrapped.isEmpty()) {
                wrapped.append(' ');
            }
            wrapped.append(word);
        }
        return wrapped.toString();
    }

    /** A percentile needs at least one sample beyond it, or it is only the slowest request again. */
    static Optional<Finding> fewSamples(RunResult result, double percent) {
        long needed = percent >= 100 ? 0 : (long) Math.ceil(100 / (100 - percent) - 1e-6);
        return result.successful() == 0 || result.successful() >= needed
                ? Optional.empty()
                : Optional.of(Finding.note(
                        Finding.Kind.FEW_SAMPLES,
                        "P" + Text.plain(percent) + " of " + Text.count(result.successful(), "request")
                                + " is little more than the slowest one; it needs " + Text.count(needed)
                                + " or more."));
    }
}
