package dev.streamgauge.toolkit.internal;

import dev.streamgauge.internal.setting.SettingValues;
import picocli.CommandLine.Option;

/** How many failures a command puts up with. */
public final class FailureRateFlag {
    @Option(
            names = "--max-failure-rate",
            paramLabel = "SHARE",
            description = "Exit 1 if more than this share of a run's requests fails, such as 0.05 or 5%%. Default 0.")
    String typed = "0";

    public double share() {
        return SettingValues.share("--max-failure-rate", typed);
    }
}
