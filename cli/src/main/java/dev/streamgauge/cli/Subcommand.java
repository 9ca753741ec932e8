package dev.streamgauge.cli;

import dev.streamgauge.cli.internal.ExitStatus;
import dev.streamgauge.internal.setting.Setting;
import java.io.IOException;
import java.util.List;

/** A command that {@link Commands} runs after picocli has parsed the command's flags into its fields. */
interface Subcommand {
    /** Returns the declared settings that the command takes as flags, besides the flags in its fields. */
    default List<Setting<?>> settings() {
        return List.of();
    }

    ExitStatus run(Terminal terminal) throws IOException;
}
