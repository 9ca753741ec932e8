package dev.streamgauge.toolkit.report.internal;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.bench.Profile;
import dev.streamgauge.internal.ShellWords;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.measure.Summaries;
import dev.streamgauge.result.Finding;
import dev.streamgauge.toolkit.document.internal.Document;
import dev.streamgauge.toolkit.kernel.internal.KernelData;
import dev.streamgauge.toolkit.kernel.internal.KernelFiles;
import dev.streamgauge.toolkit.kernel.internal.KernelPages;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Reads GPU kernel tables and adds them to a report. They come from the points' profiles, and from pasted notes that
 * hold such tables beside their results. In a comparison it pairs the profiles of A and B, and adds their differences.
 */
final class Kernels {
    private static final int MAX_PROFILES_IN_ANSWER = 2;

    private Kernels() {}

    static void addTo(Document document, ReportLayout layout) {
        for (ReportPoint point : layout.points) {
            for (Profile profile : point.data.profiles()) {
                String title = point.description() + ", " + profile.folder().getFileName();
                firstRank(document, title, profile)
                        .ifPresent(table -> KernelPages.add(document, title, table, KernelPages.DEFAULT_ROWS));
            }
        }
        pasted(layout).forEach(table -> KernelPages.add(document, table.name(), table, KernelPages.DEFAULT_ROWS));
    }

    static void addTo(Document document, PairedPoints sides) {
        List<String> changes = new ArrayList<>();
        for (PairedPoints.Pair pair : sides.pairs) {
            for (Profile first : pair.a().profiles()) {
                Path profiler = requireNonNull(first.folder().getFileName());
                String title = pair.name() + ", " + profiler;
                for (Profile second : pair.b().profiles().stream()
                        .filter(each -> each.folder().endsWith(profiler))
                        .toList()) {
                    Optional<KernelData> a = firstRank(document, "A, " + title, first);
                    Optional<KernelData> b = firstRank(document, "B, " + title, second);
                    if (a.isPresent() && b.isPresent()) {
                        KernelPages.addDifference(document, title, a.get(), b.get(), KernelPages.DEFAULT_ROWS);
                        KernelPages.largestChange(a.get(), b.get())
                                .ifPresent(change -> changes.add("Kernels (" + title + "): " + change));
                    }
                }
            }
        }
        changes.stream().limit(MAX_PROFILES_IN_ANSWER).forEach(document.answer::add);
        // Nothing says which side a pasted table belongs to.
        pasted(sides.layout).forEach(table -> KernelPages.add(document, table.name(), table, KernelPages.DEFAULT_ROWS));
    }

    private static Optional<KernelData> firstRank(Document document, String title, Profile profile) {
        document.add(
                title,
                profile.findings().stream()
                        .map(each -> Summaries.reworded(each, Text.firstLine(each.message())))
                        .toList());
        try {
            List<KernelData> ranks = profile.files().isEmpty() ? List.of() : KernelFiles.load(profile.folder());
            if (ranks.size() > 1 && !ranks.get(0).kernels().isEmpty()) {
                String shown = "the kernels shown are those of " + ranks.get(0).name() + ", one of " + ranks.size();
                String command = "streamgauge kernels "
                        + ShellWords.quote(profile.folder().toString());
                document.add(
                        title, List.of(Finding.note(Finding.Kind.PROFILED, shown + " ranks. For all: " + command)));
            }
            return ranks.stream().findFirst();
        } catch (IOException e) {
            document.findings.add(Finding.warning(Finding.Kind.PROFILER_FAILED, title + ": " + Text.reason(e)));
            return Optional.empty();
        }
    }

    private static List<KernelData> pasted(ReportLayout layout) {
        List<KernelData> tables = new ArrayList<>();
        for (Path file : layout.points.stream()
                .filter(ReportPoint::isPasted)
                .map(point -> point.found.file())
                .distinct()
                .toList()) {
            try {
                tables.addAll(KernelFiles.load(file));
            } catch (IOException none) {
                // Most notes have no kernel table, and the report does not rest on one.
                System.getLogger(Kernels.class.getName()).log(System.Logger.Level.DEBUG, Text.reason(none));
            }
        }
        return tables;
    }
}
