package dev.streamgauge.internal.judge;

import static dev.streamgauge.internal.plan.ClientSettings.BUDGET_FORKS;
import static dev.streamgauge.internal.plan.ClientSettings.BUDGET_REQUESTS;
import static dev.streamgauge.internal.plan.ClientSettings.BUDGET_TIME;
import static dev.streamgauge.internal.plan.WorkloadSettings.REQUEST_RATE;

import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.internal.spec.WorkloadSpec;
import dev.streamgauge.result.Metric;
import java.time.Duration;
import java.util.Collection;

/**
 * Limits how much one point, or one search, is measured while its verdict is undecided. It works out how many more
 * requests are affordable, shortens a workload of open size to fit, and words the line that announces the limits.
 *
 * @param forks the most forks, or the most repeats of a point's runs on a server that is not started afresh
 * @param time the most time in measured runs, which leaves out server starts and warm-ups
 */
public record Budget(int forks, long requests, Duration time) {
    /** Reads the budget from a client's settings. */
    public static Budget of(Settings client) {
        return new Budget(client.get(BUDGET_FORKS), client.get(BUDGET_REQUESTS), client.get(BUDGET_TIME));
    }

    /** Returns how many more requests are affordable after these runs, if more take as long as those of {@code alike} did. */
    public double requestsLeft(Collection<Point> spent, Point alike) {
        return Math.min(
                unspentRequests(spent),
                secondsLeft(spent) * PointData.requestsIn(alike) / Math.max(1e-9, secondsOf(alike)));
    }

    /**
     * Does the same for a point whose server keeps up with this rate. Much of a short run is spent waiting for its last replies, which
     * a long run does only once, so the rate says more than the point's throughput.
     */
    public double requestsLeftAtRate(Collection<Point> spent, Point alike, double rate) {
        double secondsOfLastReplies = Math.max(0, secondsOf(alike) - PointData.requestsIn(alike) / rate)
                / alike.runs().size();
        return Math.max(
                requestsLeft(spent, alike),
                Math.min(unspentRequests(spent), rate * (secondsLeft(spent) - secondsOfLastReplies)));
    }

    private double unspentRequests(Collection<Point> spent) {
        return requests - spent.stream().mapToDouble(PointData::requestsIn).sum();
    }

    private double secondsLeft(Collection<Point> spent) {
        return time.toNanos() / 1e9
                - spent.stream().mapToDouble(Budget::secondsOf).sum();
    }

    /** Shortens a workload of open size, if even its first run would go past the budget. */
    public WorkloadSpec fitted(WorkloadSpec workload) {
        double count = workload.count().orElse(1);
        double rate = workload.parts().stream()
                .mapToDouble(part -> part.get(REQUEST_RATE))
                .sum();
        return workload.lengthened(Math.min(1, Math.min((double) requests, rate * time.toNanos() / 1e9) / count));
    }

    /** Returns the share of the requests or of the time that these runs took, whichever is larger. */
    public double shareSpentOn(Collection<Point> spent) {
        return Math.max(
                spent.stream().mapToDouble(PointData::requestsIn).sum() / (double) requests,
                spent.stream().mapToDouble(Budget::secondsOf).sum() * 1e9 / time.toNanos());
    }

    /** Whether the point's measurements may grow by this share of what they are. */
    public boolean affords(Point point, double share) {
        return (1 + share) * PointData.requestsIn(point) <= requests + 1e-6
                && (1 + share) * secondsOf(point) <= time.toNanos() / 1e9;
    }

    private static double secondsOf(Point point) {
        return Math.max(PointData.sumOf(point, Metric.DURATION), PointData.sumOf(point, Metric.PROCESS_WALL_TIME));
    }

    /** Returns the line that is printed before anything is sent. {@code repeats} says how many of what {@link #forks} allows. */
    public String announcement(String subject, String repeats) {
        String limit = time.toSeconds() % 60 == 0 && time.toMinutes() > 0
                ? Text.count(time.toMinutes(), "minute")
                : Text.time(time.toNanos());
        return "# Until its verdict is decided, " + subject + " may take up to " + repeats + ", "
                + Text.count(requests, "request") + " and " + limit + " of measuring.";
    }
}
