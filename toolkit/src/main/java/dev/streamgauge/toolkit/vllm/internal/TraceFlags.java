package dev.streamgauge.toolkit.vllm.internal;

import static dev.streamgauge.internal.setting.SettingValues.set;

import dev.streamgauge.internal.Fronts;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.internal.trace.JsonLayout;
import dev.streamgauge.internal.trace.TraceSpec;
import dev.streamgauge.workload.Trace;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How to read a trace, and which of it to take. */
public final class TraceFlags {
    @Option(names = "--trace-speed", paramLabel = "X", description = "Replay this many times as fast. Default 1.")
    @Nullable
    Double speed;

    @Option(
            names = "--trace-from",
            paramLabel = "TIME",
            description = "Start this far after the trace's first request.")
    private @Nullable String from;

    @Option(names = "--trace-to", paramLabel = "TIME", description = "End this far after it.")
    private @Nullable String to;

    @Option(
            names = "--trace-busiest",
            paramLabel = "TIME",
            description = "Take the stretch with the most requests, such as 10m.")
    private @Nullable String busiest;

    @Option(names = "--trace-max-gap", paramLabel = "TIME", description = "Shorten idle gaps and think times to this.")
    private @Nullable String maxGap;

    @Option(
            names = "--timed-trace-chunk-hash-size",
            paramLabel = "N",
            description = "Tokens for each hash id. Default: the file's.")
    private @Nullable Integer blockTokens;

    @Option(
            names = "--timed-trace-sec-multiplier",
            paramLabel = "X",
            description = "Seconds for each unit of time. Default: the file's.")
    private @Nullable Double unitSeconds;

    @Option(names = "--timed-trace-label-timestamp", paramLabel = "KEY", description = "Default timestamp.")
    String timeKey = JsonLayout.USUAL.timeKey();

    @Option(names = "--timed-trace-label-input-length", paramLabel = "KEY", description = "Default input_length.")
    String inputKey = JsonLayout.USUAL.inputKey();

    @Option(names = "--timed-trace-label-output-length", paramLabel = "KEY", description = "Default output_length.")
    String outputKey = JsonLayout.USUAL.outputKey();

    @Option(names = "--timed-trace-label-hash-ids", paramLabel = "KEY", description = "Default hash_ids.")
    String idsKey = JsonLayout.USUAL.idsKey();

    /** {@code asVllm} says whether it was named as vLLM's timed_trace. */
    public Trace of(Path path, boolean asVllm) {
        Trace trace = SettingValues.named(
                "--timed-trace-label-*", () -> Trace.of(path).keys(timeKey, inputKey, outputKey, idsKey));
        trace = set(trace, "--trace-speed", speed, Trace::speed);
        if (from != null || to != null) {
            Duration start = from == null ? Duration.ZERO : SettingValues.timeOrZero("--trace-from", from);
            Duration end = to == null ? ChronoUnit.FOREVER.getDuration() : SettingValues.time("--trace-to", to);
            trace = set(trace, "--trace-to", end, (whole, until) -> whole.between(start, until));
        }
        trace = busiest == null ? trace : trace.busiest(SettingValues.time("--trace-busiest", busiest));
        trace = maxGap == null ? trace : trace.maxGap(SettingValues.timeOrZero("--trace-max-gap", maxGap));
        trace = set(trace, "--timed-trace-chunk-hash-size", blockTokens, Trace::blockTokens);
        trace = set(
                trace,
                "--timed-trace-sec-multiplier",
                unitSeconds,
                (before, seconds) -> before.timeUnit(Duration.ofNanos(Math.round(seconds * 1e9))));
        TraceSpec spec = Fronts.specOf(trace);
        return Fronts.around(spec.withLayout(spec.layout().withAsVllm(asVllm)), Trace.class);
    }

    public boolean areSet() {
        Path any = Path.of("");
        return !Fronts.specOf(of(any, false)).equals(TraceSpec.of(any));
    }
}
