package dev.streamgauge.load;

import static dev.streamgauge.internal.plan.ClientSettings.*;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.SpecHolder;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.Threads;
import dev.streamgauge.internal.http.EndpointRefusal;
import dev.streamgauge.internal.observer.BuiltInObserver;
import dev.streamgauge.internal.observer.OverloadWatch;
import dev.streamgauge.internal.observer.PrefixCacheReset;
import dev.streamgauge.internal.plan.ClientSettings;
import dev.streamgauge.internal.run.LoadSpec;
import dev.streamgauge.internal.run.LoadTestRun;
import dev.streamgauge.internal.servermetrics.NamedPage;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.spec.SampleSizes;
import dev.streamgauge.internal.store.Journal;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.workload.Workload;
import dev.streamgauge.workload.WorkloadException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;

/**
 * One workload against one server. Immutable: each setting returns a copy, and only {@link #run} does I/O.
 *
 * <pre>{@code
 * RunResult result = LoadTest.of(Endpoint.of("http://localhost:8000"), load).run();
 * }</pre>
 */
public final class LoadTest extends SpecHolder<LoadSpec> {

    private LoadTest(LoadSpec spec) {
        super(spec);
    }

    /** Sends nothing until it is run. */
    public static LoadTest of(Endpoint endpoint, Workload workload) {
        return new LoadTest(LoadSpec.of(
                Specs.of(Checks.notNull("endpoint", endpoint)), Specs.of(Checks.notNull("workload", workload))));
    }

    private <T> LoadTest with(Setting<T> setting, T value) {
        return new LoadTest(spec().with(setting, value));
    }

    /**
     * Adds an objective: the worst that a metric may be, in its unit. The result's plan stores it, and {@code Point.judge} and
     * {@code streamgauge merge} hold the result to it.
     */
    public LoadTest slo(Metric metric, double worst) {
        Checks.notNull("metric", metric);
        return with(SLO, Copies.plus(spec().get(SLO), metric, worst));
    }

    /** The share of the requests that may fail without the result failing its objectives, from 0 (the default) to 1. */
    public LoadTest maxFailureRate(double share) {
        return with(MAX_FAILURE_RATE, share);
    }

    /** Lets an objective or a gate pass that the evidence does not decide. By default that is not a pass. */
    public LoadTest allowUndecided() {
        return with(ALLOW_UNDECIDED, true);
    }

    /** Empties vLLM's prefix cache just before the measured requests. The server needs {@code VLLM_SERVER_DEV_MODE=1}. */
    public LoadTest resetPrefixCache() {
        return with(RESET_PREFIX_CACHE, true);
    }

    /** Ends the run this long after its first request, warm-ups included. Requests in flight fail as unfinished. */
    public LoadTest deadline(Duration limit) {
        return with(DEADLINE, limit);
    }

    /**
     * Fails a request that has no token this long after its send. The default is 6 hours, because an overloaded server
     * queues for long.
     */
    public LoadTest firstTokenTimeout(Duration limit) {
        return with(FIRST_TOKEN_TIMEOUT, limit);
    }

    /**
     * Fails a request that has no event for this long once tokens have begun; keep-alive comments do not count. The
     * default is 10 minutes.
     */
    public LoadTest idleTimeout(Duration limit) {
        return with(IDLE_TIMEOUT, limit);
    }

    /**
     * Ends the run as a deadline does when this stage, or any given earlier, completes. If it completes with an exception,
     * that gives the reason. Interrupting the thread in {@link #run} also ends it.
     */
    public LoadTest stopOn(CompletionStage<?> signal) {
        return new LoadTest(spec().withStopOn(Copies.plus(spec().stopOn(), Checks.notNull("signal", signal))));
    }

    /**
     * Ends the run as a deadline does once requests that are sent at a rate have waited ever longer for their first token,
     * over 20 seconds or more. The result says why. */
    public LoadTest stopIfOverloaded() {
        return with(STOP_IF_OVERLOADED, true);
    }

    /**
     * Appends each second's measurements to this file, so that they outlast a kill. {@link RunResult#load} reads it, as an
     * incomplete run. Delete it once the result is saved. A file that is already there is kept under another name.
     */
    public LoadTest journal(Path file) {
        return new LoadTest(spec().observedBy(new Journal(Checks.notNull("file", file))));
    }

