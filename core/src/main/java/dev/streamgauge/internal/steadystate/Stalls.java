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

/** Finds the times at which a server with work to do gave almost nothing, and then went on. */
public final class Stalls {
    private static final int MIN_SECONDS = 2;
    private static final double MAX_SHARE_OF_TYPICAL = 0.05;
    private static final int TIMES_A_USUAL_WAIT = 3;
    private static final int MAX_LISTED = 5;

    private Stalls() {}

    public static Optional<Finding> in(Window window, List<TimelineSecond> timeline) {
        NavigableMap<Long, TimeRange> silences = silences(timeline);
        if (silences.isEmpty()) {
            return Optional.empty();
        }
        List<RequestRow> untouched = new ArrayList<>();
        Map<TimeRange, Integer> longestPrompts = new HashMap<>();
        for (RequestRow row : window.rows()) {
            Collection<TimeRange> met = silences.tailMap(row.sentNanos, false).values().stream()
                    .takeWhile(silence -> silence.fromNanos() < row.endNanos)
                    .toList();
            // The tokens of a reply that failed are in no second, so a silence that it spans may be none.
            int prompt = !row.isSuccessful() && row.tokenEvents > 0
                    ? Integer.MAX_VALUE
                    : row.inputTokens().orElse(0);
            met.stream()
                    .filter(silence -> row.isSuccessful()
                            || (row.firstTokenNanos < silence.toNanos() && row.lastTokenNanos > silence.fromNanos()))
                    .forEach(silence -> longestPrompts.merge(silence, prompt, Math::max));
            if (met.isEmpty() && row.isSuccessful()) {
                untouched.add(row);
            }
        }
        if (untouched.isEmpty()) {
            return Optional.empty();
        }
        Samples waits = Samples.of(
                "wait",
                untouched.stream()
                        .mapToLong(row ->
                                row.waitNanos() - Math.max(0, row.sendDelayNanos()) + Math.max(0, row.tpotNanos())));
        double usualPrompt = Math.max(
                1,
                untouched.stream()
                        .mapToInt(row -> row.inputTokens().orElse(0))
                        .max()
                        .orElseThrow());
        // A prompt that is longer than all the others may rightly hold the server for longer.
        List<TimeRange> stalls = silences.values().stream()
                .filter(silence -> silence.toNanos() - silence.fromNanos()
                        > TIMES_A_USUAL_WAIT
                                * (double) waits.percentile(90).toNanos()
                                * Math.max(1, longestPrompts.getOrDefault(silence, 0) / usualPrompt))
                .toList();
        String listed = Text.join(", ", stalls.subList(0, Math.min(stalls.size(), MAX_LISTED)), TimeRange::toString);
        String more =
                stalls.size() > MAX_LISTED ? ", and " + Text.count(stalls.size() - (long) MAX_LISTED, "more time") : "";
        return Optional.of(Finding.warning(
                        Finding.Kind.STALL,
                        "Almost nothing came " + listed + more
                                + ", though requests were in flight. Look in the server's log for that time."))
                .filter(finding -> !stalls.isEmpty());
    }

    /** By the instant at which each ended. */
    private static NavigableMap<Long, TimeRange> silences(List<TimelineSecond> timeline) {
        boolean hasTokens = timeline.stream().anyMatch(second -> second.outputTokens() > 0);
        ToDoubleFunction<TimelineSecond> output = hasTokens ? TimelineSecond::outputTokens : TimelineSecond::successful;
        double[] busy =
                timeline.stream().mapToDouble(output).filter(count -> count > 0).toArray();
        double most = busy.length == 0 ? 0 : MAX_SHARE_OF_TYPICAL * Trend.median(busy);
        NavigableMap<Long, TimeRange> silences = new TreeMap<>();
        // Silence before the first output is a cold start.
        int since = Integer.MAX_VALUE;
        for (TimelineSecond second : timeline) {
            boolean gave = output.applyAsDouble(second) > most;
            if (gave && second.second() - since >= MIN_SECONDS) {
                silences.put(
                        TimeBlocks.nanos(second.second()),
                        new TimeRange(TimeBlocks.nanos(since), TimeBlocks.nanos(second.second())));
            }
            if (gave || (second.peakConcurrency() == 0 && since != Integer.MAX_VALUE)) {
                since = second.second() + 1;
            }
        }
        return silences;
    }
}
