package dev.streamgauge.bench;

import dev.streamgauge.result.Finding;
import java.nio.file.Path;
import java.util.List;

/** Lists the files and findings that a {@link Profiler} produced for one point. Streamgauge implements this. */
public interface Profile {
    /** The folder that holds the files, which is named after the profiler. */
    Path folder();

    /** The files as the profiler wrote them. There is often one for each GPU. */
    List<Path> files();

    /** The profiler's findings, which include one of the kind {@code PROFILER_FAILED} if it failed. */
    List<Finding> findings();
}
