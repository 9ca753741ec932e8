package dev.streamgauge.internal.measure;

import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.samples.TimeRange;
import dev.streamgauge.internal.samples.Window;

/** The work from which throughputs are taken. It need not be whole, since a request may lie partly in a stretch. */
public record ServedWork(double requests, double inputTokens, double outputTokens) {
    /**
     * Each request counts by the share of its time that lies in the stretch. Counting those that began or ended in it would
     * be out by a whole wave when they go in step.
     */
    static ServedWork during(TimeRange stretch, Window run) {
        double requests = 0;
        double inputTokens = 0;
        double outputTokens = 0;
        for (RequestRow row : run.rows()) {
            if (row.isSuccessful()) {
                // What a request spends in a queue is no work.
                boolean streamed = row.tokenEvents > 1;
                long from = streamed ? row.outputBeganNanos() : row.sentNanos;
                double share = run.thinning().successes()
                        * stretch.shareOf(from, streamed ? row.lastTokenNanos : row.endNanos);
                requests += share;
                inputTokens += share * row.inputTokens().orElse(0);
                outputTokens += share * row.outputTokens;
            }
        }
        return new ServedWork(requests, inputTokens, outputTokens);
    }
}
