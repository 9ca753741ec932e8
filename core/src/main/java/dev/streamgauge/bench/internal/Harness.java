package dev.streamgauge.bench.internal;

import dev.streamgauge.bench.Results;
import dev.streamgauge.bench.Runner;
import dev.streamgauge.bench.Scenario;
import dev.streamgauge.internal.Friend;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** What recipes and shards need of a {@link Runner} and its folder. */
public interface Harness {
    Friend<Harness> ACCESS = new Friend<>(Runner.class);

    /** Makes it list its points in this file, with these fields, so that other runners can share its folder. */
    Runner withIndex(Runner runner, Path index, Map<String, ?> fields);

    /** Makes its output end with the progress lines. */
    Runner withoutTable(Runner runner);

    /** With the simulator in place of its server. */
    Scenario rehearsed(Scenario scenario);

    /** Reads the points that an index lists. */
    Results load(Path folder, List<SweepIndex.Entry> entries) throws IOException;
}
