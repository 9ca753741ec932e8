package dev.streamgauge.internal.fleet;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.deploy.LaunchSpec;
import dev.streamgauge.internal.deploy.Launchers;
import dev.streamgauge.internal.engine.Arguments;
import dev.streamgauge.internal.metric.Role;
import dev.streamgauge.server.Launcher;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntSupplier;

/** Sets the flags by which vLLM, SGLang and TensorRT-LLM hand a prompt's KV cache from a prefill worker to a decode worker. What the user set is kept. */
public final class KvTransfer {
    private static final String BOOTSTRAP_PORT = "--disaggregation-bootstrap-port";

    private KvTransfer() {}

    /** {@code host} is the address at which the other workers reach this one. */
    public static LaunchSpec enabled(LaunchSpec worker, Role role, String host, IntSupplier freePorts) {
        return switch (worker.engine().traits().key()) {
            case "vllm" -> ofVllm(worker, role, host, freePorts);
            case "sglang" -> ofSglang(worker, role, freePorts);
            case "trtllm" -> ofTensorRtLlm(worker, role);
            default -> worker;
        };
    }

    /** NIXL's side channel has a fixed port by default, which two workers on one machine could not share. */
    private static LaunchSpec ofVllm(LaunchSpec worker, Role role, String host, IntSupplier freePorts) {
        Map<String, String> sideChannel = new LinkedHashMap<>();
        sideChannel.put("VLLM_NIXL_SIDE_CHANNEL_HOST", host);
        sideChannel.put("VLLM_NIXL_SIDE_CHANNEL_PORT", Integer.toString(freePorts.getAsInt()));
        LaunchSpec reachable = worker.withEnvironment(Copies.joined(sideChannel, worker.environment()));
        if (worker.arguments().stream()
                .map(Arguments::flagOf)
                .anyMatch(flag -> flag.startsWith("--kv-transfer-config"))) {
            return reachable;
        }
        Object config = Json.object()
                .with("kv_connector", "NixlConnector")
                .with("kv_role", role == Role.PREFILL ? "kv_producer" : "kv_consumer");
        return reachable.withFlag("--kv-transfer-config", Json.toText(config));
    }

    private static LaunchSpec ofSglang(LaunchSpec worker, Role role, IntSupplier freePorts) {
        LaunchSpec split = worker.withFlag("--disaggregation-mode", role);
        return role == Role.PREFILL && !worker.flags().has(BOOTSTRAP_PORT)
                ? split.withFlag(BOOTSTRAP_PORT, freePorts.getAsInt())
                : split;
    }

    /** TensorRT-LLM reads one file of options, so a worker that names its own must have these in it. */
    private static LaunchSpec ofTensorRtLlm(LaunchSpec worker, Role role) {
        if (worker.flags().has("--config", "--extra-llm-api-options")) {
            return worker;
        }
        LaunchSpec split = Json.at(worker.options(), "cache_transceiver_config", "backend") == null
                ? worker.withOption("cache_transceiver_config.backend", "DEFAULT")
                : worker;
        return role == Role.PREFILL && !worker.options().containsKey("disable_overlap_scheduler")
                ? split.withOption("disable_overlap_scheduler", true)
                : split;
    }

    /** Returns the port at which decode workers ask an SGLang prefill worker for a cache. The router passes it on to them. */
    static Optional<String> bootstrapPortOf(Launcher worker) {
        return Launchers.specOf(worker).flatMap(launch -> launch.flags().value(BOOTSTRAP_PORT));
    }
}
