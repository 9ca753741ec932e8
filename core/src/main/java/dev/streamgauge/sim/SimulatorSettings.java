package dev.streamgauge.sim;

import java.util.ArrayList;
import java.util.List;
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
    int maxSequences = 256;
    int maxBatchedTokens = 8192;
    int streamInterval = 1;
    FixedEngine.@Nullable Timing fixedTiming;
    boolean usage = true;
    List<Fault> faults = new ArrayList<>();

    SimulatorSettings copy() {
        SimulatorSettings copy = new SimulatorSettings();
        copy.host = host;
        copy.port = port;
        copy.model = model;
        copy.apiKey = apiKey;
        copy.maxModelLen = maxModelLen;
        copy.costs = costs;
        copy.maxSequences = maxSequences;
        copy.maxBatchedTokens = maxBatchedTokens;
        copy.streamInterval = streamInterval;
        copy.fixedTiming = fixedTiming;
        copy.usage = usage;
        copy.faults = new ArrayList<>(faults);
        return copy;
    }
}
