package dev.streamgauge.bench;

import dev.streamgauge.result.Finding;
import java.nio.file.Path;
import java.util.List;

/** What a {@link Profiler} left of one point. Streamgauge implements this. */
public interface Profile {
    /** It is named after the profiler. */
    Path folder();

    /** As the profiler wrote them; there is often one for each GPU. */
    List<Path> files();

    /** A profiler that failed has one of the kind {@code PROFILER_FAILED}. */
    List<Finding> findings();
}
