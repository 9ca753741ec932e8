package dev.streamgauge.internal.dataset;

import dev.streamgauge.internal.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Counts the records, turns and fields that a dataset or a trace skipped, by reason. The counts become a note in the
 * run's findings.
 */
public final class SkippedRecords {
    private final Map<Reason, Long> counts = new LinkedHashMap<>();

    public synchronized void add(long count, String noun, String reason) {
        if (count > 0) {
            counts.merge(new Reason(noun, reason), count, Long::sum);
        }
    }

    public synchronized Stream<String> parts() {
        List<String> parts = new ArrayList<>();
        counts.forEach((reason, count) -> parts.add(Text.count(count, reason.noun()) + " " + reason.words()));
        return parts.stream();
    }

    private record Reason(String noun, String words) {}
}
