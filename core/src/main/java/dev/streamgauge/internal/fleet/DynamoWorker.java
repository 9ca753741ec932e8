package dev.streamgauge.internal.fleet;

import static dev.streamgauge.internal.plan.ServerSettings.HEALTH_ROUTE;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.deploy.InstallLocation;
import dev.streamgauge.internal.deploy.LaunchSpec;
import dev.streamgauge.internal.engine.Arguments;
import dev.streamgauge.internal.engine.CommandEngine;
import dev.streamgauge.internal.engine.EngineDriver;
import dev.streamgauge.internal.engine.EngineTraits;
import dev.streamgauge.internal.engine.LaunchBuilder;
import dev.streamgauge.internal.metric.Role;
import dev.streamgauge.internal.spec.RequestLimit;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;

/**
 * Runs an engine as a worker of Dynamo, whose own module for that engine takes the engine's flags. Such a worker serves no API. It has only a
 * metrics page, and it registers itself in a folder that the frontend watches.
 */
record DynamoWorker(EngineDriver engine, Role role) implements EngineDriver {
    /** {@code folder} is where the fleet's members find one another, and {@code host} is this member's address. */
    static LaunchSpec joining(LaunchSpec member, Path folder, String host) {
        Map<String, String> variables = new LinkedHashMap<>();
        variables.put("DYN_DISCOVERY_BACKEND", "file");
        variables.put("DYN_FILE_KV", folder.toString());
        variables.put("DYN_REQUEST_PLANE", "tcp");
        variables.put("DYN_EVENT_PLANE", "zmq");
        List.of("DYN_TCP_RPC_HOST", "DYN_TCP_RESPONSE_STREAM_HOST", "DYN_EVENT_PLANE_HOST")
                .forEach(name -> variables.put(name, host));
        return member.withEnvironment(Copies.joined(variables, member.environment()))
                .plusMount(folder);
    }

    /** A worker's own health route says "notready" while it serves, so its metrics page shows that it is up. */
    static LaunchSpec of(LaunchSpec worker, Role role, String host, int port) {
        LaunchSpec listening = worker.plusVariables(
                        new TreeMap<>(Map.of("DYN_SYSTEM_HOST", host, "DYN_SYSTEM_PORT", Integer.toString(port))))
                .with(HEALTH_ROUTE, "/metrics");
        return worker.engine() instanceof CommandEngine
                ? listening
                : listening
                        .withEngine(new DynamoWorker(worker.engine(), role))
                        .withLocation(pythonIn(worker.location()));
    }

    /** Returns the Python that an engine's program was installed with. */
    static InstallLocation pythonIn(InstallLocation location) {
        Path program = location instanceof InstallLocation.Installed installed ? installed.executable() : null;
        return program == null || String.valueOf(program.getFileName()).startsWith("python")
                ? location
                : new InstallLocation.Installed(program.resolveSibling("python3"));
    }

    /** With no key, the launch is taken to be ready as soon as its health route answers. */
    @Override
    public EngineTraits traits() {
        EngineTraits own = engine.traits();
        String printVersion = "import importlib.metadata as m; print(m.version('" + own.pythonPackage() + "'))";
        return own.withProgram(List.of("python3", "-m", "dynamo." + own.key()))
                .withKey("")
                .withMetricsRoute("/metrics")
                .withVersionArguments(own.versionArguments().isEmpty() ? List.of() : List.of("-c", printVersion));
    }

    @Override
    public void write(LaunchBuilder launch) {
        engine.write(launch);
        Arguments arguments = launch.arguments;
        List.of("--host", "--port").forEach(arguments::remove);
        switch (engine.traits().key()) {
            case "vllm" -> arguments.prepend("--model");
            case "trtllm" -> {
                arguments.prepend("--model-path");
                arguments.remove("--backend");
                arguments
                        .words()
                        .replaceAll(word -> Arguments.flagOf(word).matches("--config|--extra-llm-api-options")
                                ? word.replaceFirst("[^=]*", "--extra-engine-args")
                                : word);
            }
            default -> {}
        }
        arguments.setIf(role != Role.WORKER, "--disaggregation-mode", role);
    }

    @Override
    public int gpus(LaunchBuilder launch) {
        return engine.gpus(launch);
    }

    @Override
    public OptionalInt contextLength(LaunchBuilder launch) {
        return engine.contextLength(launch);
    }

    @Override
    public Optional<RequestLimit> requestLimit(LaunchBuilder launch) {
        return engine.requestLimit(launch);
    }

    @Override
    public void translate(LaunchBuilder launch) {
        engine.translate(launch);
    }

    @Override
    public void review(LaunchBuilder launch) {
        engine.review(launch);
    }

    @Override
    public void useAiter(LaunchBuilder launch, Map<String, String> switches) {
        engine.useAiter(launch, switches);
    }

    @Override
    public void readLog(String line, LogFacts facts) {
        engine.readLog(line, facts);
    }
}
