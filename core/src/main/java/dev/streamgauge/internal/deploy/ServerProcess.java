package dev.streamgauge.internal.deploy;

import static dev.streamgauge.internal.plan.ServerSettings.MEMORY_WAIT;
import static dev.streamgauge.internal.plan.ServerSettings.STOP_GRACE;

import dev.streamgauge.internal.Threads;
import dev.streamgauge.internal.Waits;
import dev.streamgauge.internal.process.ProcessTree;
import dev.streamgauge.result.Finding;
import dev.streamgauge.server.LaunchException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;

/**
 * Supervises a server that {@link Startup} has started. It detects and explains the server's death, and it stops the
 * server when the {@code RunningServer} is closed. Stopping also releases the port, masks the secrets in the log, and
 * waits for the GPUs' memory to be free.
 */
public final class ServerProcess {
    private static final Duration WATCH_INTERVAL = Duration.ofMillis(250);
    /**
     * A dying server's sockets close a moment before its exit can be seen, so this much time is allowed for the exit.
     */
    private static final Duration EXIT_LAG = Duration.ofMillis(700);

    private final Deployment deployment;
    private final LaunchSpec spec;
    private final int port;
    private final ProcessTree tree;
    private final ServerLog log;

    private final CompletableFuture<Boolean> death = new CompletableFuture<>();
    private final ExecutorService watcher;
    private boolean stopped;

    @SuppressWarnings("FutureReturnValueIgnored")
    ServerProcess(Deployment deployment, int port, ProcessTree tree, ServerLog log) {
        this.deployment = deployment;
        this.spec = deployment.spec();
        this.port = port;
        this.tree = tree;
        this.log = log;

        this.watcher = Threads.repeat("streamgauge-log", WATCH_INTERVAL, this::watch);
        tree.root().onExit().thenRun(this::watch);
    }

    private void watch() {
        log.follow();
        if (!isAlive()) {
            death.completeExceptionally(new LaunchException("the server " + describeExit()));
        }
    }

    public boolean isAlive() {
        return tree.root().isAlive() && !log.isFatal();
    }

    String describeExit() {
        if (tree.root().isAlive()) {
            return "reported that its engine had died";
        }
        int status = tree.root().exitValue();
        return "exited with status " + status
                + (status == 137 ? " (SIGKILL, which often means that the machine ran out of memory)" : "");
    }

    String lastLogLine() {
        return log.lastLine();
    }

    /**
     * Builds the exception for a failed start. Call this method before the server is stopped, because shutdown messages
     * would hide the error in the log's last lines.
     */
    LaunchException failedStart(String how) {
        String message = spec.engineName() + " " + how + "." + log.describeCause() + "\n" + log.describeTail();
        return log.showsMissingRequirement() ? LaunchException.missing(message) : new LaunchException(message);
    }

    /** Builds the exception for a worker that was ready, and died while the rest of its fleet was starting. */
    public LaunchException diedWhileWaiting() {
        return failedStart(describeExit() + " while the rest of the fleet was starting");
    }

    public ProcessHandle handle() {
        return tree.root().toHandle();
    }

    /** Completes exceptionally, with the reason, when the server dies. */
    public CompletionStage<?> death() {
        return death;
    }

    /**
     * Returns a warning if the server has died. If requests failed, this method waits briefly for the exit, because
     * failed requests are often the first symptom.
     */
    public Optional<Finding> findDeath(boolean requestsFailed) {
        if (!Waits.until(() -> !isAlive(), requestsFailed ? EXIT_LAG : Duration.ZERO)) {
            return Optional.empty();
        }
        return Optional.of(Finding.warning(
                Finding.Kind.SERVER_DIED,
                spec.engineName() + " " + describeExit() + " during the run." + log.describeCause() + " Its last line: "
                        + log.lastLine()));
    }

    public synchronized void stop() {
        if (stopped) {
            return;
        }
        stopped = true;
        Threads.finish(watcher);
        List<Long> stuck = tree.stop(spec.get(STOP_GRACE), spec.flushesOnExit());
        Ports.release(port);
        log.maskSecrets();
        Consumer<String> warn =
                message -> System.getLogger("dev.streamgauge.server").log(System.Logger.Level.WARNING, message);
        if (!stuck.isEmpty()) {
            warn.accept("These processes of " + spec.engineName() + " outlived SIGKILL, and may be stuck in a driver: "
                    + stuck);
        }
        deployment.gpus().awaitFreeMemory(spec.get(MEMORY_WAIT)).ifPresent(warn);
    }
}
