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
