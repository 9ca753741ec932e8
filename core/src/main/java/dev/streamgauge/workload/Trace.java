package dev.streamgauge.workload;

import static dev.streamgauge.internal.plan.DatasetSettings.*;

import dev.streamgauge.internal.SpecHolder;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.internal.trace.TraceSpec;
import java.nio.file.Path;
import java.time.Duration;

/**
 * Recorded traffic, for {@link Workload#replay}. Immutable, and the file is not opened until a run. Its format is found
 * from its content: Mooncake, Bailian, Azure, BurstGPT, Weka or TraceLab.
 *
 * <p>Requests are sorted by time and moved to start at zero. Prompts are random, with the trace's lengths and prefix reuse.
 * In an agent trace each session starts at zero, and each turn waits for the reply before it.
 */
public final class Trace extends SpecHolder<TraceSpec> {
    private Trace(TraceSpec spec) {
        super(spec);
    }

    /** A file, which may be compressed, or a folder of Weka files. */
    public static Trace of(Path path) {
        return new Trace(TraceSpec.of(path));
    }

    private Trace with(Settings more) {
        return new Trace(new TraceSpec(spec().settings().plus(more)));
    }

    /** Replays this many times as fast: gaps and think times shrink, and lengths stay. */
    public Trace speed(double times) {
        return with(Settings.of(TRACE_SPEED, times));
    }

    /** Takes the requests from one time up to but not including another, both counted from the trace's first request. */
    public Trace between(Duration from, Duration to) {
        return with(Settings.of(TRACE_FROM, from).with(TRACE_TO, to));
    }

    /** Takes the period of this length that has the most requests, within any window that is set. */
    public Trace busiest(Duration length) {
        return with(Settings.of(TRACE_BUSIEST, length));
    }

    /** Shortens any longer gap between requests, or an agent's think time, to this. The speed applies afterwards. */
    public Trace maxGap(Duration longest) {
        return with(Settings.of(TRACE_MAX_GAP, longest));
    }

    /** For JSON lines: how many tokens each hash id stands for. By default it is worked out from the first rows. */
    public Trace blockTokens(int tokens) {
        return with(Settings.of(TRACE_BLOCK_TOKENS, tokens));
    }

    /** For JSON lines: the time that a timestamp of 1 stands for. By default it is the format's. */
    public Trace timeUnit(Duration unit) {
        return with(Settings.of(TRACE_TIME_UNIT, unit));
    }

    /** For JSON lines whose keys are not {@code timestamp}, {@code input_length}, {@code output_length} and {@code hash_ids}. */
    public Trace keys(String timestamp, String inputLength, String outputLength, String hashIds) {
        return with(Settings.of(TRACE_TIME_KEY, timestamp)
                .with(TRACE_INPUT_KEY, inputLength)
                .with(TRACE_OUTPUT_KEY, outputLength)
                .with(TRACE_IDS_KEY, hashIds));
    }

    @Override
    public String toString() {
        return spec().description() + " from " + spec().path();
    }
}
