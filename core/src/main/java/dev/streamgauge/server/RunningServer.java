package dev.streamgauge.server;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.load.Endpoint;
import dev.streamgauge.load.LoadTest;
import dev.streamgauge.load.Observer;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.workload.Workload;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A server that a {@link Launcher} started. Closing it stops the server; closing twice is harmless. Thread-safe. */
public final class RunningServer implements AutoCloseable {
    private final Endpoint endpoint;
    private final Runnable stop;
    private final @Nullable Supervision supervision;
    private final AtomicInteger iterations = new AtomicInteger();
    private final AtomicBoolean closed = new AtomicBoolean();

    /** What our own launchers know of their servers. {@code death} completes exceptionally, with the reason. */
    record Supervision(
            LaunchPlan plan,
            Path log,
            ProcessHandle process,
            List<Finding> findings,
            List<Observer> observers,
            CompletionStage<?> death,
            BooleanSupplier alive) {}

    RunningServer(Endpoint endpoint, Runnable stop, @Nullable Supervision supervision) {
        this.endpoint = requireNonNull(endpoint, "endpoint");
        this.stop = requireNonNull(stop, "stop");
        this.supervision = supervision;
    }

    /** For your own launcher. {@code stop} runs once, and should return when the server is gone. */
    public static RunningServer of(Endpoint endpoint, Runnable stop) {
        return new RunningServer(endpoint, stop, null);
    }

    /** Its address, for a {@code LoadTest} of your own. */
    public Endpoint endpoint() {
        return endpoint;
    }

    /** False once it is closed, or is known to have died. */
    public boolean isAlive() {
        return !closed.get() && (supervision == null || supervision.alive().getAsBoolean());
    }

    /** What was really run, with its port and after any respelling; empty if no command was. */
    public Optional<LaunchPlan> plan() {
        return Optional.ofNullable(supervision).map(Supervision::plan);
    }

    /** It stays after the server has stopped. */
    public Optional<Path> logFile() {
        return Optional.ofNullable(supervision).map(Supervision::log);
    }

    /** The top process; for a container, the runtime's client. */
    public Optional<ProcessHandle> process() {
        return Optional.ofNullable(supervision).map(Supervision::process);
    }

    /** What starting found. Every result from this server repeats them. */
    public List<Finding> findings() {
        return supervision == null ? List.of() : List.copyOf(supervision.findings());
    }

    /** Measures a workload. Each call is a new iteration, with fresh prompts. If the server dies, the run ends at once. */
    public RunResult run(Workload workload) {
        return loadTest(workload).run();
    }

    /** The next iteration, for settings such as a deadline to be added before it runs. */
    public LoadTest loadTest(Workload workload) {
        if (!isAlive()) {
            throw new IllegalStateException("The server at " + endpoint
                    + (closed.get()
                            ? " is closed"
                            : " has died (see " + logFile().orElseThrow() + ")") + "; start another");
        }
        LoadTest test = LoadTest.of(endpoint, workload).iteration(iterations.getAndIncrement());
        if (supervision == null) {
            return test;
        }
        for (Observer observer : supervision.observers()) {
            test = test.observe(observer);
        }
        return test.stopOn(supervision.death());
    }

    /** Returns when every process has ended and the GPUs' memory is free, or its wait is over. */
    @Override
    public synchronized void close() {
        if (closed.compareAndSet(false, true)) {
            stop.run();
        }
    }

    @Override
    public String toString() {
        return "RunningServer[" + endpoint + "]";
    }
}
