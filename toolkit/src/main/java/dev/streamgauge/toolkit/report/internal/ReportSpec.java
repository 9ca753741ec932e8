package dev.streamgauge.toolkit.report.internal;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.folder.Verdicts;
import dev.streamgauge.result.Finding;
import dev.streamgauge.toolkit.document.internal.Document;
import dev.streamgauge.toolkit.imported.internal.ResultFiles.Found;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a {@code Report} holds. With a baseline it is a comparison, in which the baseline is A. */
@RecordBuilder
public record ReportSpec(
        List<Found> found,
        List<Finding> findings,
        View view,
        Verdicts verdicts,
        @Nullable ReportSpec baseline) implements ReportSpecBuilder.With {
    public ReportSpec(List<Found> found, List<Finding> findings) {
        this(found, findings, View.PLAIN, Verdicts.NONE, null);
    }

    /** With each run cut to its steady state. */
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
        Document document = view.isHistory()
                ? new History(found, view).document()
                : baseline != null || view.split()
                        ? comparison().document(!verdicts.lines().isEmpty())
                        : new Overview(new ReportLayout(found, view), view, verdicts).document();
        document.verdicts = view.isHistory() ? Verdicts.NONE : verdicts;
        document.findings.addAll(findings);
        document.findings.addAll(baseline == null ? List.of() : baseline.findings);
        document.findings.sort(Comparator.comparing(finding -> !finding.isWarning()));
        return document;
    }

    public Verdicts gate(double allowedLoss, boolean isBeyondNoise) {
        if (baseline == null && !view.split()) {
            throw new IllegalStateException("A gate needs two sides; use against(baseline) or compared()");
        }
        return comparison()
                .gate(allowedLoss, isBeyondNoise)
                .plus(Copies.joined(findings, baseline == null ? List.of() : baseline.findings).stream()
                        .filter(finding -> finding.kind().equals(Finding.Kind.INCOMPLETE))
                        .map(finding -> Verdicts.Line.failure("", finding.message()))
                        .toList());
    }

    private SideBySide comparison() {
        return new SideBySide(
                baseline == null
                        ? PairedPoints.within(new ReportLayout(found, view))
                        : PairedPoints.of(baseline.found, found, view),
                view.metrics());
    }

    /** The files that were read, which an output must not overwrite. */
    public List<Path> files() {
        return Copies.joined(found, baseline == null ? List.of() : baseline.found).stream()
                .map(Found::file)
                .filter(Files::isRegularFile)
                .toList();
    }
}
