package dev.streamgauge.server;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.SpecHolder;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.fleet.FleetCommands;
import dev.streamgauge.internal.fleet.FleetSpec;
import dev.streamgauge.internal.fleet.FleetStartup;
import dev.streamgauge.internal.fleet.RunningFleet;
import dev.streamgauge.internal.metric.Role;
import dev.streamgauge.internal.plan.FleetSettings;
import dev.streamgauge.internal.setting.Settings;
import java.util.Map;

/**
 * Starts a router in front of several workers, and is measured as one server. Each worker gets its own GPUs and ports. Immutable.
 *
 * <pre>{@code
 * Launcher replicas = Fleet.behind(Router.vllm().policy("cache_aware")).workers(4, vllm);
 * Launcher split = Fleet.behind(Router.dynamo()).prefill(1, big).decode(3, small);
 * }</pre>
 *
 * <p>Workers are numbered from 1, and the prefill workers come first. If a worker's launcher names devices, those are shared out among all
 * workers of its role. {@code {free-port}} in an argument or a variable becomes a port that no other worker has.
 */
public final class Fleet extends SpecHolder<FleetSpec> implements Launcher {
    private Fleet(FleetSpec spec) {
        super(spec);
    }

    /** Begins a fleet, which then needs {@link #workers}, or both {@link #prefill} and {@link #decode}. */
    public static Fleet behind(Router router) {
        return new Fleet(new FleetSpec(Specs.of(Checks.notNull("router", router)), Map.of(), Settings.NONE));
    }

    /** Sets the workers, each of which serves whole requests. There may be 1 to 256. */
    public Fleet workers(int count, Launcher worker) {
        return new Fleet(spec().with(Role.WORKER, count, worker));
    }

    /** Sets the workers that read prompts. vLLM, SGLang and TensorRT-LLM get the flags by which they hand over the KV cache. */
    public Fleet prefill(int count, Launcher worker) {
        return new Fleet(spec().with(Role.PREFILL, count, worker));
    }

    /** Sets the workers that take over the KV cache and write the replies. */
    public Fleet decode(int count, Launcher worker) {
        return new Fleet(spec().with(Role.DECODE, count, worker));
    }

    /** States how many GPUs a node has. A fleet that needs more must be started inside a Slurm job, and each of its workers is then a job step. */
    public Fleet gpusPerNode(int count) {
        return new Fleet(spec().with(FleetSettings.GPUS_PER_NODE, count));
    }

    /** Sets a budget of GPUs. A runner or a tuner skips the fleet if it needs more, so a grid of counts tries only the splits that fit. */
    public Fleet maxGpus(int count) {
        return new Fleet(spec().with(FleetSettings.MAX_GPUS, count));
    }

    /** Returns when the router lists every worker. If any member fails to start, all are stopped. */
    @Override
    public RunningServer start() {
        spec().whyOverBudget().ifPresent(why -> {
            throw LaunchException.missing(
                    "The fleet was not started, because " + why + "; raise maxGpus, or lower its counts");
        });
        RunningFleet running = new FleetStartup(spec()).start();
        return new RunningServer(running, running::watch);
    }

    @Override
    public Map<String, String> identify() {
        return new FleetStartup(spec()).identify();
    }

    /** The plan's command is the router's, and its shell script has the workers' too. The ports that it shows stand in for free ones. */
    @Override
    public LaunchPlan plan() {
        return new LaunchPlan(FleetCommands.preview(spec()).command());
    }

    @Override
    public String toString() {
        return spec().toString();
    }
}
