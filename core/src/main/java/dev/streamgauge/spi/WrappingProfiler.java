package dev.streamgauge.spi;

import java.nio.file.Path;
import java.util.List;

/**
 * Describes a profiler, such as rocprofv3, whose command goes in front of the engine's command and which writes its
 * files as the engine's processes exit. Pass an implementation to {@code Profiler.wrapping}.
 */
public interface WrappingProfiler {
    /** Names the folder of its files, so it should differ when the profiler's settings do. */
    String name();

    /** The words that go before the engine's command, for a profile that is written to this folder. */
    List<String> command(Path folder);
}
