package dev.streamgauge.internal.fleet;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.deploy.LaunchSpec;
import dev.streamgauge.internal.engine.Arguments;
import dev.streamgauge.internal.engine.EngineDriver;
import dev.streamgauge.internal.engine.EngineTraits;
import dev.streamgauge.internal.engine.LaunchBuilder;
import dev.streamgauge.internal.metric.Role;
import dev.streamgauge.internal.servermetrics.ListedWorker;
import dev.streamgauge.server.LaunchException;
import java.util.List;
import java.util.Optional;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** Describes the routers that Streamgauge knows, and writes the flags that give each its address, its policy and its workers. */
public enum RouterEngine implements EngineDriver {
    VLLM("vllm-router", "vllm-router", "--vllm-pd-disaggregation", "vllm"),
    SGLANG("sglang-router", "python3 -m sglang_router.launch_router", "--pd-disaggregation", "sglang"),
    /** Dynamo's workers register themselves, so its frontend is given none. */
    DYNAMO("dynamo", "python3 -m dynamo.frontend", "", "vllm|sglang|trtllm");

    private static final int DEFAULT_PORT = 30_000;

    private final String key;
    private final String program;
    private final String disaggregationFlag;
    private final String enginesItSplits;

    RouterEngine(String key, String program, String disaggregationFlag, String enginesItSplits) {
        this.key = key;
        this.program = program;
        this.disaggregationFlag = disaggregationFlag;
        this.enginesItSplits = enginesItSplits;
    }

    /** Returns empty for a router that is the user's own command. */
    static Optional<RouterEngine> of(LaunchSpec router) {
        return router.engine() instanceof RouterEngine known ? Optional.of(known) : Optional.empty();
    }

    @Override
    public EngineTraits traits() {
        String pythonPackage = this == DYNAMO ? "ai-dynamo" : key;
        // Every Python passes for installed, so a router that is a module is known only by its package's version.
        List<String> versionArguments = this == VLLM
                ? List.of()
                : List.of("-c", "import importlib.metadata as m; print(m.version('" + pythonPackage + "'))");
        return EngineTraits.of(this == DYNAMO ? "Dynamo" : key, program.split(" ", -1))
                .withVersionArguments(versionArguments)
                .withKey(key)
                .withDefaultPort(DEFAULT_PORT)
                .withPythonPackage(pythonPackage)
                .withReadsHubModels(false);
    }

    /** Throws if the router is a Python module whose package gave no version. */
    void requireInstalled(@Nullable String version) {
        if (version == null && !traits().versionArguments().isEmpty()) {
            throw LaunchException.missing("Cannot start " + traits().name() + ": its Python has no package "
                    + traits().pythonPackage()
                    + "; install it there, or say where it is with the router's program, uv or image");
        }
    }

    @Override
    public void write(LaunchBuilder launch) {
        launch.arguments.set(this == DYNAMO ? "--http-host" : "--host", launch.host);
        launch.arguments.set(this == DYNAMO ? "--http-port" : "--port", launch.port);
    }

    /** Whether this router can have that engine's workers hand over their KV cache. */
    boolean splits(String engineKey) {
        return engineKey.matches(enginesItSplits);
    }

    /** Adds the policy and the workers to a router's arguments. */
    void route(
            Arguments arguments, Optional<String> policy, List<FleetCommands.Worker> workers, IntSupplier freePorts) {
        String policyFlag = this == DYNAMO ? "--router-mode" : "--policy";
        policy.ifPresent(name -> arguments.set(policyFlag, knownPolicy(name, policyFlag)));
        if (this == DYNAMO) {
            return;
        }
        // Left to itself, a router serves its own metrics on every interface, at a port that a second router could not
        // have.
        arguments.setIf(!arguments.has("--prometheus-host"), "--prometheus-host", "127.0.0.1");
        arguments.setIf(!arguments.has("--prometheus-port"), "--prometheus-port", freePorts.getAsInt());
        arguments.setIf(!arguments.has("--worker-startup-check-interval"), "--worker-startup-check-interval", 1);
        if (workers.get(0).role() == Role.WORKER) {
            arguments.set(
                    "--worker-urls",
                    workers.stream().map(FleetCommands.Worker::url).toArray());
            return;
        }
        arguments.set(disaggregationFlag);
        for (FleetCommands.Worker worker : workers) {
            arguments.words().addAll(List.of("--" + worker.role(), worker.url()));
            KvTransfer.bootstrapPortOf(worker.launcher()).ifPresent(arguments.words()::add);
        }
    }

    /**
     * Returns a policy in this router's spelling, which has either dashes or underscores. The router itself would refuse a wrong name only after
     * every worker had loaded its model.
     */
    private String knownPolicy(String name, String policyFlag) {
        String spelled = this == DYNAMO ? name.replace('_', '-') : name.replace('-', '_');
        String known = switch (this) {
            case VLLM ->
                "round_robin, random, power_of_two, cache_aware, kv_aware, consistent_hash, sticky_least_loaded";
            case SGLANG -> "round_robin, random, power_of_two, cache_aware, manual";
            case DYNAMO -> "round-robin, random, power-of-two, kv, direct, least-loaded, device-aware-weighted";
        };
        if (!List.of(known.split(", ", -1)).contains(spelled)) {
            throw new IllegalArgumentException("policy is \"" + name + "\"; for " + key + " use one of " + known
                    + ". Give a newer policy as " + policyFlag + " among the router's arguments");
        }
        return spelled;
    }

    /** The route at which the router lists its workers. */
    String workersRoute() {
        return this == DYNAMO ? "/health" : ListedWorker.ROUTE;
    }

    /** Counts the workers that the JSON of {@link #workersRoute} shows to be ready. */
    long readyWorkersIn(@Nullable Object json) {
        if (this != DYNAMO) {
            return ListedWorker.in(json).stream()
                    .filter(ListedWorker::isHealthy)
                    .count();
        }
        return Json.listAt(json, "instances").stream()
                .filter(instance -> "generate".equals(Json.at(instance, "endpoint")))
                .count();
    }
}
