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

/** A started server: notices its death, says why, and stops it. */
public final class ServerProcess {
    private static final Duration WATCH_INTERVAL = Duration.ofMillis(250);
    /** Its sockets close a moment before its exit can be seen. */
    private static final Duration EXIT_LAG = Duration.ofMillis(700);

    private final Deployment deployment;
    private final LaunchSpec settings;
    private final int port;
    private final ProcessTree tree;
    private final ServerLog log;

    private final CompletableFuture<Boolean> death = new CompletableFuture<>();
    private final ExecutorService watcher;
    private boolean stopped;

    @SuppressWarnings("FutureReturnValueIgnored")
    ServerProcess(Deployment deployment, int port, ProcessTree tree, ServerLog log) {
        this.deployment = deployment;
        this.settings = deployment.spec();
        this.port = port;
        this.tree = tree;
        this.log = log;

        this.watcher = Threads.repeat("streamgauge-log", WATCH_INTERVAL, this::watch);
        tree.root().onExit().thenRun(this::watch);
    }

    private void watch() {
        log.follow();
        if (!isAlive()) {
            death.completeExceptionally(new LaunchException("the server " + howItEnded()));
        }
    }

    public boolean isAlive() {
        return tree.root().isAlive() && !log.isFatal();
    }

    String howItEnded() {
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

    /** Call it before the server is stopped, because shutdown messages would hide the error in the log's last lines. */
    LaunchException failedStart(String how) {
        String message = settings.engineName() + " " + how + "." + log.cause() + "\n" + log.ending();
        return log.showsMissingRequirement() ? LaunchException.missing(message) : new LaunchException(message);
    }

    public ProcessHandle handle() {
        return tree.root().toHandle();
    }

    /** Completes exceptionally, with the reason, when the server dies. */
    public CompletionStage<?> death() {
        return death;
    }

    /** A warning if the server has died. After failed requests it waits a little, since they are often the first sign. */
    public Optional<Finding> findDeath(boolean requestsFailed) {
        return Waits.until(() -> !isAlive(), requestsFailed ? EXIT_LAG : Duration.ZERO)
                ? Optional.of(Finding.warning(
                        Finding.Kind.SERVER_DIED,
                        settings.engineName() + " " + howItEnded() + " during the run." + log.cause()
                                + " Its last line: " + log.lastLine()))
                : Optional.empty();
    }

    public synchronized void stop() {
        if (stopped) {
            return;
        }
        stopped = true;
        Threads.finish(watcher);
        List<Long> stuck = tree.stop(settings.get(STOP_GRACE), settings.flushesOnExit());
        Ports.release(port);
        log.maskSecrets();
        Consumer<String> warn =
                message -> System.getLogger("dev.streamgauge.server").log(System.Logger.Level.WARNING, message);
        if (!stuck.isEmpty()) {
            warn.accept("These processes of " + settings.engineName()
                    + " outlived SIGKILL, and may be stuck in a driver: " + stuck);
        }
        deployment.gpus().awaitFreeMemory(settings.get(MEMORY_WAIT)).ifPresent(warn);
    }
}
