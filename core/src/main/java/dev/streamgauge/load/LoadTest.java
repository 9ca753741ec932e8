package dev.streamgauge.load;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.load.internal.LoadTests;
import dev.streamgauge.load.internal.Shard;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.workload.Workload;
import dev.streamgauge.workload.WorkloadException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * One workload against one server. Immutable: each setting returns a copy, and only {@link #run} does I/O.
 *
 * <pre>{@code
 * RunResult result = LoadTest.of(Endpoint.of("http://localhost:8000"), load).run();
 * }</pre>
 */
public final class LoadTest {
    static {
        LoadTests.ACCESS.set(new LoadTests() {
            @Override
            public LoadTest inFork(LoadTest test, int fork) {
                return test.with(copy -> copy.fork = fork);
            }

            @Override
            public LoadTest asShard(LoadTest test, Shard shard) {
                return test.with(copy -> copy.shard = shard);
            }

            @Override
            public LoadTest startingAt(LoadTest test, Supplier<Instant> time) {
                return test.with(copy -> copy.start = time);
            }
        });
    }

    private final LoadTestSettings settings;

    private LoadTest(LoadTestSettings settings) {
        this.settings = settings;
    }

    /** Sends nothing until it is run. */
    public static LoadTest of(Endpoint endpoint, Workload workload) {
        return new LoadTest(
                new LoadTestSettings(requireNonNull(endpoint, "endpoint"), requireNonNull(workload, "workload")));
    }

    /** Ends the run this long after its first request, warm-ups included. Requests in flight fail as unfinished. */
    public LoadTest deadline(Duration limit) {
        return with(
                copy -> copy.deadlineNanos = Checks.positive("deadline", limit).toNanos());
    }

    /**
     * Fails a request that has no token this long after its send. The default is 6 hours, because an overloaded server
     * queues for long.
     */
    public LoadTest firstTokenTimeout(Duration limit) {
        return with(copy -> copy.endpoint = copy.endpoint.firstTokenTimeout(limit));
    }

    /**
     * Fails a request that has no event for this long once tokens have begun; keep-alive comments do not count. The
     * default is 10 minutes.
     */
    public LoadTest idleTimeout(Duration limit) {
        return with(copy -> copy.endpoint = copy.endpoint.idleTimeout(limit));
    }

    /**
     * Ends the run as a deadline does when this stage, or any given earlier, completes. If it completes with an exception,
     * that gives the reason. Interrupting the thread in {@link #run} also ends it.
     */
    public LoadTest stopOn(CompletionStage<?> signal) {
        return with(copy -> copy.stopOn.add(requireNonNull(signal, "signal")));
    }

    /** Waits up to this long for the server to answer a one-token test request. By default none is sent. */
    public LoadTest waitUntilReady(Duration limit) {
        return with(copy -> copy.readyTimeout = Checks.notNegative("waitUntilReady", limit));
    }

    /** Does not ask {@code /v1/models} about the key, the model and its context length. The model must be named. */
    public LoadTest skipChecks() {
        return with(copy -> copy.checks = false);
    }

    /** Keeps each reply's text and the gaps between its events. Memory then grows with tokens, and reading is slower. */
    public LoadTest keepDetails() {
        return with(copy -> copy.keepDetails = true);
    }

    /** How many threads drive the connections. The default is half the cores, from 1 to 8. */
    public LoadTest eventLoops(int count) {
        return with(copy -> copy.eventLoops = Checks.between("eventLoops", count, 1, 1024));
    }

    /** Gives the same workload fresh prompts and send times, so that a repeat misses the prefix cache. From 0. */
    public LoadTest iteration(int iteration) {
        return with(copy -> copy.iteration = Checks.atLeast("iteration", iteration, 0));
    }

    /** Calls the listener about five times a second, on the thread in {@link #run}. If it throws, the run stops. */
    public LoadTest onProgress(Consumer<Progress> listener) {
        return with(copy -> copy.listener = requireNonNull(listener, "listener"));
    }

    /** Adds an observer. They begin in order, and end in reverse. */
    public LoadTest observe(Observer observer) {
        return with(copy -> copy.observers.add(requireNonNull(observer, "observer")));
    }

    /** Adds an entry to the result's metadata. A key that looks like a secret's has its value redacted. */
    public LoadTest metadata(String key, String value) {
        return with(copy -> copy.metadata.put(
                Checks.notBlank("a metadata key", key), Secrets.isSecretName(key) ? Secrets.REDACTED : value));
    }

    /**
     * Checks the server, prepares the requests, sends them and waits for the last. Failed requests, a deadline and a
     * cancellation all give a result. The first run in a JVM spends a few seconds warming the client up against a
     * private socket.
     *
     * @throws EndpointException if the server is unreachable or would refuse every request
     * @throws WorkloadException if the dataset or tokenizer cannot be read, or the workload cannot be sent
     */
    public RunResult run() {
        return new Session(settings).run();
    }

    private LoadTest with(Consumer<LoadTestSettings> change) {
        LoadTestSettings copy = settings.copy();
        change.accept(copy);
        return new LoadTest(copy);
    }
}
