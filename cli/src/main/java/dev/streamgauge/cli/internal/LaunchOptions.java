package dev.streamgauge.cli.internal;

import dev.streamgauge.bench.Profiler;
import dev.streamgauge.internal.folder.SweepFolder;
import dev.streamgauge.toolkit.internal.LaunchFlags;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * Holds the flags that are shared by the commands that start an engine: where it runs, the forks, the profilers, the
 * output folder and the dry run. It resolves the profilers' names, and decides from {@code --afresh} and
 * {@code --reuse} which earlier runs are reused.
 */
public final class LaunchOptions {
    @Mixin
    public WhereFlags where = new WhereFlags();

    @Option(
            names = "--forks",
            paramLabel = "N",
            description =
                    "Fresh starts of the engine for each point. Default 3, or the recipe's: 1 if it is another tool's.")
    public @Nullable Integer forks;

    @Option(
            names = "--profiler",
            paramLabel = "NAME",
            description = "torch, torch-stacks or rocprofv3: one more fork, which is not scored.")
    public List<String> profilers = new ArrayList<>();

    @Option(
            names = "--out",
            paramLabel = "DIR",
            description = "Keep results and logs there, and resume what did not finish.")
    public @Nullable Path out;

    @Option(names = "--afresh", description = "Reuse nothing in --out, and keep its earlier runs aside.")
    private boolean afresh;

    @Option(
            names = "--reuse",
            description = "Reuse the runs of a sweep that finished in --out too, in place of measuring again.")
    private boolean reuses;

    @Option(names = "--dry-run", description = "Show every command, and start nothing.")
    public boolean dryRun;

    public SweepFolder.Reuse reuse() {
        if (afresh && reuses) {
            throw new IllegalArgumentException("--afresh and --reuse contradict each other; leave one out");
        }
        if (afresh) {
            return SweepFolder.Reuse.NONE;
        }
        return reuses ? SweepFolder.Reuse.ALL : SweepFolder.Reuse.UNFINISHED;
    }

    public List<Profiler> profilers() {
        return profilers.stream().distinct().map(LaunchFlags::profiler).toList();
    }
}
