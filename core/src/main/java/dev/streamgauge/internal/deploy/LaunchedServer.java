package dev.streamgauge.internal.deploy;

import dev.streamgauge.internal.spec.EndpointSpec;
import dev.streamgauge.result.Finding;
import java.nio.file.Path;
import java.util.List;

/** A program that Streamgauge has started, or a fleet of them. It holds the state of a public {@code RunningServer}. */
public interface LaunchedServer {
    EndpointSpec endpoint();

    /** What was really run. */
    Command command();

    /** The log to look in first. */
    Path log();

    /** The process that takes the requests. */
    ProcessHandle handle();

    boolean isAlive();

    List<Finding> findings();

    void stop();
}
