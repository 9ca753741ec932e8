package dev.streamgauge.spi;

import java.nio.file.Path;
import java.util.List;

/** A profiler whose command goes in front of the engine's, and that writes its files as the engine's processes exit. */
public interface WrappingProfiler {
    /** Names the folder of its files, so it should differ when the profiler's settings do. */
    String name();

    /** The words that go before the engine's command, for a profile that is written to this folder. */
    List<String> command(Path folder);
}
