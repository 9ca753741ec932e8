package dev.streamgauge.internal.deploy;

import static dev.streamgauge.internal.plan.ServerSettings.HEALTH_ROUTE;
import static dev.streamgauge.internal.plan.ServerSettings.SERVER_API_KEY;
import static dev.streamgauge.internal.plan.ServerSettings.START_TIMEOUT;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.StopSignal;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.Waits;
import dev.streamgauge.internal.control.ControlClient;
import dev.streamgauge.internal.engine.LaunchBuilder;
import dev.streamgauge.internal.http.Connection;
import dev.streamgauge.internal.process.ProcessTree;
import dev.streamgauge.internal.spec.Address;
import dev.streamgauge.internal.spec.EndpointSpec;
import dev.streamgauge.result.Finding;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;

/**
 * Starts one server for {@code EngineLauncher.start}. It reserves a port, runs the {@link LaunchPreparer}, starts the
 * command and waits until the server is ready. It then returns the server's address, model, metadata and findings, or
 * stops a server that did not become ready.
 */
public final class Startup {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(200);
    private static final Duration PROGRESS_INTERVAL = Duration.ofSeconds(15);
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(2);

    /** This timeout is generous because a health check may generate a token. */
    private static final Duration REPLY_TIMEOUT = Duration.ofSeconds(10);

    private final LaunchSpec spec;
    private final LaunchPreparer preparation;

    /**
     * Holds a server that is ready. The metadata and findings are those of the deployment, plus those that were
     * gathered during the start.
     */
    public record Started(
            Deployment deployment, ServerProcess process, Map<String, String> metadata, List<Finding> findings)
            implements LaunchedServer {
        @Override
        public EndpointSpec endpoint() {
            return deployment.addresses().get(0);
        }

        @Override
        public Command command() {
            return deployment.command();
        }

        @Override
        public Path log() {
            return deployment.log();
        }

        @Override
        public ProcessHandle handle() {
            return process.handle();
        }

        @Override
        public boolean isAlive() {
            return process.isAlive();
        }

        @Override
        public void stop() {
            process.stop();
        }
    }

    public Startup(LaunchSpec spec) {
        this.spec = spec;
        this.preparation = new LaunchPreparer(spec);
    }

    public Started start() {
        int port = 0;
        try {

            port = Ports.claim(preparation.planner.host(), preparation.planner.givenPort());
            Started server = startOn(port);
            port = 0;
            return server;
        } catch (IOException e) {
            throw preparation.failure(e);
        } finally {
            Ports.release(port);
        }
    }

    private Started startOn(int port) throws IOException {
        LaunchPreparer.Ready ready = preparation.prepare(port);
        LaunchBuilder launch = ready.launch();
        Deployment deployment = ready.deployment();
        preparation.reportProgress(
                "Starting " + spec.engineName() + " on port " + port + "; its log is " + deployment.log());
        ServerLog log = new ServerLog(deployment.log(), deployment.secrets());
        ProcessTree tree =
                new ProcessTree(launch.command(), launch.processEnvironment(), launch.container, deployment.log());
        ServerProcess server = new ServerProcess(deployment, port, tree, log);
        try {
            EndpointSpec address =
                    addressOf(launch).withHidden(deployment.secrets().values());
            long start = System.nanoTime();
            EndpointSpec serving =
                    awaitReady(address, server).map(address::serving).orElse(address);
            long startupNanos = System.nanoTime() - start;
            preparation.reportProgress(spec.engineName() + " is ready after " + Text.time(startupNanos));
            log.forgetCauses();
            Map<String, String> metadata = new LinkedHashMap<>(Copies.joined(launch.metadata, log.metadata()));
            metadata.put("server.startSeconds", Text.decimals(startupNanos / 1e9, 1));
            for (String name : log.ignoredVariables()) {
                launch.engineVariable(name).ifPresent(value -> launch.dropped.add(name + "=" + value));
            }
            LaunchRecord.droppedMetadata(launch.dropped)
                    .forEach(
                            (key, all) -> metadata.put(key, deployment.secrets().scrub(all)));
            List<Finding> missingMetadata = spec.engine().explainMissingMetadata(launch, metadata).stream()
                    .toList();
            return new Started(
                    deployment.at(serving.withLaunch(LaunchSettings.of(spec))),
                    server,
                    Copies.joined(deployment.metadata(), metadata),
                    Copies.joined(deployment.findings(), log.findings(), missingMetadata));
        } catch (RuntimeException | Error e) {
            server.stop();
            throw e;
        }
    }

