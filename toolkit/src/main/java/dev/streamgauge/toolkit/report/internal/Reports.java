package dev.streamgauge.toolkit.report.internal;

import dev.streamgauge.internal.Friend;
import dev.streamgauge.result.Finding;
import dev.streamgauge.toolkit.report.Report;
import java.nio.file.Path;
import java.util.List;

/** What recipes and commands need of a {@link Report}. */
public interface Reports {
    Friend<Reports> ACCESS = new Friend<>(Report.class);

    /** The files that its results were read from. */
    List<Path> filesOf(Report report);

    Report withFinding(Report report, Finding finding);
}
