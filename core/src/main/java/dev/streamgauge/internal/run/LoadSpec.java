package dev.streamgauge.internal.run;

import static dev.streamgauge.internal.plan.ClientSettings.DEADLINE;
import static dev.streamgauge.internal.plan.ClientSettings.EVENT_LOOPS;
import static dev.streamgauge.internal.plan.ClientSettings.OWN_CODE;
import static dev.streamgauge.internal.plan.ClientSettings.SHARD;
import static dev.streamgauge.internal.plan.WorkloadSettings.HEADERS;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.plan.ClientSettings;
import dev.streamgauge.internal.plan.CustomApiSettings;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.plan.Shard;
import dev.streamgauge.internal.protocol.Protocol;
import dev.streamgauge.internal.protocol.Protocols;
import dev.streamgauge.internal.servermetrics.PageAddress;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.internal.spec.EndpointSpec;
import dev.streamgauge.internal.spec.WorkloadPart;
import dev.streamgauge.internal.spec.WorkloadSpec;
import dev.streamgauge.load.Observer;
import dev.streamgauge.load.Progress;
import dev.streamgauge.result.Finding;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The immutable state of a {@code LoadTest}: the endpoint, the workload, the client's settings and the callbacks. It
 * also derives the run's plan, and the endpoint with the headers that each part of the workload needs.
 *
 * @param settings the values of {@link ClientSettings}
 * @param start asked for the instant of the first measured request once the run is prepared and warmed up. It may wait
 *     for other clients. If that instant has passed, the run throws {@link IllegalStateException}.
 * @param textSalt a number that the shards of one load share, so that they make up the same fresh text; null to draw one
 * @param facts entries for the result's metadata that are not part of its plan, such as the command that was typed
 * @param launchedPages the Prometheus pages of a server or a fleet that Streamgauge started; empty for any other server
 */
@RecordBuilder
@RecordBuilder.Options(useUnmodifiableCollections = true)
public record LoadSpec(
        EndpointSpec endpoint,
        WorkloadSpec workload,
        Settings settings,
        @Nullable Supplier<Instant> start,
        @Nullable Long textSalt,
        Consumer<Progress> listener,
        List<CompletionStage<?>> stopOn,
        List<Observer> observers,
        Map<String, String> facts,
        List<PageAddress> launchedPages)
        implements LoadSpecBuilder.With {
    private static final int MAX_DEFAULT_LOOPS = 8;

    public static LoadSpec of(EndpointSpec endpoint, WorkloadSpec workload) {
        return new LoadSpec(
                endpoint,
                workload,
                Settings.NONE,
                null,
                null,
                progress -> {},
                List.of(),
                List.of(),
                Map.of(),
                List.of());
    }

    public <T> T get(Setting<T> setting) {
        return settings.get(setting);
    }

    public <T> LoadSpec with(Setting<T> setting, T value) {
        return withSettings(settings.with(setting, value));
    }

    public LoadSpec withFact(String key, String value) {
        return withFacts(Copies.plus(facts, key, value));
    }

    /** Adds findings that are known before the run. */
    public LoadSpec withFindings(List<Finding> findings) {
        return observedBy(run -> {
            findings.forEach(run::finding);
            return result -> {};
        });
    }

    public LoadSpec observedBy(Observer observer) {
        return withObservers(Copies.plus(observers, observer));
    }

    /** Notes in the plan that the user wrote a part of this run, such as "an observer". */
    public LoadSpec needingOwnCode(String what) {
        return get(OWN_CODE).contains(what) ? this : with(OWN_CODE, Copies.plus(get(OWN_CODE), what));
    }

    /** Returns the run's plan, which still holds any secrets. */
    public RunPlan plan() {
        return workload.plan().withServer(endpoint.planned()).withClient(settings);
    }

    /** Returns the share of the workload's requests, warm-ups and cap that this client sends. */
    public Shard shard() {
        return get(SHARD);
    }

    /** Returns the most event loops that a phase gets. By default they take half of the cores. */
    int eventLoops() {
        int half = Runtime.getRuntime().availableProcessors() / 2;
        return settings.find(EVENT_LOOPS).orElse(Math.max(1, Math.min(MAX_DEFAULT_LOOPS, half)));
    }

    long deadlineNanos() {
        return settings.find(DEADLINE).map(Duration::toNanos).orElse(Long.MAX_VALUE);
    }

    /** Returns the endpoint with the headers of the given part and of that part's API. */
    EndpointSpec endpointFor(WorkloadPart part) {
        return endpointFor(endpoint, part);
    }

    static EndpointSpec endpointFor(EndpointSpec server, WorkloadPart part) {
        Protocol api = Protocols.of(part);
        return server.withRoute(part.find(CustomApiSettings.OWN_ROUTE).orElse(server.route()))
                .withHeaders(Copies.joined(Copies.joined(api.headers(), server.headers()), part.get(HEADERS)))
                .withKeyHeader(api.keyHeader().orElse(null));
    }
}
