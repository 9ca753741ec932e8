package dev.streamgauge.server;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.load.Endpoint;
import dev.streamgauge.load.LoadTest;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.workload.Workload;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** A server that a {@link Launcher} started. Closing it stops the server; closing twice is harmless. Thread-safe. */
public final class RunningServer implements AutoCloseable {
    private final Endpoint endpoint;
    private final Runnable stop;
    private final AtomicInteger iterations = new AtomicInteger();
    private final AtomicBoolean closed = new AtomicBoolean();

    private RunningServer(Endpoint endpoint, Runnable stop) {
        this.endpoint = requireNonNull(endpoint, "endpoint");
        this.stop = requireNonNull(stop, "stop");
    }

    /** For launchers. {@code stop} runs once, and should return when the server is gone. */
    public static RunningServer of(Endpoint endpoint, Runnable stop) {
        return new RunningServer(endpoint, stop);
    }

    public Endpoint endpoint() {
        return endpoint;
    }

    /** Measures a workload. Each call is a new iteration, with fresh prompts. */
    public RunResult run(Workload workload) {
        return loadTest(workload).run();
    }

    /** The next iteration, for settings such as a deadline to be added before it runs. */
    public LoadTest loadTest(Workload workload) {
        if (closed.get()) {
            throw new IllegalStateException("The server at " + endpoint + " is closed; start another");
        }
        return LoadTest.of(endpoint, workload).iteration(iterations.getAndIncrement());
    }

    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            stop.run();
        }
    }

    @Override
    public String toString() {
        return "RunningServer[" + endpoint + "]";
    }
}
