package dev.streamgauge.internal.deploy;

import static dev.streamgauge.internal.plan.ServerSettings.GPU_COUNT;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.spec.EndpointSpec;
import dev.streamgauge.result.Finding;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Holds what is known about a server or program that a launcher has started. The metadata strings of a result are
 * derived from these typed values by {@link #metadata}.
 *
 * @param addresses where the server takes requests; empty until it is ready, and for a program that runs to completion
 * @param version the engine's version, or null if the engine does not report it
 * @param installMetadata what the install location found, such as an image's id or the installed packages
 */
public record Deployment(
        LaunchSpec spec,
        Command command,
        List<EndpointSpec> addresses,
        @Nullable String version,
        Map<String, String> installMetadata,
        ServerGpus gpus,
        Path log,
        Secrets secrets) {

    /** The metadata key of the GPU count, by which throughput is divided to give throughput per GPU. */
    public static final String GPUS_KEY = "server.gpus";

    /** Without a platform, a count of 1 is only the engine's default, and the server may be running on a CPU. */
    private boolean hasMeaningfulGpuCount() {
        boolean isOnGpus = spec.platform() != null || spec.find(GPU_COUNT).isPresent();
        return command.gpus() > (isOnGpus ? 0 : 1);
    }

    Deployment at(EndpointSpec address) {
        return new Deployment(spec, command, List.of(address), version, installMetadata, gpus, log, secrets);
    }

    public List<Finding> findings() {
        return Copies.joined(command.findings(), gpus.findings());
    }

    /** Returns the metadata that a result records about this deployment, with secrets redacted. */
    public Map<String, String> metadata() {
        Map<String, String> metadata = new LinkedHashMap<>(Map.of("server.engine", spec.engineName()));
        metadata.putAll(installMetadata);
        if (version != null) {
            metadata.put("server.version", version);
        }
        metadata.putAll(LaunchRecord.of(command).metadata());
        if (hasMeaningfulGpuCount()) {
            metadata.put(GPUS_KEY, Integer.toString(command.gpus()));
        }
        metadata.put("server.log", log.toString());
        metadata.putAll(gpus.metadata());
        metadata.replaceAll((key, value) -> secrets.scrub(value));
        return metadata;
    }
}
