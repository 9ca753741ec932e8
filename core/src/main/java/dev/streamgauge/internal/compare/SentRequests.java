package dev.streamgauge.internal.compare;

import static dev.streamgauge.internal.plan.DatasetSettings.DATASET_DIGEST;
import static dev.streamgauge.internal.plan.WorkloadSettings.DURATION;
import static dev.streamgauge.internal.plan.WorkloadSettings.STAGES;

import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.measure.Summaries;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.setting.Settings;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.function.ToIntFunction;
import org.apache.commons.statistics.descriptive.IntStatistics;
import org.apache.commons.statistics.descriptive.Statistic;

/** Tells two loads apart by the requests that they sent, where their descriptions cannot, as with a user's own datasets. */
public final class SentRequests {
    /** Means that are fewer standard errors apart than this may be two draws from one dataset. */
    private static final double ERRORS_APART = 3;

    private SentRequests() {}

    static List<String> differences(Point a, Point b) {
        if (a.runs().isEmpty() || b.runs().isEmpty()) {
            return List.of();
        }
        Collection<Settings> parts = PointData.planOf(a).workloads().values();
        List<String> differences = new ArrayList<>();
        long countOfA = Summaries.requestsOf(a.runs().get(0));
        long countOfB = Summaries.requestsOf(b.runs().get(0));
        if (countOfA != countOfB
                && parts.stream().noneMatch(part -> part.has(DURATION) || part.has(STAGES))
                && a.failure().or(b::failure).isEmpty()) {
            differences.add("the runs sent " + Text.count(countOfA, "request") + " against " + Text.count(countOfB));
        }
        // The same file is the same load, however many tokens each model makes of it.
        if (parts.stream().noneMatch(part -> part.has(DATASET_DIGEST))) {
            // A later turn holds its history when it goes to a model, and not when it goes to a service.
            boolean isOfServiceAndModel = Comparability.isServiceAgainstModel(a, b);
            ToIntFunction<RequestRow> input =
                    row -> isOfServiceAndModel && !row.isArrival() ? RequestRow.ABSENT : inputOf(row);
            apart(a, b, input).ifPresent(means -> differences.add("the prompts differ: they average " + means));
            // A request to a custom API may carry no limit.
            apart(
                            a,
                            b,
                            row -> row.maxOutputTokens == 0 && isOfServiceAndModel
                                    ? RequestRow.ABSENT
                                    : row.maxOutputTokens)
                    .ifPresent(
                            means -> differences.add("the replies that were asked for differ: they average " + means));
        }
        return differences;
    }

    private static int inputOf(RequestRow row) {
        return row.plannedInputTokens != RequestRow.ABSENT ? row.plannedInputTokens : row.reportedInputTokens;
    }

    private static Optional<String> apart(Point a, Point b, ToIntFunction<RequestRow> length) {
        Lengths first = Lengths.of(a, length);
        Lengths second = Lengths.of(b, length);
        boolean differ =
                Math.abs(first.mean() - second.mean()) > ERRORS_APART * Math.hypot(first.error(), second.error())
                        && areDifferentLengths(first.mean(), second.mean());
        return differ
                ? Optional.of(Math.round(first.mean()) + " tokens against " + Math.round(second.mean()))
                : Optional.empty();
    }

    /** Mean lengths that were drawn from the same range are within a tenth of each other. */
    public static boolean areDifferentLengths(double first, double second) {
        return Math.abs(first - second) > 0.1 * Math.max(first, second);
    }

    /** Both are NaN if no length is known. */
    private record Lengths(double mean, double error) {
        static Lengths of(Point point, ToIntFunction<RequestRow> length) {
            IntStatistics lengths = IntStatistics.of(
                    EnumSet.of(Statistic.MEAN, Statistic.VARIANCE),
                    point.runs().stream()
                            .flatMap(run -> run.requests().stream())
                            .mapToInt(request -> length.applyAsInt((RequestRow) request))
                            .filter(tokens -> tokens != RequestRow.ABSENT)
                            .toArray());
            return new Lengths(
                    lengths.getAsDouble(Statistic.MEAN),
                    Math.sqrt(lengths.getAsDouble(Statistic.VARIANCE) / lengths.getCount()));
        }
    }
}
