package dev.streamgauge.toolkit.internal;

import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.load.LoadTest;
import java.time.Duration;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How long a request may wait, for every command that sends load. */
public final class TimeoutFlags {
    @Option(names = "--first-token-timeout", paramLabel = "TIME", description = "Default 6h.")
    private @Nullable String firstTokenTimeout;

    @Option(
            names = "--idle-timeout",
            paramLabel = "TIME",
            description = "The longest silence in mid-stream. Default 10m.")
    private @Nullable String idleTimeout;

    /** Checks both values now, so that a bad one costs no server start. */
    public UnaryOperator<LoadTest> settings() {
        Duration firstToken =
                firstTokenTimeout == null ? null : SettingValues.time("--first-token-timeout", firstTokenTimeout);
        Duration idle = idleTimeout == null ? null : SettingValues.time("--idle-timeout", idleTimeout);
        return test -> {
            LoadTest timed = firstToken == null ? test : test.firstTokenTimeout(firstToken);
            return idle == null ? timed : timed.idleTimeout(idle);
        };
    }
}
