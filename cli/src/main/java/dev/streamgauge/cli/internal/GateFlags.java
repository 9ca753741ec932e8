package dev.streamgauge.cli.internal;

import dev.streamgauge.internal.Checks;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Holds the flags of {@code run} that compare the results with a baseline, or record a baseline. */
public final class GateFlags {
    @Option(
            names = "--baseline",
            paramLabel = "PATH",
            description = "Gate against a recorded .json file, or an earlier run's folder.")
    public @Nullable Path baseline;

    @Option(
            names = "--record",
            description = "Write the results to that file, and judge nothing. This also accepts a change.")
    public boolean records;

    @Option(
            names = "--fail-on-regression",
            paramLabel = "PERCENT",
            description = "The gate's allowance. Default: the recipe's, or 10.")
    public @Nullable String allowedLoss;

    @Option(
            names = "--beyond-noise",
            paramLabel = "FORKS",
            description = "Fail only on a change beyond the noise too, and measure up to so many forks to tell.")
    private @Nullable Integer maxForks;

    /** Returns the value of {@code --beyond-noise}, or 0 if that flag was not given. */
    public int maxForks() {
        return maxForks == null ? 0 : Checks.between("--beyond-noise", maxForks, 1, 1000);
    }
}
