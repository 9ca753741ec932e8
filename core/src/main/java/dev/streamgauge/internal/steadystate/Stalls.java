package dev.streamgauge.internal.steadystate;

import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.samples.Samples;
import dev.streamgauge.internal.samples.TimeRange;
import dev.streamgauge.internal.samples.Window;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.TimelineSecond;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;

/**
 * Finds stalls, which are periods in which a server had requests in flight but produced almost no output, and then
 * resumed. A run reports them as a finding.
 */
public final class Stalls {
    private static final int MIN_SECONDS = 2;
    private static final double MAX_SHARE_OF_TYPICAL = 0.05;
    private static final int MIN_MULTIPLE_OF_P90_WAIT = 3;
    private static final int MAX_LISTED = 5;

    private Stalls() {}

    public static Optional<Finding> in(Window window, List<TimelineSecond> timeline) {
        NavigableMap<Long, TimeRange> silences = silences(timeline);
        if (silences.isEmpty()) {
            return Optional.empty();
        }
        List<RequestRow> unaffected = new ArrayList<>();
        Map<TimeRange, Integer> longestPrompts = new HashMap<>();
        for (RequestRow row : window.rows()) {
            Collection<TimeRange> overlapped = silences.tailMap(row.sentNanos, false).values().stream()
                    .takeWhile(silence -> silence.fromNanos() < row.endNanos)
                    .toList();
            // The timeline lacks the tokens of a failed reply, so a silence that such a reply spans may not be real.
            int prompt = !row.isSuccessful() && row.tokenEvents > 0
                    ? Integer.MAX_VALUE
                    : row.inputTokens().orElse(0);
            overlapped.stream()
                    .filter(silence -> row.isSuccessful()
                            || (row.firstTokenNanos < silence.toNanos() && row.lastTokenNanos > silence.fromNanos()))
                    .forEach(silence -> longestPrompts.merge(silence, prompt, Math::max));
            if (overlapped.isEmpty() && row.isSuccessful()) {
                unaffected.add(row);
            }
        }
        if (unaffected.isEmpty()) {
            return Optional.empty();
        }
        Samples waits = Samples.of(
                "wait",
                unaffected.stream()
                        .mapToLong(row ->
                                row.waitNanos() - Math.max(0, row.sendDelayNanos()) + Math.max(0, row.tpotNanos())));
        double longestUnaffectedPrompt = Math.max(
                1,
                unaffected.stream()
                        .mapToInt(row -> row.inputTokens().orElse(0))
                        .max()
                        .orElseThrow());
        // A prompt that is longer than all the others may rightly hold the server for longer.
        List<TimeRange> stalls = silences.values().stream()
                .filter(silence -> silence.toNanos() - silence.fromNanos()
                        > MIN_MULTIPLE_OF_P90_WAIT
                                * (double) waits.percentile(90).toNanos()
                                * Math.max(1, longestPrompts.getOrDefault(silence, 0) / longestUnaffectedPrompt))
                .toList();
        if (stalls.isEmpty()) {
            return Optional.empty();
        }
        String listed = Text.join(", ", stalls.subList(0, Math.min(stalls.size(), MAX_LISTED)), TimeRange::toString);
        String more =
                stalls.size() > MAX_LISTED ? ", and " + Text.count(stalls.size() - (long) MAX_LISTED, "more time") : "";
        return Optional.of(Finding.warning(
                Finding.Kind.STALL,
                "Almost nothing came " + listed + more
                        + ", though requests were in flight. Look in the server's log for that time."));
    }

    /** Returns the periods with almost no output, keyed by their end times. */
    private static NavigableMap<Long, TimeRange> silences(List<TimelineSecond> timeline) {
        boolean hasTokens = timeline.stream().anyMatch(second -> second.outputTokens() > 0);
        ToDoubleFunction<TimelineSecond> output = hasTokens ? TimelineSecond::outputTokens : TimelineSecond::successful;
        double[] busy =
                timeline.stream().mapToDouble(output).filter(count -> count > 0).toArray();
        double silenceThreshold = busy.length == 0 ? 0 : MAX_SHARE_OF_TYPICAL * Trend.median(busy);
        NavigableMap<Long, TimeRange> silences = new TreeMap<>();
        // Silence before the first output is a cold start.
        int since = Integer.MAX_VALUE;
        for (TimelineSecond second : timeline) {
            boolean hasOutput = output.applyAsDouble(second) > silenceThreshold;
            if (hasOutput && second.second() - since >= MIN_SECONDS) {
                silences.put(
                        TimeBlocks.nanos(second.second()),
                        new TimeRange(TimeBlocks.nanos(since), TimeBlocks.nanos(second.second())));
            }
            if (hasOutput || (second.peakConcurrency() == 0 && since != Integer.MAX_VALUE)) {
                since = second.second() + 1;
            }
        }
        return silences;
    }
}
