package dev.streamgauge.internal.steadystate;

import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.measure.Audit;
import dev.streamgauge.internal.measure.MeasuredRun;
import dev.streamgauge.internal.measure.RunData;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.protocol.Protocols;
import dev.streamgauge.internal.samples.PerSecond;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.samples.Window;
import dev.streamgauge.internal.spec.WorkloadSpec;
import dev.streamgauge.workload.Workload;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.PrimitiveIterator;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.function.DoubleUnaryOperator;

/** Works out the requests of a simulated run, with no clock. The server has so many slots, and requests queue for them. */
public final class MadeUpRun {
    private static final long SECOND = 1_000_000_000L;

    private final Random random;
    private final List<RequestRow> rows = new ArrayList<>();
    private RunPlan plan = RunPlan.UNKNOWN;
    private DoubleUnaryOperator slowness = second -> 1;
    private double[] weather = new double[0];
    private double scatter;
    private double stallFrom;
    private double stallTo;
    private double ttftSeconds = 0.1;
    private int tokens = 91;

    public MadeUpRun(long seed) {
        random = new Random(seed * 7919 + 1);
    }

    /** Each request is off by {@code scatter}, and all are off together by {@code swing}, which lasts some seconds. */
    public MadeUpRun noisy(double scatter, double swing, double lastingSeconds) {
        this.scatter = scatter;
        double memory = Math.exp(-1 / lastingSeconds);
        weather = new double[2_000];
        weather[0] = swing * random.nextGaussian();
        for (int i = 1; i < weather.length; i++) {
            weather[i] = memory * weather[i - 1] + swing * Math.sqrt(1 - memory * memory) * random.nextGaussian();
        }
        return this;
    }

    public MadeUpRun slowness(DoubleUnaryOperator bySecond) {
        slowness = bySecond;
        return this;
    }

    public MadeUpRun stall(double from, double to) {
        stallFrom = from;
        stallTo = to;
        return this;
    }

    /** By default a request takes a second: a tenth to its first token, and 10 ms for each of 90 more. */
    public MadeUpRun shape(double ttftSeconds, int tokens) {
        this.ttftSeconds = ttftSeconds;
        this.tokens = tokens;
        return this;
    }

    private RequestRow serve(long sentNanos, long startNanos) {
        double second = startNanos / 1e9;
        double factor = slowness.applyAsDouble(second)
                * Math.exp(weather.length == 0 ? 0 : weather[(int) second % weather.length]);
        long took = Math.round(SECOND * factor * (ttftSeconds * Math.exp(scatter * random.nextGaussian())));
        long decode = Math.round(SECOND * factor * 0.01 * (tokens - 1) * Math.exp(scatter * random.nextGaussian()));
        // So that tokens can be spread evenly, a stall holds back the requests that would meet it.
        boolean meetsStall = startNanos + took + decode > stallFrom * SECOND && second < stallTo;
        RequestRow row = new RequestRow();
        row.index = rows.size();
        row.sentNanos = sentNanos;
        row.firstTokenNanos = (meetsStall ? Math.round(stallTo * SECOND) : startNanos) + took;
        row.firstEventNanos = row.firstTokenNanos;
        row.lastTokenNanos = row.firstTokenNanos + decode;
        row.endNanos = row.lastTokenNanos;
        row.reportedInputTokens = 200;
        row.outputTokens = tokens;
        row.maxOutputTokens = tokens;
        row.tokenEvents = tokens;
        rows.add(row);
        return row;
    }

    public MeasuredRun closedLoop(int cap, int seconds) {
        PriorityQueue<Long> free = new PriorityQueue<>(Collections.nCopies(cap, 0L));
        for (long now = free.remove(); now < seconds * SECOND; now = free.remove()) {
            free.add(serve(now, now).endNanos);
        }
        return result();
    }

    public MeasuredRun openLoop(Workload load, int slots) {
        WorkloadSpec spec = Specs.of(load);
        plan = spec.plan();
        int count = spec.count().orElseThrow();
        PrimitiveIterator.OfLong dues = spec.first()
                .arrivals()
                .dueNanos(count, random.nextLong(), spec.first().duration());
        PriorityQueue<Long> free = new PriorityQueue<>(Collections.nCopies(slots, 0L));
        for (int i = 0; i < count; i++) {
            long due = dues.nextLong();
            RequestRow row = serve(due, Math.max(due, free.remove()));
            row.dueNanos = due;
            free.add(row.endNanos);
        }
        return result();
    }

    private MeasuredRun result() {
        Window bare = new Window(0, 0, rows, Window.EMPTY.itl(), PerSecond.NONE, Map.of());
        return audited(bare.spanning(0, bare.lastEndNanos()).where(row -> true), plan);
    }

    public static MeasuredRun audited(Window window, RunPlan plan) {
        RunData data = RunData.of(Instant.EPOCH, true, window, plan);
        return new MeasuredRun(data.plus(Map.of(), Map.of(), Audit.byPart(data, Protocols::factsOf)));
    }
}
