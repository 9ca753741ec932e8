package dev.streamgauge.toolkit.report.internal;

import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.folder.Verdicts;
import dev.streamgauge.internal.judge.Judge;
import dev.streamgauge.internal.judge.Objectives;
import dev.streamgauge.result.Finding;
import dev.streamgauge.toolkit.document.internal.Document;
import dev.streamgauge.toolkit.imported.internal.ResultFiles.Found;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Holds the results and settings behind a {@code Report}, and builds an overview, a comparison or a history from them.
 * With a baseline the report is a comparison, in which the baseline is A. It also judges the results against
 * objectives, gates a comparison, and cuts runs to their steady state.
 */
@RecordBuilder
public record ReportSpec(
        List<Found> found,
        List<Finding> findings,
        View view,
        Verdicts verdicts,
        @Nullable ReportSpec baseline) implements ReportSpecBuilder.With {
    public ReportSpec(List<Found> found, List<Finding> findings) {
        this(found, findings, View.DEFAULT, Verdicts.NONE, null);
    }

    /** Returns a copy with each run cut to its steady state. */
    public ReportSpec steady() {
        List<Found> cut = found.stream()
                .map(each -> new Found(PointData.steadyOf(each.point()), each.input(), each.file(), each.sweep()))
                .toList();
        Finding note = Finding.note(Finding.Kind.SETUP, "These figures are of each run's steady state.");
        return new ReportSpec(
                cut,
                baseline == null ? Copies.plus(findings, note) : findings,
                view,
                Verdicts.NONE,
                baseline == null ? null : baseline.steady());
    }

    public Document document() {
        Document document;
        Verdicts shown = verdicts;
        if (view.isHistory()) {
            document = new History(found, view).document();
        } else if (baseline != null || view.split()) {
            document = comparison().document(!verdicts.lines().isEmpty());
        } else {
            ReportLayout layout = new ReportLayout(found, view);
            shown = verdictsOf(layout.points.stream().map(point -> point.data).toList());
            document = new Overview(layout, view, shown).document();
        }
        document.verdicts = view.isHistory() ? Verdicts.NONE : shown;
        document.findings.addAll(findingsOfBothSides());
        document.findings.sort(Comparator.comparing(finding -> !finding.isWarning()));
        return document;
    }

    /** Objectives that are given to the report replace a stored verdict. A single run has none stored, and is held to its own. */
    private Verdicts verdictsOf(List<Point> points) {
        if (view.objectives().hasLimits()) {
            return Judge.ofAnyLoad(points, view.objectives().addedToThoseOf(points.get(0)));
        }
        boolean isOneRunWithObjectives = verdicts.lines().isEmpty()
                && found.size() == 1
                && found.get(0).sweep() == null
                && Objectives.NONE.addedToThoseOf(points.get(0)).hasLimits();
        return isOneRunWithObjectives ? Judge.byStoredObjectives(points) : verdicts;
    }

    public Verdicts gate(double allowedLoss, boolean allowsUndecided) {
        if (baseline == null && !view.split()) {
            throw new IllegalStateException("A gate needs two sides; use against(baseline) or compared()");
        }
        return comparison()
                .gate(allowedLoss, allowsUndecided)
                .plus(findingsOfBothSides().stream()
                        .filter(finding -> finding.kind().equals(Finding.Kind.INCOMPLETE))
                        .map(finding -> Verdicts.Line.failure("", finding.message()))
                        .toList());
    }

    private List<Finding> findingsOfBothSides() {
        return baseline == null ? findings : Copies.joined(findings, baseline.findings);
    }

    private SideBySide comparison() {
        return new SideBySide(
                baseline == null
                        ? PairedPoints.within(new ReportLayout(found, view))
                        : PairedPoints.of(baseline.found, found, view),
                view.metrics());
    }

    /** Returns the files that were read, which an output must not overwrite. */
    public List<Path> files() {
        List<Found> all = baseline == null ? found : Copies.joined(found, baseline.found);
        return all.stream().map(Found::file).filter(Files::isRegularFile).toList();
    }
}
