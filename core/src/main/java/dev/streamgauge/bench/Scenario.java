package dev.streamgauge.bench;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.SpecHolder;
import dev.streamgauge.internal.scenario.ScenarioSpec;
import dev.streamgauge.load.Endpoint;
import dev.streamgauge.load.LoadTest;
import dev.streamgauge.server.Launcher;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.workload.Workload;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** One point of a benchmark: a server and a workload. Immutable. */
public final class Scenario extends SpecHolder<ScenarioSpec> {
    private Scenario(ScenarioSpec spec) {
        super(spec);
    }

    /** Each fork starts a server. Points whose launchers have equal plans share their forks. */
    public static Scenario of(Launcher launcher, Workload workload) {
        return new Scenario(
                new ScenarioSpec(requireNonNull(launcher, "launcher"), requireNonNull(workload, "workload")));
    }

    /** A server that is already running. It cannot be made fresh, so it has one fork. */
    public static Scenario of(Endpoint endpoint, Workload workload) {
        Scenario running = of(() -> RunningServer.of(endpoint, () -> {}), workload);
        return new Scenario(running.spec().withExisting(requireNonNull(endpoint, "endpoint")));
    }

    /** The default is the benchmark method's name, or "scenario". */
    public Scenario named(String benchmark) {
        return new Scenario(spec().withName(Checks.notBlank("the scenario's name", benchmark)));
    }

    /** Labels the point, as a {@link Param} field does. */
    public Scenario param(String param, Object value) {
        Checks.notBlank("a parameter's name", param);
        String shown = Secrets.shown(param, Secrets.withoutUrlCredentials(value.toString()));
        return new Scenario(spec().withParams(Copies.plus(spec().params(), param, shown)));
    }

    /** Adds settings, such as a deadline or an observer, to every iteration. */
    public Scenario configure(UnaryOperator<LoadTest> more) {
        return new Scenario(spec().withOptions(Copies.plus(spec().options(), more)));
    }

    /** Adds a step before this point's iterations in each fork. */
    public Scenario setUp(Consumer<RunningServer> step) {
        return new Scenario(spec().withSetUp(Copies.plus(spec().setUp(), step)));
    }

    /** Adds a step after this point's iterations in each fork, however they end. */
    public Scenario tearDown(Consumer<RunningServer> step) {
        return new Scenario(spec().withTearDown(Copies.plus(spec().tearDown(), step)));
    }

    /** Adds a check, such as an accuracy, that runs once, after the first fork's iterations. */
    public Scenario evaluate(Evaluation evaluation) {
        Checks.notBlank("the evaluation's description", evaluation.description());
        return new Scenario(spec().withEvaluations(Copies.plus(spec().evaluations(), evaluation)));
    }

    /** Lists the point with this reason, and does not run it. A gate on it fails. */
    public Scenario skip(String reason) {
        return new Scenario(spec().withSkipped(Checks.notBlank("the reason for skipping", reason)));
    }

    /** Such as {@code GptOss.serve[concurrency=4, tritonGemm=true]}. */
    @Override
    public String toString() {
        return spec().toString();
    }
}
