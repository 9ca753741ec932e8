package dev.streamgauge.internal.measure;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.samples.Samples;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Latencies;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.RunResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Reports throttling by a gateway. It also compares each replica with the rest, and warns of one that is significantly
 * slower or fails significantly more. It is part of the {@link Audit}.
 */
final class GatewayAudit {
    private static final double MIN_SLOWDOWN = 1.25;
    private static final int MIN_SAMPLES = 10;
    private static final double STANDARD_ERRORS = 3;

    /** A smaller difference can be caused by where the operating system happens to schedule two processes. */
    private static final Map<Latency, Duration> MIN_DIFFERENCE = Map.of(
            Latency.TTFT, Duration.ofMillis(5), Latency.TPOT, Duration.ofMillis(1), Latency.E2EL, Duration.ofMillis(5));

    private GatewayAudit() {}

    static List<Finding> of(MeasuredRun run) {
        List<Finding> findings = new ArrayList<>();
        throttling(run).ifPresent(findings::add);
        for (int replica : OptionalFigures.replicas(run)) {
            RunResult own = run.replica(replica);
            RunResult rest = new MeasuredRun(
                    RunData.of(run.startedAt(), true, run.window().where(row -> row.replica != replica), run.plan()));
            List<String> problems = Stream.concat(
                            failsMore(own, rest).stream(),
                            Stream.of(Latency.TTFT, Latency.TPOT, Latency.E2EL)
                                    .flatMap(latency -> slower(latency, own, rest).stream()))
                    .toList();
            if (!problems.isEmpty()) {
                String url = run.metadata().getOrDefault("endpoint.replica." + replica, "its address is not recorded");
                findings.add(Finding.warning(
                        Finding.Kind.SLOW_REPLICA,
                        "Replica " + replica + " (" + url + ") did worse than the rest: " + String.join("; ", problems)
                                + ". The run's own figures mix them."));
            }
        }
        return findings;
    }

    private static Optional<Finding> throttling(MeasuredRun run) {
        long throttled = run.window().sum(row -> row.throttled);
        if (throttled <= 0) {
            return Optional.empty();
        }
        long retries = run.window().sum(row -> row.retries);
        Samples waits = OptionalFigures.retryAfter(run);
        String asked = waits.isEmpty()
                ? "None gave a Retry-After."
                : "Retry-After was " + Text.time(waits.median().toNanos()) + " at the median, and at most "
                        + Text.time(waits.max().toNanos()) + ".";
        String effect = retries == 0
                ? "None was retried (--retries, or Workload.retries), so the latencies are of the requests that were let in."
                : Text.count(retries) + " went again, and their latencies count from the first attempt.";
        return Optional.of(Finding.warning(
                Finding.Kind.THROTTLED,
                Text.count(throttled) + " of "
                        + Text.count(retries + Summaries.requestsOf(run), "attempt")
                        + " got 429, 503 or 529. "
                        + asked
                        + " " + effect));
    }

    /**
     * A replica counts as slower only if the confidence interval of its median lies wholly above that of the other
     * replicas.
     */
    private static Optional<String> slower(Latency latency, RunResult replica, RunResult rest) {
        Latencies own = latency.of(replica);
        Latencies others = latency.of(rest);
        if (Math.min(own.count(), others.count()) < MIN_SAMPLES) {
            return Optional.empty();
        }
        Duration low = ((Samples) own).at(50 - STANDARD_ERRORS * 50 / Math.sqrt((double) own.count()));
        Duration high = others.percentile(50 + STANDARD_ERRORS * 50 / Math.sqrt((double) others.count()));
        boolean isSlower = low.minus(high).compareTo(requireNonNull(MIN_DIFFERENCE.get(latency))) > 0
                && own.median().toNanos() > MIN_SLOWDOWN * others.median().toNanos();
        if (!isSlower) {
            return Optional.empty();
        }
        return Optional.of("median " + latency.toString().toUpperCase(Locale.ROOT) + " "
                + Text.time(own.median().toNanos()) + " against "
                + Text.time(others.median().toNanos()));
    }

    private static Optional<String> failsMore(RunResult replica, RunResult rest) {
        int own = replica.requests().size();
        int others = rest.requests().size();
        double pooled = (replica.failureRate() * own + rest.failureRate() * others) / (own + others);
        double error = Math.sqrt(pooled * (1 - pooled) * (1.0 / own + 1.0 / others));
        if (replica.failureRate() - rest.failureRate() > STANDARD_ERRORS * error) {
            return Optional.of(
                    Text.percent(replica.failureRate()) + " failed against " + Text.percent(rest.failureRate()));
        }
        return Optional.empty();
    }
}
