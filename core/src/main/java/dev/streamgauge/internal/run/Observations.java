package dev.streamgauge.internal.run;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.StopSignal;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.control.ControlClient;
import dev.streamgauge.internal.measure.ListedScores;
import dev.streamgauge.internal.measure.MeasuredRun;
import dev.streamgauge.internal.measure.MetricSample;
import dev.streamgauge.internal.measure.RunAnnotations;
import dev.streamgauge.internal.measure.RunData;
import dev.streamgauge.internal.measure.Summaries;
import dev.streamgauge.internal.samples.PerSecond;
import dev.streamgauge.internal.spec.EndpointSpec;
import dev.streamgauge.load.Endpoint;
import dev.streamgauge.load.Observer;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/**
 * Calls a run's observers, and collects the metadata, scores and findings that they add. It passes them each one-second
 * window, makes their HTTP calls to the servers, and removes secrets from what they add. An observer that throws causes
 * a warning, and does not lose the result.
 */
final class Observations implements Observer.Observation, MetricSample.Taker, AutoCloseable {
    private final Endpoint endpoint;
    private final EndpointSpec settings;
    private final RunAnnotations annotations;
    private final ControlClient control;
    private final Deque<Consumer<RunResult>> endCallbacks = new ArrayDeque<>();
    private final Map<String, String> metadata = new LinkedHashMap<>();
    private final Map<Metric, Double> scores = new LinkedHashMap<>();
    private final List<Finding> findings = new ArrayList<>();
    private final List<Consumer<RunResult>> listeners = new CopyOnWriteArrayList<>();
    private final Map<Metric, Double> latest = new LinkedHashMap<>();
    private final List<MetricSample> samples = new ArrayList<>();

    /** {@code settings} also has the workload's headers, which observers are not shown. */
    Observations(EndpointSpec endpoint, EndpointSpec settings, RunAnnotations annotations) {
        this.endpoint = Specs.wrap(endpoint, Endpoint.class);
        this.settings = settings;
        this.annotations = annotations;
        // The client has a stop signal of its own, because a cancelled run is still observed.
        this.control = new ControlClient(settings, new StopSignal());
    }

    void begin(List<Observer> observers) {
        observers.forEach(observer -> guarded(() -> endCallbacks.push(observer.begin(this))));
    }

    void window(RunData measured) {
        RunData data;
        synchronized (this) {
            int second = PerSecond.secondOf(measured.window().toNanos());
            List<MetricSample> taken = latest.entrySet().stream()
                    .map(each -> new MetricSample(each.getKey(), second, each.getValue()))
                    .toList();
            latest.clear();
            samples.addAll(taken);
            data = measured.plus(metadata, Map.of(), List.of()).withReadings(taken);
        }
        RunResult window = listeners.isEmpty() ? null : MeasuredRun.ofWindow(data);
        listeners.removeAll(listeners.stream()
                .filter(listener -> !guarded(() -> listener.accept(requireNonNull(window))))
                .toList());
    }

    RunResult end(RunResult result) {
        boolean interrupted = Thread.interrupted();
        while (!endCallbacks.isEmpty()) {
            guarded(() -> endCallbacks.pop().accept(result));
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        synchronized (this) {
            boolean added = !metadata.isEmpty() || !scores.isEmpty() || !findings.isEmpty();
            RunResult extended = added ? Summaries.plus(result, metadata, scores, findings) : result;
            return samples.isEmpty()
                    ? extended
                    : new MeasuredRun(((MeasuredRun) extended).data().withReadings(samples));
        }
    }

    /**
     * Runs an observer's code, and returns whether it succeeded. Every {@link Throwable} is caught, because a missing
     * class or a checked exception from Kotlin must not lose the run either.
     */
    private boolean guarded(Runnable call) {
        try {
            call.run();
            return true;
        } catch (Throwable e) {
            finding(Finding.warning(
                    Finding.Kind.OBSERVER_FAILED, "An observer failed, so its figures are missing: " + e));
            return false;
        }
    }

    @Override
    public Endpoint endpoint() {
        return endpoint;
    }

    @Override
    public String get(String route, Duration timeout) throws IOException {
        return bodyOf(route, control.get(settings.sidePath(Checks.route(route)), timeout));
    }

    @Override
    public String post(String route, Map<String, ?> body, Duration timeout) throws IOException {
        return bodyOf(route, control.post(settings.sidePath(Checks.route(route)), body, timeout));
    }

    @Override
    public void postToAll(String route, Map<String, ?> body, Duration timeout) throws IOException {
        List<EndpointSpec> servers = settings.servers();
        IOException firstFailure = null;
        for (EndpointSpec server : servers) {
            try (ControlClient serverControl = new ControlClient(server, new StopSignal())) {
                bodyOf(route, serverControl.post(server.sidePath(route), body, timeout));
            } catch (IOException e) {
                if (firstFailure == null) {
                    firstFailure = servers.size() == 1
                            ? e
                            : new IOException("on " + server.address() + ", " + Text.reason(e), e);
                }
            }
        }
        if (firstFailure != null) {
            throw firstFailure;
        }
    }

    private String bodyOf(String route, ControlClient.Reply reply) throws IOException {
        if (reply.status().code() != 200) {
            throw new IOException(route + " gave " + annotations.clean(reply.toString()));
        }
        return reply.body();
    }

    @Override
    public synchronized void metadata(String key, String value) {
        metadata.put(key, Secrets.shown(key, annotations.scrub(value)));
    }

    @Override
    public synchronized void score(Metric metric, double value) {
        scores.putAll(new ListedScores(Map.of(metric, value)).figures());
    }

    @Override
    public synchronized void finding(Finding finding) {
        findings.add(Summaries.reworded(finding, annotations.scrub(finding.message())));
    }

    @Override
    public void eachWindow(Consumer<RunResult> listener) {
        listeners.add(Checks.notNull("listener", listener));
    }

    @Override
    public synchronized void reading(Metric metric, double value) {
        if (Double.isFinite(value)) {
            latest.put(metric, value);
        }
    }

    @Override
    public synchronized void discardReadings() {
        latest.clear();
        samples.clear();
    }

    @Override
    public void close() {
        control.close();
    }
}
