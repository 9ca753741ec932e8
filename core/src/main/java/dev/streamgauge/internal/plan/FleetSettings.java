package dev.streamgauge.internal.plan;

import static dev.streamgauge.internal.setting.ValueTypes.JSON_OBJECT;
import static dev.streamgauge.internal.setting.ValueTypes.atLeast;
import static dev.streamgauge.internal.setting.ValueTypes.between;
import static dev.streamgauge.internal.setting.ValueTypes.matching;

import dev.streamgauge.internal.metric.Role;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.SettingGroup;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Declares the settings of a fleet. Its router and each of its roles hold a server's settings, as a nested object. */
public final class FleetSettings {
    public static final SettingGroup FLEET = new SettingGroup("Fleets", Setting.Effect.POINT);

    /** These are added to a server's settings when it is a member of a fleet. */
    public static final SettingGroup MEMBER = new SettingGroup("Members of a fleet", Setting.Effect.POINT);

    /** The value of {@link ServerSettings#ENGINE} for a fleet. */
    public static final String ENGINE_KEY = "fleet";

    private static final int MAX_WORKERS = 256;

    public static final Setting<Map<String, @Nullable Object>> ROUTER = FLEET.declare("router", JSON_OBJECT)
            .inJava("Fleet.behind")
            .help(
                    "The router: its engine (vllm-router, sglang-router, dynamo or command), its policy, and a server's other keys.");

    public static final Setting<Map<String, @Nullable Object>> WORKERS = FLEET.declare("workers", JSON_OBJECT)
            .inJava("Fleet.workers")
            .help("The workers that serve whole requests: a server's keys, and their count.");

    public static final Setting<Map<String, @Nullable Object>> PREFILL = FLEET.declare("prefill", JSON_OBJECT)
            .inJava("Fleet.prefill")
            .help("The workers that read prompts: a server's keys, and their count.");

    public static final Setting<Map<String, @Nullable Object>> DECODE = FLEET.declare("decode", JSON_OBJECT)
            .inJava("Fleet.decode")
            .help("The workers that write replies: a server's keys, and their count.");

    public static final Setting<Integer> GPUS_PER_NODE = FLEET.declare("gpus-per-node", atLeast(1))
            .inJava("Fleet.gpusPerNode")
            .help("How many GPUs a node has. A fleet that needs more runs on several nodes of a Slurm job.");

    public static final Setting<Integer> MAX_GPUS = FLEET.declare("max-gpus", atLeast(1))
            .inJava("Fleet.maxGpus")
            .effect(Setting.Effect.NONE)
            .help("The budget of GPUs. A sweep or a tuner leaves out each fleet that needs more.");

    public static final Setting<Integer> COUNT =
            MEMBER.declare("count", between(1, MAX_WORKERS)).byDefault(1).help("How many such workers there are.");

    public static final Setting<String> POLICY = MEMBER.declare(
                    "policy", matching("\\w[\\w-]*", "a name such as round_robin"))
            .inJava("Router.policy")
            .help("How the router chooses a worker, in the router's own spelling.");

    private FleetSettings() {}

    public static Setting<Map<String, @Nullable Object>> of(Role role) {
        return switch (role) {
            case WORKER -> WORKERS;
            case PREFILL -> PREFILL;
            case DECODE -> DECODE;
            case ROUTER -> ROUTER;
        };
    }
}
