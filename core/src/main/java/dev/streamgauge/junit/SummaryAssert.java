package dev.streamgauge.junit;

import dev.streamgauge.bench.Gate;
import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Results;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.folder.BaselineFile;
import dev.streamgauge.internal.folder.Verdicts;
import dev.streamgauge.internal.judge.Baseline;
import dev.streamgauge.internal.judge.Decision;
import dev.streamgauge.internal.judge.LimitCheck;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Summary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.assertj.core.api.AbstractAssert;

/**
 * AssertJ assertions on any figures, such as an accuracy's; start at {@link RunResultAssert#assertThat(Summary)}. No
 * limit on a figure is met by an incomplete run. Users do not extend this.
 *
 * @param <S> the assertion's own type
 * @param <A> what it is about
 */
public class SummaryAssert<S extends SummaryAssert<S, A>, A extends Summary> extends AbstractAssert<S, A> {
    private boolean allowsUndecided;

    SummaryAssert(A actual, Class<?> selfType) {
        super(actual, selfType);
    }

    /** Lets the limits and gates that follow pass where the run's evidence does not decide them. By default that fails the test. */
    public S allowUndecided() {
        allowsUndecided = true;
        return myself;
    }

    /** In the metric's unit. A figure that the run lacks fails. */
    public S hasAtLeast(Metric metric, double minimum) {
        return compare(metric, LimitCheck.Relation.AT_LEAST, minimum);
    }

    /** In the metric's unit. A figure that the run lacks fails. */
    public S hasAtMost(Metric metric, double maximum) {
        return compare(metric, LimitCheck.Relation.AT_MOST, maximum);
    }

    /** Checks that no finding is a warning. Notes are allowed. */
    public S hasNoWarnings() {
        List<Finding.Kind> kinds = actual.findings().stream()
                .filter(Finding::isWarning)
                .map(Finding::kind)
                .toList();
        return check(kinds.isEmpty(), "no warnings", "it has " + kinds);
    }

    /** Checks that the run has this finding, as a warning or as a note. */
    public S hasFinding(Finding.Kind kind) {
        return check(
                actual.has(kind),
                "the finding " + kind,
                "it has " + actual.findings().stream().map(Finding::kind).toList());
    }

    /** Checks that the run does not have this finding, either as a warning or as a note. */
    public S hasNoFinding(Finding.Kind kind) {
        return check(!actual.has(kind), "no finding " + kind, "it has one");
    }

    /**
     * Applies a {@link Gate} against a recorded baseline of one point, or a file from {@link Summary#save}. A missing one fails.
     * With {@code STREAMGAUGE_RECORD=1} the run is recorded there, as for {@link dev.streamgauge.bench.Runner#runGated}.
     */
    public S hasNoRegressionFrom(Path baseline, Metric metric, double allowedLoss) {
        String expected = "no regression from " + baseline;
        Gate strict = Gate.on(metric, allowedLoss);
        Gate gate = allowsUndecided ? strict.allowUndecided() : strict;
        Baseline kept = Baseline.at(baseline);
        if (kept.records()) {
            Verdicts recorded = kept.record(
                    Results.of(List.of(Point.of(actual))),
                    Specs.of(gate),
                    Copies.plus(List.copyOf(actual.scores().metrics()), metric),
                    point -> true);
            return check(recorded.passed(), "a run that can be a baseline", recorded.toString());
        }
        try {
            List<Point> before = BaselineFile.recognizes(baseline)
                    ? BaselineFile.read(baseline)
                    : List.of(Point.of(Summary.load(baseline)));
            Verdicts verdicts = (Verdicts)
                    (before.size() == 1
                            ? gate.check(before.get(0), Point.of(actual))
                            : gate.check(Results.of(before), Results.of(List.of(Point.of(actual)))));
            return check(
                    verdicts.passed(),
                    expected,
                    verdicts.plus(kept.advice(Results.of(List.of(Point.of(actual))), verdicts, null))
                            .toString());
        } catch (IOException e) {
            return check(
                    false,
                    expected,
                    (Files.exists(baseline)
                                    ? Text.reason(e) + ". Record it again with " + kept.recordSwitch()
                                    : kept.missing())
                            + ", or make one with result.save(path)");
        }
    }

    S compare(Metric metric, LimitCheck.Relation relation, double bound) {
        return compare(actual, metric, relation, bound);
    }

    S compare(Summary run, Metric metric, LimitCheck.Relation relation, double bound) {
        Decision decision = new LimitCheck(metric, relation, bound, Point.of(run)).decide(1);
        return check(
                decision.status() == Verdicts.Status.PASS || (decision.isUndecided() && allowsUndecided),
                metric + " " + relation + " " + Text.plain(bound) + " " + metric.unit(),
                (decision.isUndecided() ? "that is undecided: " : "it missed ") + decision.text());
    }

    S check(boolean holds, String expected, String found) {
        if (!holds) {
            throw failure(
                    "Expected %s, but %s%s%n%s%s",
                    expected,
                    found,
                    actual.isComplete() ? "" : ", and the run is incomplete",
                    ReportFiles.of(actual)
                            .map(file -> "The result is saved in " + file.toAbsolutePath() + "\n")
                            .orElse(""),
                    actual);
        }
        return myself;
    }
}
