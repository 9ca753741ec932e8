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

/**
 * Caches the versions that engines report during one sweep. vLLM takes many seconds to print its version, so each
 * installation is asked once. This class is thread-safe.
 */
public final class VersionCache {

    /** These variables choose devices, kernels and credentials but never the installation, so the key omits them. */
    private static final Pattern ENGINE_SETTING =
            Pattern.compile("(VLLM|SGLANG|TRTLLM|TLLM|AITER|NCCL|RCCL|HSA|HIP|ROCR|CUDA|TORCH|PYTORCH|OMP|HF)_.*");

    private final Map<List<?>, String> versions = new ConcurrentHashMap<>();

    /** Returns the installation's version. If the engine reports none, this returns null and asks again next time. */
    @Nullable
    String get(
            LaunchBuilder launch,
            InstallLocation location,
            Map<String, String> installMetadata,
            IOSupplier<@Nullable String> ask)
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
                Map.copyOf(installMetadata),
                variables);
        String cached = versions.get(installation);
        if (cached != null) {
            return cached;
        }
        String version = ask.get();
        if (version != null) {
            versions.put(installation, version);
        }
        return version;
    }
}
