package dev.streamgauge.cli;

import dev.streamgauge.cli.internal.ExitStatus;
import dev.streamgauge.internal.setting.Setting;
import java.io.IOException;
import java.util.List;

/** A command, whose flags have been read into its fields. */
interface Subcommand {
    /** The declared settings that it has flags for, besides the flags in its fields. */
    default List<Setting<?>> settings() {
        return List.of();
    }

    ExitStatus run(Terminal terminal) throws IOException;
}
