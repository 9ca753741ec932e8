package dev.streamgauge.toolkit.offline;

import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Profiler;
import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.SpecHolder;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.deploy.Launchers;
import dev.streamgauge.internal.folder.SweepFolder;
import dev.streamgauge.server.LaunchException;
import dev.streamgauge.server.LaunchPlan;
import dev.streamgauge.server.Vllm;
import dev.streamgauge.toolkit.offline.internal.OfflineSpec;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.WorkloadException;
import java.nio.file.Path;
import java.util.function.Consumer;

/**
 * Runs {@code vllm bench throughput} with a launcher's settings, platform and place, supervised as its server would be.
 * Immutable.
 *
 * <pre>{@code
 * Point point = OfflineThroughput.of(vllm, Dataset.random(256, 256)).requests(100).run();
 * Estimate tokensPerSecond = point.estimate(Metric.OUTPUT_THROUGHPUT).orElseThrow();
 * }</pre>
 */
public final class OfflineThroughput extends SpecHolder<OfflineSpec> {
    private OfflineThroughput(OfflineSpec spec) {
        super(spec);
    }

    /**
     * The engine makes its own prompts, so it takes only {@code Dataset.random(in, out)}, or {@code Dataset.shareGpt(file)}
     * with or without {@code outputTokens}.
     *
     * @throws IllegalArgumentException for any other dataset
     */
    public static OfflineThroughput of(Vllm engine, Dataset dataset) {
        return new OfflineThroughput(OfflineSpec.of(Specs.of(Checks.notNull("engine", engine)), dataset));
    }

    /** The prompts in each fork; the default is 1,000. */
    public OfflineThroughput requests(int count) {
        return new OfflineThroughput(spec().withRequests(Checks.atLeast("requests", count, 1)));
    }

    /** Runs of the benchmark, each in a process that loads the model afresh; the default is 3. */
    public OfflineThroughput forks(int count) {
        return new OfflineThroughput(spec().withForks(Checks.atLeast("forks", count, 1)));
    }

    /** Sets the seed with which the engine chooses prompts; the default is 0. */
    public OfflineThroughput seed(long seed) {
        return new OfflineThroughput(spec().withSeed(seed));
    }

    /** Adds a run under this profiler, of 8 requests with 32 output tokens at most, which stays out of the scores. */
    public OfflineThroughput profiler(Profiler profiler) {
        return new OfflineThroughput(spec().withProfilers(Copies.plus(spec().profilers(), Specs.of(profiler))));
    }

    /** Saves each fork there as it ends, and reuses those of an earlier run. The default is a temporary folder. */
    public OfflineThroughput out(Path folder) {
        return new OfflineThroughput(spec().withFolder(spec().folder().at(Checks.notNull("folder", folder))));
    }

    /** Reuses nothing in the output folder, and keeps its earlier runs aside. */
    public OfflineThroughput afresh() {
        return new OfflineThroughput(spec().withFolder(spec().folder().reusing(SweepFolder.Reuse.NONE)));
    }

    /** Reuses the runs of a benchmark that finished in the output folder too. By default only an unfinished one is resumed. */
    public OfflineThroughput reuse() {
        return new OfflineThroughput(spec().withFolder(spec().folder().reusing(SweepFolder.Reuse.ALL)));
    }

    /** Takes the progress lines, which otherwise go to standard output. */
    public OfflineThroughput onProgress(Consumer<String> lines) {
        return new OfflineThroughput(spec().withOutput(Checks.notNull("lines", lines)));
    }

    /** One fork's command. It starts nothing. */
    public LaunchPlan plan() {
        return Launchers.of(spec().launch()).plan();
    }

    /**
     * The throughputs and token counts, with the wall time, CPU time and peak memory of the whole process tree. A
     * fork that fails ends the run, and is the point's {@link Point#failure}.
     *
     * @throws LaunchException if vLLM or a profiler is not installed
     * @throws WorkloadException if the file cannot be read, or the lengths cannot fit the context
     */
    public Point run() {
        return spec().run();
    }
}
