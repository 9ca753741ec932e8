package dev.streamgauge.sim;

import dev.streamgauge.server.internal.Arguments;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The contents of a {@link Simulator}, which changes only its own fresh copy. */
final class SimulatorSettings {
    String host = "127.0.0.1";
    int port;

    @Nullable
    String model;

    @Nullable
    String apiKey;
    /** 0 for no limit. */
    int maxModelLen;

    BatchScheduler.Costs costs = new BatchScheduler.Costs(4_000_000, 30_000, 5_000);
    int maxNumSeqs = 256;
    int maxNumBatchedTokens = 8192;
    int streamInterval = 1;
    FixedEngine.@Nullable Timing fixedTiming;
    boolean usage = true;
    boolean prefixCaching;
    List<Fault> faults = new ArrayList<>();

    List<String> command() {
        Arguments command = new Arguments(List.of("streamgauge", "simulate"));
        command.set("--host", host);
        command.set("--port", port);
        if (fixedTiming == null) {
            command.set("--step-ms", costs.baseNanos() / 1e6);
            command.set("--step-ms-per-seq", costs.perSequenceNanos() / 1e6);
            command.set("--prefill-ms-per-token", costs.perPromptTokenNanos() / 1e6);
            command.set("--max-num-seqs", maxNumSeqs);
            command.set("--max-num-batched-tokens", maxNumBatchedTokens);
        } else {
            command.set("--ttft-ms", fixedTiming.ttftNanos() / 1e6);
            command.set("--itl-ms", fixedTiming.betweenTokensNanos() / 1e6);
        }
        command.set("--stream-interval", streamInterval);
        Optional.ofNullable(model).ifPresent(name -> command.set("--model", name));
        Optional.ofNullable(apiKey).ifPresent(key -> command.set("--api-key", key));
        if (maxModelLen > 0) {
            command.set("--max-model-len", maxModelLen);
        }
        if (prefixCaching) {
            command.set("--enable-prefix-caching");
        }
        if (!usage) {
            command.set("--no-usage");
        }
        faults.forEach(fault -> command.words().addAll(List.of("--fault", fault.toString())));
        return command.words();
    }

    SimulatorSettings copy() {
        SimulatorSettings copy = new SimulatorSettings();
        copy.host = host;
        copy.port = port;
        copy.model = model;
        copy.apiKey = apiKey;
        copy.maxModelLen = maxModelLen;
        copy.costs = costs;
        copy.maxNumSeqs = maxNumSeqs;
        copy.maxNumBatchedTokens = maxNumBatchedTokens;
        copy.streamInterval = streamInterval;
        copy.fixedTiming = fixedTiming;
        copy.usage = usage;
        copy.prefixCaching = prefixCaching;
        copy.faults = new ArrayList<>(faults);
        return copy;
    }
}
