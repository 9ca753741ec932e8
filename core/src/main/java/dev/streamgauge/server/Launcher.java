package dev.streamgauge.server;

import java.util.Map;

/** Starts a server. Implement it to plug in your own. */
@FunctionalInterface
public interface Launcher {
    /**
     * Starts a server, and returns once it can take requests. Each call starts another server.
     *
     * @throws LaunchException if it does not start, in which case nothing is left running
     */
    RunningServer start();

    /**
     * Returns the facts that affect a result but are not in the plan, such as the engine's version and the GPU model. A
     * sweep refuses to reuse runs if these have changed. This method may install and probe the engine, but starts no
     * server.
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
