package dev.streamgauge.cli.internal;

import static dev.streamgauge.internal.plan.ClientSettings.BUDGET_FORKS;

import dev.streamgauge.internal.plan.ClientSettings;
import dev.streamgauge.internal.setting.Settings;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * Holds the flags of {@code run} that gate the results against a baseline, or record a baseline. It also collects the
 * objectives and the budget by which the run is judged, including the extra forks of {@code --beyond-noise}.
 */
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
            description = "The most forks that an undecided point gets, as --budget-forks says too.")
    private @Nullable Integer maxForks;

    /** Returns the objectives and the budget among the given settings, with the budget of {@code --beyond-noise}. */
    public Settings judging(Settings given) {
        Settings budget =
                maxForks == null ? Settings.NONE : Settings.NONE.withWritten(BUDGET_FORKS, "--beyond-noise", maxForks);
        return budget.plus(given.only(ClientSettings.OBJECTIVES, ClientSettings.BUDGET));
    }
}
