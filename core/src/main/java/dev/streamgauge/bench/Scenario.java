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
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** One point of a benchmark: a server and a workload. Immutable. */
public final class Scenario {
    final ServerChoice target;
    final Workload workload;
    final String name;
    final Map<String, String> params;
    final UnaryOperator<LoadTest> options;
    final Consumer<RunningServer> setUp;
    final Consumer<RunningServer> tearDown;

    @SuppressWarnings("UnnecessaryLambda") // Compared by identity.
    private static final UnaryOperator<LoadTest> NO_OPTIONS = test -> test;

    @SuppressWarnings("UnnecessaryLambda") // Compared by identity.
    private static final Consumer<RunningServer> NO_STEP = server -> {};

    private Scenario(
            ServerChoice target,
            Workload workload,
            String name,
            Map<String, String> params,
            UnaryOperator<LoadTest> options,
            Consumer<RunningServer> setUp,
            Consumer<RunningServer> tearDown) {
        this.target = target;
        this.workload = requireNonNull(workload, "workload");
        this.name = name;
        this.params = params;
        this.options = options;
        this.setUp = setUp;
        this.tearDown = tearDown;
    }

    /** Each fork starts a server. Points whose launchers have equal plans share their forks. */
    public static Scenario of(Launcher launcher, Workload workload) {
        return of(new ServerChoice(requireNonNull(launcher, "launcher"), null), workload);
    }

    /** A server that is already running. It cannot be made fresh, so it has one fork. */
    public static Scenario of(Endpoint endpoint, Workload workload) {
        return of(
                new ServerChoice(() -> RunningServer.of(endpoint, () -> {}), requireNonNull(endpoint, "endpoint")),
                workload);
    }

    private static Scenario of(ServerChoice target, Workload workload) {
        return new Scenario(target, workload, "", Map.of(), NO_OPTIONS, NO_STEP, NO_STEP);
    }

    /** The default is the benchmark method's name, or "scenario". */
    public Scenario named(String benchmark) {
        return new Scenario(
                target, workload, Checks.notBlank("the scenario's name", benchmark), params, options, setUp, tearDown);
    }

    /** Labels the point, as a {@link Param} field does. */
    public Scenario param(String param, Object value) {
        Map<String, String> copy = new LinkedHashMap<>(params);
        copy.put(
                Checks.notBlank("a parameter's name", param),
                Secrets.isSecretName(param) ? Secrets.REDACTED : Secrets.withoutUrlCredentials(value.toString()));
        return new Scenario(target, workload, name, Collections.unmodifiableMap(copy), options, setUp, tearDown);
    }

    /** Adds settings, such as a deadline or an observer, to every iteration. */
    public Scenario configure(UnaryOperator<LoadTest> more) {
        return new Scenario(target, workload, name, params, test -> more.apply(options.apply(test)), setUp, tearDown);
    }

    /** Adds a step before this point's iterations in each fork. */
    public Scenario setUp(Consumer<RunningServer> step) {
        return new Scenario(target, workload, name, params, options, setUp.andThen(step), tearDown);
    }

    /** Adds a step after them, however they end. */
    public Scenario tearDown(Consumer<RunningServer> step) {
        return new Scenario(target, workload, name, params, options, setUp, tearDown.andThen(step));
    }

    /** Whether the user's code has a say in what is measured, which no description can show. */
    boolean hasOwnCode() {
        return !options.equals(NO_OPTIONS) || !setUp.equals(NO_STEP) || !tearDown.equals(NO_STEP);
    }

    String benchmark() {
        return name.isEmpty() ? "scenario" : name;
    }

    /** Such as {@code GptOss.serve[concurrency=4, tritonGemm=true]}. */
    @Override
    public String toString() {
        return PointData.nameOf(benchmark(), params);
    }
}
