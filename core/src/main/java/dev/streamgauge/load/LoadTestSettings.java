package dev.streamgauge.load;

import dev.streamgauge.load.internal.Shard;
import dev.streamgauge.workload.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The contents of a {@link LoadTest}, which changes only its own fresh copy. */
final class LoadTestSettings {
    Endpoint endpoint;
    final Workload workload;
    long deadlineNanos = Long.MAX_VALUE;
    Duration readyTimeout = Duration.ZERO;
    boolean checks = true;
    boolean keepDetails;
    /** 0 to choose by the machine. */
    int eventLoops;

    Shard shard = Shard.WHOLE;

    @Nullable
    Supplier<Instant> start;

    int fork;
    int iteration;
    Consumer<Progress> listener = progress -> {};

    List<CompletionStage<?>> stopOn = new ArrayList<>();
    List<Observer> observers = new ArrayList<>();

    Map<String, String> metadata = new LinkedHashMap<>();

    LoadTestSettings(Endpoint endpoint, Workload workload) {
        this.endpoint = endpoint;
        this.workload = workload;
    }

    LoadTestSettings copy() {
        LoadTestSettings copy = new LoadTestSettings(endpoint, workload);
        copy.deadlineNanos = deadlineNanos;
        copy.readyTimeout = readyTimeout;
        copy.checks = checks;
        copy.keepDetails = keepDetails;
        copy.eventLoops = eventLoops;
        copy.fork = fork;
        copy.shard = shard;
        copy.start = start;
        copy.iteration = iteration;
        copy.listener = listener;
        copy.stopOn = new ArrayList<>(stopOn);
        copy.observers = new ArrayList<>(observers);
        copy.metadata = new LinkedHashMap<>(metadata);
        return copy;
    }
}
