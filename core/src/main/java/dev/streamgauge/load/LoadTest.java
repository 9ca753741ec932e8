package dev.streamgauge.load;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Front;
import dev.streamgauge.internal.Fronts;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.http.Refusal;
import dev.streamgauge.internal.observer.MetricsMonitor;
import dev.streamgauge.internal.observer.OverloadWatch;
import dev.streamgauge.internal.run.LoadSpec;
import dev.streamgauge.internal.run.Session;
import dev.streamgauge.internal.store.Journal;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.workload.Workload;
import dev.streamgauge.workload.WorkloadException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;

/**
 * One workload against one server. Immutable: each setting returns a copy, and only {@link #run} does I/O.
 *
 * <pre>{@code
 * RunResult result = LoadTest.of(Endpoint.of("http://localhost:8000"), load).run();
 * }</pre>
 */
public final class LoadTest extends Front<LoadSpec> {

    private LoadTest(LoadSpec spec) {
        super(spec);
    }

    /** Sends nothing until it is run. */
    public static LoadTest of(Endpoint endpoint, Workload workload) {
        return new LoadTest(LoadSpec.of(
                Fronts.specOf(requireNonNull(endpoint, "endpoint")),
                Fronts.specOf(requireNonNull(workload, "workload"))));
    }

    /** Ends the run this long after its first request, warm-ups included. Requests in flight fail as unfinished. */
    public LoadTest deadline(Duration limit) {
        return new LoadTest(
                spec().withDeadlineNanos(Checks.positive("deadline", limit).toNanos()));
    }

    /**
     * Fails a request that has no token this long after its send. The default is 6 hours, because an overloaded server
     * queues for long.
     */
    public LoadTest firstTokenTimeout(Duration limit) {
        return new LoadTest(spec().withFirstTokenTimeout(Checks.positive("firstTokenTimeout", limit)));
    }

    /**
     * Fails a request that has no event for this long once tokens have begun; keep-alive comments do not count. The
     * default is 10 minutes.
     */
    public LoadTest idleTimeout(Duration limit) {
        return new LoadTest(spec().withIdleTimeout(Checks.positive("idleTimeout", limit)));
    }

    /**
     * Ends the run as a deadline does when this stage, or any given earlier, completes. If it completes with an exception,
     * that gives the reason. Interrupting the thread in {@link #run} also ends it.
     */
    public LoadTest stopOn(CompletionStage<?> signal) {
        return new LoadTest(spec().withStopOn(Copies.plus(spec().stopOn(), requireNonNull(signal, "signal"))));
    }

    /**
     * Ends the run as a deadline does once requests that are sent at a rate have waited ever longer for their first token,
     * over 20 seconds or more. The result says why. */
    public LoadTest stopIfOverloaded() {
        return new LoadTest(spec().withStopsIfOverloaded(true));
    }

    /**
     * Appends each second's measurements to this file, so that they outlast a kill. {@link RunResult#load} reads it, as an
     * incomplete run. Delete it once the result is saved. A file that is already there is kept under another name.
     */
    public LoadTest journal(Path file) {
        return observe(new Journal(requireNonNull(file, "file")));
    }

    /** Waits up to this long for the server to answer a one-token test request. By default none is sent. */
    public LoadTest waitUntilReady(Duration limit) {
        return new LoadTest(spec().withReadyTimeout(Checks.notNegative("waitUntilReady", limit)));
    }

    /** Does not ask {@code /v1/models} about the key, the model and its context length. The model must be named. */
    public LoadTest skipChecks() {
        return new LoadTest(spec().withChecks(false));
    }

    /** Keeps each reply's text and the gaps between its events. Memory then grows with tokens, and reading is slower. */
    public LoadTest keepDetails() {
        return new LoadTest(spec().withKeepDetails(true));
    }

    /** How many threads drive the connections. The default is half the cores, from 1 to 8. */
    public LoadTest eventLoops(int count) {
        return new LoadTest(spec().withEventLoops(Checks.between("eventLoops", count, 1, 1024)));
    }

    /** Gives the same workload fresh prompts and send times, so that a repeat misses the prefix cache. From 0. */
    public LoadTest iteration(int iteration) {
        return new LoadTest(spec().withIteration(Checks.atLeast("iteration", iteration, 0)));
    }

    /** Calls the listener about five times a second, on the thread in {@link #run}. If it throws, the run stops. */
    public LoadTest onProgress(Consumer<Progress> listener) {
        return new LoadTest(spec().withListener(requireNonNull(listener, "listener")));
    }

    /** Adds an observer. They begin in order, and end in reverse. */
    public LoadTest observe(Observer observer) {
        return new LoadTest(
                spec().withObservers(Copies.plus(spec().observers(), requireNonNull(observer, "observer"))));
    }

    /** Adds an entry to the result's metadata. A key that looks like a secret's has its value redacted. */
    public LoadTest metadata(String key, String value) {
        String shown = Secrets.shown(Checks.notBlank("a metadata key", key), value);
        return new LoadTest(spec().withMetadata(Copies.plus(spec().metadata(), key, shown)));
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
        try {
            return new Session(watchingOverload(withServerMetrics())).run();
        } catch (Refusal refusal) {
            throw new EndpointException(refusal.unavailable, Text.reason(refusal));
        }
    }

    private static LoadSpec watchingOverload(LoadSpec test) {
        OverloadWatch watch = new OverloadWatch();
        return test.stopsIfOverloaded()
                ? test.withObservers(Copies.plus(test.observers(), watch))
                        .withStopOn(Copies.plus(test.stopOn(), watch.overloaded()))
                : test;
    }

    /**
     * vLLM's usage leaves cached tokens out unless it is told otherwise, but its counters have them, and a long run draws the
     * server's queue. A shard would count the others' too, and one server's page says nothing of its replicas.
     */
    private LoadSpec withServerMetrics() {
        boolean isLong = spec().workload().leaves().stream()
                .anyMatch(part -> part.duration() != null && part.duration().toMinutes() >= 1);
        boolean isWanted = (isLong || spec().workload().dataset().reusesPrefixes())
                && spec().checks()
                && spec().shard().count() == 1
                && spec().endpoint().replicas().isEmpty()
                && spec().observers().stream().noneMatch(MetricsMonitor.class::isInstance);
        return isWanted
                ? spec().withObservers(Copies.plus(spec().observers(), new MetricsMonitor("/metrics")))
                : spec();
    }
}
