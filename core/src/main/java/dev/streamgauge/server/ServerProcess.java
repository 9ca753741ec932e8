package dev.streamgauge.server;

import dev.streamgauge.load.Endpoint;
import dev.streamgauge.load.Observer;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.internal.LaunchSettings;
import dev.streamgauge.server.internal.Waits;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** A started server: notices its death, says why, and stops it. */
final class ServerProcess {
    private static final Duration WATCH_INTERVAL = Duration.ofMillis(250);
    /** Its sockets close a moment before its exit can be seen. */
    private static final Duration EXIT_LAG = Duration.ofMillis(700);

    private final LaunchSettings settings;
    private final int port;
    private final ProcessTree tree;
    private final ServerLog log;
    private final ServerGpus gpus;
    private final CompletableFuture<Boolean> death = new CompletableFuture<>();
    private final Poller watcher;
    private boolean stopped;

    @SuppressWarnings("FutureReturnValueIgnored")
    ServerProcess(LaunchSettings settings, int port, ProcessTree tree, ServerLog log, ServerGpus gpus) {
        this.settings = settings;
        this.port = port;
        this.tree = tree;
        this.log = log;
        this.gpus = gpus;
        this.watcher = new Poller("streamgauge-log", WATCH_INTERVAL, this::watch);
        tree.root().onExit().thenRun(this::watch);
    }

    private void watch() {
        log.follow();
        if (!isAlive()) {
            death.completeExceptionally(new LaunchException("the server " + howItEnded()));
        }
    }

    boolean isAlive() {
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

    /** Made before the server is stopped, whose farewells would push the reason out of the tail. */
    LaunchException failedStart(String how) {
        String message = settings.engine.name() + " " + how + "." + log.cause() + "\n" + log.ending();
        return log.showsMissingRequirement() ? LaunchException.missing(message) : new LaunchException(message);
    }

    RunningServer running(Endpoint endpoint, LaunchPlan plan, Path logFile, Map<String, String> metadata) {
        log.forgetCauses();
        log.attentionBackend().ifPresent(backend -> metadata.put("server.attentionBackend", backend));
        metadata.putAll(gpus.metadata());
        List<Finding> findings = new ArrayList<>(plan.findings());
        findings.addAll(gpus.findings());
        log.unknownVariables()
                .forEach(name -> findings.add(Finding.warning(
                        Finding.Kind.SETUP, "vLLM does not know the variable " + name + ", so it has no effect.")));
        Observer description = run -> {
            metadata.forEach(run::metadata);
            findings.forEach(run::finding);
            return result -> reportDeath(result, run);
        };
        List<Observer> observers =
                List.of(description, ServerMetrics.at(settings.engine.metricsRoute()), gpus.observer());
        return new RunningServer(
                endpoint,
                this::stop,
                new RunningServer.Supervision(
                        plan, logFile, tree.root().toHandle(), findings, observers, death, this::isAlive));
    }

    private void reportDeath(RunResult result, Observer.Observation run) {
        if (Waits.until(() -> !isAlive(), result.failed() > 0 ? EXIT_LAG : Duration.ZERO)) {
            run.finding(Finding.warning(
                    Finding.Kind.SERVER_DIED,
                    settings.engine.name() + " " + howItEnded() + " during the run." + log.cause() + " Its last line: "
                            + log.lastLine()));
        }
    }

    synchronized void stop() {
        if (stopped) {
            return;
        }
        stopped = true;
        watcher.close();
        List<Long> stuck = tree.stop(settings.stopGrace, settings.flushesOnExit);
        Ports.release(port);
        log.maskSecrets();
        Consumer<String> warn =
                message -> System.getLogger("dev.streamgauge.server").log(System.Logger.Level.WARNING, message);
        if (!stuck.isEmpty()) {
            warn.accept("These processes of " + settings.engine.name()
                    + " outlived SIGKILL, and may be stuck in a driver: " + stuck);
        }
        gpus.awaitFreeMemory(settings.memoryWait).ifPresent(warn);
    }
}