    /** Waits up to this long for the server to answer a one-token test request. By default none is sent. */
    public LoadTest waitUntilReady(Duration limit) {
        return with(READY_TIMEOUT, limit);
    }

    /** Does not ask {@code /v1/models} about the key, the model and its context length. The model must be named. */
    public LoadTest skipChecks() {
        return with(SKIP_CHECKS, true);
    }

    /** Keeps each reply's text and the gaps between its events. Memory then grows with tokens, and reading is slower. */
    public LoadTest keepDetails() {
        return with(KEEP_DETAILS, true);
    }

    /**
     * Allows the metrics of a router's workers to be read on these hosts. By default only workers on the endpoint's own host are read,
     * whatever the router lists. No key or header is sent to them.
     */
    public LoadTest workerHosts(String... hosts) {
        return with(ClientSettings.WORKER_HOSTS, List.of(Checks.notNull("hosts", hosts)));
    }

    /** How many threads drive the connections. The default is half the cores, from 1 to 8. */
    public LoadTest eventLoops(int count) {
        return with(EVENT_LOOPS, count);
    }

    /** Gives the same workload fresh prompts and send times, so that a repeat misses the prefix cache. From 0. */
    public LoadTest iteration(int iteration) {
        return with(ITERATION, Checks.atLeast("iteration", iteration, 0));
    }

    /** Calls the listener about five times a second, on the thread in {@link #run}. If it throws, the run stops. */
    public LoadTest onProgress(Consumer<Progress> listener) {
        return new LoadTest(spec().withListener(Checks.notNull("listener", listener)));
    }

    /** Adds an observer. They begin in order, and end in reverse. */
    public LoadTest observe(Observer observer) {
        if (observer instanceof NamedPage named) {
            return with(
                    ClientSettings.SERVER_METRICS,
                    Copies.plus(spec().get(ClientSettings.SERVER_METRICS), named.page()));
        }
        LoadSpec observed = spec().observedBy(Checks.notNull("observer", observer));
        boolean isOurs = observer instanceof BuiltInObserver || observer instanceof LiveMetrics;
        return new LoadTest(isOurs ? observed : observed.needingOwnCode("an observer"));
    }

    /** Adds an entry to the result's metadata. A key that looks like a secret's has its value redacted. */
    public LoadTest metadata(String key, String value) {
        Checks.notNull("value", value);
        String shown = Secrets.shown(Checks.notBlank("a metadata key", key), value);
        return with(METADATA, Copies.plus(spec().get(METADATA), key, shown));
    }

    /**
     * Checks the server, prepares the requests, sends them and waits for the last. Failed requests, a deadline and a
     * cancellation all give a result. The first run in a JVM spends a few seconds warming the client up against a
     * private socket.
     *
     * @throws EndpointException if the server is unreachable or would refuse every request
     * @throws WorkloadException if the dataset or tokenizer cannot be read, or the workload cannot be sent
     * @throws IllegalArgumentException if the stated count of requests could never show an objective
     */
    public RunResult run() {
        // An iteration or a shard is judged together with others.
        if (!spec().workload().isLengthOpen()
                && !spec().settings().has(ITERATION)
                && !spec().settings().has(SHARD)) {
            SampleSizes.requireEnough(spec().workload(), 1, spec().settings());
        }
        try {
            return new LoadTestRun(withImpliedObservers(spec())).run();
        } catch (EndpointRefusal refusal) {
            throw new EndpointException(refusal.unavailable, Text.reason(refusal));
        }
    }

    /**
     * Does what {@link #run} does on a thread of its own, and returns at once. Cancelling the future stops the run and drops its result;
     * to stop it and keep what it measured, use {@link #stopOn}.
     */
    public CompletableFuture<RunResult> runAsync() {
        return Threads.callAsync("streamgauge-run", this::run);
    }

    private static LoadSpec withImpliedObservers(LoadSpec given) {
        LoadSpec test = given;
        // The simulator has no route to reset its cache, and no run repeats an earlier one's prompts to it.
        if (test.get(RESET_PREFIX_CACHE) && !test.endpoint().isSimulator()) {
            test = test.withObservers(Copies.joined(List.of(new PrefixCacheReset()), test.observers()));
        }

        if (test.get(STOP_IF_OVERLOADED)) {
            OverloadWatch watch = new OverloadWatch();
            test = test.observedBy(watch).withStopOn(Copies.plus(test.stopOn(), watch.overloaded()));
        }
        return test;
    }
}
