package dev.streamgauge.internal.scenario;

import static dev.streamgauge.internal.plan.ClientSettings.ITERATION;
import static dev.streamgauge.internal.plan.ClientSettings.REPETITION;

import dev.streamgauge.bench.Evaluation;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.deploy.LaunchSettings;
import dev.streamgauge.internal.fleet.FleetSpec;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.run.LoadSpec;
import dev.streamgauge.internal.spec.DatasetSpec;
import dev.streamgauge.load.Endpoint;
import dev.streamgauge.load.LoadTest;
import dev.streamgauge.server.LaunchException;
import dev.streamgauge.server.Launcher;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.workload.Workload;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Holds the settings of the public {@code Scenario}: a server, a workload and the steps around each measurement. It
 * also applies them to each load test, derives the plan of the scenario's runs, and can put the simulator in its
 * server's place.
 *
 * @param existing the endpoint of a server that is already running; null if Streamgauge starts the server
 * @param isSuppliedLate whether that endpoint is known only after the set-up, so that {@code existing} only stands in for it
 * @param beforeTrial what Streamgauge itself does before the set-up
 * @param name empty until it is named
 * @param skipped the reason for skipping the scenario; null if it is to run
 */
@RecordBuilder
public record ScenarioSpec(
        Launcher launcher,
        @Nullable Endpoint existing,
        boolean isSuppliedLate,
        Runnable beforeTrial,
        Workload workload,
        String name,
        Map<String, String> params,
        List<UnaryOperator<LoadTest>> options,
        List<Consumer<RunningServer>> setUp,
        List<Consumer<RunningServer>> tearDown,
        List<Evaluation> evaluations,
        @Nullable String skipped)
        implements ScenarioSpecBuilder.With {

    public ScenarioSpec(Launcher launcher, Workload workload) {
        this(
                launcher,
                null,
                false,
                () -> {},
                workload,
                "",
                Map.of(),
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                FleetSpec.of(launcher).flatMap(FleetSpec::whyOverBudget).orElse(null));
    }

    /** Makes a scenario for a server that the caller has started and will stop. */
    public static ScenarioSpec on(RunningServer server, Workload workload) {
        Launcher running = () -> {
            if (!server.isAlive()) {
                throw new LaunchException("The server at " + server.endpoint() + " was lost");
            }
            return server;
        };
        // The server numbers its tests, which keeps these prompts apart from all that it has been sent before.
        int testsBefore = server.isAlive() ? Specs.of(server.loadTest(workload)).get(ITERATION) : 0;
        return new ScenarioSpec(running, workload)
                .withExisting(server.endpoint())
                .changing(test -> test.with(REPETITION, testsBefore));
    }

    /** Whether the user's own code may start a running server afresh in each fork. */
    public boolean mayRestartItsServer() {
        return existing != null && (isSuppliedLate || !setUp.isEmpty());
    }

    public ScenarioSpec simulated() {
        return launcher instanceof SimulatedServer
                ? this
                : withLauncher(
                        new SimulatedServer(launcher, Specs.of(workload).anyDataset(DatasetSpec::reusesPrefixes)));
    }

    /** Adds a change that Streamgauge itself makes to every iteration. */
    public ScenarioSpec changing(UnaryOperator<LoadSpec> change) {
        return withOptions(Copies.plus(options, test -> Specs.wrap(change.apply(Specs.of(test)), LoadTest.class)));
    }

    /** The plan of each of its runs, apart from which fork and iteration that is. Nothing is started. */
    public RunPlan plan() {
        Endpoint endpoint = existing != null ? existing : Endpoint.of("http://localhost");
        Launcher described = launcher instanceof SimulatedServer simulated ? simulated.real() : launcher;
        return configure(LoadTest.of(endpoint, workload), described).plan();
    }

    /** Applies the scenario's settings to a test of the server that {@link #launcher} has started. */
    public LoadSpec configure(LoadTest test) {
        return configure(test, launcher);
    }

    private LoadSpec configure(LoadTest test, Launcher described) {
        LoadSpec base = Specs.of(test);
        if (existing == null && base.endpoint().launch() == null) {
            base = base.withEndpoint(base.endpoint().withLaunch(LaunchSettings.of(described)));
        }
        if (!setUp.isEmpty() || !tearDown.isEmpty()) {
            base = base.needingOwnCode("a set-up or tear-down step");
        }
        LoadTest configured = Specs.wrap(base, LoadTest.class);
        for (UnaryOperator<LoadTest> option : options) {
            configured = option.apply(configured);
        }
        return Specs.of(configured);
    }

    public String benchmark() {
        return name.isEmpty() ? "scenario" : name;
    }

    @Override
    public String toString() {
        return PointData.nameOf(benchmark(), params);
    }
}
