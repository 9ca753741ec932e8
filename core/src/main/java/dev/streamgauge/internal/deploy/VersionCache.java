package dev.streamgauge.internal.deploy;

import dev.streamgauge.internal.engine.LaunchBuilder;
import dev.streamgauge.internal.process.Programs;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/** The versions that engines have reported during one sweep. Asking takes vLLM many seconds, so each installation is asked once. Thread-safe. */
public final class VersionCache {

    /** These choose devices, kernels and credentials, and never which installation runs. */
    private static final Pattern ENGINE_SETTING =
            Pattern.compile("(VLLM|SGLANG|TRTLLM|TLLM|AITER|NCCL|RCCL|HSA|HIP|ROCR|CUDA|TORCH|PYTORCH|OMP|HF)_.*");

    private final Map<List<?>, String> versions = new ConcurrentHashMap<>();

    /** Null if the engine did not say, in which case it is asked again the next time. */
    @Nullable
    String get(
            LaunchBuilder launch, InstallLocation location, Map<String, String> place, IOSupplier<@Nullable String> ask)
            throws IOException {
        Map<String, String> variables = new HashMap<>(launch.environment);
        variables.keySet().removeIf(name -> ENGINE_SETTING.matcher(name).matches());
        String stamp = Programs.find(launch.engine.program().get(0), launch.processEnvironment())
                .map(program -> Programs.stamp(program.toFile()))
                .orElse("");
        List<?> installation = List.of(
                launch.engine.program().get(0),
                launch.engine.versionArguments(),
                stamp,
                location,
                Map.copyOf(place),
                variables);
        String version = versions.containsKey(installation) ? versions.get(installation) : ask.get();
        if (version != null) {
            versions.put(installation, version);
        }
        return version;
    }
}
