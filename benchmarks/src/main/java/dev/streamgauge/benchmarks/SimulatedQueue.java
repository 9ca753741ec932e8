package dev.streamgauge.benchmarks;

import static dev.streamgauge.internal.plan.WorkloadSettings.REQUESTS;
import static dev.streamgauge.internal.plan.WorkloadSettings.REQUEST_RATE;

import dev.streamgauge.internal.measure.MeasuredRun;
import dev.streamgauge.internal.measure.RunData;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.samples.PerSecond;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.samples.Window;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.result.RunResult;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.SplittableRandom;

/**
 * Simulates a server that has a fixed number of slots and takes requests in the order in which they come. It makes whole results
 * with no clock and no socket, so that {@link VerdictBenchmark} can judge millions of requests.
 *
 * @param replySeconds how long a request holds its slot on average. The times are log-normal, with half that as their deviation.
 */
record SimulatedQueue(int slots, double replySeconds) {
    private static final double LOG_DEVIATION = Math.sqrt(Math.log(1.25));
    private static final double PREFILL_SECONDS = 0.05;
    private static final int OUTPUT_TOKENS = 100;
    private static final int REQUESTS_FOR_THE_TRUTH = 4_000_000;

    /** Returns the most requests a second that it can serve. */
    double saturation() {
        return slots / replySeconds;
    }

    /** Measures a run that starts with the server empty. As in a real run, the last request is due after exactly its share of time. */
    RunResult run(double rate, int requests, Settings client, Map<String, String> metadata, SplittableRandom random) {
        double[] due = arrivals(rate, requests, random);
        double stretch = requests / rate / due[requests - 1];
        Arrays.setAll(due, i -> due[i] * stretch);
        List<RequestRow> rows = new ArrayList<>();
        serve(due, random, (index, firstToken, end) -> rows.add(row(index, due[index], firstToken, end)));
        long lastEnd = rows.stream().mapToLong(row -> row.endNanos).max().orElseThrow();
        Window window = new Window(0, lastEnd, rows, Window.EMPTY.itl(), PerSecond.NONE, Map.of());
        RunPlan plan = RunPlan.ofWorkload(Settings.of(REQUEST_RATE, rate).with(REQUESTS, requests))
                .withClient(client);
        return new MeasuredRun(RunData.of(Instant.EPOCH, true, window, plan).withMetadata(metadata));
    }

    private static RequestRow row(int index, double due, double firstToken, double end) {
        RequestRow row = new RequestRow();
        row.index = index;
        row.dueNanos = Math.round(due * 1e9);
        row.sentNanos = row.dueNanos;
        row.firstTokenNanos = Math.round(firstToken * 1e9);
        row.endNanos = Math.round(end * 1e9);
        row.lastTokenNanos = row.endNanos;
        row.outputTokens = OUTPUT_TOKENS;
        row.tokenEvents = OUTPUT_TOKENS;
        return row;
    }

    /** Returns the TTFT in milliseconds that this share of the requests exceeds in the long run. */
    double trueTtftMillis(double rate, double shareOver) {
        SplittableRandom random = new SplittableRandom(0);
        double[] due = arrivals(rate, REQUESTS_FOR_THE_TRUTH, random);
        double[] ttfts = new double[due.length];
        serve(due, random, (index, firstToken, end) -> ttfts[index] = 1000 * (firstToken - due[index]));
        Arrays.sort(ttfts);
        return ttfts[(int) ((1 - shareOver) * ttfts.length)];
    }

    /** Returns the highest rate at which the p99 of TTFT is within the limit in the long run. */
    double trueRate(double limitMillis) {
        double low = saturation() / 2;
        double high = saturation();
        while (high - low > 0.001 * high) {
            double middle = (low + high) / 2;
            if (trueTtftMillis(middle, 0.01) <= limitMillis) {
                low = middle;
            } else {
                high = middle;
            }
        }
        return low;
    }

    private static double[] arrivals(double rate, int requests, SplittableRandom random) {
        double[] due = new double[requests];
        for (int i = 0; i < requests; i++) {
            due[i] = (i == 0 ? 0 : due[i - 1]) + random.nextExponential() / rate;
        }
        return due;
    }

    private interface ReplyListener {
        void replied(int index, double firstTokenSeconds, double endSeconds);
    }

    private void serve(double[] due, SplittableRandom random, ReplyListener listener) {
        PriorityQueue<Double> freeAt = new PriorityQueue<>(Collections.nCopies(slots, 0.0));
        for (int i = 0; i < due.length; i++) {
            double start = Math.max(due[i], freeAt.remove());
            double size = Math.exp(LOG_DEVIATION * random.nextGaussian() - LOG_DEVIATION * LOG_DEVIATION / 2);
            freeAt.add(start + size * replySeconds);
            listener.replied(i, start + size * PREFILL_SECONDS, start + size * replySeconds);
        }
    }
}
