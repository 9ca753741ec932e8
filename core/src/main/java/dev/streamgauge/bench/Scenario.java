package dev.streamgauge.bench;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.load.Endpoint;
import dev.streamgauge.load.LoadTest;
import dev.streamgauge.server.Launcher;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.workload.Workload;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One point of a benchmark: a server and a workload. Immutable. */
public final class Scenario {
    @SuppressWarnings("UnnecessaryLambda") // Compared by identity.
    private static final UnaryOperator<LoadTest> NO_OPTIONS = test -> test;

    @SuppressWarnings("UnnecessaryLambda") // Compared by identity.
    private static final Consumer<RunningServer> NO_STEP = server -> {};

    final Workload workload;

    // Set only on a fresh copy, before it is handed out.
    ServerChoice target;
    String name = "";
    Map<String, String> params = Map.of();
    UnaryOperator<LoadTest> options = NO_OPTIONS;
    Consumer<RunningServer> setUp = NO_STEP;
    Consumer<RunningServer> tearDown = NO_STEP;
    List<Evaluation> evaluations = List.of();

    @Nullable
    String skipped;

    private Scenario(ServerChoice target, Workload workload) {
        this.target = target;
        this.workload = requireNonNull(workload, "workload");
    }

    /** Each fork starts a server. Points whose launchers have equal plans share their forks. */
    public static Scenario of(Launcher launcher, Workload workload) {
        return new Scenario(new ServerChoice(requireNonNull(launcher, "launcher"), null), workload);
    }

    /** A server that is already running. It cannot be made fresh, so it has one fork. */
    public static Scenario of(Endpoint endpoint, Workload workload) {
        return new Scenario(
                new ServerChoice(() -> RunningServer.of(endpoint, () -> {}), requireNonNull(endpoint, "endpoint")),
                workload);
    }

    /** The default is the benchmark method's name, or "scenario". */
    public Scenario named(String benchmark) {
        return with(copy -> copy.name = Checks.notBlank("the scenario's name", benchmark));
    }

    /** Labels the point, as a {@link Param} field does. */
    public Scenario param(String param, Object value) {
        Map<String, String> more = new LinkedHashMap<>(params);
        more.put(
                Checks.notBlank("a parameter's name", param),
                Secrets.isSecretName(param) ? Secrets.REDACTED : Secrets.withoutUrlCredentials(value.toString()));
        return with(copy -> copy.params = Collections.unmodifiableMap(more));
    }

    /** Adds settings, such as a deadline or an observer, to every iteration. */
    public Scenario configure(UnaryOperator<LoadTest> more) {
        return with(copy -> copy.options = test -> more.apply(options.apply(test)));
    }

    /** Adds a step before this point's iterations in each fork. */
    public Scenario setUp(Consumer<RunningServer> step) {
        return with(copy -> copy.setUp = setUp.andThen(step));
    }

    /** Adds a step after them, however they end. */
    public Scenario tearDown(Consumer<RunningServer> step) {
        return with(copy -> copy.tearDown = tearDown.andThen(step));
    }

    /** Adds a check, such as an accuracy, that runs once, after the first fork's iterations. */
    public Scenario evaluate(Evaluation evaluation) {
        Checks.notBlank("the evaluation's description", evaluation.description());
        return with(copy -> copy.evaluations =
                Stream.concat(evaluations.stream(), Stream.of(evaluation)).toList());
    }

    /** Lists the point with this reason, and does not run it. A gate on it fails. */
    public Scenario skip(String reason) {
        return with(copy -> copy.skipped = Checks.notBlank("the reason for skipping", reason));
    }

    /** Whether the user's code has a say in what is measured, which no description can show. */
    boolean hasOwnCode() {
        return !options.equals(NO_OPTIONS)
                || !setUp.equals(NO_STEP)
                || !tearDown.equals(NO_STEP)
                || !evaluations.isEmpty();
    }

    String describeEvaluations() {
        return evaluations.stream().map(Evaluation::description).collect(Collectors.joining("; "));
    }

    Scenario servedBy(Launcher launcher) {
        return with(copy -> copy.target = new ServerChoice(launcher, target.existing()));
    }

    Scenario rehearsed() {
        return target.launcher() instanceof Rehearsed ? this : servedBy(new Rehearsed(target.launcher()));
    }

    String benchmark() {
        return name.isEmpty() ? "scenario" : name;
    }

    private Scenario with(Consumer<Scenario> change) {
        Scenario copy = new Scenario(target, workload);
        copy.name = name;
        copy.params = params;
        copy.options = options;
        copy.setUp = setUp;
        copy.tearDown = tearDown;
        copy.evaluations = evaluations;
        copy.skipped = skipped;
        change.accept(copy);
        return copy;
    }

    /** Such as {@code GptOss.serve[concurrency=4, tritonGemm=true]}. */
    @Override
    public String toString() {
        return PointData.nameOf(benchmark(), params);
    }
}
