package dev.streamgauge.bench;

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
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** One point of a benchmark: a server and a workload. Immutable. */
public final class Scenario extends SpecHolder<ScenarioSpec> {
    private Scenario(ScenarioSpec spec) {
        super(spec);
    }

    /** Each fork starts a server. Points whose launchers have equal plans share their forks. */
    public static Scenario of(Launcher launcher, Workload workload) {
        return new Scenario(
                new ScenarioSpec(Checks.notNull("launcher", launcher), Checks.notNull("workload", workload)));
    }

    /** A server that is already running. It has one fork, unless you state more and have a set-up step, which must then start it afresh. */
    public static Scenario of(Endpoint endpoint, Workload workload) {
        Scenario running = of(() -> RunningServer.of(endpoint, () -> {}), workload);
        return new Scenario(running.spec().withExisting(Checks.notNull("endpoint", endpoint)));
    }

    /**
     * A server whose address is known only after the set-up, such as one that a {@link Setup} method starts. It has one fork unless you
     * state more, in which case the set-up must start it afresh. The supplier may be called several times in a fork.
     */
    public static Scenario at(Supplier<Endpoint> endpoint, Workload workload) {
        Checks.notNull("endpoint", endpoint);
        Scenario running = of(() -> RunningServer.at(endpoint, () -> {}), workload);
        // A point is known by its plan, which must not change with the port that each start gets.
        return new Scenario(
                running.spec().withExisting(Endpoint.of("http://localhost")).withIsSuppliedLate(true));
    }

    /** The default is the benchmark method's name, or "scenario". */
    public Scenario named(String benchmark) {
        return new Scenario(spec().withName(Checks.notBlank("the scenario's name", benchmark)));
    }

    /** Labels the point, as a {@link Param} field does. */
    public Scenario param(String param, Object value) {
        Checks.notNull("value", value);
        Checks.notBlank("a parameter's name", param);
        String shown = Secrets.shown(param, Secrets.withoutUrlCredentials(value.toString()));
        return new Scenario(spec().withParams(Copies.plus(spec().params(), param, shown)));
    }

    /** Adds settings, such as a deadline or an observer, to every iteration. */
    public Scenario configure(UnaryOperator<LoadTest> more) {
        Checks.notNull("more", more);
        return new Scenario(spec().withOptions(Copies.plus(spec().options(), more)));
    }

    /** Adds a step before this point's iterations in each fork. */
    public Scenario setUp(Consumer<RunningServer> step) {
        Checks.notNull("step", step);
        return new Scenario(spec().withSetUp(Copies.plus(spec().setUp(), step)));
    }

    /** Adds a step after this point's iterations in each fork, however they end. */
    public Scenario tearDown(Consumer<RunningServer> step) {
        Checks.notNull("step", step);
        return new Scenario(spec().withTearDown(Copies.plus(spec().tearDown(), step)));
    }

    /** Adds a check, such as an accuracy, that runs once, after the first fork's iterations. */
    public Scenario evaluate(Evaluation evaluation) {
        Checks.notNull("evaluation", evaluation);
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
