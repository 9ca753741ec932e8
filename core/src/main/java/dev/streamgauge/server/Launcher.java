package dev.streamgauge.server;

/** Starts a server. Implement it to plug in your own. */
@FunctionalInterface
public interface Launcher {
    /**
     * Returns once the server can take requests. Each call starts another.
     *
     * @throws LaunchException if it does not start, in which case nothing is left running
     */
    RunningServer start();
}
