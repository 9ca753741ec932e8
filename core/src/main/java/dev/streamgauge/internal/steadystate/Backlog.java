package dev.streamgauge.internal.steadystate;

import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.samples.Samples;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import org.apache.commons.statistics.descriptive.Variance;

/**
 * Tests whether a server kept up with requests that were sent at a rate, and names the outcomes. A server that falls
 * behind makes each request wait longer or decode more slowly than the one before, so the test is on the slopes of
 * those two times. {@link Overload} finds only gross cases, and this also finds the runs that are too short or too
 * noisy to tell. It also estimates a request's lifetime, which is the time that it takes when it does not queue.
 */
public enum Backlog {
    /** The server was shown to keep up. */
    LEVEL,
    /** The server was shown to fall behind. */
    GROWING,
    /** The runs are too noisy to show either. */
    UNKNOWN,
    /** The requests stopped before the server could have filled. */
    TOO_SHORT;

    /** This many seconds of wait may be gained each second. It is also the share by which a load may exceed what is served. */
    private static final double MAX_SLOPE = 0.01;

    /** A smaller rise over a whole run can come from the operating system's scheduling. */
    private static final double NEGLIGIBLE_RISE_NANOS = 50e6;

    /** Requests must come for so many times as long as a slow one takes, before the server can have filled. */
    public static final double MIN_LIFETIMES = 1.5;

    private static final int GROUPS = 10;
    public static final int MIN_REQUESTS = 2 * GROUPS;

    /** Student's t for a 95% interval on the steps between the groups. */
    private static final double CRITICAL_T = 2.31;

    private record Slope(double value, double standardError, double nanos) {}

    /** Judges the runs of one load together. Runs of less than half the longest one's length are left out. */
    public static Backlog of(List<List<RequestRow>> runs) {
        List<List<RequestRow>> arrivals = runs.stream().map(Backlog::arrivalsIn).toList();
        long longest = arrivals.stream().mapToLong(Backlog::spanNanos).max().orElse(0);
        List<List<RequestRow>> used = arrivals.stream()
                .filter(run -> run.size() >= MIN_REQUESTS && 2 * spanNanos(run) >= longest)
                .toList();
        if (used.isEmpty() || longest == 0) {
            return TOO_SHORT;
        }
        Backlog waiting = judge(
                used.stream().map(run -> slopeOf(run, RequestRow::waitNanos)).toList());
        Backlog decoding = judge(
                used.stream().flatMap(run -> slopeOfDecoding(run).stream()).toList());
        if (waiting == GROWING || decoding == GROWING) {
            return GROWING;
        }
        if (lifetimesIn(used.get(used.size() - 1)) < MIN_LIFETIMES) {
            return TOO_SHORT;
        }
        // Decoding speed wanders on a healthy server too, so it counts only if it is shown to fall.
        return waiting;
    }

    /** Returns for how long the requests kept coming, as a multiple of the time that a slow request spends being served. */
    public static double lifetimesIn(List<RequestRow> rows) {
        return spanNanos(arrivalsIn(rows)) / (double) Math.max(1, lifetimeNanos(rows, 90));
    }

    /** Returns a percentile of the time that a request takes when it does not have to queue, or 0 if no request succeeded. */
    public static long lifetimeNanos(List<RequestRow> rows, double percent) {
        List<RequestRow> served = rows.stream().filter(RequestRow::isSuccessful).toList();
        if (served.isEmpty()) {
            return 0;
        }
        Samples waits = Samples.of("wait", served.stream().mapToLong(RequestRow::waitNanos));
        Samples replies = Samples.of(
                "reply", served.stream().mapToLong(row -> row.endNanos - row.beganNanos() - row.waitNanos()));
        return waits.percentile(10).toNanos() + replies.percentile(percent).toNanos();
    }

    private static List<RequestRow> arrivalsIn(List<RequestRow> rows) {
        return rows.stream()
                .filter(row -> row.isSuccessful() && row.isArrival() && row.dueNanos != RequestRow.ABSENT)
                .sorted(Comparator.comparingLong(row -> row.dueNanos))
                .toList();
    }

    private static long spanNanos(List<RequestRow> arrivals) {
        return arrivals.isEmpty() ? 0 : arrivals.get(arrivals.size() - 1).dueNanos - arrivals.get(0).dueNanos;
    }

    /**
     * A server that admits every request falls behind by decoding ever more slowly. Decoding also slows while a healthy server
     * fills, and quickens while it drains, so the start and the end of the run are left out.
     */
    private static Optional<Slope> slopeOfDecoding(List<RequestRow> arrivals) {
        long lifetime = lifetimeNanos(arrivals, 50);
        long from = arrivals.get(0).dueNanos + 2 * lifetime;
        long to = arrivals.get(arrivals.size() - 1).dueNanos - lifetime;
        List<RequestRow> middle = arrivals.stream()
                .filter(row -> row.dueNanos >= from && row.dueNanos <= to && row.tpotNanos() > 0)
                .toList();
        if (middle.size() < MIN_REQUESTS || spanNanos(middle) < Math.max(1, lifetime)) {
            return Optional.empty();
        }
        double tokens =
                middle.stream().mapToInt(row -> row.outputTokens).average().orElseThrow();
        return Optional.of(slopeOf(middle, row -> row.tpotNanos() * tokens));
    }

    /** A queue near its limit wanders as a random walk does, so the error comes from the steps between groups of requests. */
    private static Slope slopeOf(List<RequestRow> arrivals, ToDoubleFunction<RequestRow> delay) {
        double[] delays = new double[GROUPS];
        for (int i = 0; i < GROUPS; i++) {
            List<RequestRow> group = arrivals.subList(arrivals.size() * i / GROUPS, arrivals.size() * (i + 1) / GROUPS);
            delays[i] = Trend.median(group.stream().mapToDouble(delay).toArray());
        }
        double[] steps = new double[GROUPS - 1];
        Arrays.setAll(steps, i -> delays[i + 1] - delays[i]);
        double nanos = Math.max(1, spanNanos(arrivals)) * (GROUPS - 1.0) / GROUPS;
        double errorOfRise = Math.sqrt(Variance.of(steps).getAsDouble() * steps.length);
        return new Slope((delays[GROUPS - 1] - delays[0]) / nanos, errorOfRise / nanos, nanos);
    }

    private static Backlog judge(List<Slope> slopes) {
        if (slopes.isEmpty()) {
            return LEVEL;
        }
        double slope = slopes.stream().mapToDouble(Slope::value).average().orElseThrow();
        double variance = slopes.stream()
                .mapToDouble(each -> each.standardError * each.standardError)
                .sum();
        double error = CRITICAL_T * Math.sqrt(variance) / slopes.size();
        double allowed = Math.max(MAX_SLOPE, NEGLIGIBLE_RISE_NANOS / slopes.get(0).nanos);
        if (slope + error <= allowed) {
            return LEVEL;
        }
        return slope - error > allowed ? GROWING : UNKNOWN;
    }
}
