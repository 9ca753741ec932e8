package dev.streamgauge.server;

import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.deploy.LaunchSpec;
import dev.streamgauge.internal.fleet.RouterEngine;
import dev.streamgauge.internal.plan.FleetSettings;

/**
 * Describes the router of a {@link Fleet}. Its arguments, variables, place and address are set as any launcher's are. Immutable.
 */
public final class Router extends EngineLauncher<Router> {
    private Router(LaunchSpec spec) {
        super(spec, Router::new);
    }

    /** The program {@code vllm-router}, from the package of that name. */
    public static Router vllm() {
        return new Router(LaunchSpec.of(RouterEngine.VLLM, ""));
    }

    /** The package {@code sglang-router}, run by {@code python3}. */
    public static Router sglang() {
        return new Router(LaunchSpec.of(RouterEngine.SGLANG, ""));
    }

    /** The frontend of the package {@code ai-dynamo}. It runs in its workers' place, unless it is given one of its own. */
    public static Router dynamo() {
        return new Router(LaunchSpec.of(RouterEngine.DYNAMO, ""));
    }

    /**
     * Any other program, as for a {@link ServerCommand}. {@code {workers}}, or {@code {prefill}} and {@code {decode}}, stand for the workers'
     * URLs, and {@code {policy}} for the policy. It is started when every worker is ready, and is ready when it lists a model.
     */
    public static Router command(String program, String... arguments) {
        return new Router(Specs.of(ServerCommand.of(program, arguments)));
    }

    /** Sets how the router chooses a worker, such as {@code round_robin} or {@code cache_aware}, or Dynamo's {@code kv}. The default is the router's own. */
    public Router policy(String name) {
        return with(spec().with(FleetSettings.POLICY, name));
    }
}
