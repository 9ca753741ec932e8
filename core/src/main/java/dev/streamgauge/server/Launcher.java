package dev.streamgauge.server;

import java.util.Map;

/** Starts a server. Implement it to plug in your own. */
@FunctionalInterface
public interface Launcher {
    /**
     * Returns once the server can take requests. Each call starts another.
     *
     * @throws LaunchException if it does not start, in which case nothing is left running
     */
    RunningServer start();

    /**
     * What the plan does not show and a result depends on, such as the engine's version and the kind of GPU. A sweep
     * refuses to reuse runs if this has changed. It may install and probe, but starts no server.
     *
     * @throws LaunchException if the server could not start either
     */
    default Map<String, String> identify() {
        return Map.of();
    }

    /**
     * The command, variables and files that {@link #start} would use. It starts nothing.
     *
     * @throws UnsupportedOperationException if this launcher, which is not one of Streamgauge's, does not say
     */
    default LaunchPlan plan() {
        throw new UnsupportedOperationException(
                getClass().getName() + " does not describe its command; override plan()");
    }
}
