package dev.streamgauge.internal.measure;

import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.samples.TimeRange;
import dev.streamgauge.internal.samples.Window;

/**
 * Counts the requests and tokens from which a result's throughputs are computed. The counts may be fractional, because
 * a request may lie only partly in a time range.
 */
public record ServedWork(double requests, double inputTokens, double outputTokens) {
    /**
     * Counts each request by the share of its time that lies in the range. Counting the requests that began or ended in
     * the range would be wrong by a whole batch when requests move in step.
     */
    static ServedWork during(TimeRange range, Window run) {
        double requests = 0;
        double inputTokens = 0;
        double outputTokens = 0;
        for (RequestRow row : run.rows()) {
            if (row.isSuccessful()) {
                // Time that a request spends in a queue does not count as work.
                boolean streamed = row.tokenEvents > 1;
                long from = streamed ? row.outputBeganNanos() : row.sentNanos;
                double share = run.rowSampling().successes()
                        * range.shareOf(from, streamed ? row.lastTokenNanos : row.endNanos);
                requests += share;
                inputTokens += share * row.inputTokens().orElse(0);
                outputTokens += share * row.outputTokens;
            }
        }
        return new ServedWork(requests, inputTokens, outputTokens);
    }
}