    private EndpointSpec addressOf(LaunchBuilder launch) {
        String url = "http://" + NetUtil.toSocketAddressString(Ports.reachable(launch.host), launch.port);
        EndpointSpec address = EndpointSpec.at(Address.parse("the server's address", url))
                .withModelSource(
                        launch.engine.readsHubModels() && !spec.model().isEmpty() ? tokenizerOf(launch) : null);
        return spec.find(SERVER_API_KEY)
                .or(() -> launch.arguments.value("--api-key"))
                .or(() -> launch.variable(launch.engine.apiKeyVariable()))
                .filter(key -> !key.isBlank())
                .map(address::withApiKey)
                .orElse(address);
    }

    /** Returns the name of the tokenizer that the server itself loads. */
    private String tokenizerOf(LaunchBuilder launch) {
        String name = launch.arguments.value("--tokenizer", "--tokenizer-path").orElse(spec.model());
        return launch.arguments
                .value("--tokenizer-revision")
                .or(() -> launch.arguments.value("--revision"))
                .filter(revision -> !Files.exists(Path.of(name)))
                .map(revision -> name + "@" + revision)
                .orElse(name);
    }

    /** Waits until the server is ready, and returns the name that the server gives its model. A command with a health route need give none. */
    private Optional<String> awaitReady(EndpointSpec address, ServerProcess server) {
        try (ControlClient control = new ControlClient(address.withConnectTimeout(CONNECT_TIMEOUT), new StopSignal())) {
            return awaitReady(control, server);
        }
    }

    private Optional<String> awaitReady(ControlClient control, ServerProcess server) {
        Optional<String> health = spec.find(HEALTH_ROUTE)
                .or(() -> Optional.ofNullable(spec.engine().traits().healthRoute()));
        long start = System.nanoTime();
        for (long nextReport = PROGRESS_INTERVAL.toNanos(); ; Waits.sleep(POLL_INTERVAL)) {
            String waitingFor = health.orElse("/v1/models");
            try {
                if (health.isPresent()) {
                    get(control, health.get(), server);
                    if (spec.engine().traits().key().isEmpty() && server.isAlive()) {
                        return Optional.empty();
                    }
                }
                waitingFor = "/v1/models";
                if (Json.at(Json.parse(get(control, waitingFor, server)), "data", 0, "id") instanceof String model
                        && !model.isBlank()
                        && server.isAlive()) {
                    return Optional.of(model);
                }
                waitingFor += ", which lists no model";
            } catch (IOException | CancellationException e) {
                waitingFor += " (" + Text.oneLine(Connection.describe(e), 80) + ")";
            }
            long elapsed = System.nanoTime() - start;
            if (!server.isAlive()) {
                throw server.failedStart(
                        server.describeExit() + " after " + Text.time(elapsed) + ", before it was ready");
            }
            if (elapsed > spec.get(START_TIMEOUT).toNanos()) {
                throw server.failedStart("was not ready within its start timeout of "
                        + Text.time(spec.get(START_TIMEOUT).toNanos()) + ", still waiting for " + waitingFor);
            }
            if (Thread.currentThread().isInterrupted()) {
                throw server.failedStart("was interrupted while starting");
            }
            if (elapsed > nextReport) {
                nextReport += PROGRESS_INTERVAL.toNanos();
                preparation.reportProgress("Waiting for " + spec.engineName() + ", " + elapsed / 1_000_000_000 + " s: "
                        + server.lastLogLine());
            }
        }
    }

    private static String get(ControlClient control, String route, ServerProcess server) throws IOException {
        ControlClient.Reply reply = control.get(route, REPLY_TIMEOUT);
        if (reply.status().code() == 401) {
            throw server.failedStart("answers 401 to " + route + "; give its key as an --api-key argument");
        }
        if (reply.status().code() != 200) {
            throw new IOException("HTTP " + reply.status().code());
        }
        return reply.body();
    }
}
