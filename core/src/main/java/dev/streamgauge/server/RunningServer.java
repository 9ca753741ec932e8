package dev.streamgauge.server;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.deploy.LaunchedServer;
import dev.streamgauge.internal.run.ContextFit;
import dev.streamgauge.load.Endpoint;
import dev.streamgauge.load.LoadTest;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.workload.Workload;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A server that a {@link Launcher} started. Closing it stops the server; closing twice is harmless. Thread-safe. */
public final class RunningServer implements AutoCloseable {
    private final Supplier<Endpoint> endpoint;
    private final Runnable stop;

    /** Null if a user's own launcher started the server, in which case only the endpoint is known. */
    private final @Nullable LaunchedServer started;

    private final UnaryOperator<LoadTest> watch;
    private final AtomicInteger iterations = new AtomicInteger();
    private final AtomicBoolean closed = new AtomicBoolean();

    /** {@code watch} adds to each test what observes the server. */
    RunningServer(LaunchedServer started, UnaryOperator<LoadTest> watch) {
        this(() -> Specs.wrap(started.endpoint(), Endpoint.class), started::stop, started, watch);
    }

    private RunningServer(
            Supplier<Endpoint> endpoint,
            Runnable stop,
            @Nullable LaunchedServer started,
            UnaryOperator<LoadTest> watch) {
        this.endpoint = Checks.notNull("endpoint", endpoint);
        this.stop = Checks.notNull("stop", stop);
        this.started = started;
        this.watch = watch;
    }

    /**
     * Wraps a server that your own launcher started. {@code stop} runs once, and should return when the server is gone.
     */
    public static RunningServer of(Endpoint endpoint, Runnable stop) {
        Checks.notNull("endpoint", endpoint);
        return at(() -> endpoint, stop);
    }

    /** Like {@link #of}, for a server whose address is asked for each time that it is needed. */
    public static RunningServer at(Supplier<Endpoint> endpoint, Runnable stop) {
        return new RunningServer(endpoint, stop, null, UnaryOperator.identity());
    }

    /** Its address, for a {@code LoadTest} of your own. */
    public Endpoint endpoint() {
        return Checks.notNull("the endpoint that was supplied", endpoint.get());
    }

    /** False once it is closed, or is known to have died. */
    public boolean isAlive() {
        return !closed.get() && (started == null || started.isAlive());
    }

    /** What was really run, with its port and after any respelling; empty if no command was. */
    public Optional<LaunchPlan> plan() {
        return Optional.ofNullable(started).map(server -> new LaunchPlan(server.command()));
    }

    /** The server's log file, which is kept after the server has stopped. A fleet gives that of a member that has died, or else its router's. */
    public Optional<Path> logFile() {
        return Optional.ofNullable(started).map(LaunchedServer::log);
    }

    /** The top process; for a container, the runtime's client; for a fleet, its router's. */
    public Optional<ProcessHandle> process() {
        return Optional.ofNullable(started).map(LaunchedServer::handle);
    }

    /** The findings from starting the server. Every result from this server repeats them. */
    public List<Finding> findings() {
        return started == null ? List.of() : started.findings();
    }

    /** Measures a workload. Each call is a new iteration, with fresh prompts. If the server dies, the run ends at once. */
    public RunResult run(Workload workload) {
        return loadTest(workload).run();
    }

    /** Returns the next iteration without running it, so that you can add settings such as a deadline. */
    public LoadTest loadTest(Workload workload) {
        if (!isAlive()) {
            String state =
                    closed.get() ? " is closed" : " has died (see " + logFile().orElseThrow() + ")";
            throw new IllegalStateException("The server at " + endpoint() + state + "; start another");
        }
        LoadTest test = LoadTest.of(endpoint(), workload).iteration(iterations.getAndIncrement());
        if (started == null) {
            return test;
        }
        // The limit can depend on the engine's version, which is certain to be known only after the start.
        ContextFit.require("The workload", Specs.of(workload), started.command().requestLimit());
        return watch.apply(test);
    }

    /**
     * Stops the server. Returns when every process has ended and the GPUs' memory is free, or the wait has timed out.
     */
    @Override
    public synchronized void close() {
        if (closed.compareAndSet(false, true)) {
            stop.run();
        }
    }

    @Override
    public String toString() {
        return "RunningServer[" + endpoint() + "]";
    }
}
